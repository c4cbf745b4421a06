//! Lists and maps as cells that are named by their paths.

use std::fmt::{Display, Write as _};
use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::{Array, MapArray, OffsetSizeTrait};
use arrow_schema::DataType;

use crate::cells::{Cells, WholeNumbers};
use crate::times::Zones;
use crate::values::{UnreadableType, look_up, push_value};

/// Where the cells of a nested value go.
pub(crate) struct Unnesting<'a> {
    /// That of the value at hand.
    pub(crate) path: &'a mut String,
    pub(crate) paths: &'a mut Cells,
    pub(crate) cells: &'a mut Cells,
    pub(crate) zones: &'a mut Zones,
}

fn span(offsets: &[impl OffsetSizeTrait], index: usize) -> Range<usize> {
    offsets[index].as_usize()..offsets[index + 1].as_usize()
}

impl Unnesting<'_> {
    /// Adds a cell for each plain value within this one.
    pub(crate) fn push(&mut self, array: &dyn Array, index: usize) -> Result<(), UnreadableType> {
        match array.data_type() {
            kind if kind.is_nested() && array.is_null(index) => Ok(()),
            DataType::List(_) => {
                let lists = array.as_list::<i32>();
                self.push_items(lists.values(), span(lists.value_offsets(), index))
            }
            DataType::LargeList(_) => {
                let lists = array.as_list::<i64>();
                self.push_items(lists.values(), span(lists.value_offsets(), index))
            }
            DataType::FixedSizeList(_, len) => {
                let len = *len as usize;
                self.push_items(array.as_fixed_size_list().values(), index * len..(index + 1) * len)
            }
            DataType::Struct(fields) => {
                let mut parts = fields.iter().zip(array.as_struct().columns());
                parts.try_for_each(|(field, part)| self.push_part(field.name(), part, index))
            }
            DataType::Map(..) => self.push_entries(array.as_map(), index),
            DataType::Dictionary(_, values) if values.is_nested() => {
                let (values, index) = look_up(array, index)?;
                self.push(values, index)
            }
            _ => {
                self.paths.push_text(self.path);
                push_value(array, index, self.cells, self.zones)
            }
        }
    }

    fn push_items(&mut self, items: &dyn Array, span: Range<usize>) -> Result<(), UnreadableType> {
        span.enumerate().try_for_each(|(number, index)| self.push_part(number, items, index))
    }

    fn push_entries(&mut self, maps: &MapArray, index: usize) -> Result<(), UnreadableType> {
        let mut key = Cells::keeping(WholeNumbers::AsText);
        for entry in span(maps.value_offsets(), index) {
            key.clear();
            push_value(maps.keys(), entry, &mut key, self.zones)?;
            match key.get(0) {
                columns::Cell::Number(number) => self.push_part(number, maps.values(), entry)?,
                _ => self.push_part(key.text(0), maps.values(), entry)?,
            }
        }
        Ok(())
    }

    fn push_part(
        &mut self,
        name: impl Display,
        array: &dyn Array,
        index: usize,
    ) -> Result<(), UnreadableType> {
        let stem = self.path.len();
        // Writing to memory cannot fail.
        let _ = write!(self.path, ".{name}");
        let pushed = self.push(array, index);
        self.path.truncate(stem);
        pushed
    }
}
