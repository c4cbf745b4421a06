//! The newest targets, and what the steady answer made of them.

use boost::Warp;
use serde::{Deserialize, Serialize};
use stream::{heap_bytes, packed};

/// The hints that it gives, from those that go stale soonest.
pub(super) const HISTORY_HINTS: usize = 13;

/// For each band of age, how many of the first hints are too stale to be worth weighing.
const STALE_HINTS: [usize; 5] = [0, 0, 7, 9, 9];

/// The bands that have any hints.
pub(super) const HINTED_BANDS: usize = STALE_HINTS.len();

/// The shares by which the fading means move at each row.
const RATES: [f64; 3] = [0.2, 0.02, 0.002];

/// An error moves them by no more than so many typical ones would.
const MOST_ERRORS: f64 = 4.0;

/// The errors that the typical one remembers.
const ERRORS_REMEMBERED: u64 = 1000;

/// All is on the steady answer's [scale](Warp), where an error in a large target is like one in a small.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct History {
    /// From the newest.
    targets: [f64; 3],
    errors: [f64; 3],
    fading_targets: [f64; 3],
    fading_errors: [f64; 3],
    typical_error: f64,
    /// The newest labelled row.
    #[serde(with = "packed")]
    pub(super) x: Vec<f64>,
    rows: u64,
}

impl History {
    #[inline]
    pub(super) fn add(&mut self, x: &[f64], [target, steady]: [f64; 2], warp: Warp) {
        let target = warp.apply(target);
        let error = target - warp.apply(steady);
        self.rows = self.rows.saturating_add(1);
        self.targets = [target, self.targets[0], self.targets[1]];
        self.errors = [error, self.errors[0], self.errors[1]];
        let remembered = self.rows.min(ERRORS_REMEMBERED) as f64;
        self.typical_error += (error.abs() - self.typical_error) / remembered;
        let most = MOST_ERRORS * self.typical_error;
        let error = error.min(most).max(-most);
        for (place, rate) in RATES.into_iter().enumerate() {
            let rate = rate.max(1.0 / self.rows as f64);
            self.fading_targets[place] += rate * (target - self.fading_targets[place]);
            self.fading_errors[place] += rate * (error - self.fading_errors[place]);
        }
        x.clone_into(&mut self.x);
    }

    /// The newest target, on that scale.
    #[inline]
    pub(super) fn last(&self) -> f64 {
        self.targets[0]
    }

    /// Guesses at the error of a steady answer in one of the [`HINTED_BANDS`].
    #[inline]
    pub(super) fn hints(&self, steady: f64, warp: Warp, band: usize) -> [f64; HISTORY_HINTS] {
        let warped = warp.apply(steady);
        let to = |target: f64| warp.undo(target) - steady;
        let by = |error: f64| to(warped + error);
        let [last, second, third] = self.targets.map(to);
        let mut hints = [
            by(self.errors[0]),
            by(self.errors[1]),
            by(self.errors[2]),
            last,
            last - second,
            second - third,
            last - to(self.targets[0] - self.errors[0]),
            by(self.fading_errors[0]),
            to(self.fading_targets[0]),
            by(self.fading_errors[1]),
            to(self.fading_targets[1]),
            by(self.fading_errors[2]),
            to(self.fading_targets[2]),
        ];
        hints[..STALE_HINTS[band]].fill(0.0);
        hints
    }

    pub(super) fn heap_bytes(&self) -> usize {
        heap_bytes(&self.x)
    }

    pub(super) fn is_sound(&self) -> bool {
        let numbers = [self.targets, self.errors, self.fading_targets, self.fading_errors];
        numbers.as_flattened().iter().chain([&self.typical_error]).all(|number| number.abs() < 1e25)
    }
}
