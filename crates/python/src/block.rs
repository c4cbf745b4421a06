//! The rows of an array or a frame as records.

use std::collections::HashSet;
use std::ops::Range;

use driftlearn::columns::{Cell, Declared, Field, Header, Key, ROWS_AHEAD, Record};
use driftlearn::session::Records;
use numpy::PyReadonlyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::failure::Result;
use crate::values::{Given, RowCells, Values};

/// As in a file, a column's spelling is judged on so many rows, and on more while it is in doubt.
const SURVEYED_ROWS: usize = 1000;
const MOST_SURVEYED_ROWS: usize = 100_000;

/// In fewer rows than these, the classes may be in order by chance.
const FEWEST_SORTED_ROWS: usize = 30;
const FEWEST_ROWS_A_RUN: usize = 3;

/// Python's `Table`.
#[derive(FromPyObject)]
pub struct Table<'py> {
    /// What stands for it in messages.
    title: String,
    names: Vec<String>,
    categorical: Vec<String>,
    rows: usize,
    values: Given<'py>,
    /// Whether the rows count as so many dicts: any column may be absent, and they are the stream's next.
    pub are_dicts: bool,
    /// Whether their zeros are left out.
    skips_zeros: bool,
    /// Whether the model is new, and will be thrown away if they are refused.
    is_first: bool,
    /// Each row's class, of which a negative one is none.
    classes: Option<PyReadonlyArray1<'py, i64>>,
    /// Or its number, of which NaN is none.
    targets: Option<PyReadonlyArray1<'py, f64>>,
    /// Each row's weight, where that comes apart from the columns.
    weights: Option<PyReadonlyArray1<'py, f64>>,
}

/// The header of a table with these columns, of which some are of a categorical type.
pub fn header(title: &str, names: &[String], categorical: &[String]) -> Header {
    let categorical: HashSet<&String> = categorical.iter().collect();
    let field = |name: &String| {
        let mut field = Field::new(name);
        if categorical.contains(name) {
            field.declared = Declared::Nominal;
        }
        field
    };
    let mut header = Header::new(title, names.iter().map(field).collect());
    header.labels_come_apart = true;
    header
}

/// A table that can be read without the GIL.
pub struct Block<'a> {
    pub header: Header,
    pub is_first: bool,
    skips_zeros: bool,
    names: &'a [String],
    rows: usize,
    values: Values<'a>,
    classes: &'a [i64],
    targets: &'a [f64],
    pub weights: &'a [f64],
    /// The order in which the rows are taken; empty for their own.
    order: Vec<usize>,
}

impl<'a> Block<'a> {
    pub fn new(table: &'a Table<'_>) -> Result<Self> {
        let values = Values::of(&table.values)?;
        if values.columns().iter().any(|column| column.rows() != table.rows) {
            return Err(PyValueError::new_err("the columns of X are not equally long").into());
        }
        let fields = if table.skips_zeros { &[] } else { &table.names[..] };
        let mut header = header(&table.title, fields, &table.categorical);
        header.is_keyed = table.are_dicts
            || table.skips_zeros
            || values.columns().iter().any(|column| column.has_items());
        let mut block = Self {
            header,
            is_first: table.is_first,
            skips_zeros: table.skips_zeros,
            names: &table.names,
            rows: table.rows,
            values,
            classes: table.classes.as_ref().map_or(Ok(&[][..]), |classes| classes.as_slice())?,
            targets: table.targets.as_ref().map_or(Ok(&[][..]), |targets| targets.as_slice())?,
            weights: table.weights.as_ref().map_or(Ok(&[][..]), |weights| weights.as_slice())?,
            order: Vec::new(),
        };
        block.survey();
        Ok(block)
    }

    fn survey(&mut self) {
        let columns = self.header.fields.iter_mut().zip(self.values.columns());
        for (field, cells) in columns.filter(|(_, column)| !column.has_items()) {
            for row in 0..self.rows.min(MOST_SURVEYED_ROWS) {
                if row > 0 && row % SURVEYED_ROWS == 0 && !field.survey.wants_more() {
                    break;
                }
                field.survey.add(row as u64, cells.get(row));
            }
        }
    }

    /// If the rows are sorted by class, spreads each class evenly among the others, in its own order.
    pub fn interleave_sorted_classes(&mut self) {
        let runs = Vec::from_iter(self.classes.chunk_by(|a, b| a == b));
        let classes: HashSet<i64> = runs.iter().map(|run| run[0]).collect();
        let could_be_chance = self.rows < FEWEST_SORTED_ROWS.max(FEWEST_ROWS_A_RUN * runs.len());
        if could_be_chance || runs.len() < 2 || classes.len() < runs.len() {
            return;
        }
        let places_in = |run: &&[i64]| {
            let rows = run.len();
            (0..rows).map(move |row| (row as f64 + 0.5) / rows as f64)
        };
        let places = Vec::from_iter(runs.iter().flat_map(places_in));
        self.order = Vec::from_iter(0..self.rows);
        self.order.sort_by(|&a, &b| places[a].total_cmp(&places[b]));
    }

    pub fn len(&self) -> usize {
        self.rows
    }

    /// Whether every cell is a gap, or a number that any numeric column can read.
    pub fn has_only_numbers(&self) -> bool {
        self.values.are_only_numbers()
    }

    /// Hands `take` as much of the range as there is.
    pub fn with_records<T>(
        &self,
        range: Range<usize>,
        take: impl FnOnce(Records<'_, BlockRow<'_>>) -> T,
    ) -> T {
        take(Records::first(range.len(), &self.rows_from(range)))
    }

    /// The rows of a range, and then those that a layout may look ahead to.
    pub fn rows_from(&self, range: Range<usize>) -> Vec<BlockRow<'_>> {
        let end = self.rows.min(range.end.saturating_add(ROWS_AHEAD));
        let numbers =
            (range.start..end).map(|place| self.order.get(place).copied().unwrap_or(place));
        numbers.map(|number| BlockRow { block: self, number }).collect()
    }
}

/// One row of a block.
pub struct BlockRow<'a> {
    block: &'a Block<'a>,
    number: usize,
}

impl Record for BlockRow<'_> {
    fn line(&self) -> u64 {
        self.number as u64
    }

    #[inline]
    fn weight(&self) -> Option<f64> {
        self.block.weights.get(self.number).copied()
    }

    #[inline]
    fn cells(&self) -> impl Iterator<Item = (Key<'_>, Cell<'_>)> {
        let Block { header, names, values, classes, targets, .. } = self.block;
        let features = match header.is_keyed {
            _ if self.block.skips_zeros => values.stored_cells(self.number, names),
            true => values.named_row(self.number, names),
            false => values.row(self.number, names.len()),
        };
        let class = classes.get(self.number).and_then(|&class| usize::try_from(class).ok());
        let label = class.map(Cell::Class).or(targets.get(self.number).copied().map(Cell::Number));
        LabelledCells { features, label }
    }
}

/// A row's features and then its label. `Iterator::chain` would not be inlined, at a cost to each cell.
struct LabelledCells<'a> {
    features: RowCells<'a>,
    label: Option<Cell<'a>>,
}

impl<'a> Iterator for LabelledCells<'a> {
    type Item = (Key<'a>, Cell<'a>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        self.features.next().or_else(|| Some((Key::Label, self.label.take()?)))
    }
}
