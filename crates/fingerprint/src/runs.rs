//! Rows that follow one another, which chance repeats far less often than single rows.

use serde::{Deserialize, Serialize};

use crate::prefix::chain;

const SHORT_ROWS: usize = 4;
const LONG_ROWS: usize = 24;
/// A long run needs this many different rows. An idle sensor sends the same few every day.
const FEWEST_DIFFERENT: u32 = 10;

/// How many rows a run has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Length {
    One,
    Short,
    Long,
}

impl Length {
    pub(crate) const ALL: [Self; 3] = [Self::One, Self::Short, Self::Long];
}

/// The hashes of a table's latest rows, oldest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct LatestRows(Vec<u64>);

impl LatestRows {
    #[inline]
    pub(crate) fn add(&mut self, row: u64) {
        if self.0.len() >= LONG_ROWS {
            self.0.remove(0);
        }
        self.0.push(row);
    }

    /// The hash of the run that ends in the latest row, if there is such a run.
    #[inline]
    pub(crate) fn run(&self, length: Length) -> Option<u64> {
        let last = |count: usize| self.0.get(self.0.len().checked_sub(count)?..);
        let rows = match length {
            Length::One => last(1)?,
            Length::Short => last(SHORT_ROWS)?,
            Length::Long => last(LONG_ROWS).filter(|rows| are_varied(rows))?,
        };
        Some(rows.iter().fold(0, |hash, &row| chain(hash, row)))
    }
}

/// Each row sets one of 64 bits, so the count is at most that of the different rows.
fn are_varied(rows: &[u64]) -> bool {
    let bits = rows.iter().fold(0_u64, |bits, row| bits | 1 << (row >> 58));
    bits.count_ones() >= FEWEST_DIFFERENT
}
