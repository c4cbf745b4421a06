//! Giving each column the features that its kind calls for.

use stream::{Feature, FeatureKind};

use crate::column::{Column, Gaps, Origin, is_named_like_an_id};
use crate::dictionary::Dictionary;
use crate::evidence::{Evidence, Kind, MANY_VALUES};
use crate::feature::{Part, Slot};
use crate::label::truth_of;
use crate::layout::Layout;

/// A model is sure to be built again for a feature that appears within this many rows.
pub const EARLY_ROWS: u64 = 64;
/// Whether absent numbers are zeros is judged on this many rows, or on a late column's first values.
pub(crate) const SPARSITY_ROWS: u64 = 512;
const SPARSITY_VALUES: u64 = 32;
/// Beside tokens, a column gets features once so many of its values have come close together.
const COMMON_STREAK: u32 = 6;
/// Beside tokens, no more word counts than this get features, and no more whole numbers are ids.
const MOST_COUNTS: usize = 32;
const MOST_WHOLE_IDS: usize = 32;

impl Layout {
    /// Brings a column's roles and features in line with its evidence. Says whether that changes the
    /// [wanted](Self::wanted) features. `value` is the text of the value at hand, if any.
    pub(crate) fn settle(&mut self, index: usize, value: &str) -> bool {
        if !self.columns[index].is_settled {
            self.judge_roles(index);
        }
        let mut has_changed = false;
        let may_add = self.may_add_features(index);
        for part in Part::ALL {
            let is_wanted = self.calls_for(index, part);
            match self.columns[index].slots.iter_mut().find(|slot| slot.part == part) {
                Some(slot) => {
                    has_changed |= std::mem::replace(&mut slot.is_wanted, is_wanted) != is_wanted;
                }
                None if is_wanted => has_changed |= self.add_slot(index, part, may_add, value),
                None => {}
            }
        }
        let column = &mut self.columns[index];
        if self.rows < EARLY_ROWS {
            column.is_late = column.slots.is_empty();
        }
        if !column.is_settled && column.evidence.is_conclusive() {
            column.is_settled = true;
            column.first_name = None;
            self.drop_unwanted_slots(index);
        }
        has_changed | self.cache_column(index)
    }

    fn judge_roles(&mut self, index: usize) {
        let Column { kind, evidence, gaps, name, is_also_id, .. } = &self.columns[index];
        let is_named = is_named_like_an_id(name);
        let is_also_id = match kind {
            Some(Kind::Numeric) if self.rules.gives_tokens && evidence.are_whole() => {
                let is_whole_id = |column: &&Column| column.is(Kind::Numeric) && column.is_also_id;
                let has_room = || self.columns.iter().filter(is_whole_id).count() < MOST_WHOLE_IDS;
                *is_also_id || ((is_named || evidence.repeat_like_codes()) && has_room())
            }
            Some(Kind::Nominal) => is_named || evidence.distinct() > MANY_VALUES,
            _ => false,
        };
        let is_sparse = evidence.are_counts() && gaps.rows > self.rows / 4;
        let is_young = self.rows <= SPARSITY_ROWS || evidence.values <= SPARSITY_VALUES;
        let column = &mut self.columns[index];
        column.is_also_id = is_also_id;
        if is_young {
            column.is_sparse = is_sparse;
        }
    }

    fn calls_for(&self, index: usize, part: Part) -> bool {
        let column = &self.columns[index];
        let Some(kind) = column.kind.filter(|_| column.is_active()) else { return false };
        let Evidence { has_dates, has_clock, values, .. } = column.evidence;
        let has_dates = kind == Kind::Time && has_dates;
        let has_part = || column.slot(part).is_some_and(|slot| slot.is_wanted);
        match part {
            Part::Number | Part::Category if column.is_settled && !column.slots.is_empty() => {
                has_part()
            }
            Part::Number => {
                // A rare word does more as a token than as one of hundreds of features.
                let is_rare = column.is_sparse && values < self.rows / 5;
                kind == Kind::Numeric && !(self.rules.gives_tokens && is_rare)
            }
            Part::Category if column.origin == Origin::Inferred => {
                let tokens_will_do = self.rules.gives_tokens && column.evidence.are_very_many();
                kind.takes_any_text() && !column.evidence.nearly_all_differ() && !tokens_will_do
            }
            Part::Category => kind == Kind::Nominal,
            Part::Length => kind == Kind::Text,
            Part::Hour => kind == Kind::Time && has_clock,
            Part::Weekday | Part::Day | Part::Month => has_dates,
            // It only ever rises, which misleads a model that cannot weigh it against other experts.
            Part::Elapsed => has_dates && self.rules.gives_tokens,
            Part::Interval => has_dates && self.clock.is_some_and(|clock| clock != index),
        }
    }

    /// A model that reads tokens has a late column through those, until it has proved common.
    fn may_add_features(&self, index: usize) -> bool {
        let column = &self.columns[index];
        if !self.rules.gives_tokens || self.rows == 0 || !column.slots.is_empty() {
            return self.rules.adds_features;
        }
        let is_count = |column: &&Column| column.is_sparse && !column.slots.is_empty();
        let has_room = || self.columns.iter().filter(is_count).count() < MOST_COUNTS;
        column.streak >= COMMON_STREAK && (!column.is_sparse || has_room())
    }

    /// Says whether there was a place for it.
    pub(crate) fn add_slot(
        &mut self,
        index: usize,
        part: Part,
        may_add: bool,
        value: &str,
    ) -> bool {
        let column = &self.columns[index];
        let name = part.feature_name(&column.name);
        let feature = match part {
            // Some learners give a feature as many inputs as it may have categories.
            Part::Category if truth_of(value).is_some() => {
                let mut feature = Feature::nominal(name);
                feature.kind = FeatureKind::Nominal { declared: Some(3) };
                feature
            }
            Part::Category => Feature::nominal(name),
            _ => Feature::numeric(name),
        };
        let is_its_own = |position: &usize| self.schema.features[*position].name == column.name;
        let spare = match part {
            Part::Number | Part::Category if self.rules.adds_features => {
                (self.rows > 0 && !self.spare.is_empty()).then_some(0)
            }
            Part::Number | Part::Category => self.spare.iter().position(is_its_own),
            _ => None,
        };
        let position = match spare {
            Some(place) => {
                let position = self.spare.remove(place);
                self.schema.features[position] = feature;
                position
            }
            None if may_add => {
                self.schema.features.push(feature);
                self.schema.width() - 1
            }
            None => return false,
        };
        self.columns[index].slots.push(Slot { part, position, is_wanted: true });
        true
    }

    fn drop_unwanted_slots(&mut self, index: usize) {
        let column = &mut self.columns[index];
        for slot in column.slots.extract_if(.., |slot| !slot.is_wanted) {
            self.caches.blank_row[slot.position] = f64::NAN;
            if slot.part == Part::Category {
                let names = std::mem::take(&mut self.schema.features[slot.position].categories);
                let bytes: usize = names.iter().map(|name| Dictionary::bytes_for(name)).sum();
                self.caches.category_bytes = self.caches.category_bytes.saturating_sub(bytes);
                column.dictionary = Dictionary::default();
                column.gap_code = None;
            }
        }
    }

    /// A layout that has read no row, with the kinds that this one has found and no others. Its rows keep
    /// their width, with the features in the order of the columns.
    ///
    /// It is for a program that needs its schema before the first row. A column that has had no value
    /// gets a numeric feature, which holds codes if its values turn out to be categories.
    #[must_use]
    pub fn fixed(&self) -> Self {
        let mut fixed = self.clone();
        fixed.rows = 0;
        fixed.keep_width();
        fixed.schema.features.clear();
        if self.rules.label_origin != Origin::Listed {
            fixed.schema.classes.clear();
        }
        for column in &mut fixed.columns {
            column.slots.retain(|slot| slot.is_wanted);
            for slot in &mut column.slots {
                let mut feature = self.schema.features[slot.position].clone();
                if column.origin != Origin::Listed {
                    feature.categories.clear();
                }
                slot.position = fixed.schema.width();
                fixed.schema.features.push(feature);
            }
            if column.slots.is_empty()
                && column.evidence.values == 0
                && column.origin != Origin::Ignored
            {
                fixed.spare.push(fixed.schema.width());
                fixed.schema.features.push(Feature::numeric(&column.name));
            }
            column.is_settled |= column.evidence.values > 0;
            column.is_late = false;
            column.gaps = Gaps::default();
            column.unreadable = 0;
            column.recent_flaws = Default::default();
        }
        fixed.rebuild_caches();
        fixed
    }
}
