//! A row of cells as text, whatever the format.

use std::ops::Range;

use columns::{Cell, Fault, Key, MAX_COLUMNS, Notice, ReadError, Record};

use crate::lines::Position;

/// One member of a JSON object.
#[derive(Clone, Debug)]
pub(crate) struct Member {
    /// Its place among the record's names.
    pub(crate) name: Range<usize>,
    /// Its value, if that is null or a number with a fraction. Any other is in its cell, as text.
    pub(crate) value: Option<Cell<'static>>,
}

/// A record as a file has it.
#[derive(Clone, Debug, Default)]
pub struct TextRecord {
    pub(crate) line: u64,
    pub(crate) bytes: Vec<u8>,
    pub(crate) cells: Vec<Range<usize>>,
    /// One for each cell if the record names them, and otherwise none.
    pub(crate) members: Vec<Member>,
    pub(crate) names: String,
    /// Why it could not be parsed.
    pub(crate) flaw: Option<String>,
    /// The position after its last line.
    pub(crate) end: Position,
}

impl TextRecord {
    /// Notes how parsing went, and where it ended.
    #[inline]
    pub(crate) fn close(&mut self, parsed: Result<(), ReadError>, end: Position) {
        self.flaw = parsed.err().map(|error| error.notice.cause);
        self.end = end;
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

    pub(crate) fn iter(&self) -> impl Iterator<Item = &[u8]> + Clone {
        (0..self.len()).map(|index| self.cell(index))
    }

    /// Whether it has a cell for each column, and nothing in any beyond the last.
    #[inline]
    pub(crate) fn fits(&self, columns: usize) -> bool {
        self.flaw.is_none()
            && self.cells.get(columns..).is_some_and(|extra| extra.iter().all(Range::is_empty))
    }

    /// Refuses a record that does not fit.
    pub(crate) fn check_width(&self, columns: usize) -> Result<(), ReadError> {
        if self.fits(columns) {
            return Ok(());
        }
        let misfit = || format!("expected {columns} columns, found {}", self.len());
        let cause = self.flaw.clone().unwrap_or_else(misfit);
        Err(Notice::new(cause).at_line(self.line).fault(Fault::Row))
    }

    /// The number of cells that are not empty.
    pub(crate) fn filled(&self) -> usize {
        self.cells.iter().filter(|range| !range.is_empty()).count()
    }
}

impl Record for TextRecord {
    #[inline]
    fn line(&self) -> u64 {
        self.line
    }

    #[inline]
    fn cells(&self) -> impl Iterator<Item = (Key<'_>, Cell<'_>)> {
        Cells { record: self, position: 0 }
    }

    #[inline]
    fn flaw(&self) -> Option<&str> {
        self.flaw.as_deref()
    }

    fn get(&self, wanted: Key<'_>) -> Cell<'_> {
        match wanted {
            Key::Position(position) => Cell::Text(self.cell(position)),
            _ => {
                self.cells().find(|(key, _)| *key == wanted).map_or(Cell::Missing, |found| found.1)
            }
        }
    }
}

/// A record's cells with their keys. Unlike a closure, it can be made to inline, which every cell feels.
struct Cells<'a> {
    record: &'a TextRecord,
    position: usize,
}

impl<'a> Iterator for Cells<'a> {
    type Item = (Key<'a>, Cell<'a>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let Self { record, position } = *self;
        let text = Cell::Text(&record.bytes[record.cells.get(position)?.clone()]);
        self.position += 1;
        Some(match record.members.get(position) {
            None => (Key::Position(position), text),
            Some(Member { name, value }) => {
                (Key::Name(&record.names[name.clone()]), value.unwrap_or(text))
            }
        })
    }

    #[inline]
    fn nth(&mut self, skipped: usize) -> Option<Self::Item> {
        self.position += skipped;
        self.next()
    }
}

pub(crate) fn check_column_count(count: usize) -> Result<(), ReadError> {
    if count <= MAX_COLUMNS {
        return Ok(());
    }
    Err(Notice::new(format!("there are more columns than the limit of {MAX_COLUMNS}")).into())
}
