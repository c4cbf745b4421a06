//! An encoded row column by column, for those who watch or explain it. Columns are numbered as they appeared.

use crate::binding::{Binding, Place};
use crate::column::Origin;
use crate::evidence::Kind;
use crate::feature::Part;
use crate::layout::Layout;
use crate::record::Record;
use crate::row::Row;

/// What a row has in one column.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Content {
    /// The column is ignored.
    Unread,
    /// Nothing, or nothing that could be read.
    Gap,
    /// A number.
    Number(f64),
    /// A category, by its code.
    Category(usize),
    /// A time, a text or an id.
    Other,
}

impl Layout {
    /// The number of columns, with the ignored ones.
    #[inline]
    pub fn n_columns(&self) -> usize {
        self.columns.len()
    }

    /// A column's name.
    pub fn name_of(&self, column: usize) -> &str {
        &self.columns[column].name
    }

    /// Whether a model can get anything from a column.
    #[inline]
    pub fn is_used(&self, column: usize) -> bool {
        !self.columns[column].is(Kind::Unused)
    }

    /// What the row that was last encoded has in a column.
    #[inline]
    pub fn content(&self, row: &Row, index: usize) -> Content {
        let column = &self.columns[index];
        let feature = |part| row.x.get(column.slot(part)?.position).filter(|value| !value.is_nan());
        match column.kind {
            _ if column.origin == Origin::Ignored => Content::Unread,
            Some(Kind::Numeric) => {
                feature(Part::Number).map_or(Content::Gap, |&number| Content::Number(number))
            }
            _ if row.is_filled.get(index) != Some(&true) => Content::Gap,
            Some(Kind::Nominal) => feature(Part::Category)
                .map_or(Content::Other, |&code| Content::Category(code as usize)),
            _ => Content::Other,
        }
    }

    /// The name of one of a column's categories.
    pub fn category(&self, column: usize, code: usize) -> Option<&str> {
        let position = self.columns[column].slot(Part::Category)?.position;
        self.schema.features[position].categories.get(code).map(String::as_str)
    }

    /// Where a column's features are in a row, each with the value that it has in a row without cells.
    #[inline]
    pub fn features_of(&self, column: usize) -> impl Iterator<Item = (usize, f64)> {
        let positions = self.columns[column].slots.iter().map(|slot| slot.position);
        positions.map(|position| (position, self.caches.blank_row[position]))
    }

    /// A record's cell in a column, as it is written.
    pub fn text_in(&self, binding: &Binding, record: &impl Record, column: usize) -> String {
        let is_own = |key| binding.place(key, self) == Place::Column(column);
        let Some((_, cell)) = record.cells().find(|&(key, _)| is_own(key)) else {
            return String::new();
        };
        String::from_utf8_lossy(cell.bytes(&mut Vec::new())).into_owned()
    }

    /// The row's time in the first column that has had dates, in seconds since 1970.
    #[inline]
    pub fn first_date(&self, row: &Row) -> Option<i64> {
        let (_, days) = row.dates.iter().find(|(column, _)| Some(*column) == self.clock)?;
        Some((days * 86_400.0).round() as i64)
    }
}
