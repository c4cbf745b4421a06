//! Weighing the parts' scores.

use serde::{Deserialize, Serialize};

use crate::link;
use crate::memo::PARTS;

const FIRST_WEIGHTS: [f64; PARTS] = [0.3, 0.5, 0.1, 0.0, 0.0];
/// The prior precision of each weight. They are high, since the errors of one block of rows go together.
const PRECISIONS: [f64; PARTS] = [150.0, 150.0, 150.0, 100.0, 200.0];
/// The share of the information that is kept at each row.
const KEPT: f64 = 1.0 - 1.0 / 50_000.0;
const LONGEST_STEP: f64 = 0.1;

/// Bayesian logistic regression on the parts, by Newton steps. All classes share the weights.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Stacker {
    pub(crate) weights: [f64; PARTS],
    /// The fading sum of the Hessians.
    information: [[f64; PARTS]; PARTS],
}

impl Stacker {
    pub(crate) fn new() -> Self {
        Self { weights: FIRST_WEIGHTS, information: Default::default() }
    }

    pub(crate) fn is_sound(&self) -> bool {
        self.weights.iter().chain(self.information.as_flattened()).all(|value| value.abs() < 1e100)
    }

    /// Adds the weighted `parts`, each with a score for every output, to `scores`.
    #[inline]
    pub(crate) fn add(&self, parts: &[f64], scores: &mut [f64]) {
        for (part, weight) in parts.chunks_exact(scores.len()).zip(self.weights) {
            scores.iter_mut().zip(part).for_each(|(score, own)| *score += weight * own);
        }
    }

    /// Gives the probability that it had for the other classes. `scores` start as the prior's, and are used up.
    #[inline]
    pub(crate) fn learn(
        &mut self,
        parts: &[f64],
        scores: &mut [f64],
        (class, weight): (usize, f64),
    ) -> f64 {
        let outputs = scores.len();
        self.add(parts, scores);
        link::to_probabilities(scores);
        self.information.as_flattened_mut().iter_mut().for_each(|sum| *sum *= KEPT);
        let mut expected = [0.0; PARTS];
        let mut gradient = [0.0; PARTS];
        for (output, &probability) in scores.iter().enumerate() {
            let own: [f64; PARTS] = std::array::from_fn(|part| parts[part * outputs + output]);
            let error = f64::from(link::first_class(outputs) + output == class) - probability;
            for part in 0..PARTS {
                expected[part] += probability * own[part];
                gradient[part] += weight * error * own[part];
            }
            self.add_outer(own, weight * probability);
        }
        self.add_outer(expected, -weight);
        let step = self.solve(gradient);
        for (weight, step) in self.weights.iter_mut().zip(step).filter(|(_, step)| step.is_finite())
        {
            *weight += step.clamp(-LONGEST_STEP, LONGEST_STEP);
        }
        match scores {
            [second] if class == 0 => *second,
            _ => 1.0 - scores[class - link::first_class(outputs)],
        }
    }

    #[inline]
    fn add_outer(&mut self, vector: [f64; PARTS], factor: f64) {
        for (row, left) in self.information.iter_mut().zip(vector) {
            row.iter_mut().zip(vector).for_each(|(sum, right)| *sum += factor * left * right);
        }
    }

    /// Gauss-Jordan elimination, which needs no pivoting on a positive definite matrix.
    #[inline]
    fn solve(&self, mut vector: [f64; PARTS]) -> [f64; PARTS] {
        let mut matrix = self.information;
        (0..PARTS).zip(PRECISIONS).for_each(|(part, prior)| matrix[part][part] += prior);
        for pivot in 0..PARTS {
            let row = matrix[pivot];
            let value = vector[pivot];
            for other in (0..PARTS).filter(|&other| other != pivot) {
                let factor = matrix[other][pivot] / row[pivot];
                matrix[other].iter_mut().zip(row).for_each(|(cell, own)| *cell -= factor * own);
                vector[other] -= factor * value;
            }
        }
        std::array::from_fn(|part| vector[part] / matrix[part][part])
    }
}

#[test]
fn the_weights_become_those_that_made_the_labels() {
    use rand::RngExt;

    let truth = [0.8, -0.2, 0.4, 0.0, 0.1];
    let mut rng = stream::seeded_rng(1);
    for outputs in [1, 3] {
        let mut stacker = Stacker::new();
        for _ in 0..20_000 {
            let parts = Vec::from_iter((0..PARTS * outputs).map(|_| rng.random_range(-2.0..2.0)));
            let mut scores = vec![0.0; outputs];
            Stacker { weights: truth, ..Stacker::new() }.add(&parts, &mut scores);
            let mut shares = vec![0.0; outputs.max(2)];
            link::write_probabilities(&scores, &mut shares);
            let mut luck = rng.random::<f64>();
            let class = shares
                .iter()
                .take_while(|&share| {
                    luck -= share;
                    luck > 0.0
                })
                .count();
            stacker.learn(&parts, &mut vec![0.0; outputs], (class, 1.0));
        }
        approx::assert_abs_diff_eq!(stacker.weights[..], truth, epsilon = 0.05);
    }
}
