//! Opens and saves the checkpoint of any built-in model.
//!
//! These are the functions of [`checkpoint`](driftlearn::checkpoint), for an [`AnySession`] alone. The code that reads every model
//! is large. In a crate of its own it is compiled once for all programs.
//!
//! ```
//! let refusal = loader::from_bytes(b"wind,rain\n").unwrap_err();
//! assert!(refusal.to_string().contains("not a driftlearn checkpoint"));
//! ```

use std::path::Path;

use driftlearn::checkpoint::{Content, Error, FileError, Writer};
use driftlearn::session::{Codec, Session, StoredTask};
use driftlearn::stream::{Regressing, TaskKind};
use driftlearn::{AnySession, ModelSpec, TaskSpec};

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

/// Replaces a checkpoint. Fails as [`Writer::save`] does.
pub fn save(writer: &Writer, session: &AnySession) -> Result<(), FileError> {
    writer.save(session)
}

/// The spec of a built-in model for one task.
pub trait Loadable: TaskSpec {
    /// How the models of [its keys](driftlearn::session::Session::attach_keys) are stored.
    fn codec() -> Codec<Session<Self>>;
}

impl Loadable for ModelSpec {
    #[inline(never)]
    fn codec() -> Codec<Session<Self>> {
        Codec::new(|bytes| Content::from_bytes(bytes)?.decode())
    }
}

impl Loadable for Regressing<ModelSpec> {
    #[inline(never)]
    fn codec() -> Codec<Session<Self>> {
        Codec::new(|bytes| match from_bytes(bytes)? {
            AnySession::Numbers(session) => Ok(session),
            // It was stored before any label had shown the task.
            AnySession::Classes(open) => {
                let spec = Regressing(open.spec().clone());
                open.settle_task(spec).map_err(|error| Error::Invalid(error.to_string()))
            }
        })
    }
}
