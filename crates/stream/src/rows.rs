//! Borrowed rows, alone and in blocks.

use std::ops::Range;

use crate::{Error, Result};

/// One row of a stream.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Row<'a> {
    /// The features. NaN means missing.
    pub x: &'a [f64],
    /// The class, if the row is labelled.
    pub class: Option<usize>,
    /// The label, in a stream whose labels are numbers.
    pub number: Option<f64>,
}

impl<'a> Row<'a> {
    /// A row with these features, and a class or none.
    #[inline]
    pub fn new(x: &'a [f64], class: Option<usize>) -> Self {
        Self { x, class, number: None }
    }

    /// A row whose label is a number.
    #[inline]
    pub fn with_number(x: &'a [f64], number: f64) -> Self {
        Self { x, class: None, number: Some(number) }
    }
}

/// A borrowed block of equally wide rows, stored one after another.
#[derive(Clone, Copy, Debug)]
pub struct Rows<'a> {
    pub(crate) values: &'a [f64],
    pub(crate) width: usize,
    pub(crate) len: usize,
}

impl<'a> Rows<'a> {
    /// Cuts `values` into rows. Fails if the last row is incomplete.
    pub fn new(values: &'a [f64], width: usize) -> Result<Self> {
        let len = values.len().checked_div(width).unwrap_or(0);
        match values.len() - len * width {
            0 => Ok(Self { values, width, len }),
            found => Err(Error::WrongWidth { expected: width, found }),
        }
    }

    /// A block of one row.
    #[inline]
    pub fn one(x: &'a [f64]) -> Self {
        Self { values: x, width: x.len(), len: 1 }
    }

    /// The number of rows.
    #[inline]
    pub fn len(self) -> usize {
        self.len
    }

    /// Whether there are no rows.
    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    /// The number of values in a row.
    #[inline]
    pub fn width(self) -> usize {
        self.width
    }

    /// All values, row after row.
    #[inline]
    pub fn values(self) -> &'a [f64] {
        self.values
    }

    /// One row. Panics if there is no such row.
    #[inline]
    pub fn row(self, index: usize) -> &'a [f64] {
        &self.values[index * self.width..(index + 1) * self.width]
    }

    /// Some of the rows. Panics if the range reaches past the last.
    #[must_use]
    pub fn slice(self, range: Range<usize>) -> Self {
        let values = &self.values[range.start * self.width..range.end * self.width];
        Self { values, width: self.width, len: range.len() }
    }

    /// The rows in order.
    #[inline]
    pub fn iter(self) -> impl ExactSizeIterator<Item = &'a [f64]> + Clone {
        (0..self.len).map(move |index| self.row(index))
    }

    /// Replaces `out` with the values feature by feature, which suits arithmetic across rows.
    pub fn columns_into(self, out: &mut Vec<f64>) {
        out.clear();
        for feature in 0..self.width {
            out.extend(self.values.chunks_exact(self.width).map(|row| row[feature]));
        }
    }

    /// One feature's values, in row order. It panics if there is no such feature.
    #[inline]
    pub fn column(self, feature: usize) -> impl ExactSizeIterator<Item = f64> + Clone {
        self.iter().map(move |row| row[feature])
    }

    /// The squared Euclidean distance from `x`, which must be as wide, to each row.
    #[inline]
    pub fn squared_distances(self, x: &'a [f64]) -> impl ExactSizeIterator<Item = f64> + Clone {
        self.iter().map(move |row| row.iter().zip(x).map(|(a, b)| (a - b) * (a - b)).sum())
    }

    /// The position of the row nearest to `x`, the lowest on a tie; 0 if there is none.
    #[inline]
    pub fn nearest(self, x: &'a [f64]) -> usize {
        let closer =
            |best: (usize, f64), next: (usize, f64)| if next.1 < best.1 { next } else { best };
        self.squared_distances(x).enumerate().reduce(closer).map_or(0, |best| best.0)
    }

    /// Each row with its label. Fails if there are more or fewer labels than rows.
    #[inline]
    pub fn with_labels<L: Copy>(
        self,
        labels: &'a [L],
    ) -> Result<impl ExactSizeIterator<Item = (&'a [f64], L)> + Clone> {
        if labels.len() != self.len {
            return Err(Error::LengthMismatch { rows: self.len, labels: labels.len() });
        }
        Ok(self.iter().zip(labels.iter().copied()))
    }
}
