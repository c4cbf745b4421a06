//! Normal distributions of several features at once: fitting them, and the likelihood of a row.

use fearless_simd::{f64x8, prelude::*};

use crate::LANES;
use crate::dense::sum_lanes;
use crate::level::vectorised;
use crate::logarithm::{ln, ln_lanes};

/// No variance is taken as smaller than one over this, which keeps every likelihood finite.
const MOST_PRECISION: f64 = 1e150;

/// The running moments and the extent of [`LANES`] features.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Normals {
    /// The total weight of the values.
    pub weight: [f64; LANES],
    /// Their mean.
    pub mean: [f64; LANES],
    /// The weighted sum of their squared distances from the mean.
    pub scatter: [f64; LANES],
    /// The least; infinity while there is none.
    pub min: [f64; LANES],
    /// The greatest; minus infinity while there is none.
    pub max: [f64; LANES],
}

impl Default for Normals {
    fn default() -> Self {
        let [zeros, min, max] = [0.0, f64::INFINITY, f64::NEG_INFINITY].map(|value| [value; LANES]);
        Self { weight: zeros, mean: zeros, scatter: zeros, min, max }
    }
}

/// How the spread of a numeric feature within a class is estimated.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Variance {
    /// The population variance, plus this share of the largest overall variance of any feature.
    Smoothed(f64),
    /// The sample variance, which does not depend on the scale of other features. Where it is 0, the
    /// density peaks as high as that of all classes together, so that a constant earns no bonus, and
    /// falls away faster the more rows the class has.
    Sample,
}

#[inline(always)]
fn gather<S: Simd>(simd: S, x: &[f64], features: &[usize]) -> f64x8<S> {
    f64x8::from_fn(
        simd,
        #[inline(always)]
        |lane| features.get(lane).map_or(f64::NAN, |&feature| x[feature]),
    )
}

impl Normals {
    #[inline(always)]
    pub(crate) fn moments<S: Simd>(&self, simd: S) -> (f64x8<S>, f64x8<S>, f64x8<S>) {
        (
            f64x8::load_array_ref(simd, &self.weight),
            f64x8::load_array_ref(simd, &self.mean),
            f64x8::load_array_ref(simd, &self.scatter),
        )
    }

    #[inline(always)]
    pub(crate) fn extent<S: Simd>(&self, simd: S) -> (f64x8<S>, f64x8<S>) {
        (f64x8::load_array_ref(simd, &self.min), f64x8::load_array_ref(simd, &self.max))
    }

    /// Welford's update.
    #[inline(always)]
    fn add<S: Simd>(&mut self, simd: S, x: f64x8<S>, weight: f64) {
        let (before, mean, scatter) = self.moments(simd);
        let (min, max) = self.extent(simd);
        let missing = x.is_nan();
        let after = before + weight;
        let gap = x - mean;
        let shift = gap * (f64x8::splat(simd, weight) / after);
        self.weight = missing.select(before, after).to_array();
        self.mean = missing.select(mean, mean + shift).to_array();
        self.scatter = missing.select(scatter, scatter + before * gap * shift).to_array();
        self.min = x.simd_lt(min).select(x, min).to_array();
        self.max = x.simd_gt(max).select(x, max).to_array();
    }
}

/// Adds some features of a row, with a weight above 0, to a class's normals and to those of all
/// classes. A value that is NaN is passed over.
pub fn add_to_normals(
    [own, overall]: [&mut [Normals]; 2],
    (x, features): (&[f64], &[usize]),
    weight: f64,
) {
    vectorised!(simd => for ((own, overall), features) in own.iter_mut().zip(overall).zip(features.chunks(LANES)) {
        let x = gather(simd, x, features);
        if !x.is_nan().all_true() {
            own.add(simd, x, weight);
            overall.add(simd, x, weight);
        }
    });
}

/// Writes, for each class, the logarithm of its prior weight times the likelihood of some features of a
/// row, up to a constant.
///
/// `by_class` has as many normals for each class as `overall` has. A value that is NaN and a feature
/// that never varied are no evidence. A class that has not shown a feature, or is beyond `by_class`,
/// is taken to be like all together. A class without prior weight gets minus infinity.
pub fn log_posteriors(
    [by_class, overall]: [&[Normals]; 2],
    (x, features): (&[f64], &[usize]),
    variance: Variance,
    priors: &[f64],
    scores: &mut [f64],
) {
    assert_eq!(priors.len(), scores.len());
    if overall.is_empty() {
        return scores.iter_mut().zip(priors).for_each(|(score, &prior)| *score = ln(prior));
    }
    vectorised!(simd => {
        let zero = f64x8::splat(simd, 0.0);
        let one = f64x8::splat(simd, 1.0);
        let mut floor = 0.0;
        if let Variance::Smoothed(share) = variance {
            let mut largest = zero;
            for all in overall {
                let (weight, _, scatter) = all.moments(simd);
                largest = largest.max(weight.simd_gt(0.0).select(scatter / weight, zero));
            }
            floor = largest.reduce_max() * share;
        }
        for (group, (all, features)) in overall.iter().zip(features.chunks(LANES)).enumerate() {
            let x = gather(simd, x, features);
            let (all_weight, all_mean, all_scatter) = all.moments(simd);
            let telling = all_scatter.simd_gt(0.0) & !x.is_nan();
            // In a sparse row whole groups say nothing, but the first has the prior to add.
            if group > 0 && !telling.any_true() {
                continue;
            }
            for (class, (score, &prior)) in scores.iter_mut().zip(priors).enumerate() {
                if prior == 0.0 {
                    *score = f64::NEG_INFINITY;
                    continue;
                }
                let (weight, mean, scatter) = by_class.get(class * overall.len() + group).unwrap_or(all).moments(simd);
                let shown = weight.simd_gt(0.0);
                let weight = shown.select(weight, all_weight);
                let scatter = shown.select(scatter, all_scatter);
                let (precision, steepness) = if variance == Variance::Sample {
                    let varies = weight.simd_gt(1.0) & scatter.simd_gt(0.0);
                    let precision = varies.select(weight - 1.0, all_weight) / varies.select(scatter, all_scatter);
                    (precision, varies.select(one, weight.max(1.0)))
                } else {
                    (weight / (scatter + weight * floor), one)
                };
                let precision = telling.select(precision, one).min(MOST_PRECISION);
                let gap = telling.select(x - shown.select(mean, all_mean), zero);
                // The prior rides in the first lane, which spares it a logarithm of its own.
                let (before, prior) = if group == 0 { (0.0, prior.clamp(1e-70, 1e70)) } else { (*score, 1.0) };
                let peak = precision * one.shift_elements_right::<1>(prior * prior);
                *score = before + 0.5 * sum_lanes(ln_lanes(peak) - gap * gap * steepness * precision);
            }
        }
    });
}

#[cfg(test)]
pub(crate) mod tests {
    use approx::assert_relative_eq;

    use super::*;
    use crate::level::tests::at_every_level;

    /// The normals of two classes and of both, from rows of one group.
    pub(crate) fn fitted(rows: &[(&[f64], usize)]) -> ([Normals; 2], [Normals; 1]) {
        let mut by_class = [Normals::default(); 2];
        let mut overall = [Normals::default()];
        for &(x, class) in rows {
            let features = Vec::from_iter(0..x.len());
            add_to_normals([&mut by_class[class..], &mut overall], (x, &features), 1.0);
        }
        (by_class, overall)
    }

    const ROWS: [(&[f64], usize); 4] = [
        (&[1.0, 7.0, f64::NAN], 0),
        (&[3.0, 7.0, f64::NAN], 0),
        (&[6.0, 7.0, 0.0], 1),
        (&[6.0, 7.0, 2.0], 1),
    ];

    #[test]
    fn a_missing_value_is_passed_over() {
        let found = at_every_level(|| {
            let [all] = fitted(&ROWS).1;
            [all.weight, all.mean, all.scatter, all.min, all.max]
                .iter()
                .flat_map(|lanes| [lanes[0], lanes[2]])
                .collect()
        });
        assert_relative_eq!(
            found[..],
            [4.0, 2.0, 4.0, 1.0, 18.0, 2.0, 1.0, 0.0, 6.0, 2.0],
            epsilon = 1e-12
        );
    }

    #[test]
    fn a_group_of_missing_values_changes_no_score() {
        let scores = |place: usize, width: usize| {
            let features = Vec::from_iter(0..width);
            let groups = width.div_ceil(LANES);
            let row = |value| {
                Vec::from_iter((0..width).map(|at| if at == place { value } else { f64::NAN }))
            };
            at_every_level(|| {
                let mut normals = vec![Normals::default(); 3 * groups];
                let (overall, by_class) = normals.split_at_mut(groups);
                for (value, class) in [(1.0, 0), (3.0, 0), (6.0, 1), (9.0, 1)] {
                    let own = &mut by_class[class * groups..];
                    add_to_normals([own, overall], (&row(value), &features), 1.0);
                }
                let x = row(5.0);
                let mut scores = vec![0.0; 2];
                log_posteriors(
                    [by_class, overall],
                    (&x, &features),
                    Variance::Sample,
                    &[1.0, 3.0],
                    &mut scores,
                );
                scores
            })
        };
        for place in [0, LANES, 3 * LANES - 1] {
            assert_relative_eq!(scores(place, 3 * LANES)[..], scores(0, 1)[..], epsilon = 1e-12);
        }
    }

    #[test]
    fn likelihoods_follow_the_normal_density() {
        let (by_class, overall) = fitted(&ROWS);
        let scores = |variance, x: [f64; 3]| {
            at_every_level(|| {
                let mut scores = vec![0.0; 2];
                log_posteriors(
                    [&by_class, &overall],
                    (&x, &[0, 1, 2]),
                    variance,
                    &[1.0, 3.0],
                    &mut scores,
                );
                scores
            })
        };
        let density = |gap: f64, variance: f64| -0.5 * (gap * gap / variance + variance.ln());
        // The first feature's overall variance is 4.5, and the first class borrows the last feature.
        let expected = [
            density(3.0, 5.5) + density(2.0, 5.5),
            density(1.0, 4.5) + density(2.0, 5.5) + ln(3.0),
        ];
        assert_relative_eq!(
            scores(Variance::Smoothed(1.0), [5.0, 9.0, 3.0])[..],
            expected,
            epsilon = 1e-12
        );
        let expected = [density(3.0, 2.0), density(2.0_f64.sqrt(), 4.5) + ln(3.0)];
        assert_relative_eq!(
            scores(Variance::Sample, [5.0, 9.0, f64::NAN])[..],
            expected,
            epsilon = 1e-12
        );
    }
}
