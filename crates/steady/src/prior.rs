//! The share of each class, whatever the row.

use serde::{Deserialize, Serialize};
use stream::{MAX_CLASSES, heap_bytes, packed};

use crate::link;

/// The share of the counts that is kept at each row.
const KEPT: f64 = 1.0 - 1.0 / 50_000.0;
/// Each class has so many rows more, so that none is impossible.
const PRIOR_ROWS: f64 = 0.5;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Prior(#[serde(with = "packed")] Vec<f64>);

impl Prior {
    #[inline]
    pub(crate) fn classes(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub(crate) fn outputs(&self) -> usize {
        link::outputs_for(self.classes())
    }

    pub(crate) fn widen(&mut self, classes: usize) {
        stream::grow_exactly(&mut self.0, classes, 0.0);
    }

    #[inline]
    pub(crate) fn learn(&mut self, class: usize, weight: f64) {
        self.0.iter_mut().for_each(|count| *count = (*count * KEPT).max(1e-30));
        self.0[class] += weight;
    }

    /// The share of each output's class.
    #[inline]
    pub(crate) fn shares(&self) -> impl Iterator<Item = f64> {
        let total = self.0.iter().sum::<f64>() + PRIOR_ROWS * self.classes().max(2) as f64;
        let classes = (link::first_class(self.outputs())..).take(self.outputs());
        classes.map(move |class| (self.0.get(class).unwrap_or(&0.0) + PRIOR_ROWS) / total)
    }

    #[inline]
    pub(crate) fn scores(&self) -> impl Iterator<Item = f64> {
        self.shares().map(|share| link::score_of(share, self.outputs()))
    }

    pub(crate) fn is_sound(&self) -> bool {
        self.classes() <= MAX_CLASSES && self.0.iter().all(|count| (0.0..1e100).contains(count))
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        heap_bytes(&self.0)
    }
}
