//! The losses of a number.

use serde::{Deserialize, Serialize};

use crate::loss::{Loss, Rows, Slopes, sum_by};

/// The absolute error is smoothed into a square within this share of the mean one.
const SMOOTHED_SHARE: f32 = 0.7;

/// What makes an answer good, where that is a number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum NumberLoss {
    /// The absolute error. It aims at the median, which outliers do not move.
    #[default]
    Absolute,
    /// The squared error. It aims at the mean, so the answers add up to the targets.
    Squared,
}

/// The mean of a function of each row's two values.
#[inline]
fn mean_by(first: &[f32], second: &[f32], function: impl Fn(f32, f32) -> f32) -> f64 {
    sum_by(first, second, function) / first.len() as f64
}

/// One step of Weiszfeld's algorithm from `level` towards the weighted median.
fn towards_median(targets: &[f32], weights: &[f32], level: f32) -> f32 {
    let typical = mean_by(targets, weights, |target, weight| weight * (target - level).abs());
    let least = (0.01 * typical as f32).max(1e-30);
    let pull = |target: f32, weight: f32| weight * (least / (target - level).abs().max(least));
    let shift = mean_by(targets, weights, |target, weight| pull(target, weight) * (target - level));
    level + (shift / mean_by(targets, weights, pull).max(1e-30)) as f32
}

impl Loss for NumberLoss {
    fn outputs(&self) -> usize {
        1
    }

    fn admit(&mut self, target: f32) -> bool {
        self.has_admitted(target)
    }

    fn has_admitted(&self, target: f32) -> bool {
        target.abs() <= stream::MAX_MAGNITUDE as f32
    }

    fn levels(&self, targets: &[f32], weights: &[f32], levels: &mut [f32]) {
        levels[0] = match self {
            Self::Absolute => towards_median(targets, weights, levels[0]),
            Self::Squared => {
                let total = kernels::sum_of(weights) / weights.len() as f64;
                (mean_by(targets, weights, |target, weight| target * weight) / total) as f32
            }
        };
    }

    fn slopes(&self, rows: Rows<'_>, Slopes { gradients, hessians, .. }: Slopes<'_>) -> f32 {
        let errors = gradients;
        for ((error, target), score) in errors.iter_mut().zip(rows.targets).zip(&*rows.scores[0]) {
            *error = target - rows.levels[0] - score;
        }
        let typical = mean_by(errors, rows.weights, |error, weight| weight * error.abs());
        let mut unit = (typical as f32).max(1e-30);
        if *self == Self::Squared {
            let square = |error: f32, weight: f32| weight * (error / unit) * (error / unit);
            unit *= (mean_by(errors, rows.weights, square).sqrt() as f32).clamp(1.0, 1e10);
        }
        // The absolute error is met by least squares in which a row counts less the further off it is.
        let (least, most) =
            if *self == Self::Squared { (1.0, 1.0) } else { (SMOOTHED_SHARE, 1e30) };
        for ((error, hessian), weight) in errors.iter_mut().zip(hessians).zip(rows.weights) {
            let scaled = *error / unit;
            *hessian = weight / scaled.abs().clamp(least, most);
            *error = *hessian * scaled;
        }
        unit
    }
}
