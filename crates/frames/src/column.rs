//! One column of a frame.

use std::ops::Range;

use columns::{Cell, Declared, is_number, is_time};

use crate::cells::Cells;

/// A categorical column is judged by so many of its values.
const JUDGED_VALUES: usize = 1000;

/// A cell for each row; or for lists and maps, any number of named cells.
#[derive(Clone, Debug)]
pub struct Column {
    name: String,
    is_categorical: bool,
    pub(crate) cells: Cells,
    pub(crate) items: Option<Items>,
}

/// Whose the cells of lists or maps are.
#[derive(Clone, Debug, Default)]
pub(crate) struct Items {
    pub(crate) paths: Cells,
    /// For each row, the number of cells up to its last.
    pub(crate) ends: Vec<usize>,
}

impl Column {
    /// One with a cell for each row.
    pub fn new(name: String, cells: Cells, is_categorical: bool) -> Self {
        Self { name, is_categorical, cells, items: None }
    }

    /// Its name, which is a path if it is part of a struct.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it holds lists or maps, whose cells have names of their own.
    pub fn has_items(&self) -> bool {
        self.items.is_some()
    }

    /// The number of its rows.
    pub fn rows(&self) -> usize {
        self.items.as_ref().map_or(self.cells.len(), |items| items.ends.len())
    }

    /// What its type says that its values would not. Names are categories or ids anyway, and which of the two
    /// is best left to be found, as it is in a file.
    pub fn declared(&self) -> Declared {
        if !self.is_categorical || self.has_items() {
            return Declared::Nothing;
        }
        let cells = (0..self.cells.len()).map(|row| self.cells.get(row));
        let mut values = cells.filter(|cell| *cell != Cell::Missing).take(JUDGED_VALUES).peekable();
        let is_name = |cell| matches!(cell, Cell::Text(text) if !is_number(text) && !is_time(text));
        if values.peek().is_some() && values.all(is_name) {
            Declared::Nothing
        } else {
            Declared::Nominal
        }
    }

    /// A row's cell, in a column without items.
    #[inline]
    pub fn get(&self, row: usize) -> Cell<'_> {
        self.cells.get(row)
    }

    /// A row's cells with their names.
    pub fn named(&self, row: usize) -> impl Iterator<Item = (&str, Cell<'_>)> {
        self.places_of(row).map(|place| {
            let name = self.items.as_ref().map_or(&*self.name, |items| items.paths.text(place));
            (name, self.cells.get(place))
        })
    }

    fn places_of(&self, row: usize) -> Range<usize> {
        let Some(Items { ends, .. }) = &self.items else { return row..row + 1 };
        row.checked_sub(1).map_or(0, |before| ends[before])..ends[row]
    }

    pub(crate) fn clear(&mut self) {
        self.cells.clear();
        if let Some(items) = &mut self.items {
            items.paths.clear();
            items.ends.clear();
        }
    }
}
