//! A bottom-k sample: the smallest hashes, which are a fair draw that any reader would repeat.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

const SIZE: usize = 100;

/// The smallest hashes so far, with how often each has come.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sample {
    counts: BTreeMap<u64, u8>,
    /// The very first hash, which is kept whatever its size.
    pub(crate) first: Option<u64>,
}

impl Sample {
    #[inline]
    pub(crate) fn add(&mut self, hash: u64) {
        self.first.get_or_insert(hash);
        if hash > self.largest_wanted() {
            return;
        }
        let count = self.counts.entry(hash).or_default();
        *count = count.saturating_add(1);
        if self.counts.len() > SIZE {
            self.counts.pop_last();
        }
    }

    #[inline]
    fn largest_wanted(&self) -> u64 {
        match self.counts.last_key_value() {
            Some((&largest, _)) if self.counts.len() >= SIZE => largest,
            _ => u64::MAX,
        }
    }

    /// The share of all different hashes that it holds.
    pub(crate) fn share(&self) -> f64 {
        self.largest_wanted() as f64 / u64::MAX as f64
    }

    pub(crate) fn len(&self) -> usize {
        self.counts.len()
    }

    /// The hashes that have come just so many times.
    pub(crate) fn seen(&self, times: u8) -> impl Iterator<Item = u64> {
        self.counts.iter().filter(move |(_, count)| **count == times).map(|(&hash, _)| hash)
    }

    pub(crate) fn all_differ(&self) -> bool {
        self.seen(1).count() == self.len()
    }

    pub(crate) fn mostly_differ(&self) -> bool {
        2 * self.seen(1).count() > self.len()
    }
}
