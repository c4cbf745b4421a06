//! How central a point is among the rows so far, and how far a node reaches.

use kernels::{add_scaled, dot};
use serde::{Deserialize, Serialize};

/// Sums over the rows so far, each weighted by its own density on arrival, which mutes outliers.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Density {
    weight: f64,
    sum: Vec<f64>,
    squares: f64,
}

impl Density {
    pub(super) fn new(width: usize) -> Self {
        Self { weight: 0.0, sum: vec![0.0; width], squares: 0.0 }
    }

    pub(super) fn width(&self) -> usize {
        self.sum.len()
    }

    pub(super) fn widen(&mut self, width: usize) {
        stream::grow_exactly(&mut self.sum, width, 0.0);
    }

    /// 1 / sqrt(1 + the mean squared distance from `x` to the rows).
    #[inline]
    pub(super) fn at(&self, x: &[f64]) -> f64 {
        if self.weight == 0.0 {
            return 1.0;
        }
        let distance = dot(x, x) + (self.squares - 2.0 * dot(x, &self.sum)) / self.weight;
        1.0 / (1.0 + distance.max(0.0)).sqrt()
    }

    #[inline]
    pub(super) fn add(&mut self, x: &[f64], density: f64) {
        self.weight += density;
        add_scaled(&mut self.sum, density, x);
        self.squares += density * dot(x, x);
    }
}

/// The chi-squared quantile for a normal quantile, by Wilson and Hilferty's approximation.
pub(super) fn reach(width: usize, quantile: f64) -> f64 {
    let spread = 2.0 / (9.0 * width as f64);
    let root = 1.0 - spread + quantile * spread.sqrt();
    width as f64 * root * root * root
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn worked_examples() {
        let mut density = Density::new(2);
        let found = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]].map(|x| {
            let at = density.at(&x);
            density.add(&x, at);
            at
        });
        assert_abs_diff_eq!(found[..], [1.0, 0.5_f64.sqrt(), 0.643594], epsilon = 1e-6);
        assert_abs_diff_eq!(
            [3, 64].map(|width| reach(width, 0.5244))[..],
            [3.661231, 69.412007],
            epsilon = 1e-6
        );
    }
}
