//! Errors and panics as ordinary Python exceptions.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};

use driftlearn::columns::ReadError;
use driftlearn::{SpecError, checkpoint, session};
use pyo3::PyErr;
use pyo3::exceptions::{PyRuntimeError, PyValueError};

use crate::notices::message;

pub type Result<T> = std::result::Result<T, Failure>;

#[derive(Debug)]
pub struct Failure(PyErr);

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

macro_rules! as_value_error {
    ($($error:ty),+) => {$(
        impl From<$error> for Failure {
            fn from(error: $error) -> Self {
                Self(PyValueError::new_err(error.to_string()))
            }
        }
    )+};
}
as_value_error!(SpecError, checkpoint::Error, serde_json::Error, numpy::AsSliceError);

impl From<ReadError> for Failure {
    fn from(error: ReadError) -> Self {
        Self(PyValueError::new_err(message(&error.notice)))
    }
}

impl From<driftlearn::Error> for Failure {
    fn from(error: driftlearn::Error) -> Self {
        let fault = match &error {
            driftlearn::Error::Source(cause) => cause.downcast_ref::<ReadError>(),
            _ => None,
        };
        let text = fault.map_or_else(|| error.to_string(), |fault| message(&fault.notice));
        Self(PyValueError::new_err(text))
    }
}

impl From<session::Error> for Failure {
    fn from(error: session::Error) -> Self {
        match error {
            session::Error::Read(fault) => fault.into(),
            other => Self(PyValueError::new_err(other.to_string())),
        }
    }
}

impl From<checkpoint::FileError> for Failure {
    fn from(error: checkpoint::FileError) -> Self {
        use checkpoint::Error::{Locked, Unreadable, Unwritable};
        let kind = match &error.cause {
            Unreadable(cause) | Unwritable(cause) => cause.kind(),
            Locked => io::ErrorKind::WouldBlock,
            _ => return Self(PyValueError::new_err(error.to_string())),
        };
        Self(io::Error::new(kind, error.to_string()).into())
    }
}

/// Runs `work`. A panic would reach Python as a `BaseException`, which `except Exception` misses.
pub fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or_default();
        Err(PyRuntimeError::new_err(format!("a fault in driftlearn itself: {text}")).into())
    })
}
