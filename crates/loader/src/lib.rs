//! Opens the checkpoint of any built-in model.
//!
//! These are the functions of [`checkpoint`], for a [`Session`] alone. The code that reads every model
//! is large, and runs once in a program's life. In a crate of its own it is compiled once, and a profile
//! can spare it the optimiser.
//!
//! ```
//! let refusal = loader::from_bytes(b"wind,rain\n").unwrap_err();
//! assert!(refusal.to_string().contains("not a driftlearn checkpoint"));
//! ```

use std::path::Path;

use driftlearn::Session;
use driftlearn::checkpoint::{self, Error, FileError, Writer};

/// The session in a file. Fails as [`checkpoint::load`] does.
pub fn load(path: &Path) -> Result<Session, FileError> {
    checkpoint::load(path)
}

/// The session that a writer is about to replace, if there is one. Fails as [`Writer::load`] does.
pub fn load_locked(writer: &Writer) -> Result<Option<Session>, FileError> {
    writer.load()
}

/// The session in a checkpoint's bytes. Fails as [`checkpoint::from_bytes`] does.
pub fn from_bytes(bytes: &[u8]) -> Result<Session, Error> {
    checkpoint::from_bytes(bytes)
}
