//! Rows of numbers for the encoder and the detectors, which have no session.

use driftlearn::columns::{ColumnOptions, Declared, Layout, Row};
use numpy::PyArray2;
use pyo3::prelude::*;

use crate::arrays::Filling;
use crate::block::{self, Block, Table};
use crate::dict_row::{self, DictRow};
use crate::failure::{Result, guarded};
use crate::notices::warn;
use crate::pace::in_slices;
use crate::state::of_one_row;

/// Reads some columns as numbers, and passes over any others.
#[pyclass(frozen, module = "driftlearn._core")]
pub struct NumericColumns {
    layout: Layout,
    options: ColumnOptions,
}

#[pymethods]
impl NumericColumns {
    #[new]
    fn new(names: Vec<String>, strict: bool) -> Result<Self> {
        let mut header = block::header("", &names, &[]);
        for field in &mut header.fields {
            field.declared = Declared::Numeric;
        }
        let mut options = ColumnOptions::default();
        options.strict = strict;
        let mut layout = Layout::empty(None);
        guarded(|| Ok(layout.open(&header, &options)?))?;
        layout.close();
        Ok(Self { layout, options })
    }

    fn row(&self, x: &Bound<'_, PyAny>) -> Result<Vec<f64>> {
        let record = DictRow::read(x, |key| Ok(self.layout.names().any(|name| name == key)))?;
        guarded(|| {
            let mut binding = self.layout.bind(&dict_row::header(), &self.options)?;
            let mut row = Row::default();
            let encoded = self.layout.encode_features(&mut binding, (&record, &[]), &mut row);
            encoded.map_err(|fault| of_one_row(fault.into()))?;
            warn(x.py(), binding.take_warnings())?;
            Ok(row.features().x.to_vec())
        })
    }

    fn matrix<'py>(&self, py: Python<'py>, table: Table<'_>) -> Result<Bound<'py, PyArray2<f64>>> {
        let block = Block::new(&table)?;
        let mut binding = self.layout.bind(&block.header, &self.options)?;
        let mut row = Row::default();
        let mut matrix = Filling::new(self.layout.schema().width());
        in_slices(py, block.len(), |range| {
            let records = block.rows_from(range.clone());
            for (index, record) in records[..range.len()].iter().enumerate() {
                let ahead = &records[index + 1..];
                self.layout.encode_features(&mut binding, (record, ahead), &mut row)?;
                matrix.push(row.features().x);
            }
            Ok(())
        })?;
        warn(py, binding.take_warnings())?;
        matrix.into_array(py)
    }
}
