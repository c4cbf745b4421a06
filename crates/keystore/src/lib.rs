//! The models of a session's keys, in one SQLite file beside its checkpoint.
//!
//! A model is stored under its key and a version, and a checkpoint names the version that goes with it.
//! What is newer than that is dropped when the store is opened again, so the two agree after any crash.
//!
//! ```
//! use keystore::Store;
//! use keystore::session::KeyStore;
//!
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("model.ckpt.keys");
//! let mut store = Store::for_writing(&path, None)?;
//! store.put_model("pump 7", b"on Monday")?;
//! let monday = store.commit()?;
//! store.put_model("pump 7", b"on Tuesday")?;
//! drop(store);
//! let mut store = Store::for_reading(&path, monday)?;
//! assert_eq!(store.model("pump 7")?, Some(b"on Monday".to_vec()));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod opening;
mod store;

#[doc(no_inline)]
pub use session;
pub use store::{MOST_IDS, Store};

/// What is added to a checkpoint's name for that of its store.
pub const EXTENSION: &str = "keys";
