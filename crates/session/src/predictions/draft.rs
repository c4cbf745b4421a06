//! Predictions that are to become a Parquet file.
//!
//! Such a file cannot be added to, nor read before it is whole. So the predictions go to a draft in JSON Lines,
//! which a checkpoint can take up like any other, and become Parquet when the run ends.

use std::fs;
use std::path::PathBuf;

use super::columns::PredictionColumns;
use super::parquet::{from_lines, to_lines};
use crate::error::{Error, Result};
use crate::output::Output;

pub(super) struct Draft {
    path: PathBuf,
    table: PathBuf,
    /// The bytes of the draft that the table has.
    published_bytes: Option<u64>,
}

impl Draft {
    /// Fails unless the output is a regular file.
    pub(super) fn beside(output: &Output) -> Result<Self> {
        let refusal = |cause| output.failed(std::io::Error::other(cause));
        let table = output.path.clone().ok_or_else(|| refusal("Parquet needs a regular file"))?;
        Ok(Self { path: table.with_added_extension("draft"), table, published_bytes: None })
    }

    pub(super) fn open(&self) -> Result<Output> {
        Output::file(&self.path)
    }

    /// The same with the earlier predictions: those of a run that was killed, or else the table's.
    pub(super) fn reopen(&self) -> Result<Output> {
        // A file that cannot be read is not the one that was written, which the checkpoint's mark will show.
        if !self.path.exists() && to_lines(&self.table, &self.path).is_err() {
            self.remove();
        }
        self.open()
    }

    pub(super) fn publish(&mut self, columns: &PredictionColumns) -> Result<()> {
        let failed = |cause| Error::Write { name: self.table.display().to_string(), cause };
        let bytes = Some(self.path.metadata().map_err(failed)?.len());
        if bytes != self.published_bytes {
            from_lines(&self.path, &self.table, columns).map_err(failed)?;
        }
        self.published_bytes = bytes;
        Ok(())
    }

    /// One that stays does no harm.
    pub(super) fn remove(&self) {
        let _ = fs::remove_file(&self.path);
    }
}
