//! What a model is built from, besides its own settings.

use rand::Rng as _;
use serde::{Deserialize, Serialize};

use crate::{Classifier, Error, Result, Rng, Schema, Shape, check_budget, seeded_rng};

/// Settings from which any number of fresh models can be made.
pub trait Build {
    /// The model that these settings describe.
    type Model: Classifier;

    /// Makes a model that has learned nothing. Fails on a bad setting or too small a budget.
    fn build(&self, context: &Context) -> Result<Self::Model>;
}

/// The input shape, seed, thread count and byte budget that a model is built for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Context {
    shape: Shape,
    seed: u64,
    budget: usize,
    #[serde(default)]
    spare_features: usize,
    #[serde(skip)]
    threads: usize,
}

impl Context {
    /// The budget of a new context: 1 GiB.
    pub const DEFAULT_BUDGET: usize = 1 << 30;

    /// A context for rows of this schema, with seed 1, one thread and the default budget.
    pub fn new(schema: &Schema) -> Self {
        Self::numeric(0).with_shape(schema.shape())
    }

    /// The same for rows of `width` numbers.
    pub fn numeric(width: usize) -> Self {
        let shape = Shape::numeric(width);
        Self { shape, seed: 1, budget: Self::DEFAULT_BUDGET, spare_features: 0, threads: 1 }
    }

    /// Replaces the input shape.
    #[must_use]
    pub fn with_shape(self, shape: Shape) -> Self {
        Self { shape, ..self }
    }

    /// Replaces the seed.
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Replaces the most bytes that the model may hold.
    #[must_use]
    pub fn with_budget(self, budget: usize) -> Self {
        Self { budget, ..self }
    }

    /// Replaces the most threads that the model may use. Results never depend on it.
    #[must_use]
    pub fn with_threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Says that so many more of the features may never vary, such as slots for categories to come.
    #[must_use]
    pub fn with_more_spare_features(self, count: usize) -> Self {
        Self { spare_features: self.spare_features.saturating_add(count), ..self }
    }

    /// The features that are not spare, for which a model must have room from the start.
    pub fn expected_width(&self) -> usize {
        self.shape.width().saturating_sub(self.spare_features)
    }

    /// The kinds of the input features.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// The seed.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The most bytes that the model may hold.
    pub fn budget(&self) -> usize {
        self.budget
    }

    /// The most threads that the model may use; at least 1.
    pub fn threads(&self) -> usize {
        self.threads.max(1)
    }

    /// A new generator for this context's seed.
    pub fn rng(&self) -> Rng {
        seeded_rng(self.seed)
    }

    /// A context for the `index`-th part of an assembly, with an unrelated seed.
    #[must_use]
    pub fn part(&self, index: u64) -> Self {
        self.clone().with_seed(Rng::new(self.seed, index.wrapping_add(1)).next_u64())
    }

    /// The input width, for a model that takes only numbers. Fails if a feature is nominal.
    pub fn numeric_width(&self) -> Result<usize> {
        match self.shape.nominal_features().first() {
            Some(&feature) => Err(Error::NominalFeature { feature }),
            None => Ok(self.shape.width()),
        }
    }

    /// Builds the model behind a wrapper that keeps `own_bytes` of the budget for itself. A refusal
    /// states what the two need together.
    pub fn build_inner<B: Build>(&self, settings: &B, own_bytes: usize) -> Result<B::Model> {
        self.build_within(own_bytes, |inner| settings.build(inner))
    }

    /// The same for any part that `build` makes from a context.
    pub fn build_within<P>(
        &self,
        own_bytes: usize,
        build: impl FnOnce(&Self) -> Result<P>,
    ) -> Result<P> {
        let inner = self.clone().with_budget(self.budget.saturating_sub(own_bytes));
        build(&inner).map_err(|error| error.beside(own_bytes, self.budget))
    }

    /// Fails unless the budget holds the model with this many classes. The error's `needed` is a
    /// budget that would do.
    pub fn check_room(&self, settings: &impl Build, classes: usize) -> Result<()> {
        let x = vec![0.0; self.shape.width()];
        self.check_room_by(|trial| settings.build(trial)?.check_row(&x, classes.saturating_sub(1)))
    }

    /// The same for whatever `attempt` makes from a context.
    pub(crate) fn check_room_by(&self, attempt: impl Fn(&Self) -> Result<()>) -> Result<()> {
        let mut budget = self.budget;
        // Each refusal states the need of one part, so a larger budget may meet with another.
        loop {
            budget = match attempt(&self.clone().with_budget(budget)) {
                Err(Error::OverBudget { needed, budget: share }) if budget < usize::MAX => {
                    budget.saturating_add(needed.saturating_sub(share).max(budget / 100).max(1))
                }
                Err(error) => return Err(error),
                Ok(()) => return self.left_after(budget).map(drop),
            };
            // Trying a need beyond the default could take that much memory.
            if budget > Self::DEFAULT_BUDGET {
                return self.left_after(budget).map(drop);
            }
        }
    }

    /// The budget left once `needed` bytes are set aside. Fails if they do not fit.
    pub fn left_after(&self, needed: usize) -> Result<usize> {
        check_budget(needed, self.budget)
    }
}
