//! The thresholds that best part some classes, for several features at once.

use fearless_simd::{f64x8, prelude::*};

use crate::level::vectorised;
use crate::logarithm::quick_ln_lanes;
use crate::{LANES, Normals};

/// Of erfc z ≈ (1 + a₁z + ... + a₆z⁶)⁻¹⁶, which is within 3e-7 (Abramowitz and Stegun, 7.1.28).
const ERFC: [f64; 6] = [
    0.070_523_078_4,
    0.042_282_012_3,
    0.009_270_527_2,
    0.000_152_014_3,
    0.000_276_567_2,
    0.000_043_063_8,
];
/// Thresholds that are weighed in one pass over the classes.
const AT_ONCE: usize = 10;

/// The best threshold on each of [`LANES`] features.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cuts {
    /// The entropy that it removes, in nats, times the weight of the rows; 0 where there is no threshold.
    pub gain: [f64; LANES],
    /// The threshold.
    pub value: [f64; LANES],
}

/// A class's values, taken to be normal within their extent.
#[derive(Clone, Copy)]
struct Bell<S: Simd> {
    weight: f64x8<S>,
    mean: f64x8<S>,
    /// One over √2 sample deviations.
    steepness: f64x8<S>,
    extent: (f64x8<S>, f64x8<S>),
}

impl<S: Simd> Bell<S> {
    #[inline(always)]
    fn new(simd: S, normals: &Normals) -> Self {
        let (weight, mean, scatter) = normals.moments(simd);
        let varies = weight.simd_gt(1.0) & scatter.simd_gt(1e-250);
        let steepness =
            varies.select(((weight - 1.0) / (scatter + scatter)).sqrt(), f64x8::splat(simd, 1e150));
        Self { weight, mean, steepness, extent: normals.extent(simd) }
    }

    #[inline(always)]
    fn weight_up_to(self, simd: S, threshold: f64x8<S>) -> f64x8<S> {
        let z = ((threshold - self.mean).abs() * self.steepness).min(10.0);
        let a = &ERFC;
        let z2 = z * z;
        let base =
            (z * a[0] + 1.0) + z2 * ((z * a[2] + a[1]) + z2 * ((z * a[4] + a[3]) + z2 * a[5]));
        let fourth = (base * base) * (base * base);
        let tail = self.weight * 0.5 / ((fourth * fourth) * (fourth * fourth));
        let within = threshold.simd_lt(self.mean).select(tail, self.weight - tail);
        let within = threshold.simd_ge(self.extent.1).select(self.weight, within);
        threshold.simd_lt(self.extent.0).select(f64x8::splat(simd, 0.0), within)
    }
}

/// The entropy of counts w, times their total t, is t ln t - Σ w ln w.
#[inline(always)]
fn spread<S: Simd>(weight: f64x8<S>) -> f64x8<S> {
    weight * quick_ln_lanes(weight)
}

impl Normals {
    /// The weight of each feature's values that are at most `threshold`, if they are normal within
    /// their extent.
    pub fn weight_up_to(&self, threshold: f64) -> [f64; LANES] {
        vectorised!(simd => Bell::new(simd, self).weight_up_to(simd, f64x8::splat(simd, threshold)).to_array())
    }

    /// Of `thresholds` evenly spaced ones within each feature's extent here, the one that gains the most
    /// information on `classes`, the lowest on a tie. Each side must get more than `least_share`.
    pub fn best_cuts(
        &self,
        classes: &[Self],
        stride: usize,
        thresholds: u32,
        least_share: f64,
    ) -> Cuts {
        vectorised!(simd => {
            let zero = f64x8::splat(simd, 0.0);
            let (total, ..) = self.moments(simd);
            let (min, max) = self.extent(simd);
            let varies = max.simd_gt(min);
            if !varies.any_true() {
                return Cuts { gain: [0.0; LANES], value: [0.0; LANES] };
            }
            let start = varies.select(min, zero);
            let spacing = varies.select(max - min, zero) / f64::from(thresholds + 1);
            let mut best_gain = zero;
            let mut best_value = zero;
            for first in (1..=thresholds).step_by(AT_ONCE) {
                let steps = first..(first + AT_ONCE as u32).min(thresholds + 1);
                let mut sums = [[zero; 2]; AT_ONCE];
                let mut unparted = spread(total);
                for class in classes.iter().step_by(stride) {
                    if class.moments(simd).0.simd_gt(0.0).any_true() {
                        let bell = Bell::new(simd, class);
                        unparted -= spread(bell.weight);
                        for ([below, parted], step) in sums.iter_mut().zip(steps.clone()) {
                            let yes = bell.weight_up_to(simd, start + spacing * f64::from(step));
                            *below += yes;
                            *parted += spread(yes) + spread(bell.weight - yes);
                        }
                    }
                }
                for (&[yes, parted], step) in sums.iter().zip(steps) {
                    let no = (total - yes).max(0.0);
                    let gain = unparted + parted - spread(yes) - spread(no);
                    let better = varies & yes.min(no).simd_gt(total * least_share) & gain.simd_gt(best_gain);
                    best_gain = better.select(gain, best_gain);
                    best_value = better.select(start + spacing * f64::from(step), best_value);
                }
            }
            Cuts { gain: best_gain.to_array(), value: best_value.to_array() }
        })
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use crate::level::tests::at_every_level;
    use crate::normals::tests::fitted;

    #[test]
    fn weights_follow_the_normal_curve_within_the_extent() {
        let [normals] = fitted(&[(&[-2.0], 0), (&[0.0], 0), (&[2.0], 0)]).1;
        let shares = at_every_level(|| {
            [-2.1, -1.0, 0.0, 1.0, 2.0].map(|at| normals.weight_up_to(at)[0] / 3.0).into()
        });
        assert_abs_diff_eq!(shares[..], [0.0, 0.308538, 0.5, 0.691462, 1.0], epsilon = 1e-6);
    }

    #[test]
    fn the_first_threshold_between_two_classes_gains_a_bit_a_row() {
        let (classes, [all]) =
            fitted(&[(&[0.0, 5.0], 0), (&[12.5, 5.0], 0), (&[20.0, 5.0], 1), (&[26.0, 5.0], 1)]);
        let found = at_every_level(|| {
            let cuts = all.best_cuts(&classes, 1, 25, 0.01);
            vec![
                cuts.gain[0],
                cuts.value[0],
                cuts.gain[1],
                all.best_cuts(&classes, 1, 25, 0.5).gain[0],
            ]
        });
        assert_abs_diff_eq!(found[..], [4.0 * 2.0_f64.ln(), 13.0, 0.0, 0.0], epsilon = 1e-12);
    }
}
