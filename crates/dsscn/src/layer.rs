//! One layer: a network, and how the rows are presented to it.

use prep::RobustMoments;
use scn::Escn;
use serde::{Deserialize, Serialize};
use stream::{Moments, Result, check_parameters, check_state, heap_bytes, widen_rows};

use crate::recall::MOST_CREDIT;

/// How raw features are scaled and weighted. A frozen layer keeps its last view, because its weights
/// are valid only for that.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct View {
    means: Vec<f64>,
    /// One over three deviations; 0 for a constant feature.
    scales: Vec<f64>,
    pub(crate) weights: Vec<f64>,
}

impl View {
    pub(crate) fn new(features: &[RobustMoments], weights: Vec<f64>) -> Self {
        let means = features.iter().map(RobustMoments::mean).collect();
        let scales = features.iter().map(|feature| feature.factor() / 3.0).collect();
        Self { means, scales, weights }
    }

    /// A raw value on the scale from -1 to 1.
    #[inline]
    pub(crate) fn scaled(&self, feature: usize, value: f64) -> f64 {
        ((value - self.means[feature]) * self.scales[feature]).clamp(-1.0, 1.0)
    }

    /// Whether it has sound numbers for so many features.
    pub(crate) fn fits(&self, width: usize) -> bool {
        let lists = [&self.means, &self.scales, &self.weights];
        lists.into_iter().all(|values| check_parameters(values, width).is_ok())
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        3 * heap_bytes(&self.means)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Layer {
    pub(crate) network: Escn,
    pub(crate) view: View,
    /// For each class, how far its output in the layer below shifts each feature.
    pub(crate) projection: Vec<f64>,
    /// Its share of the answer, where the top layer's is 1. It grows while it is the better of the two.
    #[serde(default)]
    pub(crate) credit: f64,
    /// How often it was wrong while it was on top.
    #[serde(default)]
    pub(crate) record: Moments,
}

impl Layer {
    /// Writes the network's input for a block of rows, from their features and the outputs below. It has
    /// none of the features that came into use after it was frozen.
    pub(crate) fn present(&self, columns: &[f64], below: &[f64], inputs: &mut [f64]) {
        let width = self.network.width();
        let rows = (inputs.len() / width).max(1);
        for (feature, (inputs, column)) in
            inputs.chunks_exact_mut(rows).zip(columns.chunks_exact(rows)).enumerate()
        {
            let weight = self.view.weights[feature];
            inputs
                .iter_mut()
                .zip(column)
                .for_each(|(input, &value)| *input = weight * self.view.scaled(feature, value));
            for (outputs, shifts) in
                below.chunks_exact(rows).zip(self.projection.chunks_exact(width))
            {
                inputs
                    .iter_mut()
                    .zip(outputs)
                    .for_each(|(input, output)| *input += shifts[feature] * output.clamp(0.0, 1.0));
            }
            inputs
                .iter_mut()
                .for_each(|input| *input = input.clamp(-Escn::MAX_INPUT, Escn::MAX_INPUT));
        }
    }

    /// Takes a newer view, which may have more features.
    pub(crate) fn adopt(&mut self, view: View) {
        let width = view.weights.len();
        self.projection = widen_rows(&self.projection, self.network.width(), width);
        self.network.widen(width);
        self.view = view;
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        self.network.heap_bytes() + self.view.heap_bytes() + heap_bytes(&self.projection)
    }

    pub(crate) fn check(&self, most_width: usize, classes: usize) -> Result<()> {
        let width = self.network.width();
        check_parameters(&self.projection, self.projection.len())?;
        let fits = self.view.fits(width)
            && width <= most_width
            && (1..=classes).contains(&self.network.n_classes())
            && (0.0..=MOST_CREDIT).contains(&self.credit);
        check_state(fits, "a layer does not fit its stack")
    }
}
