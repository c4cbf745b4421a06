//! The weights, and the two kinds of step.

use kernels::{add_outer, add_scaled, add_weighted_rows, dot_rows, momentum, sigmoid_all, softmax};
use rand::RngExt;
use serde::{Deserialize, Serialize};
use stream::{ClassCounts, Result, Rng, check_parameters, check_state, grow_exactly, heap_bytes};

use crate::layer::ByNode;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Network {
    pub(crate) encoder: ByNode,
    pub(crate) hidden_bias: ByNode,
    pub(crate) decoder: ByNode,
    pub(crate) decoder_bias: Vec<f64>,
    pub(crate) head: ByNode,
    pub(crate) head_bias: Vec<f64>,
    encoder_velocity: ByNode,
    hidden_bias_velocity: ByNode,
    head_velocity: ByNode,
    head_bias_velocity: Vec<f64>,
    pub(crate) counts: ClassCounts,
}

/// A normal value by the polar method, whose logarithm does not depend on the system's.
fn normal(rng: &mut Rng, variance: f64) -> f64 {
    loop {
        let [a, b] = [(); 2].map(|()| rng.random_range(-1.0..1.0));
        let radius: f64 = a * a + b * b;
        if radius > 0.0 && radius < 1.0 {
            return a * (-2.0 * variance * kernels::ln(radius) / radius).sqrt();
        }
    }
}

/// Takes a gradient by the sigmoids' outputs back to their inputs, and scales it.
#[inline]
pub(crate) fn through_sigmoids(gradient: &mut [f64], outputs: &[f64], scale: f64) {
    gradient
        .iter_mut()
        .zip(outputs)
        .for_each(|(gradient, output)| *gradient *= scale * output * (1.0 - output));
}

impl Network {
    pub(crate) fn new(width: usize) -> Self {
        Self { decoder_bias: vec![0.0; width], ..Self::default() }
    }

    pub(crate) fn width(&self) -> usize {
        self.decoder_bias.len()
    }

    pub(crate) fn nodes(&self) -> usize {
        self.hidden_bias.values.len()
    }

    pub(crate) fn classes(&self) -> usize {
        self.head_bias.len()
    }

    /// The working space that any step needs.
    pub(crate) fn scratch_len(&self) -> usize {
        3 * (self.nodes() + self.width() + self.classes())
    }

    #[inline]
    pub(crate) fn encode(&self, z: &[f64], hidden: &mut [f64]) {
        hidden.copy_from_slice(&self.hidden_bias.values);
        add_weighted_rows(&self.encoder.values, z, hidden);
        sigmoid_all(hidden);
    }

    #[inline]
    pub(crate) fn classify(&self, hidden: &[f64], probabilities: &mut [f64]) {
        dot_rows(&self.head.values, hidden, probabilities);
        add_scaled(probabilities, 1.0, &self.head_bias);
        self.counts.rule_out_unseen(probabilities);
        softmax(probabilities);
    }

    /// The reconstruction, before its sigmoid, and so on the scale of the input.
    #[inline]
    pub(crate) fn decode(&self, hidden: &[f64], out: &mut [f64]) {
        dot_rows(&self.decoder.values, hidden, out);
        add_scaled(out, 1.0, &self.decoder_bias);
    }

    /// Adds `change * (z, 1)` to the encoder.
    #[inline]
    pub(crate) fn move_encoder(&mut self, z: &[f64], change: &[f64]) {
        add_outer(&mut self.encoder.values, z, change);
        add_scaled(&mut self.hidden_bias.values, 1.0, change);
    }

    /// One step on half the squared distance between the sigmoids of `z` and of its reconstruction
    /// from `masked`.
    pub(crate) fn generative_step(
        &mut self,
        z: &[f64],
        masked: &[f64],
        rate: f64,
        scratch: &mut [f64],
    ) {
        let (hidden, scratch) = scratch.split_at_mut(self.nodes());
        let (change, scratch) = scratch.split_at_mut(self.nodes());
        let both = &mut scratch[..2 * z.len()];
        self.encode(masked, hidden);
        self.decode(hidden, &mut both[..z.len()]);
        both[z.len()..].copy_from_slice(z);
        sigmoid_all(both);
        let (rebuilt, error) = both.split_at_mut(z.len());
        error.iter_mut().zip(&*rebuilt).for_each(|(goal, rebuilt)| *goal = rebuilt - *goal);
        through_sigmoids(error, rebuilt, -rate);
        change.fill(0.0);
        add_weighted_rows(&self.decoder.values, error, change);
        through_sigmoids(change, hidden, 1.0);
        add_outer(&mut self.decoder.values, error, hidden);
        add_scaled(&mut self.decoder_bias, 1.0, error);
        self.move_encoder(masked, change);
    }

    /// One step with momentum on `weight` times the log loss.
    pub(crate) fn discriminative_step(
        &mut self,
        z: &[f64],
        class: usize,
        weight: f64,
        [rate, keep]: [f64; 2],
        scratch: &mut [f64],
    ) {
        let (hidden, scratch) = scratch.split_at_mut(self.nodes());
        let (gradient, scratch) = scratch.split_at_mut(self.nodes());
        let error = &mut scratch[..self.classes()];
        self.encode(z, hidden);
        self.classify(hidden, error);
        error[class] -= 1.0;
        error.iter_mut().for_each(|error| *error *= weight);
        gradient.fill(0.0);
        add_weighted_rows(&self.head.values, error, gradient);
        through_sigmoids(gradient, hidden, 1.0);
        momentum(&mut self.head.values, &mut self.head_velocity.values, error, hidden, keep, rate);
        momentum(&mut self.head_bias, &mut self.head_bias_velocity, &[1.0], error, keep, rate);
        momentum(
            &mut self.encoder.values,
            &mut self.encoder_velocity.values,
            z,
            gradient,
            keep,
            rate,
        );
        momentum(
            &mut self.hidden_bias.values,
            &mut self.hidden_bias_velocity.values,
            &[1.0],
            gradient,
            keep,
            rate,
        );
    }

    pub(crate) fn add_node(&mut self, rng: &mut Rng) {
        let width = self.width();
        let nodes = self.nodes();
        let classes = self.classes();
        for (matrix, rows, fan) in [
            (&mut self.encoder, width, width + 1),
            (&mut self.hidden_bias, 1, width + 1),
            (&mut self.decoder, width, nodes + 1 + width),
            (&mut self.head, classes, nodes + 1 + classes),
        ] {
            matrix.add_node(rows, nodes, || normal(rng, 2.0 / fan as f64));
        }
        for (velocity, rows) in [
            (&mut self.encoder_velocity, width),
            (&mut self.hidden_bias_velocity, 1),
            (&mut self.head_velocity, classes),
        ] {
            velocity.add_node(rows, nodes, || 0.0);
        }
    }

    /// Adds features up to this width. Before it has learned, all get new weights to suit their number.
    pub(crate) fn widen(&mut self, width: usize, rng: &mut Rng) {
        let nodes = self.nodes();
        let kept = if self.counts.total() < 2.0 { 0 } else { self.width() * nodes };
        for (matrix, fan) in
            [(&mut self.encoder, width + 1), (&mut self.decoder, nodes + 1 + width)]
        {
            grow_exactly(&mut matrix.values, width * nodes, 0.0);
            matrix.values[kept..].fill_with(|| normal(rng, 2.0 / fan as f64));
        }
        grow_exactly(&mut self.encoder_velocity.values, width * nodes, 0.0);
        grow_exactly(&mut self.decoder_bias, width, 0.0);
    }

    /// Removes a node, and leaves what it gave at its usual `activation` in the biases.
    pub(crate) fn remove_node(&mut self, node: usize, activation: f64) {
        let nodes = self.nodes();
        self.head.add_column_to(nodes, node, activation, &mut self.head_bias);
        self.decoder.add_column_to(nodes, node, activation, &mut self.decoder_bias);
        let Self {
            encoder,
            hidden_bias,
            decoder,
            head,
            encoder_velocity,
            hidden_bias_velocity,
            head_velocity,
            ..
        } = self;
        for matrix in [
            encoder,
            hidden_bias,
            decoder,
            head,
            encoder_velocity,
            hidden_bias_velocity,
            head_velocity,
        ] {
            matrix.remove_node(nodes, node);
        }
    }

    pub(crate) fn add_classes(&mut self, classes: usize, rng: &mut Rng) {
        let nodes = self.nodes();
        let known = self.head.values.len();
        [&mut self.head, &mut self.head_velocity]
            .into_iter()
            .for_each(|matrix| grow_exactly(&mut matrix.values, classes * nodes, 0.0));
        [&mut self.head_bias, &mut self.head_bias_velocity]
            .into_iter()
            .for_each(|values| grow_exactly(values, classes, 0.0));
        for (index, weight) in self.head.values[known..].iter_mut().enumerate() {
            *weight = normal(rng, 2.0 / (index % nodes + 1 + classes.max(2)) as f64);
        }
    }

    /// Each array with the length that it must have.
    fn arrays(&self) -> [(&Vec<f64>, usize); 10] {
        let width = self.width();
        let nodes = self.nodes();
        let classes = self.counts.n_classes();
        [
            (&self.encoder.values, width * nodes),
            (&self.encoder_velocity.values, width * nodes),
            (&self.hidden_bias.values, nodes),
            (&self.hidden_bias_velocity.values, nodes),
            (&self.decoder.values, width * nodes),
            (&self.decoder_bias, width),
            (&self.head.values, classes * nodes),
            (&self.head_velocity.values, classes * nodes),
            (&self.head_bias, classes),
            (&self.head_bias_velocity, classes),
        ]
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        self.arrays().into_iter().map(|(values, _)| heap_bytes(values)).sum::<usize>()
            + self.counts.heap_bytes()
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.arrays().into_iter().try_for_each(|(values, len)| check_parameters(values, len))?;
        check_state(self.nodes() > 0, "a network has no nodes")
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    const Z: [f64; 2] = [1.0, -1.0];

    pub(crate) fn example() -> Network {
        let mut network = Network::new(2);
        let rng = &mut stream::seeded_rng(1);
        (0..2).for_each(|class| network.counts.add(class, 1.0));
        (0..2).for_each(|_| network.add_node(rng));
        network.add_classes(2, rng);
        network.encoder.values = vec![0.5, 0.25, -0.5, 1.0];
        network.hidden_bias.values = vec![0.0, -0.5];
        network.decoder.values = vec![0.2, 0.6, -0.4, 0.1];
        network.head.values = vec![1.0, -0.5, -1.0, 0.5];
        network
    }

    fn forward(network: &Network, z: &[f64]) -> [[f64; 2]; 3] {
        let [mut hidden, mut probabilities, mut rebuilt] = [[0.0; 2]; 3];
        network.encode(z, &mut hidden);
        network.classify(&hidden, &mut probabilities);
        network.decode(&hidden, &mut rebuilt);
        [hidden, probabilities, rebuilt]
    }

    fn parameters(network: &mut Network) -> Vec<&mut f64> {
        let Network { encoder, hidden_bias, decoder, decoder_bias, head, head_bias, .. } = network;
        [
            &mut encoder.values,
            &mut hidden_bias.values,
            &mut decoder.values,
            decoder_bias,
            &mut head.values,
            head_bias,
        ]
        .into_iter()
        .flatten()
        .collect()
    }

    #[test]
    fn worked_examples() {
        assert_abs_diff_eq!(
            forward(&example(), &Z)[..2].concat()[..],
            [0.731059, 0.222700, 0.775463, 0.224537],
            epsilon = 1e-6
        );
        let picked = |network: &mut Network, at: &[usize]| {
            at.iter().map(|&at| *parameters(network)[at]).collect::<Vec<_>>()
        };
        let mut network = example();
        network.generative_step(&Z, &Z, 0.1, &mut [0.0; 18]);
        let expected =
            [0.500472, -0.500472, 0.000472, -0.499658, 0.202896, -0.402942, 0.003961, -0.004024];
        assert_abs_diff_eq!(
            picked(&mut network, &[0, 2, 4, 5, 6, 8, 10, 11])[..],
            expected,
            epsilon = 1e-6
        );
        network = example();
        for expected in [
            [0.469507, -0.469507, 0.943309, -0.943309, 0.077546],
            [0.412668, -0.412668, 0.838033, -0.838033, 0.223363],
        ] {
            network.discriminative_step(&Z, 1, 1.0, [0.1, 0.95], &mut [0.0; 18]);
            assert_abs_diff_eq!(
                picked(&mut network, &[0, 2, 12, 14, 17])[..],
                expected,
                epsilon = 1e-6
            );
        }
    }

    #[test]
    fn both_steps_follow_finite_differences() {
        type Case = (fn(&mut Network), fn(&Network) -> f64);
        let cases: [Case; 2] = [
            (
                |network| network.generative_step(&Z, &[0.0, -1.0], 1.0, &mut [0.0; 18]),
                |network| {
                    let gaps = forward(network, &[0.0, -1.0])[2]
                        .into_iter()
                        .zip(Z)
                        .map(|(r, z)| kernels::sigmoid(r) - kernels::sigmoid(z));
                    gaps.map(|gap| 0.5 * gap * gap).sum()
                },
            ),
            (
                |network| network.discriminative_step(&Z, 1, 0.7, [1.0, 0.95], &mut [0.0; 18]),
                |network| -0.7 * forward(network, &Z)[1][1].ln(),
            ),
        ];
        for (step, loss) in cases {
            let mut stepped = example();
            step(&mut stepped);
            for (index, after) in parameters(&mut stepped).into_iter().enumerate() {
                let nudged = |by| {
                    let mut network = example();
                    *parameters(&mut network)[index] += by;
                    loss(&network)
                };
                assert_abs_diff_eq!(
                    *parameters(&mut example())[index] - *after,
                    (nudged(1e-6) - nudged(-1e-6)) / 2e-6,
                    epsilon = 1e-8
                );
            }
        }
    }

    #[test]
    fn a_removed_node_leaves_its_effect_in_the_biases() {
        let (mut network, [hidden, expected, _]) = (example(), forward(&example(), &Z));
        network.remove_node(0, hidden[0]);
        let mut left = [0.0];
        let mut probabilities = [0.0; 2];
        network.encode(&Z, &mut left);
        network.classify(&left, &mut probabilities);
        assert_abs_diff_eq!(probabilities[..], expected, epsilon = 1e-12);
    }
}
