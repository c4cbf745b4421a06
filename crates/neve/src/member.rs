//! One network, with the scaling that it was born under.

use kernels::{Curve, SquashedNetwork, Tiles};
use prep::Varying;
use qiea::Individual;
use serde::{Deserialize, Serialize};
use stream::{Batch, Result, check_parameters, check_state, heap_bytes};

use crate::genome::{Layout, WEIGHT_BOUND};

/// Scaled values are cut off at this many deviations.
const REACH: f64 = 4.0;

/// Each feature's mean, and the inverse of its deviation or 0. A member has none of the features that came
/// into use after its birth.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Scaling(Vec<[f64; 2]>);

impl Scaling {
    pub(crate) fn of(features: &Varying) -> Self {
        Self(features.moments().iter().map(|feature| [feature.mean(), feature.factor()]).collect())
    }

    #[inline]
    pub(crate) fn apply(&self, x: &[f64], feature: usize) -> f64 {
        let [mean, factor] = self.0[feature];
        ((x[feature] - mean) * factor).clamp(-REACH, REACH)
    }

    pub(crate) fn tile(&self, block: &Batch, classes: usize, tiles: &mut Tiles) {
        let value = |row, feature| self.apply(block.rows().row(row), feature) as f32;
        tiles.fill(block.labels(), [self.0.len(), classes], value);
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Member {
    pub(crate) layout: Layout,
    pub(crate) bits: Vec<bool>,
    pub(crate) reals: Vec<f64>,
    pub(crate) scaling: Scaling,
    pub(crate) weight: f64,
    #[serde(skip)]
    pub(crate) network: SquashedNetwork,
}

impl Member {
    pub(crate) fn new(
        layout: Layout,
        genome: Individual<'_>,
        scaling: Scaling,
        curve: Curve,
    ) -> Self {
        let mut network = layout.empty_network();
        layout.decode(genome, curve, &mut network);
        Self {
            layout,
            bits: genome.bits.to_vec(),
            reals: genome.reals.to_vec(),
            scaling,
            weight: 1.0,
            network,
        }
    }

    /// Its genes in a layout that may have more inputs and classes, whose weights are then 0.
    pub(crate) fn genes_for(&self, layout: Layout) -> (Vec<bool>, Vec<f64>) {
        let Layout { inputs, hidden, .. } = self.layout;
        let mut bits = self.bits[..inputs].to_vec();
        bits.resize(layout.inputs, true);
        bits.extend_from_slice(&self.bits[inputs..]);
        bits.resize(layout.bits(), true);

        let (incoming, outgoing) = self.reals.split_at((inputs + 1) * hidden);
        let mut reals = Vec::with_capacity(layout.reals());
        for neuron in incoming.chunks_exact(inputs + 1) {
            reals.extend_from_slice(&neuron[..inputs]);
            reals.extend(std::iter::repeat_n(0.0, layout.inputs - inputs));
            reals.push(neuron[inputs]);
        }
        reals.extend_from_slice(outgoing);
        reals.resize(layout.reals(), 0.0);
        (bits, reals)
    }

    #[inline]
    pub(crate) fn scores<'a>(&self, x: &[f64], scratch: &'a mut Vec<f64>) -> &'a mut [f64] {
        self.network.scores(|feature| self.scaling.apply(x, feature), scratch)
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        heap_bytes(&self.bits)
            + heap_bytes(&self.reals)
            + heap_bytes(&self.scaling.0)
            + self.network.heap_bytes()
    }

    /// Checks a loaded member against the ensemble's present layout, and decodes it.
    pub(crate) fn restore(&mut self, present: Layout, curve: Curve) -> Result<()> {
        let layout = self.layout;
        let fits = (2..=present.classes).contains(&layout.classes)
            && layout.inputs <= present.inputs
            && layout.hidden == present.hidden
            && (self.bits.len(), self.reals.len()) == (layout.bits(), layout.reals())
            && self.reals.iter().all(|real| real.abs() <= WEIGHT_BOUND)
            && (0.0..=1.0).contains(&self.weight);
        check_state(fits, "a network's genes are impossible")?;
        check_parameters(self.scaling.0.as_flattened(), 2 * layout.inputs)?;
        layout.decode(Individual::new(&self.bits, &self.reals), curve, &mut self.network);
        Ok(())
    }
}
