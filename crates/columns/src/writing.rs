//! From a cell's value to the features of its column.

use stream::MAX_CATEGORIES;

use crate::column::Column;
use crate::dictionary::{Dictionary, MAX_NAME_BYTES};
use crate::feature::{Part, Slot};
use crate::layout::Layout;
use crate::reading::Form;
use crate::record::Cell;
use crate::row::Row;
use crate::text::{hash, words};
use crate::value::{Entry, Value};

/// A column keeps so many categories however little room there is.
const FEWEST_CATEGORIES: usize = 16;
/// A column whose values have nearly all differed keeps no more, in case they start to repeat.
const TRIAL_CATEGORIES: usize = 256;

impl Layout {
    pub(crate) fn write_features(
        &self,
        column: &Column,
        entry: Entry<'_>,
        value: &Value,
        x: &mut [f64],
    ) {
        let moment = value.moment();
        let calendar = moment.and_then(|moment| moment.calendar());
        let calendar = |part: usize| Some(calendar?[part]);
        for slot in &column.slots {
            let feature = match (slot.part, value.reading.form) {
                // An empty cell is the only way for a table to leave a key out.
                (Part::Number, Form::Gap) if matches!(entry.cell, Cell::Text(_)) => continue,
                (Part::Number, Form::Gap | Form::Mark) if !self.rules.absent_is_zero => continue,
                (Part::Number, _) => value.number(),
                (Part::Category, Form::Mark) => value.code.map(|code| code as f64),
                (_, Form::Gap | Form::Mark) => continue,
                (_, Form::Broken(_)) => None,
                (Part::Category, _) => Some(self.code_of(slot, entry.text, value) as f64),
                (Part::Length, _) => Some(words::length(entry.text) as f64),
                (Part::Hour, _) => moment.map(|moment| moment.hour()),
                (Part::Weekday, _) => calendar(0),
                (Part::Day, _) => calendar(1),
                (Part::Month, _) => calendar(2),
                (Part::Elapsed, _) => {
                    moment.and_then(|moment| Some(moment.days()? - column.start?))
                }
                (Part::Interval, _) => None,
            };
            x[slot.position] = feature.unwrap_or(f64::NAN);
        }
    }

    /// A new category has the code that it would get. Once there is no room, it shares one by its hash.
    fn code_of(&self, slot: &Slot, text: &str, value: &Value) -> usize {
        let known = self.schema.features[slot.position].categories.len();
        match value.code {
            Some(code) => code,
            None if known == 0 || self.has_room_for(slot, text) => known,
            None => (hash::folded(text) % known as u64) as usize,
        }
    }

    pub(crate) fn has_room_for(&self, slot: &Slot, category: &str) -> bool {
        let known = self.schema.features[slot.position].categories.len();
        let (most, room) = match slot.is_wanted {
            true => (MAX_CATEGORIES, self.rules.room / 4),
            false => (TRIAL_CATEGORIES, self.rules.room / 8),
        };
        let fits = self.caches.category_bytes + Dictionary::bytes_for(category) <= room;
        category.len() <= MAX_NAME_BYTES && known < most && (fits || known < FEWEST_CATEGORIES)
    }

    pub(crate) fn write_intervals(&self, row: &mut Row) {
        let clock = row.dates.iter().find(|(index, _)| Some(*index) == self.clock);
        let Some(&(_, start)) = clock else { return };
        for &(index, days) in &row.dates {
            if let Some(slot) = self.columns[index].slot(Part::Interval) {
                row.x[slot.position] = days - start;
            }
        }
    }
}
