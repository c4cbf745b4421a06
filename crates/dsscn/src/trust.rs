//! How far to follow each hint at the top layer's error, by the age of the labels.

use kernels::dot;
use serde::{Deserialize, Serialize};
use stream::{Result, check_parameters};

/// Two hints come from the frozen layers, and two from the correction.
pub(crate) const HINTS: usize = 4;
/// The share of the evidence that is kept from one answer to the next.
const KEPT: f64 = 0.9998;
const RIDGE: f64 = 2.0;

/// A least-squares fit of the errors to the hints, for one [band of ages](stream::age). With little evidence,
/// no hint is followed.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Trust {
    /// The faded sums of the hints' products with each other, and with the errors.
    products: [[f64; HINTS]; HINTS],
    hits: [f64; HINTS],
    weights: [f64; HINTS],
}

impl Trust {
    /// Adds the hints, each of which has a value for every class.
    #[inline]
    pub(crate) fn follow(&self, hints: &[f64], scores: &mut [f64]) {
        for (hint, weight) in hints.chunks_exact(scores.len()).zip(self.weights) {
            scores.iter_mut().zip(hint).for_each(|(score, value)| *score += weight * value);
        }
    }

    /// Learns how well an answer's errors were foreseen. One sweep over the weights keeps up with the sums.
    #[inline]
    pub(crate) fn judge(&mut self, hints: &[f64], errors: &[f64]) {
        let hint = |number: usize| &hints[number * errors.len()..][..errors.len()];
        // What fades for long enough becomes subnormal, and slow.
        let add = |sum: f64, term: f64| if sum.abs() < 1e-30 { term } else { KEPT * sum + term };
        for own in 0..HINTS {
            self.hits[own] = add(self.hits[own], dot(hint(own), errors));
            for other in 0..=own {
                self.products[own][other] =
                    add(self.products[own][other], dot(hint(own), hint(other)));
                self.products[other][own] = self.products[own][other];
            }
        }
        for own in 0..HINTS {
            self.weights[own] = 0.0;
            let unexplained = self.hits[own] - dot(&self.products[own], &self.weights);
            self.weights[own] =
                (unexplained / (self.products[own][own].abs() + RIDGE)).clamp(0.0, 2.0);
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let mut rows = self.products.iter().chain([&self.hits, &self.weights]);
        rows.try_for_each(|row| check_parameters(row, HINTS))
    }
}

#[test]
fn each_hint_gets_its_part_of_the_error_and_none_is_followed_backwards() {
    use rand::RngExt;

    let mut rng = stream::seeded_rng(1);
    let mut trust = Trust::default();
    for _ in 0..20_000 {
        let hints = [(); HINTS].map(|()| rng.random_range(-1.0..1.0));
        trust.judge(&hints, &[dot(&hints, &[1.0, 0.3, 0.0, -0.5])]);
    }
    approx::assert_abs_diff_eq!(trust.weights[..], [1.0, 0.3, 0.0, 0.0], epsilon = 0.03);
}
