//! Experts that share their work, and so are asked together.

use prep::Scale;
use stream::{Classifier, Example, Features, Prediction, Result, Shape, Token, heap_bytes};

use crate::sleep::Taught;

/// A checked row, with the statistics of the rows before it.
#[derive(Clone, Copy)]
pub(crate) struct Query<'a> {
    pub(crate) x: &'a [f64],
    pub(crate) tokens: &'a [Token],
    pub(crate) shape: &'a Shape,
    pub(crate) scale: &'a Scale,
    /// The classes before this row.
    pub(crate) classes: usize,
    /// The steady answer; empty if there is none.
    pub(crate) steady: &'a [f64],
}

impl<'a> Query<'a> {
    #[inline]
    pub(crate) fn new(
        features: Features<'a>,
        shape: &'a Shape,
        scale: &'a Scale,
        classes: usize,
    ) -> Self {
        Self { x: features.x, tokens: features.tokens, shape, scale, classes, steady: &[] }
    }

    #[inline]
    pub(crate) fn row(self) -> steady::Row<'a> {
        let features = Features::new(self.x, self.tokens);
        steady::Row::new(features, self.shape, self.scale.moments(), self.scale.factors())
    }

    /// A value of the numeric feature with this number, in deviations from its mean, cut off at 4.
    #[inline]
    pub(crate) fn standardised(&self, value: f64, number: usize) -> f64 {
        ((value - self.scale.moments()[number].mean()) * self.scale.factors()[number])
            .clamp(-4.0, 4.0)
    }
}

/// Its experts' opinions come one after another, each with a probability for every class. They start
/// as zeros, which mean no opinion.
pub(crate) trait ExpertGroup: Send + Sync {
    fn names(&self) -> Vec<String>;

    fn len(&self) -> usize;

    fn predict(
        &self,
        query: Query<'_>,
        opinions: &mut [f64],
        scratch: &mut Prediction,
    ) -> Result<()>;

    /// Learns a row.
    fn learn(
        &mut self,
        query: Query<'_>,
        class_and_weight: (usize, f64),
        scratch: &mut Prediction,
    ) -> Result<()>;

    /// A group whose two steps can share their work does both at once, to the same bits.
    #[inline]
    fn predict_then_learn(
        &mut self,
        query: Query<'_>,
        label: (usize, f64),
        opinions: &mut [f64],
        scratch: &mut Prediction,
    ) -> Result<()> {
        self.predict(query, opinions, scratch)?;
        self.learn(query, label, scratch)
    }

    /// The lowest step at which it still learns while the experts sleep.
    fn cost(&self) -> Taught;

    fn heap_bytes(&self) -> usize;
}

/// Copies a classifier's answer into an expert's place.
#[inline]
pub(crate) fn record(answer: &[f64], expert: usize, classes: usize, opinions: &mut [f64]) {
    let place = &mut opinions[expert * classes..][..classes];
    place.iter_mut().zip(answer).for_each(|(place, &share)| *place = share);
}

/// The user's own experts.
impl<C: Classifier> ExpertGroup for Vec<C> {
    fn names(&self) -> Vec<String> {
        (1..=self.len()).map(|number| format!("expert_{number}")).collect()
    }

    fn len(&self) -> usize {
        Vec::len(self)
    }

    fn predict(
        &self,
        query: Query<'_>,
        opinions: &mut [f64],
        scratch: &mut Prediction,
    ) -> Result<()> {
        self.iter().enumerate().try_for_each(|(position, expert)| {
            expert
                .predict_into(query.x, scratch)
                .map(|()| record(scratch.probabilities(), position, query.classes, opinions))
        })
    }

    fn learn(
        &mut self,
        query: Query<'_>,
        (class, weight): (usize, f64),
        _: &mut Prediction,
    ) -> Result<()> {
        self.iter_mut().try_for_each(|expert| {
            let weight = if expert.takes_weights() { weight } else { 1.0 };
            expert.learn_example(Example::new(query.x.into(), class, None).weighted(weight))
        })
    }

    fn cost(&self) -> Taught {
        Taught::Cheap
    }

    fn heap_bytes(&self) -> usize {
        heap_bytes(self)
            + self
                .iter()
                .map(|expert| expert.memory_bytes().saturating_sub(size_of::<C>()))
                .sum::<usize>()
    }
}
