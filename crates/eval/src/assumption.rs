//! A label for the rows of which nothing is ever heard.

use serde::{Deserialize, Serialize};
use stream::settings::check_range;
use stream::{Classification, Result, Task};

use crate::clock::{Span, is_due};
use crate::protocol::MOST_SECONDS;

/// For streams in which only some labels are ever reported, such as those of fraud.
///
/// Every row waits equally long, and is then scored and learned: with the label that was reported, or
/// else with this one. If reports were learned as they came, the newest labels would all be reports.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(bound = "", deny_unknown_fields)]
#[non_exhaustive]
pub struct Assumption<T: Task = Classification> {
    /// The label of a row that has heard nothing.
    pub label: T::Target,
    /// How long a row waits.
    pub after: Span,
}

impl<T: Task> Assumption<T> {
    /// This label, after so long.
    pub fn new(label: T::Target, after: Span) -> Self {
        Self { label, after }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let (Span::Rows(length) | Span::Seconds(length)) = self.after;
        check_range("after", length, ..=MOST_SECONDS)
    }

    /// Whether the wait of a row, with its time, is over once so many rows have been predicted and it is `now`.
    #[inline]
    pub(crate) fn has_ended(
        &self,
        (row, time): (u64, Option<i64>),
        (predicted, now): (u64, Option<i64>),
    ) -> bool {
        match self.after {
            Span::Rows(rows) => predicted - row > rows,
            Span::Seconds(seconds) => {
                is_due(time, now, |time| time.saturating_add_unsigned(seconds))
            }
        }
    }
}
