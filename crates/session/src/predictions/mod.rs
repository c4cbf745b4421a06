//! A line for each row's answer.

mod columns;
mod csv;
#[cfg_attr(not(feature = "parquet"), path = "no_parquet.rs")]
mod draft;
mod json;
#[cfg(feature = "parquet")]
mod parquet;

use std::collections::VecDeque;
use std::io::{self, Write};

use explain::Reason;
use serde::{Deserialize, Serialize};

pub use self::columns::{PredictionColumns, PredictionFormat};
use self::csv::CsvLines;
use self::draft::Draft;
use crate::error::{Error, Result};
use crate::intake::Reply;
use crate::output::{Output, Written};

/// A predictions file as it stood at a checkpoint.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Mark {
    columns: PredictionColumns,
    written: Written,
}

enum Lines {
    Csv(Box<CsvLines>),
    Json(io::BufWriter<Output>),
}

/// Writes a line for each row, below a header if the format has one.
pub struct PredictionsWriter {
    lines: Lines,
    columns: PredictionColumns,
    /// The first failure, kept because answers arrive where none can be returned.
    status: io::Result<()>,
    is_resumed: bool,
    /// Where the lines go that are to become Parquet.
    draft: Option<Draft>,
    /// Those of the rows whose answers are still to come.
    reasons: VecDeque<(u64, Vec<String>)>,
}

impl PredictionsWriter {
    /// Empties the output, and writes the header.
    ///
    /// Fails if the output cannot be written.
    pub fn new(output: Output, columns: PredictionColumns) -> Result<Self> {
        let draft = Self::draft_for(&output, &columns)?;
        let mut output = draft.as_ref().map_or(Ok(output), Draft::open)?;
        output.cut_off()?;
        let mut writer = Self::over(output, columns, draft);
        if let Lines::Csv(lines) = &mut writer.lines {
            writer.status = lines.write_header(&writer.columns);
        }
        writer.flush().map(|()| writer)
    }

    /// The file keeps the columns that it has.
    pub(crate) fn resume(output: Output, wanted: &PredictionColumns, mark: &Mark) -> Result<Self> {
        let draft = Self::draft_for(&output, wanted)?;
        let name = output.name.clone();
        let mut output = draft.as_ref().map_or(Ok(output), Draft::reopen)?;
        output.name = name;
        output.read_up_to(mark.written)?;
        if !mark.columns.will_do_for(wanted) {
            return Err(Error::OtherColumns { name: output.name });
        }
        output.cut_off()?;
        Ok(Self { is_resumed: true, ..Self::over(output, mark.columns.clone(), draft) })
    }

    fn draft_for(output: &Output, columns: &PredictionColumns) -> Result<Option<Draft>> {
        (columns.format == PredictionFormat::Parquet).then(|| Draft::beside(output)).transpose()
    }

    fn over(output: Output, columns: PredictionColumns, draft: Option<Draft>) -> Self {
        let lines = match columns.format {
            PredictionFormat::Csv => Lines::Csv(Box::new(CsvLines::new(output, &columns))),
            _ => Lines::Json(io::BufWriter::new(output)),
        };
        Self { lines, columns, status: Ok(()), is_resumed: false, draft, reasons: VecDeque::new() }
    }

    /// Whether it adds to the lines of an earlier run.
    pub fn is_resumed(&self) -> bool {
        self.is_resumed
    }

    /// What its lines hold.
    pub fn columns(&self) -> &PredictionColumns {
        &self.columns
    }

    /// Writes one row's answer, which is empty for no opinion. A failure is told by the next
    /// [`flush`](Self::flush). Panics if a class of the answer has no name.
    pub fn write(&mut self, row: u64, id: &str, answer: &[f64], classes: &[String]) {
        self.write_reply(&Reply { id, ..Reply::new(row, answer, classes) });
    }

    pub(crate) fn expect_reasons(&mut self, row: u64, reasons: &[Reason]) {
        self.reasons.push_back((row, reasons.iter().map(Reason::to_string).collect()));
    }

    pub(crate) fn write_reply(&mut self, reply: &Reply<'_>) {
        let own = self.reasons.pop_front_if(|(row, _)| *row <= reply.row);
        let line = (reply, own.as_ref().map_or(&[][..], |(_, reasons)| reasons));
        if self.status.is_ok() {
            self.status = match &mut self.lines {
                Lines::Csv(lines) => lines.write(line, &self.columns),
                Lines::Json(out) => json::write(out, line, &self.columns),
            };
        }
    }

    /// Passes on what has been written, and reports any failure so far.
    pub fn flush(&mut self) -> Result<()> {
        let status = std::mem::replace(&mut self.status, Ok(()));
        let flushed = status.and_then(|()| match &mut self.lines {
            Lines::Csv(lines) => lines.out.flush(),
            Lines::Json(out) => out.flush(),
        });
        flushed.map_err(|cause| self.output().failed(cause))
    }

    /// Flushes, and makes a Parquet file have all lines so far.
    pub(crate) fn publish(&mut self) -> Result<()> {
        self.flush()?;
        self.draft.as_mut().map_or(Ok(()), |draft| draft.publish(&self.columns))
    }

    /// Ends the predictions, and reports any failure. Without this, no Parquet file is written.
    pub fn finish(mut self) -> Result<()> {
        self.publish()?;
        let Self { lines, draft, .. } = self;
        // Windows may not remove a file that is open.
        drop(lines);
        draft.iter().for_each(Draft::remove);
        Ok(())
    }

    fn output(&self) -> &Output {
        match &self.lines {
            Lines::Csv(lines) => lines.out.get_ref(),
            Lines::Json(out) => out.get_ref(),
        }
    }

    pub(crate) fn is_to_file(&self) -> bool {
        self.output().is_file()
    }

    /// Waits until a file is on the disk, and gives what it then holds.
    pub(crate) fn mark(&mut self) -> Result<Option<Mark>> {
        if self.is_to_file() {
            self.flush()?;
        }
        Ok(self.output().sync()?.map(|written| Mark { columns: self.columns.clone(), written }))
    }
}

impl std::fmt::Debug for PredictionsWriter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("PredictionsWriter").finish_non_exhaustive()
    }
}
