//! The receptive-field encoder.

use driftlearn::grf::{Grf, GrfSettings};
use driftlearn::stream::{BuildTransformer, Transformer};
use driftlearn::{Context, checkpoint};
use numpy::PyArray2;
use pyo3::prelude::*;

use crate::arrays::{Filling, Matrix, rows};
use crate::failure::{Result, guarded};
use crate::pace::in_slices;

/// An encoder's width is fixed, so columns that come later get a further one.
#[pyclass(module = "driftlearn._core")]
pub struct Fields {
    settings: GrfSettings,
    fields: usize,
    /// Each encoder with its width, in the order of the columns.
    parts: Vec<(Grf, usize)>,
}

impl Fields {
    fn width(&self) -> usize {
        self.parts.iter().map(|(_, width)| width).sum()
    }

    /// The row with gaps for the columns beyond its end.
    fn padded(&self, x: &[f64]) -> Vec<f64> {
        let mut padded = x.to_vec();
        padded.resize(self.width(), f64::NAN);
        padded
    }

    fn learn_row(&mut self, x: &[f64]) -> Result<()> {
        let further = x.len().saturating_sub(self.width());
        if further > 0 {
            self.parts.push((self.settings.build(&Context::numeric(further))?, further));
        }
        let x = self.padded(x);
        let mut start = 0;
        for (encoder, width) in &mut self.parts {
            encoder.learn_one(&x[start..start + *width])?;
            start += *width;
        }
        Ok(())
    }

    fn transform_row(&self, x: &[f64]) -> Result<Vec<f64>> {
        let padded = self.padded(x);
        let mut excited = Vec::new();
        let mut start = 0;
        for (encoder, width) in &self.parts {
            excited.extend(encoder.transform_one(&padded[start..start + width])?);
            start += width;
        }
        excited.resize(x.len() * self.fields, 0.0);
        Ok(excited)
    }
}

#[pymethods]
impl Fields {
    /// `stored` is what `to_bytes` gave, if anything has been learned.
    #[new]
    fn new(fields: usize, gamma: f64, stored: Vec<Vec<u8>>) -> Result<Self> {
        let settings = GrfSettings::default().fields(fields).gamma(gamma);
        guarded(|| {
            // Only to check the settings.
            settings.build(&Context::numeric(1))?;
            let parts = stored.iter().map(|bytes| Ok(checkpoint::from_bytes(bytes)?));
            Ok(Self { settings, fields, parts: parts.collect::<Result<_>>()? })
        })
    }

    #[pyo3(name = "to_bytes")]
    fn bytes(&self) -> Result<Vec<Vec<u8>>> {
        guarded(|| self.parts.iter().map(|part| Ok(checkpoint::to_bytes(part)?)).collect())
    }

    fn learn_one(&mut self, x: Vec<f64>) -> Result<()> {
        guarded(|| self.learn_row(&x))
    }

    fn transform_one(&self, x: Vec<f64>) -> Result<Vec<f64>> {
        guarded(|| self.transform_row(&x))
    }

    fn learn(&mut self, x: Matrix<'_>) -> Result<()> {
        guarded(|| rows(&x)?.iter().try_for_each(|x| self.learn_row(x)))
    }

    fn transform<'py>(&self, py: Python<'py>, x: Matrix<'_>) -> Result<Bound<'py, PyArray2<f64>>> {
        let rows = rows(&x)?;
        let mut table = Filling::new(rows.width() * self.fields);
        in_slices(py, rows.len(), |range| {
            for x in rows.slice(range).iter() {
                table.push(&self.transform_row(x)?);
            }
            Ok(())
        })?;
        table.into_array(py)
    }
}
