//! NumPy arrays as rows, and back.

use std::ops::Range;

use driftlearn::stream::{Batch, Rows};
use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::{Bound, Python};

use crate::failure::Result;

pub type Matrix<'py> = PyReadonlyArray2<'py, f64>;
/// Rows and their classes, of which a negative one is none.
pub type Given<'py> = (Matrix<'py>, PyReadonlyArray1<'py, i64>);

/// The rows of an array in C order.
pub fn rows<'a>(x: &'a Matrix<'_>) -> Result<Rows<'a>> {
    Ok(Rows::new(x.as_slice()?, x.as_array().ncols())?)
}

/// Rows, each with its class or none.
#[derive(Clone, Copy)]
pub struct Labelled<'a> {
    pub rows: Rows<'a>,
    classes: &'a [i64],
}

impl<'a> Labelled<'a> {
    pub fn new((x, y): &'a Given<'_>) -> Result<Self> {
        let (rows, classes) = (rows(x)?, y.as_slice()?);
        if rows.len() != classes.len() {
            let (rows, labels) = (rows.len(), classes.len());
            return Err(driftlearn::Error::LengthMismatch { rows, labels }.into());
        }
        Ok(Self { rows, classes })
    }

    pub fn class(self, row: usize) -> Option<usize> {
        self.classes[row].try_into().ok()
    }

    /// A copy of as much of the range as there is.
    pub fn batch(self, range: Range<usize>) -> Result<Batch<Option<usize>>> {
        let range = range.start.min(self.rows.len())..range.end.min(self.rows.len());
        let classes = range.clone().map(|row| self.class(row)).collect();
        Ok(Batch::from_rows(self.rows.slice(range), classes)?)
    }
}

/// A table that is filled row by row. A short row ends in zeros.
pub struct Filling {
    values: Vec<f64>,
    shape: [usize; 2],
}

impl Filling {
    pub fn new(width: usize) -> Self {
        Self { values: Vec::new(), shape: [0, width] }
    }

    pub fn push(&mut self, row: &[f64]) {
        self.shape[0] += 1;
        self.values.extend(row.iter().take(self.shape[1]));
        self.values.resize(self.shape[0] * self.shape[1], 0.0);
    }

    pub fn into_array(self, py: Python<'_>) -> Result<Bound<'_, PyArray2<f64>>> {
        Ok(PyArray1::from_vec(py, self.values).reshape(self.shape)?)
    }
}

/// One row of `width` values, in which `None` and all that lies beyond the list is missing.
pub fn padded(values: Vec<Option<f64>>, width: usize) -> Vec<f64> {
    let mut x = Vec::with_capacity(width);
    x.extend(values.into_iter().map(|value| value.unwrap_or(f64::NAN)));
    x.resize(width.max(x.len()), f64::NAN);
    x
}
