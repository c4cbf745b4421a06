//! The latest rows, feature by feature.

use std::ops::Deref;

use serde::{Deserialize, Serialize};
use stream::{heap_bytes, packed, resize_within};

/// One value for each row of a window, from the oldest.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Column(#[serde(with = "packed")] pub(crate) Vec<f32>);

impl Deref for Column {
    type Target = [f32];

    #[inline]
    fn deref(&self) -> &[f32] {
        &self.0
    }
}

impl Column {
    #[inline]
    pub(crate) fn push(&mut self, value: f32, most_rows: usize) {
        let len = self.len() + 1;
        resize_within(&mut self.0, len, most_rows, value);
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Window {
    /// NaN is missing.
    pub(crate) features: Vec<Column>,
    pub(crate) targets: Column,
    pub(crate) weights: Column,
    /// For each output, the trees' sum. The rows since the last tree have none yet.
    pub(crate) scores: Vec<Column>,
}

impl Window {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.targets.len()
    }

    pub(crate) fn scored(&self) -> usize {
        self.scores.first().map_or(0, |scores| scores.len())
    }

    /// Adds a row, which lacks any features beyond its own.
    #[inline]
    pub(crate) fn push(&mut self, x: &[f64], (target, weight): (f32, f32), most_rows: usize) {
        let values = x.iter().map(|&value| value as f32).chain(std::iter::repeat(f32::NAN));
        for (column, value) in self.features.iter_mut().zip(values) {
            column.push(value, most_rows);
        }
        self.targets.push(target, most_rows);
        self.weights.push(weight, most_rows);
    }

    /// Adds features that the rows so far lack.
    pub(crate) fn widen(&mut self, width: usize) {
        let missing = Column(vec![f32::NAN; self.len()]);
        stream::grow_exactly(&mut self.features, width, missing);
    }

    /// Adds outputs at 0. A single one becomes the second.
    pub(crate) fn add_outputs(&mut self, outputs: usize) {
        let had_one = self.scores.len() == 1;
        let zeros = Column(vec![0.0; self.scored()]);
        stream::grow_exactly(&mut self.scores, outputs, zeros);
        if had_one && outputs > 1 {
            self.scores.swap(0, 1);
        }
    }

    /// Drops its first `rows`, and the room for more than `most_rows`.
    pub(crate) fn drop_rows(&mut self, rows: usize, most_rows: usize) {
        let others = [&mut self.targets, &mut self.weights];
        for Column(values) in self.features.iter_mut().chain(&mut self.scores).chain(others) {
            values.drain(..rows.min(values.len()));
            values.shrink_to(most_rows);
        }
    }

    pub(crate) fn is_sound(&self) -> bool {
        let is_moderate = |value: &f32| value.abs() < 1e30;
        let is_whole = |column: &Column| column.len() == self.len();
        self.features.iter().chain([&self.weights]).all(is_whole)
            && self.features.iter().all(|column| !column.iter().any(|value| value.is_infinite()))
            && self.weights.iter().all(|weight| *weight > 0.0 && is_moderate(weight))
            && self.scored() <= self.len()
            && self
                .scores
                .iter()
                .all(|own| own.len() == self.scored() && own.iter().all(is_moderate))
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        let columns =
            self.features.iter().chain(&self.scores).chain([&self.targets, &self.weights]);
        let values: usize = columns.map(|column| heap_bytes(&column.0)).sum();
        values + heap_bytes(&self.features) + heap_bytes(&self.scores)
    }
}
