//! The weight that counts as one row.
//!
//! Only the ratios of users' weights mean anything, but a tree takes a weight of 1,000 for as many rows,
//! and a step size grows with it. So learners get weights in a unit near the usual one.

use serde::{Deserialize, Serialize};

/// The unit changes only when the mean is so many times larger or smaller, because each change shifts
/// the weight of all earlier rows against the later ones.
const MOST_RATIO: f64 = 10.0;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct WeightUnit {
    unit: Option<f64>,
    /// Rows of weight 1 are counted apart, so that a block of them adds what they would one by one.
    plain_rows: u64,
    other_rows: u64,
    other_weight: f64,
}

impl WeightUnit {
    /// Takes a weight above 0, and gives it in the unit.
    #[inline]
    pub(crate) fn convert(&mut self, weight: f64) -> f64 {
        if weight == 1.0 && self.is_one() {
            self.add_plain(1);
            return 1.0;
        }
        self.other_rows = self.other_rows.saturating_add(1);
        self.other_weight += weight;
        let rows = self.plain_rows as f64 + self.other_rows as f64;
        let mean = (self.plain_rows as f64 + self.other_weight) / rows;
        let is_near = |unit: &f64| (unit / MOST_RATIO..=unit * MOST_RATIO).contains(&mean);
        let unit = *self.unit.insert(self.unit.filter(is_near).unwrap_or(mean));
        (weight / unit).min(stream::MAX_MAGNITUDE)
    }

    /// Whether a weight of 1 stays as it is.
    #[inline]
    pub(crate) fn is_one(&self) -> bool {
        self.unit.is_none_or(|unit| unit == 1.0)
    }

    /// Takes rows of weight 1, while that [is the unit](Self::is_one).
    #[inline]
    pub(crate) fn add_plain(&mut self, rows: usize) {
        self.unit = Some(1.0);
        self.plain_rows = self.plain_rows.saturating_add(rows as u64);
    }
}

#[test]
fn ordinary_ratios_are_kept_and_a_stray_first_weight_is_left_behind() {
    let mut unit = WeightUnit::default();
    assert_eq!([900.0, 100.0, 900.0].map(|weight| unit.convert(weight)), [1.0, 1.0 / 9.0, 1.0]);
    let mut unit = WeightUnit::default();
    assert_eq!([2.0, 398.0, 400.0].map(|weight| unit.convert(weight)), [1.0, 1.99, 2.0]);
}
