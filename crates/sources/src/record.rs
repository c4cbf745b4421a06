//! A row of cells as text, whatever the format.

use std::ops::Range;

use columns::{Cell, Fault, Key, MAX_COLUMNS, Notice, ReadError, Record};

use crate::lines::{Lines, Position};

/// What a cell of JSON or Parquet has beside its text.
#[derive(Clone, Debug)]
pub(crate) struct Member {
    /// Its place among the record's names, if the record names its cells.
    pub(crate) name: Option<Range<usize>>,
    /// Its value, if that is null or a number with a fraction. Any other is in its cell, as text.
    pub(crate) value: Option<Cell<'static>>,
}

/// A record as a file has it.
#[derive(Clone, Debug, Default)]
pub struct TextRecord {
    pub(crate) line: u64,
    pub(crate) bytes: Vec<u8>,
    pub(crate) cells: Vec<Range<usize>>,
    /// One for each cell, or none at all.
    pub(crate) members: Vec<Member>,
    pub(crate) names: String,
    /// Why it could not be parsed.
    pub(crate) flaw: Option<String>,
    /// The cells of such a record, as far as it could be split.
    salvaged_cells: Vec<Range<usize>>,
    pub(crate) is_cut_short: bool,
    /// The weight at the end of a row of ARFF.
    pub(crate) weight: Option<f64>,
    /// The position after its last line.
    pub(crate) end: Position,
}

impl TextRecord {
    /// A row of a table, with its line and any weight.
    pub fn of_cells<'a>(
        line: u64,
        cells: impl IntoIterator<Item = &'a str>,
        weight: Option<f64>,
    ) -> Self {
        let mut record = Self { line, weight, ..Self::default() };
        for cell in cells {
            let start = record.bytes.len();
            record.bytes.extend_from_slice(cell.as_bytes());
            record.cells.push(start..record.bytes.len());
        }
        record
    }

    /// Gives each named cell the other name that `rename` has for it, unless a cell has that already.
    pub fn rename<'a>(&mut self, rename: impl Fn(&str) -> Option<&'a str>) {
        for index in 0..self.members.len() {
            let name = self.members[index].name.clone();
            if let Some(other) = name.and_then(|name| rename(&self.names[name]))
                && !self.has_cell(other)
            {
                self.members[index].name = Some(self.add_name(other));
            }
        }
    }

    /// Whether it has a cell of this name, even a missing one.
    pub fn has_cell(&self, name: &str) -> bool {
        self.cells().any(|(key, _)| key == Key::Name(name))
    }

    /// Makes the cell of this name a missing one.
    pub fn blank(&mut self, name: &str) {
        for member in &mut self.members {
            if member.name.clone().is_some_and(|own| self.names[own] == *name) {
                member.value = Some(Cell::Missing);
            }
        }
    }

    /// Whether the input ends in it without a line break, so that its writer may not have finished it.
    pub fn is_cut_short(&self) -> bool {
        self.is_cut_short
    }

    /// The position after its last line.
    pub fn end(&self) -> Position {
        self.end
    }

    /// Empties it, and keeps its memory.
    pub(crate) fn clear(&mut self) {
        self.bytes.clear();
        self.cells.clear();
        self.members.clear();
        self.names.clear();
        self.flaw = None;
    }

    /// Gives the name's place.
    pub(crate) fn add_name(&mut self, name: &str) -> Range<usize> {
        self.names.push_str(name);
        self.names.len() - name.len()..self.names.len()
    }

    /// Notes how parsing went, and where it ended.
    #[inline]
    pub(crate) fn close(&mut self, parsed: Result<(), ReadError>, lines: &Lines<'_>) {
        self.end = lines.position();
        self.is_cut_short = lines.is_cut_short();
        self.flaw = None;
        if let Err(error) = parsed {
            self.reject(error);
        }
    }

    /// Makes it a record with a flaw, unless it is one.
    #[cold]
    pub(crate) fn reject(&mut self, error: ReadError) {
        if self.flaw.is_none() {
            self.flaw = Some(error.notice.cause);
            self.salvaged_cells = std::mem::take(&mut self.cells);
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
        Cells { record: self, ranges: &self.cells, position: 0 }
    }

    #[inline]
    fn flaw(&self) -> Option<&str> {
        self.flaw.as_deref()
    }

    #[inline]
    fn weight(&self) -> Option<f64> {
        self.weight
    }

    fn get(&self, wanted: Key<'_>) -> Cell<'_> {
        let ranges = if self.flaw.is_some() { &self.salvaged_cells } else { &self.cells };
        let mut cells = Cells { record: self, ranges, position: 0 };
        match wanted {
            Key::Position(position) => cells.nth(position).map_or("".into(), |found| found.1),
            _ => cells.find(|(key, _)| *key == wanted).map_or(Cell::Missing, |found| found.1),
        }
    }
}

/// A record's cells with their keys. Unlike a closure, it can be made to inline, which every cell feels.
struct Cells<'a> {
    record: &'a TextRecord,
    ranges: &'a [Range<usize>],
    position: usize,
}

impl<'a> Iterator for Cells<'a> {
    type Item = (Key<'a>, Cell<'a>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let Self { record, ranges, position } = *self;
        let text = Cell::Text(&record.bytes[ranges.get(position)?.clone()]);
        self.position += 1;
        Some(match record.members.get(position) {
            None => (Key::Position(position), text),
            Some(Member { name: None, value }) => (Key::Position(position), value.unwrap_or(text)),
            Some(Member { name: Some(name), value }) => {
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
