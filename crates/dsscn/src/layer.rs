//! One layer: a network, and how the rows are presented to it.

use scn::Escn;
use serde::{Deserialize, Serialize};
use stream::{Covariance, Result, check_parameters, check_state, heap_bytes};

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
    pub(crate) fn new(features: &Covariance, weighting: bool) -> Self {
        let means = features.means().to_vec();
        let scale =
            |feature| features.spread(feature).map_or(0.0, |deviation| 1.0 / (3.0 * deviation));
        let weights =
            if weighting { metrics::mici_weights(features) } else { vec![1.0; means.len()] };
        Self { scales: (0..means.len()).map(scale).collect(), means, weights }
    }

    /// A raw value on the scale from -1 to 1.
    #[inline]
    pub(crate) fn scaled(&self, feature: usize, value: f64) -> f64 {
        ((value - self.means[feature]) * self.scales[feature]).clamp(-1.0, 1.0)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Layer {
    pub(crate) network: Escn,
    pub(crate) view: View,
    /// For each class, how far its output in the layer below shifts each feature.
    pub(crate) projection: Vec<f64>,
}

impl Layer {
    /// Writes the network's input for a block of rows, from their features and the outputs below.
    pub(crate) fn present(&self, columns: &[f64], below: &[f64], inputs: &mut [f64]) {
        let width = self.network.width();
        let rows = (columns.len() / width).max(1);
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

    pub(crate) fn heap_bytes(&self) -> usize {
        self.network.heap_bytes() + 3 * heap_bytes(&self.view.means) + heap_bytes(&self.projection)
    }

    pub(crate) fn check(&self, width: usize, classes: usize) -> Result<()> {
        let View { means, scales, weights } = &self.view;
        [means, scales, weights]
            .into_iter()
            .try_for_each(|values| check_parameters(values, width))?;
        check_parameters(&self.projection, self.projection.len())?;
        let network = &self.network;
        check_state(
            network.width() == width && (1..=classes).contains(&network.n_classes()),
            "a layer does not fit its stack",
        )
    }
}
