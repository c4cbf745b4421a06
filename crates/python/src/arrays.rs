//! NumPy arrays as rows, and back.

use driftlearn::stream::Rows;
use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray2};
use pyo3::{Bound, Python};

use crate::failure::Result;

pub type Matrix<'py> = PyReadonlyArray2<'py, f64>;

/// The rows of an array in C order.
pub fn rows<'a>(x: &'a Matrix<'_>) -> Result<Rows<'a>> {
    Ok(Rows::new(x.as_slice()?, x.as_array().ncols())?)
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
