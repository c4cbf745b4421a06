//! What stands for drafts in a build without Parquet.

use super::columns::PredictionColumns;
use crate::error::Result;
use crate::output::Output;

/// There never is one.
pub(super) enum Draft {}

impl Draft {
    pub(super) fn beside(output: &Output) -> Result<Self> {
        Err(output.failed(std::io::Error::other("this build lacks the feature `parquet`")))
    }

    pub(super) fn open(&self) -> Result<Output> {
        match *self {}
    }

    pub(super) fn reopen(&self) -> Result<Output> {
        match *self {}
    }

    pub(super) fn publish(&mut self, _: &PredictionColumns) -> Result<()> {
        match *self {}
    }

    pub(super) fn remove(&self) {}
}
