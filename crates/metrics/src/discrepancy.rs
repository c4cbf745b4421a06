//! How far apart two samples are.

use kernels::dot;
use stream::{Result, Rows, Settings};

/// A distance between the distributions behind two samples, with its gradient.
///
/// The samples are equally wide, have at least one row each, and hold values from 0 to 1. On others,
/// and with settings that [`check`](Self::check) refuses, it may panic.
pub trait Discrepancy: Send + Sync {
    /// The distance, which is at least 0.
    fn between(&self, a: Rows<'_>, b: Rows<'_>) -> f64;

    /// Adds `scale` times its gradient by each value of `a` and of `b` to `by_a` and `by_b`, which
    /// are laid out like the samples.
    fn add_gradients(
        &self,
        a: Rows<'_>,
        b: Rows<'_>,
        scale: f64,
        by_a: &mut [f64],
        by_b: &mut [f64],
    );

    /// Refuses settings that cannot work.
    fn check(&self) -> Result<()> {
        Ok(())
    }
}

stream::settings! {
    /// The central moment discrepancy (Zellinger and others, 2017): the distance between the two
    /// samples' means, plus the distances between their central moments of each higher order.
    pub struct CentralMoments {
        /// Highest order of moment that is compared.
        moments: usize = 5, in 1..=32;
    }
}

impl CentralMoments {
    /// Each feature's mean, then each feature's central moment of order 2, and so on.
    fn measure(&self, sample: Rows<'_>) -> Vec<f64> {
        let width = sample.width();
        let share = 1.0 / sample.len() as f64;
        let mut table = vec![0.0; (self.moments + 1) * width];
        let (means, rest) = table.split_at_mut(width);
        let (higher, powers) = rest.split_at_mut((self.moments - 1) * width);
        sample.iter().for_each(|x| kernels::add_scaled(means, share, x));
        for x in sample.iter() {
            powers
                .iter_mut()
                .zip(x)
                .zip(&*means)
                .for_each(|((power, value), mean)| *power = share * (value - mean));
            for moments in higher.chunks_exact_mut(width.max(1)) {
                for (((moment, power), value), mean) in
                    moments.iter_mut().zip(&mut *powers).zip(x).zip(&*means)
                {
                    *power *= value - mean;
                    *moment += *power;
                }
            }
        }
        table.truncate(self.moments * width);
        table
    }
}

fn differences(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

impl Discrepancy for CentralMoments {
    fn between(&self, a: Rows<'_>, b: Rows<'_>) -> f64 {
        let gaps = differences(&self.measure(a), &self.measure(b));
        gaps.chunks(a.width().max(1)).map(|gap| dot(gap, gap).sqrt()).sum()
    }

    fn add_gradients(
        &self,
        a: Rows<'_>,
        b: Rows<'_>,
        scale: f64,
        by_a: &mut [f64],
        by_b: &mut [f64],
    ) {
        let width = a.width().max(1);
        let tables = [self.measure(a), self.measure(b)];
        // Each order's unit direction, times the order, which its power brings down.
        let mut pulls = differences(&tables[0], &tables[1]);
        for (pull, order) in pulls.chunks_mut(width).zip(1..) {
            let length = dot(pull, pull).sqrt();
            pull.iter_mut().for_each(|pull| {
                *pull *= if length > 1e-12 { f64::from(order) / length } else { 0.0 }
            });
        }
        let mut slopes = vec![0.0; width];
        for (((sample, sign), table), gradient) in
            [(a, 1.0), (b, -1.0)].into_iter().zip(&tables).zip([by_a, by_b])
        {
            // A row also moves the mean, which shifts every central moment by the one below it.
            let mut constant = pulls[..sample.width()].to_vec();
            for (pull, below) in pulls.chunks(width).skip(2).zip(table.chunks(width).skip(1)) {
                constant
                    .iter_mut()
                    .zip(pull)
                    .zip(below)
                    .for_each(|((sum, pull), below)| *sum -= pull * below);
            }
            let factor = sign * scale / sample.len() as f64;
            for (x, gradient) in sample.iter().zip(gradient.chunks_mut(width)) {
                slopes.fill(0.0);
                for pull in pulls.chunks(width).skip(1).rev() {
                    for (((slope, pull), value), mean) in
                        slopes.iter_mut().zip(pull).zip(x).zip(table)
                    {
                        *slope = (*slope + pull) * (value - mean);
                    }
                }
                gradient
                    .iter_mut()
                    .zip(&slopes)
                    .zip(&constant)
                    .for_each(|((sum, slope), constant)| *sum += factor * (slope + constant));
            }
        }
    }

    fn check(&self) -> Result<()> {
        self.validate()
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    /// Three rows of the first sample, then two of the second.
    const VALUES: [f64; 10] = [0.1, 0.2, 0.3, 0.8, 0.8, 0.5, 0.4, 0.1, 0.6, 0.3];

    fn measure(moments: usize, values: &[f64]) -> (f64, [f64; 10]) {
        let cmd = CentralMoments::default().moments(moments);
        let mut gradient = [0.0; 10];
        let [a, b] = [&values[..6], &values[6..]].map(|values| Rows::new(values, 2).unwrap());
        let (by_a, by_b) = gradient.split_at_mut(6);
        cmd.add_gradients(a, b, 1.0, by_a, by_b);
        (cmd.between(a, b), gradient)
    }

    #[test]
    fn worked_example() {
        assert_abs_diff_eq!(
            [1, 2, 5].map(|moments| measure(moments, &VALUES).0)[..],
            [0.316228, 0.407758, 0.434719],
            epsilon = 1e-6
        );
        let gradient = measure(5, &VALUES).1;
        assert_abs_diff_eq!(
            [0, 1, 8, 9].map(|at| gradient[at])[..],
            [-0.321853, 0.191538, 0.072546, -0.529826],
            epsilon = 1e-6
        );
    }

    #[test]
    fn the_gradient_equals_finite_differences_and_is_zero_for_equal_samples() {
        for moments in 1..=6 {
            for (index, found) in measure(moments, &VALUES).1.into_iter().enumerate() {
                let nudged = |by| {
                    let mut values = VALUES;
                    values[index] += by;
                    measure(moments, &values).0
                };
                assert_abs_diff_eq!(found, (nudged(1e-7) - nudged(-1e-7)) / 2e-7, epsilon = 1e-6);
            }
        }
        assert_abs_diff_eq!(measure(5, &[0.25; 10]).1[..], [0.0; 10]);
    }
}
