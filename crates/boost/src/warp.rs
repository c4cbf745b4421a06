//! A scale on which skewed targets are even.
//!
//! Prices and counts are products of their causes, and trees add. On a logarithmic scale they need far
//! fewer of them, and the median stays the median.

use serde::{Deserialize, Serialize};

/// The scale is chosen so that the quantiles of this share and of its complement are equally far from
/// the median.
const TAIL: f64 = 0.1;

/// Between the median and the further of those, its slope changes by no more than this factor, less 1.
const MOST_BEND: f64 = 8.0;

/// Where it has become so many times as steep as at the median, it goes on straight. So it does beyond the
/// sample's furthest target, or a small error on this scale could be a vast one in the target's.
const STEEPEST: f64 = 8.0;

/// The logarithm of the distance from some origin, shifted and stretched so that it changes nothing near
/// the median. The default changes nothing anywhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Warp {
    median: f64,
    /// One over the distance from the origin to the median.
    bend: f64,
    /// The distance from the origin to the furthest target, over that to the median.
    furthest: f64,
}

impl Warp {
    /// The one for a sample of targets, whose order it changes.
    pub(crate) fn suiting(sample: &mut [f64]) -> Self {
        sample.sort_unstable_by(f64::total_cmp);
        let quantile = |share: f64| sample[(share * sample.len() as f64) as usize];
        let median = quantile(0.5);
        let below = median - quantile(TAIL);
        let above = quantile(1.0 - TAIL) - median;
        let near = below.min(above);
        let far = below.max(above);
        if far - near <= 1e-3 * far || far < 1e-30 {
            return Self::default();
        }
        let bend = (far / near - 1.0).min(MOST_BEND) / far;
        let last = if above > below { sample[sample.len() - 1] } else { sample[0] };
        let furthest = 1.0 + bend * (last - median).abs();
        Self { median, bend: bend.copysign(above - below), furthest }
    }

    /// A target on this scale.
    #[inline]
    pub fn apply(self, target: f64) -> f64 {
        if self.bend == 0.0 {
            return target;
        }
        let distance = 1.0 + self.bend * (target - self.median);
        let bent = distance.clamp(1.0 / STEEPEST, self.furthest);
        let warped = self.median + (kernels::ln(bent) + (distance - bent) / bent) / self.bend;
        warped.clamp(-stream::MAX_MAGNITUDE, stream::MAX_MAGNITUDE)
    }

    /// The reverse.
    #[inline]
    pub fn undo(self, warped: f64) -> f64 {
        if self.bend == 0.0 {
            return warped;
        }
        let logarithm = self.bend * (warped - self.median);
        let bent = logarithm.clamp(-kernels::ln(STEEPEST), kernels::ln(self.furthest));
        let distance = kernels::exp(bent) * (1.0 + logarithm - bent);
        let target = self.median + (distance - 1.0) / self.bend;
        target.clamp(-stream::MAX_MAGNITUDE, stream::MAX_MAGNITUDE)
    }

    pub(crate) fn is_sound(self) -> bool {
        let is_bent =
            (1e-30..1e32).contains(&self.bend.abs()) && (1.0..1e60).contains(&self.furthest);
        self.median.abs() < 1e20 && (self.bend == 0.0 || is_bent)
    }
}

#[test]
fn a_lognormal_sample_gets_its_logarithm_and_every_target_comes_back() {
    let mut sample = Vec::from_iter((-500..=500).map(|step| 7.0 + (f64::from(step) / 400.0).exp()));
    let warp = Warp::suiting(&mut sample);
    approx::assert_relative_eq!(warp.apply(7.0 + 1.2_f64.exp()), 8.0 + 1.2, epsilon = 1e-9);
    for target in [-1e6, 0.0, 7.0, 7.1, 8.0, 1e9] {
        approx::assert_relative_eq!(
            warp.undo(warp.apply(target)),
            target,
            epsilon = 1e-9,
            max_relative = 1e-9
        );
    }
}
