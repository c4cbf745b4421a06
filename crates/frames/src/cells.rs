//! Cells that own their text.

use std::fmt::{self, Write as _};

use columns::Cell;

/// Beyond this, a float no longer tells whole numbers apart.
const EXACT_WHOLE: u128 = 1 << 53;

/// What becomes of a whole number that a float can hold. A longer one is always spelled, since it may be an id.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WholeNumbers {
    /// It stays a number.
    #[default]
    AsNumbers,
    /// It is spelled, so that as a label it names the class `1` and not `1.0`.
    AsText,
}

#[derive(Clone, Copy, Debug)]
enum Stored {
    Missing,
    Number(f64),
    /// Its place in the text of all the cells.
    Text {
        start: usize,
        len: u32,
    },
}

/// A list of cells.
#[derive(Clone, Debug, Default)]
pub struct Cells {
    stored: Vec<Stored>,
    text: String,
    whole_numbers: WholeNumbers,
}

impl Cells {
    /// None yet, with room for so many.
    pub fn with_capacity(cells: usize) -> Self {
        Self { stored: Vec::with_capacity(cells), ..Self::default() }
    }

    pub(crate) fn keeping(whole_numbers: WholeNumbers) -> Self {
        Self { whole_numbers, ..Self::default() }
    }

    /// Adds a gap.
    #[inline]
    pub fn push_missing(&mut self) {
        self.stored.push(Stored::Missing);
    }

    /// Adds a number.
    #[inline]
    pub fn push_number(&mut self, number: f64) {
        self.stored.push(Stored::Number(number));
    }

    /// Adds a whole number, with all its digits.
    #[inline]
    pub fn push_whole(&mut self, whole: i128) {
        if self.whole_numbers == WholeNumbers::AsNumbers && whole.unsigned_abs() < EXACT_WHOLE {
            self.push_number(whole as i64 as f64);
        } else {
            self.push_spelled(format_args!("{whole}"));
        }
    }

    /// Adds `True` or `False`.
    pub fn push_truth(&mut self, truth: bool) {
        self.push_text(if truth { "True" } else { "False" });
    }

    /// Adds a text.
    #[inline]
    pub fn push_text(&mut self, text: &str) {
        let start = self.text.len();
        self.text.push_str(text);
        self.end_text(start);
    }

    pub(crate) fn push_spelled(&mut self, text: fmt::Arguments<'_>) {
        let start = self.text.len();
        // Writing to memory cannot fail.
        let _ = self.text.write_fmt(text);
        self.end_text(start);
    }

    /// Adds the number that a text spells, rounded as a file's would be.
    pub(crate) fn push_parsed(&mut self, text: fmt::Arguments<'_>) {
        let start = self.text.len();
        let _ = self.text.write_fmt(text);
        self.push_number(self.text[start..].parse().unwrap_or(f64::NAN));
        self.text.truncate(start);
    }

    #[inline]
    fn end_text(&mut self, start: usize) {
        let len = u32::try_from(self.text.len() - start).unwrap_or(u32::MAX);
        self.stored.push(Stored::Text { start, len });
    }

    /// Their number.
    pub fn len(&self) -> usize {
        self.stored.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.stored.is_empty()
    }

    /// One of them. Panics beyond the last.
    #[inline]
    pub fn get(&self, index: usize) -> Cell<'_> {
        match self.stored[index] {
            Stored::Missing => Cell::Missing,
            Stored::Number(number) => Cell::Number(number),
            Stored::Text { start, len } => {
                Cell::Text(&self.text.as_bytes()[start..][..len as usize])
            }
        }
    }

    /// The text of one; empty for a gap or a number.
    pub(crate) fn text(&self, index: usize) -> &str {
        match self.stored[index] {
            Stored::Text { start, len } => self.text.get(start..start + len as usize).unwrap_or(""),
            _ => "",
        }
    }

    pub(crate) fn clear(&mut self) {
        self.stored.clear();
        self.text.clear();
    }
}
