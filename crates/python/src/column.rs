//! The columns of a frame, which can be read without the GIL.

use arrow_array::RecordBatchReader;
use arrow_array::ffi_stream::{FFI_ArrowArrayStream, RecordBatchStreamReader};
use driftlearn::columns::Declared;
use frames::{Cells, Frame, WholeNumbers};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyCapsule, PyList};

use crate::cells;
use crate::failure::{Result, guarded};
use crate::notices::message;

#[pyclass(frozen, module = "driftlearn._core")]
pub struct Column(pub frames::Column);

#[pymethods]
impl Column {
    /// One of any Python values. Fails on a value that can be no cell.
    #[new]
    fn new(name: String, values: &Bound<'_, PyList>, is_categorical: bool) -> PyResult<Self> {
        let py = values.py();
        let mut cells = Cells::with_capacity(values.len());
        for (row, value) in values.iter().enumerate() {
            match cells::push(&mut cells, &value) {
                Err(error) if error.is_instance_of::<PyTypeError>(py) => {
                    let cause = format!("row {row}, column `{name}`: {}", error.value(py));
                    return Err(PyTypeError::new_err(cause));
                }
                pushed => pushed?,
            }
        }
        Ok(Self(frames::Column::new(name, cells, is_categorical)))
    }

    #[getter]
    fn name(&self) -> &str {
        self.0.name()
    }

    /// Whether its values would not be taken for the categories that they are.
    #[getter]
    fn is_nominal(&self) -> bool {
        self.0.declared() == Declared::Nominal
    }

    /// Whether it holds lists or maps.
    #[getter]
    fn has_items(&self) -> bool {
        self.0.has_items()
    }
}

/// The number of rows and the columns of anything that has Arrow's C stream interface.
#[pyfunction]
pub fn read_arrow(table: &Bound<'_, PyAny>) -> Result<(usize, Vec<Column>)> {
    let py = table.py();
    let unreadable = |cause| PyValueError::new_err(format!("X cannot be read: {cause}"));
    let stream = take_stream(&table.call_method0("__arrow_c_stream__")?)?;
    guarded(|| {
        // Some libraries make their batches on threads that need the GIL.
        let mut batches =
            py.detach(|| RecordBatchStreamReader::try_new(stream)).map_err(unreadable)?;
        let mut frame = Frame::new(&batches.schema(), WholeNumbers::AsNumbers);
        while let Some(batch) = py.detach(|| batches.next()).transpose().map_err(unreadable)? {
            let appended = py.detach(|| frame.append(&batch));
            appended.map_err(|error| PyTypeError::new_err(message(&error.notice)))?;
            py.check_signals()?;
        }
        Ok((frame.rows(), frame.into_columns().into_iter().map(Column).collect()))
    })
}

#[expect(unsafe_code, reason = "a C interface has no safe way in")]
fn take_stream(capsule: &Bound<'_, PyAny>) -> PyResult<FFI_ArrowArrayStream> {
    let pointer = capsule.cast::<PyCapsule>()?.pointer_checked(Some(c"arrow_array_stream"))?;
    // SAFETY: by Arrow's PyCapsule interface, a capsule of this name holds a valid `ArrowArrayStream`. It is
    // moved out and marked as released there, so the capsule's destructor leaves it alone.
    Ok(unsafe { FFI_ArrowArrayStream::from_raw(pointer.as_ptr().cast()) })
}
