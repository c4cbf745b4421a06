//! Telling from a label's values whether it is a class or a number.

use spread::Extent;

use crate::notice::Notice;
use crate::record::Cell;
use crate::text::gap;
use crate::text::number::{self, Unit};
use crate::text::spelling::{Convention, Decimal};

/// Up to so many different whole numbers are classes.
const MOST_CLASSES: usize = 50;

/// More are quantities if they lie further apart than this.
const WIDEST_CLASSES: f64 = 1000.0;

/// From so many on, they may well be quantities too.
const MANY_CLASSES: usize = 11;

/// Fewer values than this say little of those to come.
const TELLING_VALUES: u64 = 100;

/// Numbers stay numbers if no more than one value in so many is a word.
const VALUES_A_WORD: u64 = 10;

/// What a label's values are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TargetKind {
    /// There are none.
    Unknown,
    /// Words or codes.
    Names,
    /// Up to 50 different whole numbers.
    FewNumbers,
    /// Fractions, or more whole numbers with a range beyond 1,000.
    Quantities,
    /// More whole numbers in a smaller range, which could be either.
    Unclear,
}

/// What some of a label's cells show of its [`TargetKind`].
#[derive(Clone, Debug, Default)]
pub struct TargetSurvey {
    decimal: Option<Convention>,
    unit: Option<Unit>,
    values: u64,
    words: u64,
    /// The first different numbers, each with its count.
    numbers: Vec<(f64, u64)>,
    extent: Extent,
    has_fractions: bool,
}

impl TargetSurvey {
    /// One for cells with this decimal mark, if that is known.
    pub fn new(decimal: Option<Decimal>) -> Self {
        Self { decimal: decimal.map(Convention::from), ..Self::default() }
    }

    /// That of some classes' names.
    pub fn of_classes(names: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let mut survey = Self::default();
        names.into_iter().for_each(|name| survey.add(name.as_ref().into()));
        survey
    }

    /// What one cell alone would be taken for.
    pub fn kind_of(cell: Cell<'_>) -> TargetKind {
        let mut survey = Self::default();
        survey.add(cell);
        survey.kind()
    }

    /// Takes the label's next cell.
    pub fn add(&mut self, cell: Cell<'_>) {
        let number = match cell {
            Cell::Number(number) if !number.is_nan() => Some(number),
            Cell::Text(bytes) if !gap::is_gap(bytes.trim_ascii()) => {
                self.read(String::from_utf8_lossy(bytes).trim())
            }
            _ => return,
        };
        self.values += 1;
        let Some(number) = number.filter(|number| number.is_finite()) else {
            self.words += 1;
            return;
        };
        self.extent.add(number);
        self.has_fractions |= number.fract() != 0.0;
        if let Some((_, count)) = self.numbers.iter_mut().find(|(own, _)| *own == number) {
            *count += 1;
        } else if self.numbers.len() <= MOST_CLASSES {
            self.numbers.push((number, 1));
        }
    }

    /// `007` is a code, and so are `1a` and `1b`, whose units differ.
    fn read(&mut self, text: &str) -> Option<f64> {
        let is_padded = matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..]);
        let numeral = number::parse(text).filter(|_| !is_padded)?;
        let has_its_unit =
            numeral.unit == Unit::Bare || *self.unit.get_or_insert(numeral.unit) == numeral.unit;
        numeral.spelled.value(self.decimal, Some(Convention::First)).filter(|_| has_its_unit)
    }

    /// What the values so far are.
    pub fn kind(&self) -> TargetKind {
        if self.values == 0 {
            TargetKind::Unknown
        } else if self.words * VALUES_A_WORD > self.values {
            TargetKind::Names
        } else if self.has_fractions {
            TargetKind::Quantities
        } else if self.has_few_values() {
            TargetKind::FewNumbers
        } else if self.extent.span() > WIDEST_CLASSES {
            TargetKind::Quantities
        } else {
            TargetKind::Unclear
        }
    }

    /// Whether there are no more different numbers than classes usually are.
    pub fn has_few_values(&self) -> bool {
        self.numbers.len() <= MOST_CLASSES
    }

    /// Whether they pass for classes, and are enough to be quantities as well.
    pub fn may_be_quantities(&self) -> bool {
        self.kind() == TargetKind::FewNumbers && self.numbers.len() >= MANY_CLASSES
    }

    /// Whether further values may well change its kind. One that has come only once hints at others that
    /// have not come yet.
    pub fn wants_more(&self) -> bool {
        match self.kind() {
            TargetKind::Names | TargetKind::Quantities => false,
            TargetKind::Unknown | TargetKind::Unclear => true,
            TargetKind::FewNumbers => {
                self.values < TELLING_VALUES
                    || !(2..MANY_CLASSES).contains(&self.numbers.len())
                    || self.numbers.iter().any(|&(_, count)| count == 1)
            }
        }
    }

    /// Asks for the task, for values that cannot simply be taken as classes.
    pub fn question(&self) -> Notice {
        let values = match self.has_fractions {
            true => "fractions among whole numbers".into(),
            false => format!(
                "over {MOST_CLASSES} different whole numbers from {} to {}",
                self.extent.min(),
                self.extent.max()
            ),
        };
        let notice =
            Notice::new(format!("the label has {values}, which may be classes or quantities"));
        notice.advising("say `classify` or `regress` with", "task", "")
    }
}

#[test]
fn the_kind_follows_the_number_and_the_range_of_the_values() {
    let kind = |values: &[String]| TargetSurvey::of_classes(values).kind();
    let whole =
        |count: u32, step: u32| Vec::from_iter((0..count).map(|at| (at * step).to_string()));
    assert_eq!(kind(&whole(50, 1000)), TargetKind::FewNumbers);
    assert_eq!(kind(&whole(51, 20)), TargetKind::Unclear);
    assert_eq!(kind(&whole(51, 21)), TargetKind::Quantities);
    for (values, expected) in [
        ("1;2.5", TargetKind::Quantities),
        ("1,5;2", TargetKind::Quantities),
        ("$1,200.50;$3", TargetKind::Quantities),
        ("1.0;2.00;NA", TargetKind::FewNumbers),
        ("01.5;02.5", TargetKind::Names),
        ("1.5a;1.5b", TargetKind::Names),
        (";?", TargetKind::Unknown),
    ] {
        assert_eq!(TargetSurvey::of_classes(values.split(';')).kind(), expected, "{values}");
    }
}
