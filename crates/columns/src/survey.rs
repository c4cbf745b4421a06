//! Finding how a column is spelled, from rows that can be read ahead.

use crate::record::Cell;
use crate::text::spelling::{Convention, Habits, Leaning, Spelled};
use crate::text::{gap, number, time};

/// The cells of one column that prove either convention, and those that need one.
#[derive(Clone, Debug, Default)]
struct Votes {
    first: u64,
    second: u64,
    plain: u64,
    ambiguous: u64,
}

impl Votes {
    fn add<T>(&mut self, spelled: &Spelled<T>) {
        match spelled {
            Spelled::Only(Convention::First, _) => self.first += 1,
            Spelled::Only(Convention::Second, _) => self.second += 1,
            Spelled::Plain(_) => self.plain += 1,
            Spelled::Either(..) => self.ambiguous += 1,
        }
    }

    fn total(&self) -> u64 {
        self.first + self.second + self.plain + self.ambiguous
    }

    fn is_in_doubt(&self) -> bool {
        self.ambiguous > 0 && self.first + self.second == 0
    }
}

fn leaning<'a>(votes: impl Iterator<Item = &'a Votes>) -> Leaning {
    let (first, second) =
        votes.fold((0, 0), |(first, second), votes| (first + votes.first, second + votes.second));
    match first.cmp(&second) {
        std::cmp::Ordering::Greater => Leaning::firmly(Convention::First),
        std::cmp::Ordering::Less => Leaning::firmly(Convention::Second),
        std::cmp::Ordering::Equal => Leaning::default(),
    }
}

/// What the first cells of a column show of its decimal mark and its order of dates.
///
/// It is the only use of rows that have not had their turn: a column's kind never depends on them.
#[derive(Clone, Debug, Default)]
pub struct Survey {
    values: u64,
    numbers: Votes,
    times: Votes,
    /// The first number that could be read in two ways, with its line.
    ambiguous_number: Option<(u64, String)>,
}

impl Survey {
    /// Takes the column's next cell.
    pub fn add(&mut self, line: u64, cell: Cell<'_>) {
        let Cell::Text(bytes) = cell else { return };
        let Some(text) = str::from_utf8(bytes).ok().filter(|_| !gap::is_gap(bytes)) else { return };
        self.values += 1;
        if let Some(numeral) = number::parse(text.trim()) {
            self.numbers.add(&numeral.spelled);
            if matches!(numeral.spelled, Spelled::Either(..)) && self.ambiguous_number.is_none() {
                self.ambiguous_number = Some((line, text.to_owned()));
            }
        } else if let Some(spelled) = time::parse(text.trim()) {
            self.times.add(&spelled);
        }
    }

    fn numbers(&self) -> Option<&Votes> {
        Some(&self.numbers).filter(|votes| 2 * votes.total() > self.values)
    }

    fn times(&self) -> Option<&Votes> {
        Some(&self.times).filter(|votes| 2 * votes.total() > self.values)
    }

    /// Whether further rows are needed to tell how its dates, or its commas, are meant.
    pub fn wants_more(&self) -> bool {
        self.times().is_some_and(Votes::is_in_doubt) || self.doubtful_number(false).is_some()
    }

    /// A number whose mark could as well group thousands, if no other number settles that. A point is
    /// `suspect` where the file's separator is that of countries with a decimal comma, and then only
    /// among whole numbers.
    pub(crate) fn doubtful_number(&self, points_are_suspect: bool) -> Option<(u64, &str)> {
        let votes = self.numbers().filter(|votes| votes.is_in_doubt())?;
        let (line, text) = self.ambiguous_number.as_ref()?;
        (text.contains(',') || (points_are_suspect && votes.plain > 0)).then_some((*line, text))
    }

    /// What most cells of some columns prove.
    pub(crate) fn habits<'a>(surveys: impl Iterator<Item = &'a Self> + Clone) -> Habits {
        Habits {
            decimal: leaning(surveys.clone().filter_map(Self::numbers)),
            dates: leaning(surveys.filter_map(Self::times)),
        }
    }
}
