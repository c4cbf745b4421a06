//! How bits and reals spell a network.
//!
//! The bits say which inputs are on, which hidden neurons are on, and which hidden and output neurons
//! are tanh and not logistic. The reals are each hidden and then each output neuron's weights and bias.

use kernels::{Curve, SquashedNetwork, Unit};
use qiea::{Individual, Space};
use rand::RngExt;
use serde::{Deserialize, Serialize};
use stream::{Result, Rng};

pub(crate) const WEIGHT_BOUND: f64 = 4.0;

/// Logistic, then tanh.
pub(crate) const HIDDEN: [Unit; 2] =
    [Unit { gain: 0.5, scale: 0.5, offset: 0.5 }, Unit { gain: 1.0, scale: 1.0, offset: 0.0 }];
/// The same from 0 to 1, and a little more, so that the outputs' sum is never 0.
pub(crate) const OUTPUT: [Unit; 2] =
    [Unit { gain: 0.5, scale: 0.5, offset: 0.501 }, Unit { gain: 1.0, scale: 0.5, offset: 0.501 }];

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Layout {
    pub(crate) inputs: usize,
    pub(crate) hidden: usize,
    pub(crate) classes: usize,
}

impl Layout {
    pub(crate) fn new(inputs: usize, hidden: usize, classes: usize) -> Self {
        Self { inputs, hidden, classes: classes.max(2) }
    }

    pub(crate) fn bits(self) -> usize {
        self.inputs + 2 * self.hidden + self.classes
    }

    pub(crate) fn reals(self) -> usize {
        (self.inputs + 1) * self.hidden + (self.hidden + 1) * self.classes
    }

    /// The first bits, which switch the inputs and the hidden neurons.
    pub(crate) fn switches(self) -> usize {
        self.inputs + self.hidden
    }

    /// A hidden neuron's bit gates its activation and all its weights, in and out.
    pub(crate) fn space(self) -> Result<Space> {
        let mut space = Space::with_capacity(self.bits(), self.reals());
        let gates = || (0..self.hidden).map(|neuron| Some(self.inputs + neuron));
        space.add_bits(self.inputs + self.hidden, None)?;
        gates().try_for_each(|gate| space.add_bits(1, gate))?;
        space.add_bits(self.classes, None)?;
        let mut add_weights =
            |count, gate| space.add_reals(count, -WEIGHT_BOUND..=WEIGHT_BOUND, gate);
        gates().try_for_each(|gate| add_weights(self.inputs + 1, gate))?;
        let mut outgoing = (0..self.classes).flat_map(|_| gates().chain([None]));
        outgoing.try_for_each(|gate| add_weights(1, gate))?;
        Ok(space)
    }

    /// A start for gradient descent: everything is on and tanh.
    pub(crate) fn small_random_genes(self, rng: &mut Rng) -> (Vec<bool>, Vec<f64>) {
        let bound = ((self.inputs + self.hidden) as f64).sqrt().recip();
        let reals = (0..self.reals()).map(|_| rng.random_range(-bound..bound)).collect();
        (vec![true; self.bits()], reals)
    }

    pub(crate) fn empty_network(self) -> SquashedNetwork {
        SquashedNetwork::with_capacity([self.inputs, self.hidden, self.classes])
    }

    #[inline]
    pub(crate) fn decode(
        self,
        genome: Individual<'_>,
        curve: Curve,
        network: &mut SquashedNetwork,
    ) {
        let (inputs, rest) = genome.bits.split_at(self.inputs);
        let (on, is_tanh) = rest.split_at(self.hidden);
        let (incoming, outgoing) = genome.reals.split_at((self.inputs + 1) * self.hidden);
        network.restart(curve, (0..self.inputs).filter(|&input| inputs[input]));
        for (neuron, weights) in incoming.chunks_exact(self.inputs + 1).enumerate() {
            if on[neuron] {
                network.push_hidden(
                    HIDDEN[usize::from(is_tanh[neuron])],
                    weights[self.inputs],
                    weights,
                );
            }
        }
        for (weights, &is_tanh) in
            outgoing.chunks_exact(self.hidden + 1).zip(&is_tanh[self.hidden..])
        {
            let live = weights.iter().zip(on).filter(|(_, on)| **on).map(|(&weight, _)| weight);
            network.push_output(OUTPUT[usize::from(is_tanh)], weights[self.hidden], live);
        }
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use kernels::Tiles;

    use super::*;

    #[test]
    fn a_network_matches_the_worked_example() {
        let bits = [1, 0, 1, 1, 1, 0, 1, 0].map(|bit| bit == 1);
        let reals = [1.0, 3.0, -0.5, -2.0, 3.0, 1.0, 1.0, -1.0, 0.25, -1.0, 2.0, 0.0];
        let genome = Individual::new(&bits, &reals);
        let layout = Layout::new(2, 2, 2);
        let mut network = SquashedNetwork::default();
        layout.space().unwrap().check(genome).unwrap();
        layout.decode(genome, Curve::Rational, &mut network);
        let rows = [[1.0, 2.0], [-1.0, 2.0], [0.5, 2.0]];
        let first_class = rows.map(|x| {
            let scores = network.scores(|feature| x[feature], &mut Vec::new()).to_vec();
            scores[0] / (scores[0] + scores[1])
        });
        assert_abs_diff_eq!(first_class[..], [0.579099, 0.025790, 0.340116], epsilon = 1e-5);
        let mut tiles = Tiles::default();
        tiles.fill(&[0, 1, 0], [2, 2], |row, feature| rows[row][feature] as f32);
        assert_abs_diff_eq!(network.fit(&tiles, &mut Vec::new()).loss, 0.367404, epsilon = 1e-5);
    }
}
