//! Fuzzily weighted generalised recursive least squares.

use kernels::{add_outer, add_scaled, add_weighted_rows, dot};
use nalgebra::DMatrix;
use stream::settings::{POSITIVE, check_range};
use stream::{Result, check_parameters, check_state, grow_exactly, heap_bytes, widen_rows};

/// Keeps what fades away from the subnormal numbers, whose arithmetic is slow.
const TINY: f64 = 1e-60;

stream::stored! {
    /// Weighted least squares for several outputs of the same terms, updated row by row.
    ///
    /// It is a building block: its methods take checked, moderate values, and panic on wrong lengths.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Fwgrls {
        terms: usize,
        prior: f64,
        /// Output by output.
        weights: Vec<f64>,
        /// The weights' covariance, which all outputs share; empty while frozen.
        covariance: Vec<f64>,
    }
}

impl Fwgrls {
    /// Zero weights whose variance is `prior`. Fails unless that and `terms` are above 0.
    pub fn new(terms: usize, outputs: usize, prior: f64) -> Result<Self> {
        let mut model =
            Self { terms, prior, weights: vec![0.0; terms * outputs], covariance: Vec::new() };
        model.restore()?;
        model.restart();
        Ok(model)
    }

    /// The weights, output by output.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// The covariance matrix, row by row; empty while frozen.
    pub fn covariance(&self) -> &[f64] {
        &self.covariance
    }

    /// The number of terms.
    pub fn n_terms(&self) -> usize {
        self.terms
    }

    /// Adds outputs until there are `outputs`, as if their targets had been 0 so far.
    pub fn grow(&mut self, outputs: usize) {
        grow_exactly(&mut self.weights, outputs * self.terms, 0.0);
    }

    /// Adds terms until there are `terms`, as if they had been 0 so far.
    pub fn widen(&mut self, terms: usize) {
        let before = self.terms;
        if terms <= before {
            return;
        }
        self.terms = terms;
        self.weights = widen_rows(&self.weights, before, terms);
        if !self.covariance.is_empty() {
            self.covariance = widen_rows(&self.covariance, before, terms);
            grow_exactly(&mut self.covariance, terms * terms, 0.0);
            (before..terms).for_each(|term| self.covariance[term * (terms + 1)] = self.prior);
        }
    }

    /// Lets the true weights wander: they keep this share of what they were, and the rest is drawn afresh
    /// from the prior. Called before each row, it makes a Kalman filter that cannot blow up.
    #[inline]
    pub fn wander(&mut self, kept: f64) {
        self.weights.iter_mut().for_each(|weight| *weight = kept * *weight + TINY);
        self.covariance.iter_mut().for_each(|entry| *entry = kept * kept * *entry + TINY);
        let fresh = (1.0 - kept * kept) * self.prior;
        self.covariance.iter_mut().step_by(self.terms + 1).for_each(|variance| *variance += fresh);
    }

    /// Keeps the weights, and becomes as unsure of them as at the start.
    pub fn restart(&mut self) {
        self.covariance.clear();
        grow_exactly(&mut self.covariance, self.terms * self.terms, 0.0);
        self.covariance
            .iter_mut()
            .step_by(self.terms + 1)
            .for_each(|variance| *variance = self.prior);
    }

    /// Drops the covariance, which is most of its memory. It must [`restart`](Self::restart) before
    /// it learns again.
    pub fn freeze(&mut self) {
        self.covariance = Vec::new();
    }

    /// Learns a row that counts `share` times. `scratch` is at least twice as long as `terms`.
    #[inline]
    pub fn update(&mut self, terms: &[f64], targets: &[f64], share: f64, scratch: &mut [f64]) {
        assert_eq!(targets.len() * self.terms, self.weights.len());
        let (gain, opposite) = scratch[..2 * self.terms].split_at_mut(self.terms);
        gain.fill(0.0);
        add_weighted_rows(&self.covariance, terms, gain);
        let step = share / (1.0 + share * dot(terms, gain).max(0.0));
        for (weights, target) in self.weights.chunks_exact_mut(self.terms).zip(targets) {
            add_scaled(weights, step * (target - dot(weights, terms)), gain);
        }
        // With the same factor on both sides, the covariance stays exactly symmetric.
        let root = step.sqrt();
        gain.iter_mut()
            .zip(&mut *opposite)
            .for_each(|(gain, opposite)| (*gain, *opposite) = (*gain * root, -(*gain * root)));
        add_outer(&mut self.covariance, opposite, gain);
    }

    /// Pulls the weights towards 0, the more the less sure they are. It is stable while
    /// `strength * prior` is at most 1. `scratch` is at least as long as a row of terms.
    pub fn decay(&mut self, strength: f64, scratch: &mut [f64]) {
        let pull = &mut scratch[..self.terms];
        for weights in self.weights.chunks_exact_mut(self.terms) {
            pull.fill(0.0);
            add_weighted_rows(&self.covariance, weights, pull);
            add_scaled(weights, -strength, pull);
        }
    }

    /// Makes the rows so far count `factor` times as much. The covariance moves towards the prior and
    /// never beyond it, whereas dividing it by `factor` would blow up along a constant feature.
    pub fn forget(&mut self, factor: f64) {
        let covariance = DMatrix::from_column_slice(self.terms, self.terms, &self.covariance);
        let mut blend = &covariance * ((1.0 - factor) / self.prior);
        (0..self.terms).for_each(|term| blend[(term, term)] += factor);
        if let Some(cholesky) = blend.cholesky() {
            let wider = cholesky.solve(&covariance);
            self.covariance.copy_from_slice(((&wider + wider.transpose()) * 0.5).as_slice());
        }
    }

    /// The bytes held on the heap.
    pub fn heap_bytes(&self) -> usize {
        heap_bytes(&self.weights) + heap_bytes(&self.covariance)
    }

    fn restore(&mut self) -> Result<()> {
        check_range("prior", self.prior, POSITIVE)?;
        check_range("terms", self.terms, 1..=u32::MAX as usize)?;
        check_state(
            self.weights.len().is_multiple_of(self.terms),
            "weights do not fill their outputs",
        )?;
        check_parameters(&self.weights, self.weights.len())?;
        check_parameters(
            &self.covariance,
            if self.covariance.is_empty() { 0 } else { self.terms * self.terms },
        )
    }
}
