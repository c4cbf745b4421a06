//! When rows are scored, and when their labels are learned.

use serde::{Deserialize, Serialize};
use stream::settings::check_range;
use stream::{Result, Settings};

use crate::clock::{DAY, Span, is_due};

/// No length of time may be longer than this, which is over 3,000 years.
pub(crate) const MOST_SECONDS: u64 = 100_000_000_000;
/// Batches in time are counted from the first Monday of 1970, so that a week starts on one.
const FIRST_MONDAY: i64 = 4 * DAY;

/// A cycle of rows that are learned and not scored, then rows that are scored and never learned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Holdout {
    /// Rows learned in each cycle.
    pub train: u64,
    /// Rows scored in each cycle.
    pub test: u64,
}

impl Holdout {
    /// Cycles of `train` rows and then `test` rows.
    pub fn new(train: u64, test: u64) -> Self {
        Self { train, test }
    }
}

stream::settings! {
    /// How a model is evaluated. The default is test-then-train, row by row.
    pub struct Protocol {
        /// First rows that are learned and not scored.
        warmup: u64 = 0;
        /// Rows that are observed and predicted before any of them is learned; by default 1, or
        /// the block that the model wants to observe.
        batch: Option<usize> = None;
        /// Periodic hold-out, which starts after the warm-up. A batch ends where a phase does.
        holdout: Option<Holdout> = None;
        /// Further rows that are predicted before a row's label arrives.
        delay: u64 = 0;
        /// Seconds that pass before a row's label arrives, by the rows' [times](crate::Stamp).
        delay_seconds: u64 = 0, in ..=MOST_SECONDS;
        /// Labels arrive only at the end of each period of so many seconds. Days start at midnight in UTC.
        batch_seconds: Option<u64> = None;
        /// Most rows that wait for a label under their id; beyond it the oldest expires.
        max_pending: usize = 100_000, in 1..;
    }
    check lengths_are_positive;
}

impl Protocol {
    /// Whether it holds labels back, which it must not for rows with ids.
    pub fn holds_labels_back(&self) -> bool {
        self.batch.is_some_and(|rows| rows > 1)
            || self.delay > 0
            || self.holdout.is_some()
            || self.goes_by_time()
    }

    /// Whether it needs the rows' times.
    #[inline]
    pub fn goes_by_time(&self) -> bool {
        self.delay_seconds > 0 || self.batch_seconds.is_some()
    }

    /// Sets the delay in rows or in time, in place of any other.
    #[must_use]
    pub fn delayed_by(self, span: Span) -> Self {
        match span {
            Span::Rows(rows) => self.delay(rows).delay_seconds(0),
            Span::Seconds(seconds) => self.delay(0).delay_seconds(seconds),
        }
    }

    /// The same for the batch.
    #[must_use]
    pub fn batched_by(self, span: Span) -> Self {
        match span {
            Span::Rows(rows) => self.batch(Some(rows as usize)).batch_seconds(None),
            Span::Seconds(seconds) => self.batch(None).batch_seconds(Some(seconds)),
        }
    }

    /// When the label of a row of this time arrives.
    #[inline]
    fn arrival_time(&self, time: i64) -> i64 {
        let delayed = time.saturating_add_unsigned(self.delay_seconds);
        let Some(period) = self.batch_seconds.map(|seconds| seconds as i64) else { return delayed };
        delayed.saturating_add(period - delayed.saturating_sub(FIRST_MONDAY).rem_euclid(period))
    }
}

fn lengths_are_positive(protocol: &Protocol) -> Result<()> {
    check_range("batch", protocol.batch.unwrap_or(1), 1..)?;
    check_range("batch", protocol.batch_seconds.unwrap_or(1), 1..=MOST_SECONDS)?;
    let Some(Holdout { train, test }) = protocol.holdout else { return Ok(()) };
    [train, test].into_iter().try_for_each(|rows| check_range("holdout", rows, 1..=u64::MAX / 4))
}

/// What is done with a labelled row.
#[derive(Clone, Copy)]
pub(crate) struct Use {
    pub(crate) scored: bool,
    pub(crate) learned: bool,
}

/// A protocol with its batch size settled. Rows are numbered from 0.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Schedule {
    pub(crate) protocol: Protocol,
    pub(crate) batch: u64,
    pub(crate) observed: bool,
}

impl Schedule {
    /// `wanted` is the number of rows that the model wants to see before it answers them.
    pub(crate) fn new(protocol: &Protocol, wanted: Option<usize>) -> Result<Self> {
        protocol.validate()?;
        let batch = protocol.batch.or(wanted).unwrap_or(1).max(1) as u64;
        Ok(Self { protocol: protocol.clone(), batch, observed: wanted.is_some() })
    }

    /// Whether every labelled row is learned right after its own prediction.
    pub(crate) fn is_immediate(&self) -> bool {
        self.batch == 1 && !self.observed && !self.protocol.holds_labels_back()
    }

    /// The use of a row, and the rows from it to the end of its phase.
    #[inline]
    fn phase(&self, row: u64) -> (Use, u64) {
        let Protocol { warmup, holdout, .. } = self.protocol;
        let Some(Holdout { train, test }) = holdout else {
            return (Use { scored: row >= warmup, learned: true }, u64::MAX);
        };
        let training = Use { scored: false, learned: true };
        match row.checked_sub(warmup).map(|row| row % (train + test)) {
            None => (training, warmup - row),
            Some(place) if place < train => (training, train - place),
            Some(place) => (Use { scored: true, learned: false }, train + test - place),
        }
    }

    #[inline]
    pub(crate) fn use_of(&self, row: u64) -> Use {
        self.phase(row).0
    }

    /// The length of the batch that starts at `row`.
    #[inline]
    pub(crate) fn batch_at(&self, row: u64) -> usize {
        self.batch.min(self.phase(row).1) as usize
    }

    /// Whether the label of a row, with its time, is there once so many rows have been predicted and it
    /// is `now`.
    #[inline]
    pub(crate) fn has_arrived(
        &self,
        (row, time): (u64, Option<i64>),
        (predicted, now): (u64, Option<i64>),
    ) -> bool {
        let protocol = &self.protocol;
        predicted - row > protocol.delay
            && (!protocol.goes_by_time() || is_due(time, now, |time| protocol.arrival_time(time)))
    }

    /// How many of `rows` rows from `first` on are in batches that they fill.
    pub(crate) fn rows_in_whole_batches(&self, first: u64, rows: usize) -> usize {
        if self.batch == 1 {
            return rows;
        }
        let mut whole = 0;
        loop {
            let next = self.batch_at(first + whole as u64);
            if next > rows - whole {
                return whole;
            }
            whole += next;
        }
    }
}
