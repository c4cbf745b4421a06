//! The natural logarithm.

use fearless_simd::{f64x8, prelude::*};

use crate::LANES;
use crate::level::{map_in_place, vectorised};

const FRACTION_BITS: u64 = (1 << 52) - 1;
const ROOT_OF_HALF: u64 = std::f64::consts::FRAC_1_SQRT_2.to_bits();
/// A whole number written into the low bits of this one is added to it.
const TWO_TO_52: f64 = 4_503_599_627_370_496.0;
/// 2 / (2n + 3)
const SERIES: [f64; 9] = {
    let mut terms = [0.0; 9];
    let mut n = 0;
    while n < terms.len() {
        terms[n] = 2.0 / (2 * n + 3) as f64;
        n += 1;
    }
    terms
};

/// The natural logarithm.
#[inline]
pub fn ln(x: f64) -> f64 {
    libm::log(x)
}

/// x = 2^k m with m within a factor of √2 of 1, and ln m = 2 artanh s for s = (m - 1) / (m + 1). This gives
/// k ln 2 + 2s, which is the start of that series, and s.
#[inline(always)]
fn reduce<S: Simd>(x: f64x8<S>) -> (f64x8<S>, f64x8<S>) {
    let bits = x.to_bits() + (1.0_f64.to_bits() - ROOT_OF_HALF);
    let k = f64x8::<S>::from_bits((bits >> 52) | TWO_TO_52.to_bits()) - (TWO_TO_52 + 1023.0);
    let m = f64x8::<S>::from_bits((bits & FRACTION_BITS) + ROOT_OF_HALF);
    let s = (m - 1.0) / (m + 1.0);
    (k * std::f64::consts::LN_2 + (s + s), s)
}

/// The logarithm within 2e-11, from the first terms of its series.
#[inline(always)]
pub(crate) fn quick_ln_lanes<S: Simd>(x: f64x8<S>) -> f64x8<S> {
    let (start, s) = reduce(x);
    let z = s * s;
    let t = &SERIES;
    start + s * z * ((z * t[1] + t[0]) + z * z * (z * (z * t[4] + t[3]) + t[2]))
}

/// The logarithm. Zero and subnormals give about -709.
#[inline(always)]
pub(crate) fn ln_lanes<S: Simd>(x: f64x8<S>) -> f64x8<S> {
    let (start, s) = reduce(x);
    let z = s * s;
    let t = &SERIES;
    let z2 = z * z;
    let z4 = z2 * z2;
    let low = (z * t[1] + t[0]) + z2 * (z * t[3] + t[2]);
    let high = (z * t[5] + t[4]) + z2 * (z * t[7] + t[6]);
    start + s * z * (low + z4 * (high + z4 * t[8]))
}

/// Replaces each value, which must be at least 1e-300, with its logarithm. It is within a few units
/// in the last place of [`ln`].
pub fn ln_all(values: &mut [f64]) {
    map_in_place!(values, |_simd, lanes| ln_lanes(lanes));
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;
    use crate::level::tests::{at_every_level, random};

    #[test]
    fn vectors_are_accurate_over_the_whole_range() {
        let exponents = [random(5003, 690.0, 1), random(5000, 1.0, 2), vec![0.0]].concat();
        let inputs = Vec::from_iter(exponents.into_iter().map(f64::exp));
        let found = at_every_level(|| {
            let mut values = inputs.clone();
            ln_all(&mut values);
            values
        });
        for (x, found) in inputs.iter().zip(found) {
            assert_relative_eq!(found, x.ln(), epsilon = 0.0, max_relative = 1e-15);
        }
    }
}

#[test]
fn the_quick_logarithm_is_as_near_as_it_says() {
    for step in 1..4000 {
        let x = f64::from(step) / 997.0;
        let found = vectorised!(simd => quick_ln_lanes(f64x8::splat(simd, x)).to_array()[0]);
        assert!((found - ln(x)).abs() < 2e-11, "{x}");
    }
}
