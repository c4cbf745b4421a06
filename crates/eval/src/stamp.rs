//! What a row brings besides its features and its label.

use serde::{Deserialize, Serialize};

/// A row's weight and time, each if it has one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Stored", into = "Stored")]
#[non_exhaustive]
pub struct Stamp {
    /// How much it counts, in learning and in the scores; by default 1.
    pub weight: Option<f64>,
    /// In seconds since 1970.
    pub time: Option<i64>,
}

type Stored = (Option<f64>, Option<i64>);

impl From<Stored> for Stamp {
    fn from((weight, time): Stored) -> Self {
        Self { weight, time }
    }
}

impl From<Stamp> for Stored {
    fn from(stamp: Stamp) -> Self {
        (stamp.weight, stamp.time)
    }
}

impl Stamp {
    /// A row with this weight and time.
    #[inline]
    pub fn new(weight: Option<f64>, time: Option<i64>) -> Self {
        Self { weight, time }
    }

    #[inline]
    pub(crate) fn weight(self) -> f64 {
        self.weight.unwrap_or(1.0)
    }
}
