//! What is kept of one table.

use serde::{Deserialize, Serialize};

use crate::prefix::Prefix;
use crate::runs::{LatestRows, Length};
use crate::sample::Sample;

/// A table's start can be checked after 1, 2, 4 and so on up to this many rows.
pub const OPENING_ROWS: u64 = 512;
/// With fewer different rows than this, two tables may well start alike by chance.
const FEWEST_DIFFERENT: usize = 4;

/// What is kept of a table, to know it again. The default has no rows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fingerprint {
    whole: Prefix,
    /// The hashes of the first 1, 2, 4 and so on rows.
    openings: Vec<u64>,
    pub(crate) latest: LatestRows,
    /// One for each length of run.
    samples: [Sample; 3],
}

impl Fingerprint {
    /// Takes the hash of the next row.
    #[inline]
    pub fn add(&mut self, row: u64) {
        self.add_with_core((row, row));
    }

    /// Takes that, and the hash of the row's core: the part by which a [`Comparison`](crate::Comparison)
    /// is to know it. The rest may then differ in a later table, as the date of an export does.
    #[inline]
    pub fn add_with_core(&mut self, hashes: (u64, u64)) {
        self.add_and_give_runs(hashes);
    }

    /// Also gives the hash of each run that ends in this row.
    #[inline]
    pub(crate) fn add_and_give_runs(&mut self, (row, core): (u64, u64)) -> [Option<u64>; 3] {
        self.whole.add(row);
        if self.rows() <= OPENING_ROWS && self.rows().is_power_of_two() {
            self.openings.push(self.whole.hash);
        }
        self.latest.add(core);
        Length::ALL.map(|length| {
            let run = self.latest.run(length)?;
            self.samples[length as usize].add(run);
            Some(run)
        })
    }

    /// All its rows.
    pub fn whole(&self) -> Prefix {
        self.whole
    }

    /// The number of its rows.
    pub fn rows(&self) -> u64 {
        self.whole.rows
    }

    /// Whether it is known not to start with these rows. That can be told if they are as many as its
    /// own, or a power of two up to [`OPENING_ROWS`].
    pub fn contradicts(&self, start: Prefix) -> bool {
        if start.rows == self.rows() {
            return start != self.whole;
        }
        start.rows.is_power_of_two()
            && self.openings.get(start.rows.ilog2() as usize).is_some_and(|&own| own != start.hash)
    }

    /// Whether it has so many different rows that no other table would start with them by chance.
    pub fn is_varied(&self) -> bool {
        self.sample(Length::One).len() >= FEWEST_DIFFERENT
    }

    /// Whether its rows mostly differ, so that even one of them is unlikely to come again by chance.
    pub fn has_distinctive_rows(&self) -> bool {
        self.is_varied() && self.sample(Length::One).mostly_differ()
    }

    pub(crate) fn sample(&self, length: Length) -> &Sample {
        &self.samples[length as usize]
    }
}
