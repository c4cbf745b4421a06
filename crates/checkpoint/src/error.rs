//! Why a checkpoint cannot be used.

use std::io;
use std::path::{Path, PathBuf};

use crate::VERSION;

/// What is wrong with a checkpoint.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// It does not start as a checkpoint does.
    #[error("this is not a driftlearn checkpoint")]
    Foreign,
    /// It has this format version, which is later than [`VERSION`].
    #[error(
        "the checkpoint has format {0}, which is newer than this release's {VERSION}; upgrade driftlearn"
    )]
    Newer(u32),
    /// It is shorter than its header says.
    #[error("the checkpoint is truncated")]
    Truncated,
    /// Its checksum or its length does not match.
    #[error("the checkpoint is damaged: its checksum does not match")]
    Altered,
    /// It is intact, but its content is not a possible state, or is of a kind that this release lacks.
    #[error("the checkpoint's content cannot be used: {0}")]
    Invalid(String),
    /// Another writer has it.
    #[error("the checkpoint is in use by another process")]
    Locked,
    /// A server that was killed has left requests beside it.
    #[error(
        "the checkpoint lacks the last requests of a server that was killed; `driftlearn serve` or `run` takes them in from its log"
    )]
    BehindItsLog,
    /// It could not be read.
    #[error("the checkpoint cannot be read: {0}")]
    Unreadable(io::Error),
    /// It could not be written. An earlier one is as it was.
    #[error("the checkpoint cannot be written: {0}")]
    Unwritable(io::Error),
}

/// An [`Error`](enum@Error) with its file.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
#[non_exhaustive]
pub struct FileError {
    /// The file.
    pub path: PathBuf,
    /// What is wrong.
    pub cause: Error,
}

impl Error {
    /// Names the file that it is about.
    pub fn at(self, path: &Path) -> FileError {
        FileError { path: path.to_owned(), cause: self }
    }
}
