//! When rows are scored, and when their labels are learned.

use serde::{Deserialize, Serialize};
use stream::settings::check_range;
use stream::{Result, Settings};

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
        /// Most rows that wait for a label under their id; beyond it the oldest expires.
        max_pending: usize = 100_000, in 1..;
    }
    check lengths_are_positive;
}

impl Protocol {
    /// Whether it holds labels back, which it must not for rows with ids.
    pub fn holds_labels_back(&self) -> bool {
        self.batch.is_some_and(|rows| rows > 1) || self.delay > 0 || self.holdout.is_some()
    }
}

fn lengths_are_positive(protocol: &Protocol) -> Result<()> {
    check_range("batch", protocol.batch.unwrap_or(1), 1..)?;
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
        self.batch == 1
            && !self.observed
            && self.protocol.delay == 0
            && self.protocol.holdout.is_none()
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

    /// Whether the label of `row` is there once `predicted` rows have been predicted.
    #[inline]
    pub(crate) fn has_arrived(&self, row: u64, predicted: u64) -> bool {
        predicted - row > self.protocol.delay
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
