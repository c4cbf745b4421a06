//! What has changed, in a column's own terms.

use serde::Serialize;
use stream::Moments;

use crate::block::{self, Block};
use crate::probe::Range;
use crate::series::Nature;

const LEAST_SPREAD_RATIO: f64 = 1.25;

/// The kind of a change, and what its figures are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Kind {
    /// The numbers have risen or fallen. The figures are their median; or their mean, for 0 and 1 or if ties hold the median still.
    Level,
    /// They lie further apart or closer together. The figures are the width of their middle 80%.
    Spread,
    /// A category has become commoner or rarer. The figures are its share of the values.
    Category,
    /// The same for gaps, as a share of the rows.
    Gaps,
}

/// A change in one column. Its figures after it come from few rows, and are rough.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Change {
    /// What has changed.
    pub kind: Kind,
    /// The code of the category, if it is one's share.
    pub category: Option<usize>,
    /// The figure as it was.
    pub before: f64,
    /// The figure since.
    pub after: f64,
}

/// A change with its place in a stream, and with names.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Alarm {
    /// The row at which it was seen, from 0.
    pub row: u64,
    /// That row's time in seconds since 1970, if the rows have a clock.
    pub time: Option<i64>,
    /// The column's name.
    pub column: String,
    /// What has changed.
    pub kind: Kind,
    /// The category, if it is one's share.
    pub category: Option<String>,
    /// The figure as it was.
    pub before: f64,
    /// The figure since.
    pub after: f64,
}

impl Change {
    /// `range` is the one whose share has changed most clearly.
    pub(crate) fn between(nature: Nature, range: Range, before: &[Block], after: &[Block]) -> Self {
        let (kind, category) = match nature {
            Nature::Numbers => return Self::of_numbers(before, after),
            Nature::Categories => (Kind::Category, Some(range.0 as usize)),
            Nature::Gaps => (Kind::Gaps, None),
        };
        Self { kind, category, before: range.share_in(before), after: range.share_in(after) }
    }

    /// Ranks can differ clearly where the spread in the column's own unit hardly does.
    pub(crate) fn matters(&self) -> bool {
        let least = self.before.min(self.after);
        let most = self.before.max(self.after);
        self.kind != Kind::Spread || most > LEAST_SPREAD_RATIO * least
    }

    fn of_numbers(before: &[Block], after: &[Block]) -> Self {
        let sides = [before, after].map(|side| block::sorted(side.as_flattened().iter().copied()));
        let mean_of = |side: &Vec<f64>, measure: &dyn Fn(f64) -> f64| {
            Moments::from_iter(side.iter().map(|&value| measure(value))).mean()
        };
        let lean = |value| block::rank(&sides[0], value) - 0.5;
        let [usual_reach, reach] = sides.each_ref().map(|side| mean_of(side, &|x| lean(x).abs()));
        let medians = sides.each_ref().map(|side| block::quantile(side, 0.5));
        let width = |side: &Vec<f64>| block::quantile(side, 0.9) - block::quantile(side, 0.1);
        let are_flags = sides.iter().flatten().all(|&value| value == 0.0 || value == 1.0);
        let (kind, [before, after]) = match mean_of(&sides[1], &lean).abs() {
            shift if !are_flags && shift < 0.9 * (reach - usual_reach).abs() => {
                (Kind::Spread, sides.each_ref().map(width))
            }
            _ if !are_flags && medians[0] != medians[1] => (Kind::Level, medians),
            _ => (Kind::Level, sides.each_ref().map(|side| mean_of(side, &|value| value))),
        };
        Self { kind, category: None, before, after }
    }

    /// Gives it its place and its names.
    pub fn at(self, row: u64, time: Option<i64>, column: &str, category: Option<&str>) -> Alarm {
        let Self { kind, before, after, .. } = self;
        let column = column.into();
        let category = category.map(String::from);
        Alarm { row, time, column, kind, category, before, after }
    }
}
