//! Python's values as cells.

use std::ops::Range;

use driftlearn::columns::Cell;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyFloat, PyInt, PyString};

/// Beyond this, a float no longer tells whole numbers apart.
const EXACT_WHOLE: u64 = 1 << 53;

enum Stored {
    Missing,
    Number(f64),
    /// Its place in the text of all the cells.
    Text(Range<usize>),
}

/// Copies of some values, which can be read without the GIL.
#[derive(Default)]
pub struct Cells {
    stored: Vec<Stored>,
    text: String,
}

impl Cells {
    pub fn with_capacity(cells: usize) -> Self {
        Self { stored: Vec::with_capacity(cells), text: String::new() }
    }

    /// Adds a value. Fails on one that is no single value, such as a list.
    pub fn push(&mut self, value: &Bound<'_, PyAny>) -> PyResult<()> {
        static PLAIN: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        if let Ok(number) = value.cast::<PyFloat>() {
            self.stored.push(Stored::Number(number.value()));
        } else if let Ok(text) = value.cast_exact::<PyString>() {
            self.push_text(&text.to_string_lossy());
        } else if value.is_none() {
            self.stored.push(Stored::Missing);
        } else if let Ok(truth) = value.cast_exact::<PyBool>() {
            self.push_text(if truth.is_true() { "True" } else { "False" });
        } else if let Ok(whole) = value.cast_exact::<PyInt>() {
            self.push_whole(whole)?;
        } else {
            let plain = PLAIN.import(value.py(), "driftlearn._cells", "plain")?;
            self.push(&plain.call1((value,))?)?;
        }
        Ok(())
    }

    /// A long id keeps all its digits.
    fn push_whole(&mut self, whole: &Bound<'_, PyInt>) -> PyResult<()> {
        match whole.extract::<i64>() {
            Ok(small) if small.unsigned_abs() < EXACT_WHOLE => {
                self.stored.push(Stored::Number(small as f64));
            }
            _ => self.push_text(whole.str()?.to_str()?),
        }
        Ok(())
    }

    fn push_text(&mut self, text: &str) {
        let start = self.text.len();
        self.text.push_str(text);
        self.stored.push(Stored::Text(start..self.text.len()));
    }

    pub fn len(&self) -> usize {
        self.stored.len()
    }

    #[inline]
    pub fn get(&self, index: usize) -> Cell<'_> {
        match &self.stored[index] {
            Stored::Missing => Cell::Missing,
            Stored::Number(number) => Cell::Number(*number),
            Stored::Text(range) => Cell::Text(&self.text.as_bytes()[range.clone()]),
        }
    }
}
