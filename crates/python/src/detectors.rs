//! Change detectors.

use driftlearn::drift::{Detector as _, Signal};
use driftlearn::stream::Row;
use driftlearn::{AnyDetector, DetectorSpec, WatchSpec, checkpoint};
use numpy::PyReadonlyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::arrays::{Matrix, rows};
use crate::failure::{Result, guarded};
use crate::pace::in_slices;

#[pyclass(module = "driftlearn._core")]
pub struct Detector(AnyDetector);

#[pymethods]
impl Detector {
    #[new]
    fn new(spec: &str, seed: u64) -> Result<Self> {
        guarded(|| Ok(Self(spec.parse::<DetectorSpec>()?.build(seed)?)))
    }

    #[staticmethod]
    fn from_bytes(bytes: &[u8]) -> Result<Self> {
        guarded(|| Ok(Self(checkpoint::from_bytes(bytes)?)))
    }

    #[pyo3(name = "to_bytes")]
    fn bytes(&self) -> Result<Vec<u8>> {
        guarded(|| Ok(checkpoint::to_bytes(&self.0)?))
    }

    fn update(&mut self, value: f64) -> Result<&'static str> {
        Ok(match guarded(|| Ok(self.0.update(value)?))? {
            Signal::Warning => "warning",
            Signal::RISE => "rise",
            Signal::FALL => "fall",
            _ => "stable",
        })
    }

    fn mean(&self) -> Option<f64> {
        self.0.mean()
    }
}

/// The rows that raise an alarm. Those with a negative class are passed over.
#[pyfunction]
pub fn detect(
    py: Python<'_>,
    x: Matrix<'_>,
    classes: PyReadonlyArray1<'_, i64>,
    spec: &str,
    seed: u64,
) -> Result<Vec<usize>> {
    let rows = rows(&x)?;
    let classes = classes.as_slice()?;
    let width = rows.width();
    let mut alarms = Vec::new();
    let mut watch = guarded(|| Ok(spec.parse::<WatchSpec>()?.build(width, seed)?))?;
    in_slices(py, rows.len(), |range| {
        for row in range {
            let Ok(class) = usize::try_from(classes[row]) else { continue };
            let raised = (watch.update(Row::new(rows.row(row), Some(class))))
                .map_err(|error| PyValueError::new_err(format!("row {row}: {error}")))?;
            alarms.extend(raised.then_some(row));
        }
        Ok(())
    })?;
    Ok(alarms)
}
