//! How a leaf answers: by its mean, or by a plane through that.

use serde::{Deserialize, Serialize};
use stream::{Moments, heap_bytes, packed};

use super::bins::{Bins, Sums};
use crate::{HoeffdingTreeSettings, LeafRule};

/// The share of a row's error that one step of the plane takes away, at a weight of 1, and at most.
const RATE: f64 = 0.07;
const MOST_RATE: f64 = 0.7;

/// The share of each answer's errors that is kept at each row.
const KEPT_ERRORS: f64 = 0.98;

/// A new leaf's mean starts with at most this weight.
const INHERITED_WEIGHT: f64 = 10.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Leaf {
    pub(super) bins: Bins,
    /// The weight of its own rows, and of those since it last tried to split.
    pub(super) weight: f64,
    pub(super) since_attempt: f64,
    /// The sum of the squares of their weights.
    squared_weights: f64,
    targets: Moments,
    /// A slope for each standardised feature, and then the height; none under a rule without planes.
    #[serde(with = "packed")]
    plane: Vec<f64>,
    /// The fading errors of the mean and of the plane.
    errors: [f64; 2],
}

impl Leaf {
    pub(super) fn root(bins: Bins, width: usize, rule: LeafRule) -> Self {
        let plane = vec![0.0; if rule == LeafRule::Adaptive { width + 1 } else { 0 }];
        let targets = Moments::default();
        Self {
            bins,
            weight: 0.0,
            since_attempt: 0.0,
            squared_weights: 0.0,
            targets,
            plane,
            errors: [0.0; 2],
        }
    }

    /// The leaf for those of its rows that have these sums.
    pub(super) fn child(&self, bins: Bins, [weight, sum]: Sums) -> Self {
        let mut targets = Moments::of(sum / weight);
        targets.fade(weight.min(INHERITED_WEIGHT));
        let plane = self.plane.clone();
        let errors = self.errors;
        Self { bins, weight: 0.0, since_attempt: 0.0, squared_weights: 0.0, targets, plane, errors }
    }

    /// `inputs` are the standardised numbers and a 1.
    #[inline]
    pub(super) fn answer(&self, inputs: &[f64]) -> Option<f64> {
        if self.errors[1] < self.errors[0] && !self.plane.is_empty() {
            return Some(kernels::dot(&self.plane, inputs));
        }
        (self.targets.weight() > 0.0).then(|| self.targets.mean())
    }

    #[inline]
    pub(super) fn learn(
        &mut self,
        inputs: &[f64],
        (target, weight): (f64, f64),
        settings: &HoeffdingTreeSettings,
    ) {
        if !self.plane.is_empty() {
            self.teach_plane(inputs, target, weight);
        }
        if settings.leaves == LeafRule::Recent {
            self.targets.fade(settings.fade);
        }
        self.targets.add_weighted(target, weight);
        self.weight += weight;
        self.squared_weights += weight * weight;
        self.since_attempt += weight;
    }

    /// What a question that tells nothing would seem to gain, in the mean.
    pub(super) fn noise(&self) -> f64 {
        self.targets.variance() * self.squared_weights / self.weight
    }

    /// A normalised gradient step.
    #[inline]
    fn teach_plane(&mut self, inputs: &[f64], target: f64, weight: f64) {
        if self.targets.weight() == 0.0 {
            self.plane[inputs.len() - 1] = target;
            return;
        }
        let error = target - kernels::dot(&self.plane, inputs);
        for (sum, error) in self.errors.iter_mut().zip([target - self.targets.mean(), error]) {
            *sum = KEPT_ERRORS * *sum + error.abs() + 1e-100;
        }
        let rate = (RATE * weight).min(MOST_RATE);
        kernels::add_scaled(&mut self.plane, rate * error / kernels::dot(inputs, inputs), inputs);
    }

    pub(super) fn memory_bytes(&self) -> usize {
        size_of::<Self>() + self.bins.heap_bytes() + heap_bytes(&self.plane)
    }

    pub(super) fn fits(&self, inputs: usize) -> bool {
        [0, inputs].contains(&self.plane.len())
            && self.plane.iter().chain(&self.errors).all(|value| value.is_finite())
    }
}
