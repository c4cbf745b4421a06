//! How well one class, the positive one, is found among the others.

use serde::{Deserialize, Serialize};

use crate::{Curve, Outcome, ratio};

/// The outcomes as far as they concern the positive class.
///
/// Which class that is may be settled late, or change. The earlier rows are kept where their
/// probabilities for the new class are known: if it is the other of two, or has only now appeared.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Search {
    positive: Option<usize>,
    /// One more than the highest class that has been true or has had a probability.
    classes: usize,
    curve: Curve,
    /// Of the rows that were answered under a rule for flagging: the weight of those that were flagged,
    /// of those that were positive, and of those that were both.
    flagged: f64,
    wanted: f64,
    found: f64,
}

impl Search {
    pub(crate) fn coarse() -> Self {
        Self { curve: Curve::coarse(), ..Self::default() }
    }

    #[inline]
    pub(crate) fn add(&mut self, outcome: &Outcome, weight: f64) {
        let positive = outcome.sought.map(|sought| sought.class);
        if positive != self.positive {
            self.turn_to(positive);
        }
        let Some(sought) = outcome.sought else { return };
        self.classes = self.classes.max(sought.classes).max(outcome.truth + 1);
        let is_positive = outcome.truth == sought.class;
        self.curve.add(sought.probability, is_positive, weight);
        if let Some(is_flagged) = sought.flag {
            self.flagged += weight * f64::from(is_flagged);
            self.wanted += weight * f64::from(is_positive);
            self.found += weight * f64::from(is_flagged && is_positive);
        }
    }

    #[cold]
    fn turn_to(&mut self, positive: Option<usize>) {
        match (std::mem::replace(&mut self.positive, positive), positive) {
            (Some(0), Some(1)) | (Some(1), Some(0)) if self.classes <= 2 => self.curve.mirror(),
            (Some(_), Some(class)) if class >= self.classes => self.curve.flatten(),
            _ => self.curve.clear(),
        }
        [self.flagged, self.wanted, self.found] = [0.0; 3];
    }

    /// Takes the rows of a later period.
    pub(crate) fn absorb(&mut self, later: &Self) {
        if later.positive != self.positive {
            self.turn_to(later.positive);
        }
        self.classes = self.classes.max(later.classes);
        self.curve.absorb(&later.curve);
        self.flagged += later.flagged;
        self.wanted += later.wanted;
        self.found += later.found;
    }

    pub(crate) fn close(&mut self) {
        self.curve.close();
    }

    pub(crate) fn scale(&mut self, factor: f64) {
        self.curve.scale(factor);
        for sum in [&mut self.flagged, &mut self.wanted, &mut self.found] {
            *sum *= factor;
        }
    }

    /// The positive class, as of the last outcome.
    pub fn positive(&self) -> Option<usize> {
        self.positive
    }

    /// Its curve, which has the AUC and the average precision.
    pub fn curve(&self) -> &Curve {
        &self.curve
    }

    /// The share of the flagged rows that were positive.
    pub fn precision(&self) -> Option<f64> {
        ratio(self.found, self.flagged)
    }

    /// The share of the positive rows that were flagged.
    pub fn recall(&self) -> Option<f64> {
        ratio(self.found, self.wanted)
    }
}
