//! What one cell looks like.

use crate::notice::{Notice, quoted};
use crate::text::gap;
use crate::text::number::{self, Unit};
use crate::text::spelling::{Convention, Habits, Spelled};
use crate::text::time::{self, Moment};
use stream::MAX_MAGNITUDE;

/// Why a cell cannot be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flaw {
    NotANumber,
    OutOfRange,
    OtherUnit,
    AmbiguousNumber,
    OtherDecimal,
    NotATime,
    AmbiguousDate,
    OtherDateOrder,
    NotUtf8,
    Undeclared,
}

impl Flaw {
    /// Whether the cell is fine, and only its convention is not known yet.
    pub(crate) fn is_ambiguity(self) -> bool {
        matches!(self, Self::AmbiguousNumber | Self::AmbiguousDate)
    }

    /// `outcome` says what becomes of the cell.
    pub(crate) fn notice(self, cell: &[u8], outcome: &str) -> Notice {
        let say = |what: &str| Notice::new(format!("{} {what}{outcome}", quoted(cell)));
        match self {
            Self::NotANumber => say("is not a number"),
            Self::OutOfRange => say("is out of the range of ±1e19"),
            Self::OtherUnit => say("has another unit than the numbers before it"),
            Self::AmbiguousNumber => say("may have decimals or thousands").advising(
                "say which mark is the decimal one with",
                "decimal",
                "",
            ),
            Self::OtherDecimal => {
                say("has the other decimal mark").advising("check", "decimal", "")
            }
            Self::NotATime => say("is not a date or a time"),
            Self::AmbiguousDate => say("may have the day or the month first").advising(
                "say `dmy` or `mdy` with",
                "dates",
                "",
            ),
            Self::OtherDateOrder => {
                say("has the day and the month the other way round").advising("check", "dates", "")
            }
            Self::NotUtf8 => {
                say("is not UTF-8").advising("name the encoding, as in", "encoding", "latin1")
            }
            Self::Undeclared => say("is not among the values that the header declares"),
        }
    }
}

/// The shape of a cell, whatever its column turns out to hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Form {
    Gap,
    /// A gap among numbers or times, and a category of its own among categories.
    Mark,
    Number(Result<f64, Flaw>),
    Time(Result<Moment, Flaw>),
    /// Any other text.
    Name,
    /// No column could take it.
    Broken(Flaw),
}

/// The conventions that the user has given.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Given {
    pub(crate) decimal: Option<Convention>,
    pub(crate) dates: Option<Convention>,
}

/// A cell's form, with what it shows of how its column is spelled.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reading {
    pub(crate) form: Form,
    pub(crate) decimal: Option<Convention>,
    pub(crate) dates: Option<Convention>,
    pub(crate) unit: Unit,
}

impl From<Form> for Reading {
    fn from(form: Form) -> Self {
        Self { form, decimal: None, dates: None, unit: Unit::Bare }
    }
}

impl Reading {
    pub(crate) fn of_number(value: f64) -> Self {
        let checked = if value.abs() <= MAX_MAGNITUDE { Ok(value) } else { Err(Flaw::OutOfRange) };
        Form::Number(checked).into()
    }

    /// A text as a number, if it spells one. `unit` is that of the column's first numbers.
    pub(crate) fn as_number(
        text: &str,
        (given, habits): (Given, Habits),
        unit: Option<Unit>,
    ) -> Option<Self> {
        if number::is_formula_error(text) {
            return Some(Form::Number(Err(Flaw::NotANumber)).into());
        }
        let numeral = number::parse(text)?;
        // A lone point is a decimal point, unless the stream has shown otherwise.
        let by_default = text.contains('.').then_some(Convention::First);
        let usual = habits.decimal.convention().or(by_default);
        let has_its_unit = match (unit, numeral.unit) {
            (None, _) | (_, Unit::Bare) | (Some(Unit::Bare), Unit::Currency(_)) => true,
            (Some(first), own) => first == own,
        };
        let form = match (numeral.spelled.value(given.decimal, usual), numeral.spelled) {
            _ if !has_its_unit => Form::Number(Err(Flaw::OtherUnit)),
            // So many digits are a code, and no quantity.
            (Some(value), _) if value > MAX_MAGNITUDE && is_digits(text) => Form::Name,
            (Some(value), _) => Self::of_number(value).form,
            (None, Spelled::Either(..)) => Form::Number(Err(Flaw::AmbiguousNumber)),
            (None, _) => Form::Number(Err(Flaw::OtherDecimal)),
        };
        Some(Self { decimal: numeral.spelled.shows(), unit: numeral.unit, ..form.into() })
    }

    /// A text as a time, if it spells one.
    pub(crate) fn as_time(text: &str, (given, habits): (Given, Habits)) -> Option<Self> {
        let spelled = time::parse(text)?;
        let flaw = match spelled {
            Spelled::Either(..) => Flaw::AmbiguousDate,
            _ => Flaw::OtherDateOrder,
        };
        let moment = spelled.value(given.dates, habits.dates.convention()).ok_or(flaw);
        Some(Self { dates: spelled.shows(), ..Form::Time(moment).into() })
    }

    /// A text as one of the usual marks of a gap, if it is one.
    pub(crate) fn as_gap(text: &str) -> Option<Self> {
        if gap::is_sure_gap(text) {
            return Some(Form::Gap.into());
        }
        gap::is_doubtful_gap(text).then(|| Form::Mark.into())
    }
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}
