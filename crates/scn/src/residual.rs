//! The test that a random node must pass, shared by the batch and the evolving network.

use kernels::dot;

/// A sum of squares this small counts as none.
const NEGLIGIBLE: f64 = 1e-12;

/// What is still unexplained, output by output, over some rows.
pub(crate) struct Residual {
    errors: Vec<f64>,
    rows: usize,
    energies: Vec<f64>,
}

/// How much of a [`Residual`] a candidate node could explain.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Merit {
    /// The sum of squares that it removes, over all outputs. Candidates rank by it as they do by the
    /// paper's sum of ζ, which is this less a constant.
    pub(crate) explained: f64,
    /// The least share that it removes from any output.
    least_share: f64,
}

impl Merit {
    /// Whether ζ is at least 0 for every output, where `demand` is 1 - r - μ.
    pub(crate) fn is_admissible(&self, demand: f64) -> bool {
        self.least_share >= demand
    }
}

impl Residual {
    /// `errors` has each output's errors in turn, for at least one row.
    pub(crate) fn new(errors: Vec<f64>, rows: usize) -> Self {
        Self {
            energies: errors.chunks(rows).map(|errors| dot(errors, errors)).collect(),
            errors,
            rows,
        }
    }

    pub(crate) fn errors(&self) -> &[f64] {
        &self.errors
    }

    pub(crate) fn root_mean_square(&self) -> f64 {
        (self.energies.iter().sum::<f64>() / self.rows as f64).sqrt()
    }

    /// The merit of a node with these activations; `None` if it is silent.
    pub(crate) fn merit(&self, activations: &[f64]) -> Option<Merit> {
        let length = Some(dot(activations, activations)).filter(|&length| length > NEGLIGIBLE)?;
        let mut merit = Merit { explained: 0.0, least_share: f64::INFINITY };
        for (errors, &energy) in self.errors.chunks(self.rows).zip(&self.energies) {
            let along = dot(errors, activations);
            merit.explained += along * along / length;
            if energy > NEGLIGIBLE {
                merit.least_share = merit.least_share.min(along * along / length / energy);
            }
        }
        Some(merit)
    }
}

/// Keeps the admissible candidate that explains most; the first on a tie.
pub(crate) struct Contest<T> {
    demand: f64,
    best: Option<(T, f64)>,
}

impl<T: Clone> Contest<T> {
    pub(crate) fn new(demand: f64) -> Self {
        Self { demand, best: None }
    }

    pub(crate) fn enter(&mut self, candidate: &T, merit: Option<Merit>) {
        if let Some(merit) = merit.filter(|merit| merit.is_admissible(self.demand))
            && self.best.as_ref().is_none_or(|(_, explained)| merit.explained > *explained)
        {
            self.best = Some((candidate.clone(), merit.explained));
        }
    }

    pub(crate) fn winner(self) -> Option<T> {
        self.best.map(|(candidate, _)| candidate)
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn worked_example() {
        let residual = Residual::new(vec![1.0, -1.0, 0.5], 3);
        let demand = 1.0 - 0.9 - 0.05;
        let merits = [[0.5, 0.8, 0.5], [1.0, 0.2, 0.5]]
            .map(|activations| residual.merit(&activations).unwrap());
        let zetas = merits.map(|merit| merit.explained - demand * residual.energies[0]);
        assert_abs_diff_eq!(zetas[..], [-0.110307, 0.742151], epsilon = 1e-6);
        assert_eq!(merits.map(|merit| merit.is_admissible(demand)), [false, true]);
        let mut contest = Contest::new(0.0);
        (0..2).for_each(|index| contest.enter(&index, Some(merits[index])));
        assert_eq!(contest.winner(), Some(1));
    }

    #[test]
    fn every_unfinished_output_must_gain() {
        let merit =
            |errors: [f64; 4]| Residual::new(errors.to_vec(), 2).merit(&[1.0, 1.0]).unwrap();
        assert!(!merit([1.0, 1.0, 1.0, -1.0]).is_admissible(0.01));
        assert!(merit([1.0, 1.0, 0.0, 0.0]).is_admissible(0.01));
    }
}
