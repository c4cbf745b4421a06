//! Scores for answers that are numbers.

use serde::{Deserialize, Serialize};
use stream::{Error, Moments, Regression, Result, Task, check_weight};

use crate::ratio;

/// The two baselines' numbers for one row.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct NumberGuesses {
    /// The last target.
    pub last: f64,
    /// The weighted mean of the targets.
    pub mean: f64,
}

/// The last-target and mean baselines. Give them each target when the model gets it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NumberBaselines {
    last: Option<f64>,
    targets: Moments,
}

impl NumberBaselines {
    /// Takes a target that counts `weight` times. Fails if either is impossible.
    #[inline]
    pub fn learn_weighted(&mut self, target: f64, weight: f64) -> Result<()> {
        Regression::check(target)?;
        check_weight(weight)?;
        if weight > 0.0 {
            self.last = Some(target);
            self.targets.add_weighted(target, weight);
        }
        Ok(())
    }

    /// Their answers for the next row; `None` before the first target.
    #[inline]
    pub fn guesses(&self) -> Option<NumberGuesses> {
        Some(NumberGuesses { last: self.last?, mean: self.targets.mean() })
    }
}

/// A number beside the truth.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NumberOutcome {
    /// The true target.
    pub truth: f64,
    /// The answer.
    pub predicted: f64,
    /// The low and the high end of its interval, if it had one.
    pub interval: Option<[f64; 2]>,
    /// What the baselines said.
    pub guesses: Option<NumberGuesses>,
    /// How much the row counts.
    pub weight: f64,
}

impl NumberOutcome {
    /// That of a bare number, in a row of weight 1.
    #[inline]
    pub fn new(truth: f64, predicted: f64) -> Self {
        Self { truth, predicted, interval: None, guesses: None, weight: 1.0 }
    }

    /// The size of the error.
    #[inline]
    pub fn error(&self) -> f64 {
        (self.truth - self.predicted).abs()
    }

    /// Whether the truth lay in the interval, ends included.
    #[inline]
    pub fn is_covered(&self) -> Option<bool> {
        self.interval.map(|[low, high]| (low..=high).contains(&self.truth))
    }
}

/// The weighted scores of some [`NumberOutcome`]s.
///
/// ```
/// use metrics::{NumberOutcome, NumberScores};
///
/// let mut scores = NumberScores::default();
/// for (truth, predicted) in [(3.0, 2.5), (-0.5, 0.0), (2.0, 2.0), (7.0, 8.0)] {
///     scores.record(&NumberOutcome::new(truth, predicted))?;
/// }
/// assert_eq!(scores.mae(), Some(0.5));
/// assert_eq!(scores.rmse(), Some(0.375_f64.sqrt()));
/// assert!((scores.r2().unwrap() - 0.948_608_137).abs() < 1e-9);
/// # Ok::<(), metrics::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NumberScores {
    truths: Moments,
    /// The sums of the answers' excesses over the truths, of their sizes, and of their squares.
    errors: [f64; 3],
    /// The weight of the rows that had an interval, that of those in it, and the sum of the widths.
    intervals: [f64; 3],
    /// The weight of the rows that had guesses, and the sums of the last-target and the mean one's errors.
    baselines: [f64; 3],
}

#[inline]
fn add_to(sums: &mut [f64; 3], values: [f64; 3], weight: f64) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
}

impl NumberScores {
    /// Counts an outcome. Fails on an impossible one.
    #[inline]
    pub fn record(&mut self, outcome: &NumberOutcome) -> Result<()> {
        Regression::check(outcome.truth)?;
        check_weight(outcome.weight)?;
        let mut numbers = outcome.interval.into_iter().flatten().chain([outcome.predicted]);
        if let Some(value) = numbers.find(|number| !(-1e100..1e100).contains(number)) {
            return Err(Error::InvalidValue {
                what: "an answer",
                expected: "within ±1e100",
                value,
            });
        }
        self.add(outcome);
        Ok(())
    }

    #[inline]
    pub(crate) fn add(&mut self, outcome: &NumberOutcome) {
        let NumberOutcome { truth, predicted, weight, .. } = *outcome;
        if weight == 0.0 {
            return;
        }
        self.truths.add_weighted(truth, weight);
        let excess = predicted - truth;
        add_to(&mut self.errors, [excess, excess.abs(), excess * excess], weight);
        if let Some(([low, high], is_covered)) = outcome.interval.zip(outcome.is_covered()) {
            add_to(&mut self.intervals, [1.0, is_covered.into(), high - low], weight);
        }
        if let Some(NumberGuesses { last, mean }) = outcome.guesses {
            add_to(&mut self.baselines, [1.0, (truth - last).abs(), (truth - mean).abs()], weight);
        }
    }

    pub(crate) fn absorb(&mut self, other: &Self) {
        self.truths.merge(&other.truths);
        add_to(&mut self.errors, other.errors, 1.0);
        add_to(&mut self.intervals, other.intervals, 1.0);
        add_to(&mut self.baselines, other.baselines, 1.0);
    }

    /// The mean absolute error.
    pub fn mae(&self) -> Option<f64> {
        ratio(self.errors[1], self.truths.weight())
    }

    /// The root of the mean squared error.
    pub fn rmse(&self) -> Option<f64> {
        ratio(self.errors[2], self.truths.weight()).map(f64::sqrt)
    }

    /// The share of the targets' variance that the answers explain; undefined if they are all the same.
    pub fn r2(&self) -> Option<f64> {
        Some(1.0 - ratio(self.errors[2], self.truths.variance() * self.truths.weight())?)
    }

    /// By how much the answers were too high, in the mean.
    pub fn bias(&self) -> Option<f64> {
        ratio(self.errors[0], self.truths.weight())
    }

    /// The mean of the targets.
    pub fn mean_target(&self) -> Option<f64> {
        (self.truths.weight() > 0.0).then(|| self.truths.mean())
    }

    /// The share of the targets that lay in their intervals.
    pub fn coverage(&self) -> Option<f64> {
        ratio(self.intervals[1], self.intervals[0])
    }

    /// The mean width of those.
    pub fn interval_width(&self) -> Option<f64> {
        ratio(self.intervals[2], self.intervals[0])
    }

    /// The mean absolute error of repeating the last target.
    pub fn last_mae(&self) -> Option<f64> {
        ratio(self.baselines[1], self.baselines[0])
    }

    /// That of answering with the mean of the earlier targets.
    pub fn mean_mae(&self) -> Option<f64> {
        ratio(self.baselines[2], self.baselines[0])
    }
}

#[test]
fn weights_intervals_and_baselines_count_as_in_a_worked_example() {
    let mut scores = NumberScores::default();
    let mut baselines = NumberBaselines::default();
    for (truth, predicted, weight) in [(10.0, 12.0, 1.0), (20.0, 16.0, 3.0), (30.0, 31.0, 1.0)] {
        let outcome = NumberOutcome {
            interval: Some([predicted - 2.0, predicted + 2.0]),
            guesses: baselines.guesses(),
            weight,
            ..NumberOutcome::new(truth, predicted)
        };
        scores.record(&outcome).unwrap();
        baselines.learn_weighted(truth, weight).unwrap();
    }
    assert_eq!([scores.mae(), scores.bias()], [Some(3.0), Some(-1.8)]);
    assert_eq!([scores.coverage(), scores.interval_width()], [Some(0.4), Some(4.0)]);
    // The mean before the third row is 17.5.
    assert_eq!([scores.last_mae(), scores.mean_mae()], [Some(10.0), Some(42.5 / 4.0)]);
    assert!(scores.record(&NumberOutcome::new(1.0, f64::NAN)).is_err());
}
