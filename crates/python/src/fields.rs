//! The receptive-field encoder.

use driftlearn::grf::{Grf, GrfSettings};
use driftlearn::stream::{BuildTransformer, Transformer};
use driftlearn::{Context, checkpoint};
use numpy::PyArray2;
use pyo3::prelude::*;

use crate::arrays::{Filling, Matrix, padded, rows};
use crate::failure::{Result, guarded};
use crate::pace::in_slices;

#[pyclass(module = "driftlearn._core")]
pub struct Fields {
    encoder: Grf,
    width: usize,
}

#[pymethods]
impl Fields {
    #[new]
    fn new(width: usize, fields: usize, gamma: f64) -> Result<Self> {
        let settings = GrfSettings::default().fields(fields).gamma(gamma);
        guarded(|| Ok(Self { encoder: settings.build(&Context::numeric(width))?, width }))
    }

    #[staticmethod]
    fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (encoder, width) = guarded(|| Ok(checkpoint::from_bytes(bytes)?))?;
        Ok(Self { encoder, width })
    }

    #[pyo3(name = "to_bytes")]
    fn bytes(&self) -> Result<Vec<u8>> {
        guarded(|| Ok(checkpoint::to_bytes(&(&self.encoder, self.width))?))
    }

    fn learn_one(&mut self, x: Vec<Option<f64>>) -> Result<()> {
        guarded(|| Ok(self.encoder.learn_one(&padded(x, self.width))?))
    }

    fn transform_one(&self, x: Vec<Option<f64>>) -> Result<Vec<f64>> {
        guarded(|| Ok(self.encoder.transform_one(&padded(x, self.width))?))
    }

    fn learn(&mut self, x: Matrix<'_>) -> Result<()> {
        guarded(|| Ok(rows(&x)?.iter().try_for_each(|x| self.encoder.learn_one(x))?))
    }

    fn transform<'py>(&self, py: Python<'py>, x: Matrix<'_>) -> Result<Bound<'py, PyArray2<f64>>> {
        let (rows, mut out) = (rows(&x)?, Vec::new());
        let mut table = Filling::new(self.encoder.output_shape().width());
        in_slices(py, rows.len(), |range| {
            for x in rows.slice(range).iter() {
                self.encoder.transform_into(x, &mut out)?;
                table.push(&out);
            }
            Ok(())
        })?;
        table.into_array(py)
    }
}
