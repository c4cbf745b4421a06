//! Weighing some hints at the error of a number.

use boost::NumberLoss;
use linear::Ridge;
use stream::{Moments, Result, check_state, heap_bytes};

/// The errors that the typical one remembers.
const ERRORS_REMEMBERED: f64 = 2000.0;

/// No error or hint counts as more than so many typical errors.
const MOST_ERRORS: f64 = 1000.0;

/// Under the absolute loss, an error adds no more to the typical one than so many times that.
const WILD_ERRORS: f64 = 20.0;

/// That loss is smoothed into a square within this share of the typical error.
const SMOOTHED_SHARE: f64 = 0.3;

/// A typical error below this is none.
const LEAST_ERROR: f64 = 1e-100;

stream::stored! {
    /// A ridge regression of an answer's error on some hints, and on 1. It starts by following none.
    #[derive(Clone, Debug)]
    #[serde(deny_unknown_fields)]
    pub struct NumberMixer {
        loss: NumberLoss,
        /// The rows that it takes to half believe a hint of the size of a typical error.
        doubt: f64,
        ridge: Ridge,
        /// The sizes of the errors that it has left.
        errors: Moments,
    }
    transient {
        terms: Vec<f64>,
    }
}

impl NumberMixer {
    /// One for so many hints, which remembers about `memory` rows.
    pub fn new(loss: NumberLoss, hints: usize, doubt: f64, memory: u32) -> Result<Self> {
        let ridge = Ridge::new(hints + 1, memory)?;
        Ok(Self { loss, doubt, ridge, errors: Moments::default(), terms: Vec::new() })
    }

    /// Makes it as it was when new.
    pub fn forget(&mut self) {
        self.ridge.forget();
        self.errors = Moments::default();
    }

    /// The most bytes that one takes.
    pub fn bytes_for(hints: usize) -> usize {
        size_of::<Self>() + Ridge::bytes_for(hints + 1, 2)
    }

    /// What it makes small.
    #[inline]
    pub fn loss(&self) -> NumberLoss {
        self.loss
    }

    /// The number of hints.
    pub fn hints(&self) -> usize {
        self.ridge.width() - 1
    }

    /// The size of the errors that it has lately left: their mean, or under the squared loss the root of
    /// their mean square.
    #[inline]
    pub fn typical_error(&self) -> f64 {
        let mean = self.errors.mean();
        match self.loss {
            NumberLoss::Squared => (mean * mean + self.errors.variance()).sqrt(),
            _ => mean,
        }
    }

    /// How far it follows each hint.
    #[inline]
    pub fn weights(&self) -> &[f64] {
        self.ridge.weights().get(1..).unwrap_or_default()
    }

    /// What it would add to the answer.
    #[inline]
    pub fn correction(&self, hints: &[f64]) -> f64 {
        let Some((bias, weights)) = self.ridge.weights().split_first() else { return 0.0 };
        let followed: f64 = weights.iter().zip(hints).map(|(weight, hint)| weight * hint).sum();
        bias * self.typical_error() + followed
    }

    /// Learns the error of an answer that it had not corrected.
    #[inline]
    pub fn learn(&mut self, hints: &[f64], error: f64, weight: f64) {
        let left = (error - self.correction(hints)).abs();
        self.count_error(left);
        let typical = self.typical_error();
        if typical < LEAST_ERROR {
            return;
        }
        // Least squares on these weights makes the loss small.
        let pull = match self.loss {
            NumberLoss::Squared => 1.0,
            _ => typical / left.max(SMOOTHED_SHARE * typical),
        };
        let root = (weight * pull / self.doubt).sqrt();
        let scaled = |value: f64| root * (value / typical).clamp(-MOST_ERRORS, MOST_ERRORS);
        self.terms.clear();
        self.terms.reserve_exact(hints.len() + 1);
        self.terms.push(root);
        self.terms.extend(hints.iter().copied().map(scaled));
        self.ridge.learn_number(&self.terms, scaled(error));
    }

    #[inline]
    fn count_error(&mut self, size: f64) {
        let most = WILD_ERRORS * self.typical_error();
        let is_wild = self.loss != NumberLoss::Squared && size > most && most > LEAST_ERROR;
        self.errors.add_within(if is_wild { most } else { size }, ERRORS_REMEMBERED);
    }

    /// The bytes held on the heap.
    pub fn heap_bytes(&self) -> usize {
        self.ridge.heap_bytes() + heap_bytes(&self.terms)
    }

    fn restore(&mut self) -> Result<()> {
        let is_sound = self.doubt > 0.0 && self.ridge.n_classes() <= 1;
        check_state(is_sound, "the weights of a number's hints are impossible")
    }
}
