//! One scored row.

use serde::{Deserialize, Serialize};
use stream::{Error, Result, check_class, check_weight, likeliest};

use crate::Guesses;

/// The least probability that log loss believes, so that one certain mistake is not infinite.
const LEAST_PROBABILITY: f64 = 1e-15;

/// What an answer said of the positive class.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sought {
    pub(crate) class: usize,
    pub(crate) probability: f64,
    /// The classes that the answer had.
    pub(crate) classes: usize,
    /// Whether the row was flagged, if there was a rule for that.
    pub(crate) flag: Option<bool>,
}

/// A prediction beside the truth.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The true class.
    pub truth: usize,
    /// The predicted class; `None` means no opinion.
    pub predicted: Option<usize>,
    /// The probability that was given to the true class.
    pub truth_probability: f64,
    /// The probability that was given to the predicted class.
    pub confidence: f64,
    /// What the baselines said.
    pub guesses: Guesses,
    /// How much the row counts.
    pub weight: f64,
    #[serde(default)]
    pub(crate) sought: Option<Sought>,
}

impl Outcome {
    /// The outcome of a bare label, which counts as certain.
    #[inline]
    pub fn new(truth: usize, predicted: Option<usize>) -> Self {
        let truth_probability = f64::from(predicted == Some(truth));
        let confidence = f64::from(predicted.is_some());
        Self {
            truth,
            predicted,
            truth_probability,
            confidence,
            guesses: Guesses::default(),
            weight: 1.0,
            sought: None,
        }
    }

    /// The outcome of one probability a class, or of none for no opinion.
    #[inline]
    pub fn from_probabilities(truth: usize, probabilities: &[f64]) -> Self {
        let truth_probability = probabilities.get(truth).copied().unwrap_or(0.0);
        let predicted = likeliest(probabilities);
        let confidence = predicted.map_or(0.0, |class| probabilities[class]);
        Self { truth_probability, confidence, ..Self::new(truth, predicted) }
    }

    /// Adds what the baselines said, which temporal and majority kappa need.
    #[inline]
    #[must_use]
    pub fn beside(self, guesses: Guesses) -> Self {
        Self { guesses, ..self }
    }

    /// Adds what the answer said of the `positive` class, which AUC and average precision need, and
    /// whether the row was flagged, if there is a rule for that.
    #[inline]
    #[must_use]
    pub fn seeking(self, positive: usize, probabilities: &[f64], flag: Option<bool>) -> Self {
        let probability = probabilities.get(positive).copied().unwrap_or(0.0);
        let sought = Sought { class: positive, probability, classes: probabilities.len(), flag };
        Self { sought: Some(sought), ..self }
    }

    /// Makes the row count `weight` times.
    #[inline]
    #[must_use]
    pub fn weighted(self, weight: f64) -> Self {
        Self { weight, ..self }
    }

    /// Whether the prediction was right.
    #[inline]
    pub fn is_right(&self) -> bool {
        self.predicted == Some(self.truth)
    }

    /// Its log loss.
    #[inline]
    pub(crate) fn surprise(&self) -> f64 {
        -libm::log(self.truth_probability.max(LEAST_PROBABILITY))
    }

    #[inline]
    pub(crate) fn check(&self) -> Result<()> {
        check_class(self.truth.max(self.predicted.unwrap_or(0)))?;
        let sought = self.sought.map_or(0.0, |sought| sought.probability);
        let probabilities = [self.truth_probability, self.confidence, sought];
        if let Some(value) = probabilities.into_iter().find(|value| !(0.0..=1.0).contains(value)) {
            return Err(Error::InvalidValue {
                what: "a probability",
                expected: "from 0 to 1",
                value,
            });
        }
        check_weight(self.weight)
    }
}
