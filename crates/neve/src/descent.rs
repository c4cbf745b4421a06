//! Fitting a network's weights by their gradient, with every input and neuron on.

use kernels::{AdamStep, add_outer, add_weighted_rows, dot_rows, sigmoid_all};
use stream::Batch;

use crate::genome::{HIDDEN, Layout, OUTPUT, WEIGHT_BOUND};

const ROWS_A_STEP: usize = 16;
const FIRST_RATE: f64 = 0.03;
/// An earlier row whose class gets a lower output than this is taken to be of a concept that has gone.
const LEAST_REHEARSED: f64 = 0.1;

/// A network of which only the weights change.
pub(crate) struct Descent<'a> {
    layout: Layout,
    /// For each hidden and then each output neuron.
    is_tanh: &'a [bool],
    /// The hidden neurons' values and a 1, and the slopes of the loss by each neuron's sum.
    hidden: Vec<f64>,
    by_hidden: Vec<f64>,
    by_output: Vec<f64>,
    gradient: Vec<f64>,
}

impl<'a> Descent<'a> {
    pub(crate) fn new(layout: Layout, bits: &'a [bool]) -> Self {
        Self {
            layout,
            is_tanh: &bits[layout.switches()..],
            hidden: vec![1.0; layout.hidden + 1],
            by_hidden: vec![0.0; layout.hidden + 1],
            by_output: vec![0.0; layout.classes],
            gradient: vec![0.0; layout.reals()],
        }
    }

    /// Takes Adam's steps through the rows in this order. They are scaled, and end in a 1 for the bias.
    /// So many of the first came before the block.
    pub(crate) fn run(
        &mut self,
        reals: &mut [f64],
        rows: &Batch,
        order: &[usize],
        rehearsed: usize,
    ) {
        let [mut means, mut squares] = [(); 2].map(|()| vec![0.0; reals.len()]);
        let mut step =
            AdamStep { rate: 0.0, mean_decay: 0.8, square_decay: 0.99, epsilon: 0.1, l2: 0.003 };
        let mut unborn = [1.0; 2];
        let steps = order.len().div_ceil(ROWS_A_STEP);
        for (number, group) in order.chunks(ROWS_A_STEP).enumerate() {
            self.gradient.fill(0.0);
            for &row in group {
                let least = if row < rehearsed { LEAST_REHEARSED } else { 0.0 };
                self.add_gradient(reals, rows.rows().row(row), rows.labels()[row], least);
            }
            // The steps shrink, so that the last few rows do not have the last word.
            let rate = FIRST_RATE * (steps - number) as f64 / steps as f64;
            unborn = [unborn[0] * step.mean_decay + 1e-30, unborn[1] * step.square_decay + 1e-30];
            step.rate = rate * (1.0 - unborn[1]).sqrt() / (1.0 - unborn[0]);
            kernels::adam(step, reals, &mut means, &mut squares, &self.gradient);
        }
        reals.iter_mut().for_each(|real| *real = real.clamp(-WEIGHT_BOUND, WEIGHT_BOUND));
    }

    /// Adds the gradient of each output's log loss, unless the class's output is below `least`.
    #[inline]
    fn add_gradient(&mut self, reals: &[f64], x: &[f64], class: usize, least: f64) {
        let neurons = self.layout.hidden;
        let (incoming, outgoing) = reals.split_at(x.len() * neurons);
        let (hidden_kinds, output_kinds) = self.is_tanh.split_at(neurons);
        let hidden_units = || hidden_kinds.iter().map(|&is_tanh| HIDDEN[usize::from(is_tanh)]);
        let output_gains = || output_kinds.iter().map(|&is_tanh| OUTPUT[usize::from(is_tanh)].gain);

        // tanh(x) is 2 sigmoid(2x) - 1.
        let hidden = &mut self.hidden[..neurons];
        dot_rows(incoming, x, hidden);
        hidden
            .iter_mut()
            .zip(hidden_units())
            .for_each(|(sum, unit)| *sum *= f64::from(2.0 * unit.gain));
        sigmoid_all(hidden);
        for (value, unit) in hidden.iter_mut().zip(hidden_units()) {
            *value = f64::from(unit.offset) + f64::from(unit.scale) * (2.0 * *value - 1.0);
        }
        dot_rows(outgoing, &self.hidden, &mut self.by_output);
        self.by_output
            .iter_mut()
            .zip(output_gains())
            .for_each(|(sum, gain)| *sum *= f64::from(2.0 * gain));
        sigmoid_all(&mut self.by_output);

        if self.by_output[class] < least {
            return;
        }
        self.by_output[class] -= 1.0;
        self.by_output
            .iter_mut()
            .zip(output_gains())
            .for_each(|(error, gain)| *error *= f64::from(2.0 * gain));
        self.by_hidden.fill(0.0);
        add_weighted_rows(outgoing, &self.by_output, &mut self.by_hidden);
        for ((slope, value), unit) in
            self.by_hidden.iter_mut().zip(&self.hidden).zip(hidden_units())
        {
            let tanh = (value - f64::from(unit.offset)) / f64::from(unit.scale);
            *slope *= f64::from(unit.scale * unit.gain) * (1.0 - tanh * tanh);
        }
        let (of_incoming, of_outgoing) = self.gradient.split_at_mut(incoming.len());
        add_outer(of_incoming, &self.by_hidden[..neurons], x);
        add_outer(of_outgoing, &self.by_output, &self.hidden);
    }
}

#[test]
fn the_gradient_matches_finite_differences_of_the_network_that_answers() {
    use kernels::{Curve, SquashedNetwork};
    use rand::RngExt;

    let layout = Layout::new(2, 3, 2);
    let bits = [1, 1, 1, 1, 1, 0, 1, 1, 1, 0].map(|bit| bit == 1);
    let mut rng = stream::seeded_rng(1);
    let reals = Vec::from_iter((0..layout.reals()).map(|_| rng.random_range(-1.0..1.0)));
    let x = [0.7, -0.4, 1.0];
    let loss = |weight: usize, nudge: f64| {
        let mut reals = reals.clone();
        let mut network = SquashedNetwork::default();
        reals[weight] += nudge;
        layout.decode(qiea::Individual::new(&bits, &reals), Curve::Tanh, &mut network);
        let outputs = network.scores(|feature| x[feature], &mut Vec::new()).to_vec();
        -(1.001 - outputs[0]).ln() - (outputs[1] - 0.001).ln()
    };
    let mut descent = Descent::new(layout, &bits);
    descent.add_gradient(&reals, &x, 1, 0.0);
    for (weight, &found) in descent.gradient.iter().enumerate() {
        let expected = (loss(weight, 0.01) - loss(weight, -0.01)) / 0.02;
        approx::assert_abs_diff_eq!(found, expected, epsilon = 1e-3);
    }
}
