//! Why a server cannot start, or go on.

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;

use driftlearn::{checkpoint, session};

/// A result whose error is [`Error`](enum@Error).
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a server cannot start, or go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Other machines could reach this address, and there is no token.
    #[error("other machines can reach {0}, so it needs a token")]
    NeedsToken(SocketAddr),
    /// The token could be guessed, or could not be sent.
    #[error("the token must have at least 16 characters, of ASCII and without spaces")]
    BadToken,
    /// The address is taken, or the system has refused a thread.
    #[error("cannot serve on {0}: {1}")]
    Listen(SocketAddr, io::Error),
    /// The log cannot be written or read.
    #[error("{}: {}", .0.display(), .1)]
    Log(PathBuf, io::Error),
    /// The log is another checkpoint's.
    #[error(
        "{}: this log has acknowledged requests, but not for the checkpoint beside it; put its own checkpoint back, or remove the log to do without them",
        .0.display()
    )]
    ForeignLog(PathBuf),
    /// The checkpoint cannot be read or saved.
    #[error(transparent)]
    Checkpoint(#[from] checkpoint::FileError),
    /// The session has refused its settings, or cannot go on.
    #[error(transparent)]
    Session(#[from] session::Error),
}

impl From<driftlearn::Error> for Error {
    fn from(error: driftlearn::Error) -> Self {
        Self::Session(error.into())
    }
}
