//! Python's values as cells.

use frames::Cells;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyFloat, PyInt, PyString};

/// Adds a value. Fails on one that is no single value, such as a list.
pub fn push(cells: &mut Cells, value: &Bound<'_, PyAny>) -> PyResult<()> {
    static PLAIN: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    if let Ok(number) = value.cast::<PyFloat>() {
        cells.push_number(number.value());
    } else if let Ok(text) = value.cast_exact::<PyString>() {
        cells.push_text(&text.to_string_lossy());
    } else if value.is_none() {
        cells.push_missing();
    } else if let Ok(truth) = value.cast_exact::<PyBool>() {
        cells.push_truth(truth.is_true());
    } else if let Ok(whole) = value.cast_exact::<PyInt>() {
        match whole.extract::<i64>() {
            Ok(small) => cells.push_whole(small.into()),
            Err(_) => cells.push_text(whole.str()?.to_str()?),
        }
    } else {
        let plain = PLAIN.import(value.py(), "driftlearn._cells", "plain")?;
        push(cells, &plain.call1((value,))?)?;
    }
    Ok(())
}
