//! The cells of an array, a sparse matrix or a frame, row by row.

use std::iter::{Enumerate, Peekable, Zip};
use std::ops::Range;
use std::slice::Iter;

use driftlearn::columns::{Cell, Key};
use driftlearn::stream::MAX_MAGNITUDE;
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

use crate::arrays::Matrix;
use crate::column::Column;
use crate::failure::Result;

/// The `values` of Python's `Table`.
#[derive(FromPyObject)]
pub enum Given<'py> {
    Dense(Matrix<'py>),
    /// SciPy's `indptr`, `indices` and `data` of compressed rows, in each of which the indices rise.
    Sparse(PyReadonlyArray1<'py, i64>, PyReadonlyArray1<'py, i64>, PyReadonlyArray1<'py, f64>),
    Columns(Vec<Bound<'py, Column>>),
}

/// The same without the GIL. Nothing is copied.
pub enum Values<'a> {
    Dense(&'a [f64]),
    Sparse { starts: &'a [i64], positions: &'a [i64], numbers: &'a [f64] },
    Columns(Vec<&'a frames::Column>),
}

impl<'a> Values<'a> {
    pub fn of(given: &'a Given<'_>) -> Result<Self> {
        Ok(match given {
            Given::Dense(matrix) => Self::Dense(matrix.as_slice()?),
            Given::Sparse(starts, positions, numbers) => Self::Sparse {
                starts: starts.as_slice()?,
                positions: positions.as_slice()?,
                numbers: numbers.as_slice()?,
            },
            Given::Columns(columns) => {
                Self::Columns(columns.iter().map(|column| &column.get().0).collect())
            }
        })
    }

    /// Those of a frame; none for an array.
    pub fn columns(&self) -> &[&'a frames::Column] {
        if let Self::Columns(columns) = self { columns } else { &[] }
    }

    /// Whether every cell is a gap, or a number that any numeric column can read.
    pub fn are_only_numbers(&self) -> bool {
        let (Self::Dense(numbers) | Self::Sparse { numbers, .. }) = self else { return false };
        !numbers.iter().any(|number| number.abs() > MAX_MAGNITUDE)
    }

    /// A row's cells by their positions. There must be no lists or maps.
    #[inline]
    pub fn row(&self, row: usize, width: usize) -> RowCells<'_> {
        match self {
            Self::Dense(numbers) => {
                RowCells::Dense(numbers[row * width..][..width].iter().enumerate())
            }
            Self::Sparse { starts, positions, numbers } => {
                let span = starts[row] as usize..starts[row + 1] as usize;
                let stored = positions[span.clone()].iter().zip(&numbers[span]);
                RowCells::Sparse(0..width, stored.peekable())
            }
            Self::Columns(columns) => RowCells::Columns(columns.iter().enumerate(), row),
        }
    }

    /// A row's cells by their names, without its zeros.
    pub fn stored_cells<'b>(&'b self, row: usize, names: &'b [String]) -> RowCells<'b> {
        let RowCells::Sparse(_, stored) = self.row(row, names.len()) else {
            let cells = names.iter().zip(self.row(row, names.len()));
            let cells = cells.map(|(name, (_, cell))| (&**name, cell));
            return RowCells::Named(Box::new(cells.filter(|(_, cell)| *cell != Cell::Number(0.0))));
        };
        let named =
            |(&position, &number): (&i64, &f64)| (&*names[position as usize], Cell::Number(number));
        RowCells::Named(Box::new(stored.map(named)))
    }

    /// A row's cells by their names.
    pub fn named_row<'b>(&'b self, row: usize, names: &'b [String]) -> RowCells<'b> {
        let Self::Columns(columns) = self else {
            let cells = names.iter().zip(self.row(row, names.len()));
            return RowCells::Named(Box::new(cells.map(|(name, (_, cell))| (&**name, cell))));
        };
        let cells_of = move |(column, name): (&&'b frames::Column, &'b String)| {
            let has_items = column.has_items();
            column.named(row).map(move |(path, cell)| (if has_items { path } else { name }, cell))
        };
        RowCells::Named(Box::new(columns.iter().zip(names).flat_map(cells_of)))
    }
}

pub enum RowCells<'a> {
    Dense(Enumerate<Iter<'a, f64>>),
    Sparse(Range<usize>, Peekable<Zip<Iter<'a, i64>, Iter<'a, f64>>>),
    Columns(Enumerate<Iter<'a, &'a frames::Column>>, usize),
    Named(Box<dyn Iterator<Item = (&'a str, Cell<'a>)> + 'a>),
}

impl<'a> Iterator for RowCells<'a> {
    type Item = (Key<'a>, Cell<'a>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let (position, cell) = match self {
            Self::Dense(numbers) => {
                let (position, &number) = numbers.next()?;
                (position, Cell::Number(number))
            }
            Self::Sparse(positions, stored) => {
                let position = positions.next()?;
                let own = stored.next_if(|&(&place, _)| place as usize == position);
                (position, Cell::Number(own.map_or(0.0, |(_, &number)| number)))
            }
            Self::Columns(columns, row) => {
                let (position, column) = columns.next()?;
                (position, column.get(*row))
            }
            Self::Named(cells) => return cells.next().map(|(name, cell)| (Key::Name(name), cell)),
        };
        Some((Key::Position(position), cell))
    }
}
