//! A stream's time, which never runs backwards.

use serde::{Deserialize, Serialize};

pub(crate) const DAY: i64 = 86_400;
/// A leap beyond this may be a mistyped year, which would stop the clock for good.
const DOUBTFUL_LEAP: i64 = 366 * DAY;

/// A number of rows, or a length of time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Span {
    /// So many rows.
    Rows(u64),
    /// So many seconds, by the rows' times.
    Seconds(u64),
}

/// As on the command line: `500`, or `36h`.
impl std::fmt::Display for Span {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match *self {
            Self::Rows(rows) => write!(f, "{rows}"),
            Self::Seconds(seconds) => {
                let units = [(DAY as u64, 'd'), (3600, 'h'), (60, 'm')];
                let whole = units.into_iter().find(|unit| seconds.is_multiple_of(unit.0));
                let (length, unit) = whole.unwrap_or((1, 's'));
                write!(f, "{}{unit}", seconds / length)
            }
        }
    }
}

/// The latest time so far. A row that is earlier, or has no time, counts as coming at that time.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Clock {
    pub(crate) now: Option<i64>,
    /// Whether the last row made a doubtful leap, which counts once the next makes it too.
    has_doubted: bool,
    pub(crate) rows_out_of_order: u64,
}

impl Clock {
    /// Takes a row's own time, and gives the one at which it counts.
    #[inline]
    pub(crate) fn tick(&mut self, time: Option<i64>) -> Option<i64> {
        let Some(time) = time else { return self.now };
        let step = self.now.map_or(0, |now| time.saturating_sub(now));
        self.has_doubted = step > DOUBTFUL_LEAP && !self.has_doubted;
        if step < 0 {
            self.rows_out_of_order = self.rows_out_of_order.saturating_add(1);
        } else if !self.has_doubted {
            self.now = Some(time);
        }
        self.now
    }
}

/// Whether it is `now` at or past the time that is `due` for a row of `then`. Rows from before the first
/// time are due as soon as there is one.
#[inline]
pub(crate) fn is_due(then: Option<i64>, now: Option<i64>, due: impl FnOnce(i64) -> i64) -> bool {
    now.is_some_and(|now| then.is_none_or(|then| now >= due(then)))
}

#[test]
fn it_never_runs_back_and_doubts_one_great_leap() {
    let mut clock = Clock::default();
    let far = 1000 * DAY;
    let times = [None, Some(5), Some(3), None, Some(far), Some(6), Some(far), Some(far + 1)];
    let counted = times.map(|time| clock.tick(time).unwrap_or(-1));
    assert_eq!(counted, [-1, 5, 5, 5, 5, 6, 6, far + 1]);
    assert_eq!(clock.rows_out_of_order, 1);
}
