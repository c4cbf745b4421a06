//! Learning from an encoded record what the columns hold.

use crate::binding::{Binding, Matter};
use crate::column::{Gaps, Origin};
use crate::dictionary::{Dictionary, MAX_NAME_BYTES};
use crate::evidence::{Kind, MANY_VALUES};
use crate::feature::Part;
use crate::header::MAX_COLUMNS;
use crate::label::Label;
use crate::layout::{COLUMN_BYTES, Layout};
use crate::notice::Notice;
use crate::reading::Form;
use crate::record::{Cell, Key, Record};
use crate::row::{Row, Visit};
use crate::settle::{EARLY_ROWS, SPARSITY_ROWS};
use crate::text::number::Unit;
use crate::value::{Entry, Value};

/// Keys after the first row that become columns. Further ones are only tokens.
const MOST_LATE_KEYS: usize = 1000;
/// Values that are no more rows apart than this make a streak.
const CLOSE_ROWS: u64 = 8;
/// The numbers of a late column that its mean and deviation remember.
const MEMORY: f64 = 5000.0;
/// A key that rows used to have is missed after this many without it.
const MISSED_ROWS: u64 = 100;
/// By this many values it is clear enough that a column holds ids or text to say so.
const TELLING_VALUES: u64 = 200;

impl Layout {
    /// Takes in the label of a row that was just [encoded](Self::encode), and not its features.
    #[inline]
    pub fn observe_label(&mut self, row: &Row) {
        match row.label {
            Label::New => {
                self.caches.classes.add(&row.new_class, &mut self.schema.classes);
            }
            Label::Number(unit) if self.label_unit.is_none_or(|first| first == Unit::Bare) => {
                self.label_unit = Some(unit);
            }
            Label::Unreadable => self.unreadable_labels = self.unreadable_labels.saturating_add(1),
            _ => {}
        }
    }

    /// Learns from the record that was just [encoded](Self::encode) into `row`, which gets any feature
    /// that this adds. Says whether the [wanted](Self::wanted) features have changed.
    #[inline]
    pub fn observe(&mut self, binding: &mut Binding, record: &impl Record, row: &mut Row) -> bool {
        self.observe_label(row);
        let mut has_changed = false;
        if row.filled < self.caches.active_columns {
            self.observe_gaps(binding, record.line(), row);
        }
        for &id in &row.sighted_ids {
            self.sight(id);
        }
        if !row.visits.is_empty() {
            has_changed = self.observe_cells(binding, record.line(), &mut record.cells(), row);
        }
        self.rows += 1;
        if self.rows <= SPARSITY_ROWS && self.rows.is_power_of_two() {
            has_changed |= self.review_sparsity(row);
        }
        has_changed
    }

    #[inline]
    fn sight(&mut self, id: u64) {
        self.sightings.add(id, self.rows, self.rules.room / 2);
    }

    /// A count is seen to be sparse by the rows that lack it, in which nothing else looks at it.
    fn review_sparsity(&mut self, row: &mut Row) -> bool {
        let mut has_changed = false;
        for index in 0..self.columns.len() {
            if self.columns[index].is(Kind::Numeric) && !self.columns[index].is_settled {
                has_changed |= self.settle(index, "");
            }
        }
        row.x.resize(self.schema.width(), f64::NAN);
        has_changed
    }

    fn observe_gaps(&mut self, binding: &mut Binding, line: u64, row: &Row) {
        for index in (0..row.is_filled.len()).filter(|&index| !row.is_filled[index]) {
            let column = &mut self.columns[index];
            if !column.is_active() {
                continue;
            }
            column.gaps.add(self.rows);
            let Gaps { rows, run, .. } = column.gaps;
            if run == MISSED_ROWS && binding.is_keyed && !column.is(Kind::Unused) {
                let rows_before = (self.rows + 1).saturating_sub(run);
                if rows_before >= MISSED_ROWS && rows.saturating_sub(run) <= rows_before / 10 {
                    let notice =
                        Notice::new(format!("the last {run} rows have had no value for it"));
                    binding.warnings.push(binding.locate(notice, line, Key::Name(&column.name)));
                }
            }
            let is_mark = |visit: &Visit| visit.column == Some(index);
            if column.gap_code.is_none()
                && column.origin != Origin::Listed
                && column.slot(Part::Category).is_some()
                && !row.visits.iter().any(is_mark)
            {
                self.columns[index].gap_code = self.add_category(index, "");
                self.cache_column(index);
            }
        }
    }

    fn observe_cells<'a>(
        &mut self,
        binding: &mut Binding,
        line: u64,
        cells: &mut dyn Iterator<Item = (Key<'a>, Cell<'a>)>,
        row: &mut Row,
    ) -> bool {
        let mut has_changed = false;
        let mut next_cell = 0;
        for number in 0..row.visits.len() {
            let visit = row.visits[number];
            let Some((key, cell)) = cells.nth(visit.cell - next_cell) else { break };
            next_cell = visit.cell + 1;
            let Some(index) = visit.column.or_else(|| self.admit_key(binding, line, key)) else {
                continue;
            };
            let mut buffer = std::mem::take(&mut row.buffer);
            let column = &self.columns[index];
            let entry = Entry::new(cell, column, column.salt, &mut buffer);
            let slots = column.slots.len();
            has_changed |= self.observe_value(index, line, entry, &visit.value);
            let column = &self.columns[index];
            if column.slots.len() > slots {
                row.x.extend_from_slice(&self.caches.blank_row[row.x.len()..]);
                self.write_features(column, entry, &visit.value, &mut row.x);
                row.dates.extend(visit.value.moment().and_then(|time| Some((index, time.days()?))));
            }
            if visit.value.code.is_none()
                && !matches!(visit.value.reading.form, Form::Gap | Form::Broken(_))
            {
                self.add_category(index, entry.text);
            }
            row.buffer = buffer;
            self.report_left_out(binding, index, line, key);
        }
        if has_changed {
            self.write_intervals(row);
        }
        has_changed
    }

    /// Makes a new key a column, if there is room.
    fn admit_key(&mut self, binding: &mut Binding, line: u64, key: Key<'_>) -> Option<usize> {
        let name = binding.name_of(key)?;
        if let Some(&index) = self.caches.by_name.get(name) {
            return Some(index);
        }
        let most = MOST_LATE_KEYS.min(self.rules.room / 4 / COLUMN_BYTES);
        let is_late = self.rows > 0 && self.spare.is_empty();
        let has_room =
            if is_late { self.late_keys < most } else { self.columns.len() < MAX_COLUMNS };
        if has_room && self.rules.adds_features && name.len() <= MAX_NAME_BYTES {
            self.late_keys += usize::from(is_late);
            return Some(self.add_column(name));
        }
        if !self.rules.gives_tokens {
            binding.warn(Matter::TooManyKeys, |binding| {
                let cause =
                    "there is no room for this key, so it is left out, as are further new ones";
                binding.locate(Notice::new(cause), line, key)
            });
        }
        None
    }

    fn observe_value(&mut self, index: usize, line: u64, entry: Entry<'_>, value: &Value) -> bool {
        if value.is_gap() {
            return false;
        }
        if let Some((id, _)) = value.sighting {
            self.sight(id);
        }
        let leaned_to_commas = self.habits.lean_to_commas();
        let row = self.rows;
        let column = &mut self.columns[index];
        let is_stray = value.flaw.is_some_and(|flaw| !flaw.is_ambiguity());
        column.recent_flaws = column.recent_flaws.with(is_stray);
        column.unreadable = column.unreadable.saturating_add(value.flaw.is_some().into());
        if matches!(value.reading.form, Form::Broken(_)) {
            self.cache_column(index);
            return false;
        }
        if column.evidence.values == 0 && !column.is_settled {
            self.caches.active_columns += usize::from(!column.is_active());
            column.gaps = Gaps::before(row);
            column.is_late = row >= EARLY_ROWS;
        }
        let takes_any_text = value.kind.is_some_and(Kind::takes_any_text);
        if !takes_any_text && column.first_name.take().is_some() {
            column.unreadable = column.unreadable.saturating_add(1);
        } else if column.kind.is_none() && takes_any_text {
            column.first_name = Some((line, quotable(entry.text)));
        }
        column.kind = value.kind;
        column.evidence = column.evidence.with(value.reading.form, value.words, value.recurrence);
        let is_close = row.saturating_sub(column.last_row) <= CLOSE_ROWS;
        column.streak = if is_close { column.streak.saturating_add(1) } else { 1 };
        column.last_row = row;
        if value.number().is_some_and(|number| number != 0.0) {
            column.unit.get_or_insert(value.reading.unit);
        }
        if !takes_any_text {
            for habits in [&mut column.habits, &mut self.habits] {
                habits.decimal.add(value.reading.decimal);
                habits.dates.add(value.reading.dates);
            }
            if let Some(number) = value.number() {
                column.moments.add_within(number, MEMORY);
            }
            if let Some(days) = value.moment().and_then(|moment| moment.days()) {
                column.start.get_or_insert(days);
                self.clock.get_or_insert(index);
            }
        }
        if self.habits.lean_to_commas() != leaned_to_commas {
            for other in 0..self.columns.len() {
                self.cache_column(other);
            }
        }
        self.settle(index, entry.text)
    }

    /// Gives a new category its code, if its column has categories and there is room.
    fn add_category(&mut self, index: usize, name: &str) -> Option<usize> {
        let slot = *self.columns[index].slot(Part::Category)?;
        if self.columns[index].origin == Origin::Listed || !self.has_room_for(&slot, name) {
            return None;
        }
        let column = &mut self.columns[index];
        let names = &mut self.schema.features[slot.position].categories;
        column.dictionary.add(name, names);
        self.caches.category_bytes += Dictionary::bytes_for(name);
        let count = names.len();
        column.is_also_id |= column.is(Kind::Nominal) && count as u64 > MANY_VALUES;
        self.cache_column(index);
        Some(count - 1)
    }

    fn report_left_out(&self, binding: &mut Binding, index: usize, line: u64, key: Key<'_>) {
        let column = &self.columns[index];
        let has_model = !self.schema.target.is_empty();
        if self.rules.gives_tokens || !has_model || column.evidence.values != TELLING_VALUES {
            return;
        }
        let has_categories = column.slot(Part::Category).is_some_and(|slot| slot.is_wanted);
        let what = match column.kind {
            Some(Kind::Text) => "words",
            Some(Kind::Id) if !has_categories => "ids",
            _ => return,
        };
        let cause = format!("its {what} are left out, because this model cannot use them");
        binding
            .warn(Matter::LeftOut(index), |binding| binding.locate(Notice::new(cause), line, key));
    }
}

/// As much of a text as a message shows.
fn quotable(text: &str) -> String {
    text.chars().take(41).collect()
}
