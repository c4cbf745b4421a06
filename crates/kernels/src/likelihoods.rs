//! The likelihood of a row under each class's normal distributions.

use fearless_simd::{f64x8, mask64x8, prelude::*};

use crate::LANES;
use crate::dense::sum_lanes;
use crate::level::vectorised;
use crate::logarithm::{ln, ln_lanes};
use crate::normals::{Normals, gather};

/// No variance is taken as smaller than one over this, which keeps every likelihood finite.
const MOST_PRECISION: f64 = 1e150;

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

/// What is added to every variance.
#[inline(always)]
fn least_variance<S: Simd>(simd: S, overall: &[Normals], variance: Variance) -> f64 {
    let Variance::Smoothed(share) = variance else { return 0.0 };
    let zero = f64x8::splat(simd, 0.0);
    let mut largest = zero;
    for all in overall {
        let (weight, _, scatter) = all.moments(simd);
        largest = largest.max(weight.simd_gt(0.0).select(scatter / weight, zero));
    }
    largest.reduce_max() * share
}

/// A row's values of [`LANES`] features, with their normals over all classes.
struct Group<'a, S: Simd> {
    simd: S,
    x: f64x8<S>,
    all: &'a Normals,
    /// The features that have a value, and have varied.
    telling: mask64x8<S>,
}

impl<'a, S: Simd> Group<'a, S> {
    #[inline(always)]
    fn new(simd: S, all: &'a Normals, x: f64x8<S>) -> Self {
        let (_, _, scatter) = all.moments(simd);
        Self { simd, x, all, telling: scatter.simd_gt(0.0) & !x.is_nan() }
    }

    /// Under one class's normals: the square of each density's peak, and each squared distance in deviations.
    #[inline(always)]
    fn densities(
        &self,
        own: Option<&Normals>,
        (variance, least): (Variance, f64),
        prior: f64,
    ) -> [f64x8<S>; 2] {
        let zero = f64x8::splat(self.simd, 0.0);
        let one = f64x8::splat(self.simd, 1.0);
        let (all_weight, all_mean, all_scatter) = self.all.moments(self.simd);
        let (weight, mean, scatter) = own.unwrap_or(self.all).moments(self.simd);
        let shown = weight.simd_gt(0.0);
        let weight = shown.select(weight, all_weight);
        let scatter = shown.select(scatter, all_scatter);
        let (precision, steepness) = if variance == Variance::Sample {
            let varies = weight.simd_gt(1.0) & scatter.simd_gt(0.0);
            let precision =
                varies.select(weight - 1.0, all_weight) / varies.select(scatter, all_scatter);
            (precision, varies.select(one, weight.max(1.0)))
        } else {
            (weight / (scatter + weight * least), one)
        };
        let precision = self.telling.select(precision, one).min(MOST_PRECISION);
        let gap = self.telling.select(self.x - shown.select(mean, all_mean), zero);
        // The prior rides in the first lane, which spares it a logarithm of its own.
        let prior = prior.clamp(1e-70, 1e70);
        [
            precision * one.shift_elements_right::<1>(prior * prior),
            gap * gap * steepness * precision,
        ]
    }
}

#[inline(always)]
fn log_density<S: Simd>([peaks, distances]: [f64x8<S>; 2]) -> f64 {
    0.5 * sum_lanes(ln_lanes(peaks) - distances)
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
        let variance = (variance, least_variance(simd, overall, variance));
        for (number, (all, features)) in overall.iter().zip(features.chunks(LANES)).enumerate() {
            let group = Group::new(simd, all, gather(simd, x, features));
            // In a sparse row whole groups say nothing, but the first has the prior to add.
            if number > 0 && !group.telling.any_true() {
                continue;
            }
            for (class, (score, &prior)) in scores.iter_mut().zip(priors).enumerate() {
                if prior == 0.0 {
                    *score = f64::NEG_INFINITY;
                    continue;
                }
                let own = by_class.get(class * overall.len() + number);
                let (before, prior) = if number == 0 { (0.0, prior) } else { (*score, 1.0) };
                *score = before + log_density(group.densities(own, variance, prior));
            }
        }
    });
}

/// The most rows and classes for [`log_posteriors_then_add`].
pub const RUN_ROWS: usize = 32;
/// See [`RUN_ROWS`].
pub const RUN_CLASSES: usize = 4;

/// Takes a run of rows of up to [`LANES`] features through [`log_posteriors`] and then, with a weight of 1, into
/// the normals. It writes each row's score for each class, to the same bits.
///
/// The logarithms are taken last, in a loop in which no row waits for the divisions of the one before. Every
/// prior must be above 0.
pub fn log_posteriors_then_add(
    (by_class, all): (&mut [Normals], &mut Normals),
    (values, labels): (&[f64], &[usize]),
    variance: Variance,
    priors: &mut [f64],
    scores: &mut [f64],
) {
    let width = values.len() / labels.len();
    vectorised!(simd => {
        let missing = f64x8::splat(simd, f64::NAN);
        let is_feature = f64x8::from_fn(simd, |lane| lane as f64).simd_lt(width as f64);
        let mut densities = [[missing; 2]; RUN_ROWS * RUN_CLASSES];
        for (row, (&class, densities)) in labels.iter().zip(densities.chunks_mut(priors.len())).enumerate() {
            let rest = &values[row * width..];
            let x = match rest.first_chunk() {
                Some(lanes) => f64x8::load_array_ref(simd, lanes),
                None => f64x8::from_fn(simd, |lane| rest.get(lane).copied().unwrap_or(0.0)),
            };
            let x = is_feature.select(x, missing);
            let variance = (variance, least_variance(simd, std::slice::from_ref(all), variance));
            let group = Group::new(simd, all, x);
            for ((density, own), &prior) in densities.iter_mut().zip(&*by_class).zip(&*priors) {
                *density = group.densities(Some(own), variance, prior);
            }
            by_class[class].add(simd, x, 1.0);
            all.add(simd, x, 1.0);
            priors[class] += 1.0;
        }
        for (score, &density) in scores.iter_mut().zip(&densities) {
            *score = log_density(density);
        }
    });
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;
    use crate::add_to_normals;
    use crate::level::tests::at_every_level;
    use crate::normals::tests::{ROWS, fitted};

    #[test]
    fn a_run_has_the_bits_of_its_rows_one_by_one() {
        let variance = Variance::Smoothed(0.01);
        let run: [(&[f64], usize); 4] =
            [(&[5.0, 9.0, 3.0], 1), (&[2.0, f64::NAN, 1.0], 0), ROWS[0], ROWS[3]];
        let found = at_every_level(|| {
            let (mut by_class, [mut all]) = fitted(&ROWS);
            let rows = (&run.map(|row| row.0).concat()[..], &run.map(|row| row.1)[..]);
            let mut scores = vec![0.0; 8];
            log_posteriors_then_add(
                (&mut by_class, &mut all),
                rows,
                variance,
                &mut [2.0; 2],
                &mut scores,
            );
            scores
        });
        let mut priors = [2.0; 2];
        for (row, (x, class)) in run.into_iter().enumerate() {
            let (by_class, overall) = fitted(&[&ROWS, &run[..row]].concat());
            let mut expected = [0.0; 2];
            log_posteriors(
                [&by_class, &overall],
                (x, &[0, 1, 2]),
                variance,
                &priors,
                &mut expected,
            );
            assert_eq!(found[2 * row..][..2], expected);
            priors[class] += 1.0;
        }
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
