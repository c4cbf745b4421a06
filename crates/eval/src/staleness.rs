//! How long ago the newest labelled row was.

use serde::{Deserialize, Serialize};

/// The rows that have been answered since. One of weight 0 counts as if it had never come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Staleness(u64);

impl Staleness {
    /// The [age](stream::Features::age) of the next row.
    #[inline]
    pub(crate) fn next_age(self) -> u64 {
        self.0.saturating_add(1)
    }

    #[inline]
    pub(crate) fn count_answer(&mut self, weight: f64) {
        self.0 = self.0.saturating_add(u64::from(weight > 0.0));
    }

    /// Takes a label that has come so many rows after its own.
    #[inline]
    pub(crate) fn count_label(&mut self, delay: u64, weight: f64) {
        if weight > 0.0 {
            self.0 = self.0.min(delay);
        }
    }
}
