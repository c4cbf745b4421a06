//! Keeping a layout's caches in line with its columns.

use crate::column::{Column, Origin};
use crate::dictionary::Dictionary;
use crate::evidence::Kind;
use crate::feature::Part;
use crate::layout::{Caches, Layout, Shortcut};
use crate::text::{hash, number};

impl Layout {
    /// Brings the caches in line with one column, and says whether its blank value has changed.
    pub(crate) fn cache_column(&mut self, index: usize) -> bool {
        let column = &self.columns[index];
        self.caches.blank_row.resize(self.schema.width(), f64::NAN);
        let mut has_changed = false;
        for slot in &column.slots {
            let is_zero = column.is_sparse || self.rules.absent_is_zero;
            let blank = match slot.part {
                _ if column.origin == Origin::Ignored => f64::NAN,
                Part::Number if is_zero => 0.0,
                Part::Category => column.gap_code.map_or(f64::NAN, |code| code as f64),
                _ => f64::NAN,
            };
            let before = std::mem::replace(&mut self.caches.blank_row[slot.position], blank);
            has_changed |= slot.part == Part::Number && before.is_nan() != blank.is_nan();
        }
        self.caches.shortcuts[index] = self.shortcut(column);
        has_changed
    }

    fn shortcut(&self, column: &Column) -> Option<Shortcut> {
        if !column.is_settled || column.recent_flaws.count() > 0 {
            return None;
        }
        if !self.rules.gives_tokens {
            return self.shortcut_to_feature(column);
        }
        if column.kind == Some(Kind::Id) && column.slots.is_empty() {
            // With so many values, it will never get a feature.
            let is_for_good = column.origin == Origin::Inferred && column.evidence.are_very_many();
            return is_for_good.then_some(Shortcut::Id);
        }
        if column.is_late || column.is_sparse {
            return None;
        }
        let shortcut = self.shortcut_to_feature(column)?;
        Some(if column.is_also_id { Shortcut::Id } else { shortcut })
    }

    fn shortcut_to_feature(&self, column: &Column) -> Option<Shortcut> {
        if column.is(Kind::Nominal) && self.rules.missing.is_empty() {
            return Some(Shortcut::KnownCategory(column.slot(Part::Category)?.position));
        }
        let is_plain = column.is(Kind::Numeric)
            && self.caches.missing_numbers.is_empty()
            && !self.habits_of(column).lean_to_commas();
        let number = column.slot(Part::Number).filter(|_| is_plain)?;
        Some(Shortcut::PlainNumber(number.position))
    }

    pub(crate) fn rebuild_caches(&mut self) {
        let marks = self.rules.missing.iter();
        self.caches = Caches {
            classes: Dictionary::of(&self.schema.classes),
            blank_row: vec![f64::NAN; self.schema.width()],
            shortcuts: vec![None; self.columns.len()],
            missing_numbers: marks.filter_map(|mark| number::plain(mark.as_bytes())).collect(),
            ..Caches::default()
        };
        for &position in self.spare.iter().filter(|_| self.rules.absent_is_zero) {
            self.caches.blank_row[position] = 0.0;
        }
        for index in 0..self.columns.len() {
            let column = &mut self.columns[index];
            column.salt = hash::folded(&column.name);
            if let Some(slot) = column.slot(Part::Category) {
                let names = &self.schema.features[slot.position].categories;
                column.dictionary = Dictionary::of(names);
                column.gap_code = names.iter().position(String::is_empty);
                if column.origin != Origin::Listed {
                    let bytes = names.iter().map(|name| Dictionary::bytes_for(name));
                    self.caches.category_bytes += bytes.sum::<usize>();
                }
            }
            self.caches.active_columns += usize::from(column.is_active());
            self.caches.by_name.entry(column.name.as_str().into()).or_insert(index);
            self.cache_column(index);
        }
    }
}
