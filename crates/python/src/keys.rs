//! Dicts as rows.

use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::padded;

/// A column's key, and the numbers of its categories if it has any.
type Column = (Py<PyAny>, Option<Py<PyDict>>);

/// The quick way through a dict with nothing new in it. Any other raises, and is left to Python.
#[pyclass(frozen, module = "driftlearn._core")]
pub struct Keys {
    columns: Vec<Column>,
    /// The row of an empty dict.
    blank: Vec<f64>,
    /// Whether other keys are passed over.
    selects: bool,
}

#[pymethods]
impl Keys {
    #[new]
    fn new(columns: Vec<Column>, blank: Vec<f64>, selects: bool) -> Self {
        Self { columns, blank, selects }
    }
}

/// `x` is a dict if there are `keys`, and otherwise a list.
pub fn row(x: &Bound<'_, PyAny>, keys: Option<&Keys>, width: usize) -> PyResult<Vec<f64>> {
    let Some(keys) = keys else { return Ok(padded(x.extract()?, width)) };
    let (x, mut row, mut found) = (x.cast::<PyDict>()?, keys.blank.clone(), 0);
    for (place, (key, codes)) in row.iter_mut().zip(&keys.columns) {
        let Some(value) = x.get_item(key)? else { continue };
        found += 1;
        *place = match codes {
            _ if value.is_none() => f64::NAN,
            Some(codes) => codes.bind(x.py()).as_any().get_item(value)?.extract()?,
            None => value.extract()?,
        };
    }
    if keys.selects || found == x.len() { Ok(row) } else { Err(PyKeyError::new_err(())) }
}
