//! The two conventions for decimal marks, and the two for dates.

use serde::{Deserialize, Serialize};

/// The mark between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Decimal {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

/// Which of a date's numbers comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum DateOrder {
    /// `31/12/2024`
    Dmy,
    /// `12/31/2024`
    Mdy,
}

/// One of two conventions: the first is the point, or the day before the month.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Convention {
    First,
    Second,
}

impl From<Decimal> for Convention {
    fn from(decimal: Decimal) -> Self {
        if decimal == Decimal::Point { Self::First } else { Self::Second }
    }
}

impl From<DateOrder> for Convention {
    fn from(order: DateOrder) -> Self {
        if order == DateOrder::Dmy { Self::First } else { Self::Second }
    }
}

/// What a text means under either convention.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Spelled<T> {
    /// The same under both.
    Plain(T),
    /// It is possible under one alone.
    Only(Convention, T),
    /// It differs.
    Either(T, T),
}

impl<T: Copy + PartialEq> Spelled<T> {
    pub(crate) fn of(first: Option<T>, second: Option<T>) -> Option<Self> {
        match (first, second) {
            (Some(first), Some(second)) if first == second => Some(Self::Plain(first)),
            (Some(first), Some(second)) => Some(Self::Either(first, second)),
            (Some(first), None) => Some(Self::Only(Convention::First, first)),
            (None, Some(second)) => Some(Self::Only(Convention::Second, second)),
            (None, None) => None,
        }
    }

    /// The convention that it proves.
    pub(crate) fn shows(self) -> Option<Convention> {
        if let Self::Only(convention, _) = self { Some(convention) } else { None }
    }

    /// Its value, unless it contradicts the `given` convention, or needs one and there is no `usual`.
    pub(crate) fn value(self, given: Option<Convention>, usual: Option<Convention>) -> Option<T> {
        match (self, given.or(usual)) {
            (Self::Plain(value), _) => Some(value),
            (Self::Only(own, value), _) => given.is_none_or(|given| given == own).then_some(value),
            (Self::Either(first, _), Some(Convention::First)) => Some(first),
            (Self::Either(_, second), Some(Convention::Second)) => Some(second),
            (Self::Either(..), None) => None,
        }
    }
}

/// Which convention the latest cells have shown. One stray cell does not turn it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Leaning(i8);

impl Leaning {
    const FIRM: i8 = 4;

    pub(crate) fn firmly(convention: Convention) -> Self {
        Self(if convention == Convention::First { Self::FIRM } else { -Self::FIRM })
    }

    pub(crate) fn convention(self) -> Option<Convention> {
        match self.0 {
            0 => None,
            1.. => Some(Convention::First),
            ..0 => Some(Convention::Second),
        }
    }

    pub(crate) fn add(&mut self, shown: Option<Convention>) {
        let Some(shown) = shown else { return };
        let step = Self::firmly(shown).0.signum();
        let votes = self.0.saturating_add(step).clamp(-Self::FIRM, Self::FIRM);
        self.0 = if votes == 0 { step } else { votes };
    }
}

/// How a column, or a whole stream, usually spells its numbers and its dates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Habits {
    pub(crate) decimal: Leaning,
    pub(crate) dates: Leaning,
}

impl Habits {
    pub(crate) fn lean_to_commas(self) -> bool {
        self.decimal.convention() == Some(Convention::Second)
    }

    /// Drops those in which the stream's habits have turned, from `before` to `now`.
    pub(crate) fn forget_where_turned(&mut self, before: Self, now: Self) {
        if before.decimal.convention() != now.decimal.convention() {
            self.decimal = Leaning::default();
        }
        if before.dates.convention() != now.dates.convention() {
            self.dates = Leaning::default();
        }
    }

    /// Takes over those that `other` has.
    pub(crate) fn adopt(&mut self, other: Self) {
        for (own, other) in [(&mut self.decimal, other.decimal), (&mut self.dates, other.dates)] {
            if other.convention().is_some() {
                *own = other;
            }
        }
    }
}
