//! Telling a column's kind from its values so far.

use serde::{Deserialize, Serialize};

use crate::reading::{Flaw, Form};

/// A column's kind is settled by this many values.
const SETTLING_VALUES: u64 = 1000;
/// Fractions and times leave no doubt after this many.
const PLAIN_VALUES: u64 = 64;
/// A column with more different values than this is also an id.
pub(crate) const MANY_VALUES: u64 = 64;
/// With more than this it is only an id. As a category, it would take that many counts in every leaf.
const VERY_MANY_VALUES: u64 = 256;

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Kind {
    /// Quantities.
    Numeric,
    /// Categories.
    Nominal,
    /// Dates, times of day, or both.
    Time,
    /// Several words a cell, mostly differing.
    Text,
    /// Many values, of which some repeat. A numeric or nominal column may be an id as well.
    Id,
    /// Nothing that a model could use: it is ignored, empty, or has had no value twice.
    Unused,
}

impl Kind {
    /// Every kind.
    pub const ALL: [Self; 6] =
        [Self::Numeric, Self::Nominal, Self::Time, Self::Text, Self::Id, Self::Unused];

    /// Its name in summaries.
    pub fn name(self) -> &'static str {
        match self {
            Self::Numeric => "numeric",
            Self::Nominal => "nominal",
            Self::Time => "time",
            Self::Text => "text",
            Self::Id => "id",
            Self::Unused => "unused",
        }
    }

    /// Whether any text is a value of it.
    pub(crate) fn takes_any_text(self) -> bool {
        !matches!(self, Self::Numeric | Self::Time)
    }
}

/// How a value relates to those before it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Recurrence {
    /// The earlier values that equal it; at least 1 if there was any.
    pub(crate) same: u32,
    /// For a whole number, the earlier values that are one more.
    pub(crate) next: u32,
}

/// Counts over a column's values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Evidence {
    pub(crate) values: u64,
    numbers: u64,
    other_units: u64,
    fractions: u64,
    /// Numbers that are 1, and numbers that are whole and above 0.
    ones: u64,
    counts: u64,
    times: u64,
    pub(crate) has_dates: bool,
    pub(crate) has_clock: bool,
    words: u64,
    repeats: u64,
    /// Pairs of values that are equal, and pairs of whole numbers that differ by one.
    equal_pairs: u64,
    adjacent_pairs: u64,
}

impl Evidence {
    #[must_use]
    pub(crate) fn with(mut self, form: Form, words: usize, recurrence: Recurrence) -> Self {
        let add = |count: &mut u64, more: u64| *count = count.saturating_add(more);
        add(&mut self.values, 1);
        add(&mut self.words, words as u64);
        add(&mut self.repeats, (recurrence.same > 0).into());
        add(&mut self.equal_pairs, recurrence.same.into());
        add(&mut self.adjacent_pairs, recurrence.next.into());
        match form {
            Form::Number(Err(Flaw::OtherUnit)) => add(&mut self.other_units, 1),
            Form::Number(number) => {
                let value = number.unwrap_or(0.0);
                add(&mut self.numbers, 1);
                add(&mut self.fractions, (value.fract() != 0.0).into());
                add(&mut self.ones, (value == 1.0).into());
                add(&mut self.counts, (value >= 1.0 && value.fract() == 0.0).into());
            }
            Form::Time(moment) => {
                add(&mut self.times, 1);
                self.has_dates |= moment.is_ok_and(|moment| moment.date.is_some());
                self.has_clock |= moment.is_ok_and(|moment| moment.seconds > 0);
            }
            _ => {}
        }
        self
    }

    fn share(&self, count: u64) -> f64 {
        count as f64 / self.values.max(1) as f64
    }

    pub(crate) fn distinct(&self) -> u64 {
        self.values.saturating_sub(self.repeats)
    }

    pub(crate) fn kind(&self) -> Kind {
        // `1st`, `2nd` and `3rd` are categories, however many are `3rd`.
        if self.share(self.numbers) > 0.5 && self.share(self.other_units) <= 0.1 {
            Kind::Numeric
        } else if self.share(self.times) > 0.5 {
            Kind::Time
        } else if self.looks_like_text() {
            Kind::Text
        } else if self.repeats == 0 && self.values >= 20 {
            Kind::Unused
        } else if self.nearly_all_differ() || self.are_very_many() {
            Kind::Id
        } else {
            Kind::Nominal
        }
    }

    /// A few short phrases that differ are likelier to be the first categories.
    fn looks_like_text(&self) -> bool {
        let least_words = if self.values < 20 { 4.0 } else { 1.9 };
        let differ = self.share(self.distinct()) > 0.5 || self.distinct() > MANY_VALUES;
        differ && self.share(self.words) >= least_words
    }

    pub(crate) fn are_very_many(&self) -> bool {
        self.distinct() > VERY_MANY_VALUES
    }

    pub(crate) fn nearly_all_differ(&self) -> bool {
        let enough = if self.repeats == 0 { 20 } else { 50 };
        self.values >= enough && self.share(self.distinct()) > 0.9
    }

    /// Whether no further value is needed to tell the kind.
    pub(crate) fn is_conclusive(&self) -> bool {
        let are_fractions = self.fractions > 0 && self.share(self.numbers) >= 0.9;
        let is_plain = are_fractions || self.share(self.times) >= 0.9;
        self.values >= if is_plain { PLAIN_VALUES } else { SETTLING_VALUES }
    }

    /// Whether the numbers have a majority that the values still to come cannot overturn.
    pub(crate) fn numbers_have_won(&self) -> bool {
        self.numbers > SETTLING_VALUES / 2
    }

    pub(crate) fn are_whole(&self) -> bool {
        self.fractions == 0
    }

    /// Whether whole numbers repeat like codes: there are very many, or each is frequent or rare
    /// regardless of its neighbours, which a quantity's values are not.
    pub(crate) fn repeat_like_codes(&self) -> bool {
        let are_many = self.distinct() > 100 && self.share(self.repeats) >= 0.01;
        let are_uneven = self.distinct() >= 16
            && self.repeats >= 50
            && self.equal_pairs / 3 > self.adjacent_pairs;
        are_many || are_uneven
    }

    /// Whether the numbers are like those of word counts or one-hot codes that leave out their zeros.
    pub(crate) fn are_counts(&self) -> bool {
        self.values > 0 && self.counts == self.values && self.share(self.ones) >= 0.5
    }
}
