//! Wrong labels.

use rand::RngExt;
use stream::settings::check_range;
use stream::{Result, Rng, Schema, TaskKind};

use crate::Concept;

/// A concept of whose labels a share is replaced by another class, drawn evenly, or by the number of
/// the row before.
#[derive(Clone, Debug)]
pub struct Noisy<C> {
    concept: C,
    share: f64,
    classes: usize,
    last_number: Option<f64>,
}

impl<C: Concept> Noisy<C> {
    /// Fails unless `share` is from 0 to 1.
    pub fn new(concept: C, share: f64) -> Result<Self> {
        check_range("noise", share, 0.0..=1.0)?;
        Ok(Self { classes: concept.schema().classes.len(), concept, share, last_number: None })
    }
}

impl<C: Concept> Concept for Noisy<C> {
    fn schema(&self) -> Schema {
        self.concept.schema()
    }

    fn sample(&mut self, row: u64, rng: &mut Rng, x: &mut [f64]) -> usize {
        let class = self.concept.sample(row, rng, x);
        if self.share == 0.0 || self.classes < 2 || !rng.random_bool(self.share) {
            return class;
        }
        (class + rng.random_range(1..self.classes)) % self.classes
    }

    fn task(&self) -> TaskKind {
        self.concept.task()
    }

    fn sample_number(&mut self, row: u64, rng: &mut Rng, x: &mut [f64]) -> f64 {
        let number = self.concept.sample_number(row, rng, x);
        let last = self.last_number.replace(number);
        last.filter(|_| self.share > 0.0 && rng.random_bool(self.share)).unwrap_or(number)
    }
}
