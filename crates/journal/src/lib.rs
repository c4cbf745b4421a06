//! A log of numbered entries that survives a kill and a power cut.
//!
//! It is a folder of files, each named after its first entry. An entry is on the disk once a [`Syncer`] has
//! run after it, so many entries can share one wait. A file goes when its entries are no longer needed.
//!
//! ```
//! use journal::Journal;
//!
//! let folder = tempfile::tempdir()?;
//! let mut journal = Journal::create(folder.path(), 0)?;
//! journal.append(&[b"first"])?;
//! journal.append(&[b"sec", b"ond"])?;
//! journal.syncer().sync()?;
//!
//! let mut entries = Vec::new();
//! let next = journal::replay(folder.path(), 1, |entry| Ok::<_, std::io::Error>(entries.push(entry.to_vec())))?;
//! assert_eq!((entries, next), (vec![b"second".to_vec()], 2));
//! # Ok::<(), std::io::Error>(())
//! ```

mod files;
mod reading;
mod writing;

pub use reading::replay;
pub use writing::{Journal, Syncer, remove};
