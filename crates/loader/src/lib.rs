//! Opens the checkpoint of any built-in model.
//!
//! These are the functions of [`checkpoint`](driftlearn::checkpoint), for an [`AnySession`] alone. The code that reads every model
//! is large, and runs once in a program's life. In a crate of its own it is compiled once, and a profile
//! can spare it the optimiser.
//!
//! ```
//! let refusal = loader::from_bytes(b"wind,rain\n").unwrap_err();
//! assert!(refusal.to_string().contains("not a driftlearn checkpoint"));
//! ```

use std::path::Path;

use driftlearn::AnySession;
use driftlearn::checkpoint::{Content, Error, FileError, Writer};
use driftlearn::session::StoredTask;
use driftlearn::stream::TaskKind;

fn decode(content: &Content) -> Result<AnySession, Error> {
    match content.decode()? {
        StoredTask(TaskKind::Classify) => content.decode().map(AnySession::Classes),
        StoredTask(TaskKind::Regress) => content.decode().map(AnySession::Numbers),
    }
}

/// The session in a file. Fails as [`checkpoint::load`](driftlearn::checkpoint::load) does.
pub fn load(path: &Path) -> Result<AnySession, FileError> {
    decode(&Content::load(path)?).map_err(|error| error.at(path))
}

/// The session that a writer is about to replace, if there is one. Fails as [`Writer::load`] does.
pub fn load_locked(writer: &Writer) -> Result<Option<AnySession>, FileError> {
    writer.load_by(load)
}

/// The session in a checkpoint's bytes. Fails as [`Content::from_bytes`] does, and if they hold none.
pub fn from_bytes(bytes: &[u8]) -> Result<AnySession, Error> {
    decode(&Content::from_bytes(bytes)?)
}
