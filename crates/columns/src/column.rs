//! All that is known of one column.

use serde::{Deserialize, Serialize};
use stream::Moments;

use crate::dictionary::Dictionary;
use crate::evidence::{Evidence, Kind};
use crate::feature::{Part, Slot};
use crate::text::hash;
use crate::text::number::Unit;
use crate::text::spelling::Habits;

/// A column has mostly stopped being readable if over half of this many values cannot be read.
pub(crate) const RECENT_VALUES: usize = 100;

/// Who has decided a column's kind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Origin {
    #[default]
    Inferred,
    /// The user, or the type of a frame's column.
    Given,
    /// A header that lists all its categories.
    Listed,
    /// It is never read.
    Ignored,
}

/// The rows in which a column had no value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Gaps {
    /// Those before its first value count too.
    pub(crate) rows: u64,
    /// The latest of them that came one after another, and the row after those.
    pub(crate) run: u64,
    run_end: u64,
}

impl Gaps {
    pub(crate) fn before(row: u64) -> Self {
        Self { rows: row, ..Self::default() }
    }

    pub(crate) fn add(&mut self, row: u64) {
        self.run = if self.run_end == row { self.run.saturating_add(1) } else { 1 };
        self.run_end = row + 1;
        self.rows = self.rows.saturating_add(1);
    }
}

/// Which of a column's latest values could not be read, as bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct RecentFlaws(u128);

impl RecentFlaws {
    #[must_use]
    pub(crate) fn with(self, is_flawed: bool) -> Self {
        Self((self.0 << 1 | u128::from(is_flawed)) & ((1 << RECENT_VALUES) - 1))
    }

    pub(crate) fn count(self) -> usize {
        self.0.count_ones() as usize
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Column {
    pub(crate) name: String,
    pub(crate) origin: Origin,
    /// `None` until it has had a value.
    pub(crate) kind: Option<Kind>,
    pub(crate) is_settled: bool,
    /// Whether its numbers or categories also count as ids.
    pub(crate) is_also_id: bool,
    /// Whether a row without a value for it means 0.
    pub(crate) is_sparse: bool,
    /// Whether it had no feature near the start of the stream, so that the model may not have it.
    pub(crate) is_late: bool,
    pub(crate) slots: Vec<Slot>,
    pub(crate) evidence: Evidence,
    pub(crate) habits: Habits,
    /// That of its first number other than 0.
    pub(crate) unit: Option<Unit>,
    /// Its first time, in days since 1970.
    pub(crate) start: Option<f64>,
    /// Its first value and the line of that, if it was no number or time.
    pub(crate) first_name: Option<(u64, String)>,
    /// Its latest numbers, by which their tokens are standardised.
    pub(crate) moments: Moments,
    pub(crate) gaps: Gaps,
    /// Its latest values that each came soon after the one before, and the row of the last.
    pub(crate) streak: u32,
    pub(crate) last_row: u64,
    pub(crate) unreadable: u64,
    pub(crate) recent_flaws: RecentFlaws,
    /// Keeps its tokens apart from those of other columns.
    #[serde(skip)]
    pub(crate) salt: u64,
    #[serde(skip)]
    pub(crate) dictionary: Dictionary,
    /// The code of the category that stands for a gap, once it has had one.
    #[serde(skip)]
    pub(crate) gap_code: Option<usize>,
}

impl Column {
    pub(crate) fn named(name: &str) -> Self {
        Self { name: name.to_owned(), salt: hash::folded(name), ..Self::default() }
    }

    #[inline]
    pub(crate) fn slot(&self, part: Part) -> Option<&Slot> {
        self.slots.iter().find(|slot| slot.part == part)
    }

    /// Whether its kind can no longer change from numbers or times to anything else.
    pub(crate) fn is_firm(&self) -> bool {
        self.is_settled || self.origin != Origin::Inferred || self.evidence.numbers_have_won()
    }

    /// Whether it has had a value, and is read.
    pub(crate) fn is_active(&self) -> bool {
        self.kind.is_some() && self.origin != Origin::Ignored
    }

    /// Whether it is used in this way.
    pub(crate) fn is(&self, kind: Kind) -> bool {
        let own = self.kind.filter(|_| self.is_active()).unwrap_or(Kind::Unused);
        own == kind || (kind == Kind::Id && self.is_also_id && self.is_active())
    }
}

/// Whether a column's name ends in a word such as `id`, as `customer_id` and `customerID` do.
pub(crate) fn is_named_like_an_id(name: &str) -> bool {
    const WORDS: [&str; 7] = ["id", "code", "key", "sku", "zip", "zipcode", "postcode"];
    let last = name.rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
    let stem = last.strip_suffix("ID").or(last.strip_suffix("Id"));
    stem.is_some_and(|stem| stem.ends_with(char::is_lowercase))
        || WORDS.iter().any(|word| last.eq_ignore_ascii_case(word))
}
