//! Why a run stopped early.

use std::io;

use crate::refusal::Refusal;

/// A result whose error is [`Error`](enum@Error).
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a run stopped early.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input, or a row of it, is bad.
    #[error(transparent)]
    Read(#[from] sources::ReadError),
    /// The model or the protocol refused.
    #[error(transparent)]
    Model(#[from] stream::Error),
    /// The input is wrong as a whole.
    #[error("{name}: {refusal}")]
    #[non_exhaustive]
    Refused {
        /// The input.
        name: String,
        /// What is wrong with it.
        refusal: Refusal,
    },
    /// The checkpoint could not be saved.
    #[error(transparent)]
    Checkpoint(#[from] checkpoint::FileError),
    /// The models of the keys could not be read or written.
    #[error("{0}")]
    Keys(Box<dyn std::error::Error + Send + Sync>),
    /// The predictions could not be written.
    #[error("{name}: cannot be written: {cause}")]
    #[non_exhaustive]
    Write {
        /// Where they go.
        name: String,
        /// What happened.
        cause: io::Error,
    },
    /// The predictions file is not the one that the interrupted run was writing.
    #[error("{name}: the predictions cannot be resumed, because {reason}")]
    #[non_exhaustive]
    OtherPredictions {
        /// The file.
        name: String,
        /// How it differs.
        reason: &'static str,
    },
    /// It is that file, but other columns are asked for now.
    #[error(
        "{name}: the predictions cannot be resumed, because they had other columns; ask for those, or name another file"
    )]
    #[non_exhaustive]
    OtherColumns {
        /// The file.
        name: String,
    },
}
