//! The scores that a model's own probabilities promise, for rows whose labels have not come.

use metrics::{Curve, Recalibration};
use serde::Serialize;

/// It holds as long as the probabilities are right, and so cannot see a change in what the features mean.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The rows that it is about.
    pub rows: usize,
    /// The mean probability of the likeliest class.
    pub accuracy: f64,
    /// The mean probability of the positive class, if there is one.
    pub positive_rate: Option<f64>,
    /// For that class, as the probabilities promise it.
    pub auc: Option<f64>,
    /// The same.
    pub average_precision: Option<f64>,
}

impl Estimate {
    /// From each row's probabilities. None without rows. Those of the positive class are taken for what they
    /// have meant in the `past`, because any noise in them would pass for skill.
    pub fn of(answers: &[&[f64]], positive: Option<usize>, past: &Curve) -> Option<Self> {
        let likeliest = |answer: &&[f64]| answer.iter().copied().fold(0.0, f64::max);
        let of_positive = |answer: &&[f64]| Some(answer.get(positive?).copied().unwrap_or(0.0));
        let recalibration = Recalibration::of(past);
        let meant = |said| recalibration.as_ref().map_or(said, |past| past.share_at(said));
        let curve = Curve::expected(answers.iter().filter_map(of_positive).map(meant));
        (!answers.is_empty()).then(|| Self {
            rows: answers.len(),
            accuracy: answers.iter().map(likeliest).sum::<f64>() / answers.len() as f64,
            positive_rate: curve.positive_rate(),
            auc: curve.auc(),
            average_precision: curve.average_precision(),
        })
    }
}

#[test]
fn two_rows_by_hand() {
    let estimate = Estimate::of(&[&[0.8, 0.2], &[0.4, 0.6]], Some(1), &Curve::default()).unwrap();
    // Of the 0.8 · 1.2 pairs, 0.6 · 0.8 are in order, and 0.2 · 0.8 + 0.6 · 0.4 tie.
    let found = [Some(estimate.accuracy), estimate.positive_rate, estimate.auc];
    for (found, expected) in found.into_iter().zip([0.7, 0.4, 0.68 / 0.96]) {
        assert!((found.unwrap() - expected).abs() < 1e-12, "{estimate:?}");
    }
}
