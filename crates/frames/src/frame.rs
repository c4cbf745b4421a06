//! From batches of Arrow to columns of cells.

use std::slice::IterMut;

use arrow_array::cast::AsArray;
use arrow_array::{Array, RecordBatch};
use arrow_schema::{DataType, Schema};
use columns::{Notice, ReadError};

use crate::cells::{Cells, WholeNumbers};
use crate::column::{Column, Items};
use crate::nesting::Unnesting;
use crate::times::Zones;
use crate::values::{UnreadableType, push_value};

/// Some rows, column by column. Each field of a struct is a column of its own.
#[derive(Debug)]
pub struct Frame {
    columns: Vec<Column>,
    rows: usize,
    zones: Zones,
}

impl Frame {
    /// One without rows.
    pub fn new(schema: &Schema, whole_numbers: WholeNumbers) -> Self {
        let mut columns = Vec::new();
        for field in schema.fields() {
            add_columns(field.name().clone(), field.data_type(), whole_numbers, &mut columns);
        }
        Self { columns, rows: 0, zones: Zones::default() }
    }

    /// Adds the rows of a batch that has its schema.
    ///
    /// Fails on a type or a time zone that it cannot read, and is then of no further use.
    pub fn append(&mut self, batch: &RecordBatch) -> Result<(), ReadError> {
        let mut columns = self.columns.iter_mut();
        for array in batch.columns() {
            fill_columns(array.as_ref(), &|_| false, &mut columns, &mut self.zones)?;
        }
        self.rows += batch.num_rows();
        Ok(())
    }

    /// Drops its rows, and keeps their memory.
    pub fn clear(&mut self) {
        self.columns.iter_mut().for_each(Column::clear);
        self.rows = 0;
    }

    /// The number of its rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Its columns.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The same, to keep.
    pub fn into_columns(self) -> Vec<Column> {
        self.columns
    }
}

fn add_columns(name: String, kind: &DataType, whole: WholeNumbers, columns: &mut Vec<Column>) {
    if let DataType::Struct(fields) = kind {
        for field in fields {
            add_columns(format!("{name}.{}", field.name()), field.data_type(), whole, columns);
        }
        return;
    }
    let is_categorical = matches!(kind, DataType::Dictionary(..));
    let mut column = Column::new(name, Cells::keeping(whole), is_categorical);
    column.items = kind.is_nested().then(Items::default);
    columns.push(column);
}

/// `is_absent` says whether a row lacks the struct that the array is part of.
fn fill_columns(
    array: &dyn Array,
    is_absent: &dyn Fn(usize) -> bool,
    columns: &mut IterMut<'_, Column>,
    zones: &mut Zones,
) -> Result<(), ReadError> {
    if let Some(parts) = array.as_struct_opt() {
        let is_absent = |row| is_absent(row) || parts.is_null(row);
        let mut fill = |part: &dyn Array| fill_columns(part, &is_absent, columns, zones);
        return parts.columns().iter().try_for_each(|part| fill(part.as_ref()));
    }
    let Some(column) = columns.next() else { return Ok(()) };
    fill_column(array, is_absent, column, zones)
        .map_err(|cause| Notice::new(cause).in_column(None, column.name()).into())
}

fn fill_column(
    array: &dyn Array,
    is_absent: &dyn Fn(usize) -> bool,
    column: &mut Column,
    zones: &mut Zones,
) -> Result<(), UnreadableType> {
    let mut path = column.name().to_owned();
    let Column { cells, items, .. } = column;
    for row in 0..array.len() {
        match items {
            None if is_absent(row) => cells.push_missing(),
            None => push_value(array, row, cells, zones)?,
            Some(Items { paths, ends }) => {
                if !is_absent(row) {
                    Unnesting { path: &mut path, paths, cells, zones }.push(array, row)?;
                }
                ends.push(cells.len());
            }
        }
    }
    Ok(())
}
