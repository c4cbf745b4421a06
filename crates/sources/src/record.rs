//! A row of cells as text, whatever the format.

use std::collections::VecDeque;
use std::ops::Range;

use crate::{Position, ReadError, ReadOptions};

/// Column types are inferred from this many rows, or fewer if they are very long.
const SAMPLE_ROWS: usize = 1000;
const SAMPLE_CELLS: usize = 500_000;
const SAMPLE_BYTES: usize = 4 << 20;

#[derive(Clone, Debug, Default)]
pub(crate) struct Record {
    pub(crate) line: u64,
    pub(crate) bytes: Vec<u8>,
    pub(crate) cells: Vec<Range<usize>>,
    /// Why it could not be parsed; it then has no cells.
    pub(crate) flaw: Option<String>,
    /// The position after its last line.
    pub(crate) end: Position,
}

impl Record {
    /// Notes how parsing went, and where it ended.
    #[inline]
    pub(crate) fn close(&mut self, parsed: Result<(), ReadError>, end: Position) {
        (self.flaw, self.end) = (parsed.err().map(|error| error.cause), end);
        if self.flaw.is_some() {
            self.cells.clear();
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.cells.len()
    }

    /// A cell; empty beyond the last.
    #[inline]
    pub(crate) fn cell(&self, index: usize) -> &[u8] {
        self.cells.get(index).map_or(&[], |range| &self.bytes[range.clone()])
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.len()).map(|index| self.cell(index))
    }

    /// Refuses a record with a flaw, with too few cells, or with anything in cells beyond the last column.
    #[inline]
    pub(crate) fn check_width(&self, columns: usize) -> Result<(), ReadError> {
        if let Some(flaw) = &self.flaw {
            return Err(ReadError::new(flaw).of_row(self.line));
        }
        if self.cells.get(columns..).is_some_and(|extra| extra.iter().all(Range::is_empty)) {
            return Ok(());
        }
        Err(ReadError::new(format!("expected {columns} columns, found {}", self.len()))
            .of_row(self.line))
    }

    /// The number of cells that are not empty.
    pub(crate) fn filled(&self) -> usize {
        self.cells.iter().filter(|range| !range.is_empty()).count()
    }
}

/// A format's parser.
pub(crate) trait Records: Send {
    /// Replaces `record` with the next that is not blank. Says whether there was one. It fails only
    /// if no later record can be read either.
    fn read(&mut self, record: &mut Record) -> Result<bool, ReadError>;

    /// What the user should know about the rows so far.
    fn warnings(&self) -> Vec<String>;
}

/// The first records, read ahead. A failure after them is kept for when its turn comes.
#[derive(Default)]
pub(crate) struct Sample {
    pub(crate) records: VecDeque<Record>,
    pub(crate) failure: Option<ReadError>,
}

impl Sample {
    /// From a live input it takes records only until they are `enough`.
    pub(crate) fn read(
        records: &mut dyn Records,
        options: &ReadOptions,
        enough: impl Fn(&Self) -> bool,
    ) -> Result<Self, ReadError> {
        let (mut sample, mut record) = (Self::default(), Record::default());
        let (mut cells, mut bytes) = (0, 0);
        while sample.records.len() < SAMPLE_ROWS
            && cells < SAMPLE_CELLS
            && bytes < SAMPLE_BYTES
            && !(options.live && enough(&sample))
        {
            match records.read(&mut record) {
                Ok(true) => sample.records.push_back(record.clone()),
                Ok(false) => break,
                Err(failure) if sample.records.len() < 2 => return Err(failure),
                Err(failure) => return Ok(Self { failure: Some(failure), ..sample }),
            }
            if sample.records.len() <= 2 && !options.skip_bad_rows {
                record.check_width(record.len())?;
            }
            (cells, bytes) = (cells + record.len(), bytes + record.bytes.len());
        }
        Ok(sample)
    }

    /// Whether the last record could be parsed.
    pub(crate) fn ends_well(&self) -> bool {
        self.records.back().is_some_and(|record| record.flaw.is_none())
    }

    pub(crate) fn column(&self, index: usize) -> impl Iterator<Item = &[u8]> + Clone {
        self.records.iter().map(move |record| record.cell(index))
    }
}
