//! Everything that is tallied about a set of outcomes.

use serde::{Deserialize, Serialize};

use crate::{Calibration, Confusion, Outcome, Search, ratio};

/// A class is rare if it has less than this share of the rows.
const RARE: f64 = 0.2;

/// A baseline's record. Rows on which it had no opinion are in neither sum.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Record {
    right: f64,
    wrong: f64,
}

impl Record {
    #[inline]
    fn add(&mut self, guess: Option<usize>, truth: usize, weight: f64) {
        let right = guess == Some(truth);
        self.right += weight * f64::from(right);
        self.wrong += weight * f64::from(guess.is_some() & !right);
    }
}

/// The scores of a set of outcomes, from a [`Scorer`](crate::Scorer).
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scores {
    confusion: Confusion,
    calibration: Calibration,
    no_change: Record,
    majority: Record,
    surprise: f64,
    #[serde(default)]
    search: Search,
}

impl Scores {
    pub(crate) fn of_period(confusion: Confusion, surprise: f64, search: Search) -> Self {
        Self { confusion, surprise, search, ..Self::default() }
    }

    #[inline]
    pub(crate) fn add(&mut self, outcome: &Outcome, weight: f64) {
        self.confusion.add(outcome.truth, outcome.predicted, weight);
        self.calibration.add(outcome, weight);
        self.no_change.add(outcome.guesses.no_change, outcome.truth, weight);
        self.majority.add(outcome.guesses.majority, outcome.truth, weight);
        self.surprise += weight * outcome.surprise();
        self.search.add(outcome, weight);
    }

    pub(crate) fn scale(&mut self, factor: f64) {
        self.confusion.scale(factor);
        self.calibration.scale(factor);
        for record in [&mut self.no_change, &mut self.majority] {
            *record = Record { right: record.right * factor, wrong: record.wrong * factor };
        }
        self.surprise *= factor;
        self.search.scale(factor);
    }

    /// The confusion matrix, which has the balanced, per-class and macro scores.
    pub fn confusion(&self) -> &Confusion {
        &self.confusion
    }

    /// How often the answers were right, by their confidence.
    pub fn calibration(&self) -> &Calibration {
        &self.calibration
    }

    /// How well the positive class was found, in outcomes that [name one](Outcome::seeking).
    pub fn search(&self) -> &Search {
        &self.search
    }

    /// The area under the ROC curve of the positive class; see [`Curve::auc`](crate::Curve::auc).
    pub fn auc(&self) -> Option<f64> {
        self.search.curve().auc()
    }

    /// The [average precision](crate::Curve::average_precision) of the positive class.
    pub fn average_precision(&self) -> Option<f64> {
        self.search.curve().average_precision()
    }

    /// Whether the positive class has had rows, and less than a fifth of them.
    pub fn is_positive_rare(&self) -> bool {
        self.search.curve().positive_rate().is_some_and(|rate| rate > 0.0 && rate < RARE)
    }

    /// Whether all the other classes together have less than a fifth of the rows.
    pub fn is_positive_usual(&self) -> bool {
        self.search.curve().positive_rate().is_some_and(|rate| rate < 1.0 && rate > 1.0 - RARE)
    }

    /// The calibration of the positive class if that is rare, and otherwise that of the confidence,
    /// which for a rare class says little.
    pub fn telling_calibration(&self) -> Calibration {
        if self.is_positive_rare() {
            Calibration::of_rare_class(self.search.curve())
        } else {
            self.calibration.clone()
        }
    }

    /// The share of rows predicted rightly.
    pub fn accuracy(&self) -> Option<f64> {
        self.confusion.accuracy()
    }

    /// Cohen's kappa; see [`Confusion::kappa`].
    pub fn kappa(&self) -> Option<f64> {
        self.confusion.kappa()
    }

    /// The accuracy of repeating the last label.
    pub fn no_change_accuracy(&self) -> Option<f64> {
        ratio(self.no_change.right, self.confusion.total())
    }

    /// The accuracy of answering with the most frequent earlier label.
    pub fn majority_accuracy(&self) -> Option<f64> {
        ratio(self.majority.right, self.confusion.total())
    }

    /// Temporal kappa: the share of the no-change baseline's mistakes that the model avoids, negative
    /// if it makes more. Undefined until that baseline has named a wrong class.
    pub fn kappa_t(&self) -> Option<f64> {
        self.gain_over(self.no_change)
    }

    /// The same against the majority baseline.
    pub fn kappa_m(&self) -> Option<f64> {
        self.gain_over(self.majority)
    }

    /// The mean of -ln(probability of the true class). A probability below 1e-15, and no opinion,
    /// count as 1e-15.
    pub fn log_loss(&self) -> Option<f64> {
        ratio(self.surprise, self.confusion.total())
    }

    fn gain_over(&self, baseline: Record) -> Option<f64> {
        let theirs = ratio(baseline.right, self.confusion.total())?;
        ratio(self.accuracy()? - theirs, 1.0 - theirs).filter(|_| baseline.wrong > 0.0)
    }
}
