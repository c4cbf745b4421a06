//! Telling when the correction does harm.
//!
//! After a vast jump of the targets, it has learned from errors far larger than those that follow, and would
//! take thousands of rows to forget them.

use serde::{Deserialize, Serialize};

/// The share of the errors that is kept at each row, and the rows before they are judged.
const KEPT: f64 = 0.98;
const FEWEST_ROWS: u32 = 100;

/// It does harm if it makes the errors so many times as large.
const HARM: f64 = 2.0;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Probation {
    /// The fading sums of the errors' sizes.
    with_correction: f64,
    without_correction: f64,
    rows: u32,
}

impl Probation {
    /// Takes the error of a steady answer and what was added to that. Says whether the correction should
    /// start afresh.
    #[inline]
    pub(super) fn has_failed_after(&mut self, error: f64, added: f64) -> bool {
        self.with_correction = KEPT * self.with_correction + (error - added).abs() + 1e-100;
        self.without_correction = KEPT * self.without_correction + error.abs() + 1e-100;
        self.rows = self.rows.saturating_add(1);
        self.rows > FEWEST_ROWS && self.with_correction > HARM * self.without_correction
    }
}
