//! Whether a model's confidence means what it says.

use stream::{Moments, Result, check_state};

use crate::{Curve, Outcome, ratio};

const BINS: usize = 10;
/// Where the bins of a rare class's probability meet.
const RARE_BORDERS: [f64; BINS - 1] = [0.001, 0.003, 0.01, 0.03, 0.1, 0.2, 0.4, 0.6, 0.8];

stream::stored! {
    /// The answers by their confidence, in ten bins of equal width. No opinion is left out.
    ///
    /// [For a rare class](crate::Scores::telling_calibration), the confidence is that class's
    /// probability, an answer is right if its row had the class, and the bins are narrower towards 0.
    #[derive(Clone, Debug, Default, PartialEq)]
    pub struct Calibration {
        /// For each bin, the weight of the answers, of their confidences, and of the right ones.
        bins: [[f64; 3]; BINS],
    }
}

/// The answers whose confidence fell into one bin.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CalibrationBin {
    /// Their weight.
    pub weight: f64,
    /// Their mean confidence.
    pub confidence: f64,
    /// The share of them that was right.
    pub accuracy: f64,
}

impl Calibration {
    pub(crate) fn of_rare_class(curve: &Curve) -> Self {
        let mut bins = [[0.0; 3]; BINS];
        for step in curve.steps() {
            let bin = RARE_BORDERS.partition_point(|&border| border <= step.probability);
            let [all, expected, found] = &mut bins[bin];
            *all += step.weight();
            *expected += step.weight() * step.probability;
            *found += step.positives;
        }
        Self { bins }
    }

    #[inline]
    pub(crate) fn add(&mut self, outcome: &Outcome, weight: f64) {
        if outcome.predicted.is_some() {
            let [all, confident, right] =
                &mut self.bins[((outcome.confidence * BINS as f64) as u32 as usize).min(BINS - 1)];
            *all += weight;
            *confident += weight * outcome.confidence;
            *right += weight * f64::from(outcome.is_right());
        }
    }

    pub(crate) fn scale(&mut self, factor: f64) {
        self.bins.iter_mut().flatten().for_each(|sum| *sum *= factor);
    }

    /// The bins that have answers, from the least confident.
    pub fn bins(&self) -> impl Iterator<Item = CalibrationBin> {
        self.bins.iter().filter_map(|&[weight, confident, right]| {
            Some(CalibrationBin {
                weight,
                confidence: ratio(confident, weight)?,
                accuracy: ratio(right, weight)?,
            })
        })
    }

    /// The expected calibration error: the mean gap between a bin's confidence and its accuracy.
    pub fn error(&self) -> Option<f64> {
        let mut gaps = Moments::default();
        self.bins()
            .for_each(|bin| gaps.add_weighted((bin.confidence - bin.accuracy).abs(), bin.weight));
        (gaps.weight() > 0.0).then(|| gaps.mean())
    }

    fn restore(&mut self) -> Result<()> {
        let sound = self.bins.iter().flatten().all(|sum| (0.0..f64::INFINITY).contains(sum));
        check_state(sound, "a tally of confidences is impossible")
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn the_error_weighs_each_bin_by_its_answers() {
        let mut calibration = Calibration::default();
        calibration.add(&Outcome::from_probabilities(0, &[]), 1.0);
        assert_eq!(calibration.error(), None);
        for (truth, first) in [(0, 1.0), (1, 0.9), (0, 0.95), (1, 0.35)] {
            calibration.add(&Outcome::from_probabilities(truth, &[first, 1.0 - first]), 1.0);
        }
        assert_abs_diff_eq!(
            calibration.error().unwrap(),
            (3.0 * (0.95 - 2.0 / 3.0) + 0.35) / 4.0,
            epsilon = 1e-12
        );
    }
}
