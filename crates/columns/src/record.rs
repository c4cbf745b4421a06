//! A row of cells, wherever it comes from.

use std::io::Write as _;

/// One value as its source has it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Cell<'a> {
    /// No value.
    Missing,
    /// A number that is not spelled out. NaN is missing.
    Number(f64),
    /// UTF-8, which may spell a number, a time or a gap.
    Text(&'a [u8]),
    /// A label by its number, from [`Layout::add_classes`](crate::Layout::add_classes).
    Class(usize),
}

impl<'a> Cell<'a> {
    /// The cell's bytes without the spaces round them. A number is spelled into `buffer`.
    #[inline]
    pub(crate) fn bytes<'b>(self, buffer: &'b mut Vec<u8>) -> &'b [u8]
    where
        'a: 'b,
    {
        buffer.clear();
        // Writing to memory cannot fail.
        let _ = match self {
            Self::Text(bytes) => return bytes.trim_ascii(),
            Self::Number(number) if number.abs() >= 1e21 => write!(buffer, "{number:e}"),
            Self::Number(number) if !number.is_nan() => write!(buffer, "{number}"),
            _ => Ok(()),
        };
        buffer
    }
}

impl<'a> From<&'a str> for Cell<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text.as_bytes())
    }
}

/// Which column a cell is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Key<'a> {
    /// That of the [`Header`](crate::Header)'s field with this number, from 0.
    Position(usize),
    /// The one with this name, which may be new.
    Name(&'a str),
    /// The label, where it comes apart from the features. Its text is never taken for a gap.
    Label,
    /// The id that ties a late label to its row, where it comes apart from the features.
    Id,
}

/// A row of cells, such as a line of a file, a dict, or a row of a frame.
pub trait Record {
    /// Its line or row number, for messages.
    fn line(&self) -> u64;

    /// Its cells. A column that it has no cell for is missing.
    fn cells(&self) -> impl Iterator<Item = (Key<'_>, Cell<'_>)>;

    /// Why it could not be split into cells, if so.
    fn flaw(&self) -> Option<&str> {
        None
    }

    /// Its weight, where that comes apart from its cells. It goes before that in a column of weights.
    fn weight(&self) -> Option<f64> {
        None
    }

    /// The cell in one column, even of a record with a flaw, as far as it could be split.
    fn get(&self, wanted: Key<'_>) -> Cell<'_> {
        self.cells().find(|(key, _)| *key == wanted).map_or(Cell::Missing, |(_, cell)| cell)
    }
}

/// Named cells, on no line in particular.
impl<const N: usize> Record for [(&str, &str); N] {
    fn line(&self) -> u64 {
        0
    }

    fn cells(&self) -> impl Iterator<Item = (Key<'_>, Cell<'_>)> {
        self.iter().map(|&(name, text)| (Key::Name(name), text.into()))
    }
}

/// A cell with its place in the input.
#[derive(Clone, Copy)]
pub(crate) struct Placed<'a> {
    pub(crate) line: u64,
    pub(crate) key: Key<'a>,
    pub(crate) cell: Cell<'a>,
    /// Its number among the record's cells.
    pub(crate) number: usize,
}
