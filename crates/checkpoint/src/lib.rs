//! The stored format: any serde value in one versioned, checksummed file that is replaced whole or
//! not at all.
//!
//! ```
//! let bytes = checkpoint::to_bytes(&vec![0.5, f64::INFINITY])?;
//! assert_eq!(checkpoint::from_bytes::<Vec<f64>>(&bytes)?, [0.5, f64::INFINITY]);
//! assert!(checkpoint::from_bytes::<Vec<f64>>(&bytes[..bytes.len() - 1]).is_err());
//! # Ok::<(), checkpoint::Error>(())
//! ```
//!
//! [`load`] reads a file at any time. A [`Writer`] saves it, and keeps other writers out.

mod error;
mod files;
mod format;
mod lock;
mod migration;
mod writer;

pub use error::{Error, FileError};
pub use format::{Content, VERSION, from_bytes, load, to_bytes};
pub use writer::{Writer, beside, has_log, log_of};
