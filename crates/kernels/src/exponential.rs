//! The exponential and the functions built on it.

use fearless_simd::{f64x8, prelude::*};

use crate::LANES;
use crate::level::{map_in_place, vectorised};

/// Beyond this the result is flushed to 0 or held, which keeps subnormals and infinity out.
const LIMIT: f64 = 700.0;
/// Adding 1.5 * 2^52 rounds to a whole number and leaves it in the low bits.
const ROUNDER: f64 = 6_755_399_441_055_744.0;
/// ln 2 in two parts; the first has so few bits that whole multiples of it are exact.
const LN_2_HIGH: f64 = 0.693_145_751_953_125;
const LN_2_LOW: f64 = 1.428_606_820_309_417_3e-6;
/// 1/n!
const TAYLOR: [f64; 14] = {
    let mut terms = [1.0; 14];
    let mut factorial = 1.0;
    let mut n = 1;
    while n < terms.len() {
        factorial *= n as f64;
        terms[n] = 1.0 / factorial;
        n += 1;
    }
    terms
};

/// One formula for a number and for a vector, so that they cannot differ: e^x = 2^k e^r with
/// |r| <= ln 2 / 2, and a Taylor series for e^r whose terms are paired to shorten the chain.
macro_rules! exp_within_limit {
    ($x:expr, $from_bits:expr) => {{
        let rounded = $x * std::f64::consts::LOG2_E + ROUNDER;
        let k = rounded - ROUNDER;
        let r = $x - k * LN_2_HIGH - k * LN_2_LOW;
        let r2 = r * r;
        let t = &TAYLOR;
        let r4 = r2 * r2;
        let low = (r * t[3] + t[2]) + r2 * (r * t[5] + t[4]);
        let middle = (r * t[7] + t[6]) + r2 * (r * t[9] + t[8]);
        let high = (r * t[11] + t[10]) + r2 * (r * t[13] + t[12]);
        let series = r2 * (low + r4 * (middle + r4 * high)) + r + 1.0;
        series * $from_bits((rounded.to_bits() + 1023) << 52)
    }};
}

/// e^x, within two units in the last place. It is 0 below -700 and stays at e^700 above 700.
#[inline]
pub fn exp(x: f64) -> f64 {
    if x < -LIMIT {
        return 0.0;
    }
    let x = if x > LIMIT { LIMIT } else { x };
    exp_within_limit!(x, f64::from_bits)
}

#[inline(always)]
fn exp_lanes<S: Simd>(simd: S, x: f64x8<S>) -> f64x8<S> {
    let held = x.max(-LIMIT).min(LIMIT);
    let result = exp_within_limit!(held, f64x8::<S>::from_bits);
    x.simd_lt(-LIMIT).select(f64x8::splat(simd, 0.0), result)
}

/// The logistic function, 1 / (1 + e^-x).
#[inline]
pub fn sigmoid(x: f64) -> f64 {
    1.0 / (exp(-x) + 1.0)
}

#[inline(always)]
fn sigmoid_lanes<S: Simd>(simd: S, x: f64x8<S>) -> f64x8<S> {
    f64x8::splat(simd, 1.0) / (exp_lanes(simd, -x) + 1.0)
}

/// Replaces each value with its [`exp`].
pub fn exp_all(values: &mut [f64]) {
    map_in_place!(values, |simd, lanes| exp_lanes(simd, lanes));
}

/// Replaces each value with its [`sigmoid`].
pub fn sigmoid_all(values: &mut [f64]) {
    map_in_place!(values, |simd, lanes| sigmoid_lanes(simd, lanes));
}

/// Turns scores into probabilities proportional to e^score.
///
/// A score of minus infinity gets probability 0; at least one score must be finite.
#[inline]
pub fn softmax(scores: &mut [f64]) {
    if let [first, second] = scores {
        // The top score maps to exactly 1, so one exponential does for two classes.
        let other = exp(-(*first - *second).abs());
        let top = usize::from(*second > *first);
        // An index and not a branch, which would be mispredicted on every other row.
        (scores[top], scores[1 - top]) = (1.0 / (1.0 + other), other / (1.0 + other));
    } else {
        softmax_of_many(scores);
    }
}

fn softmax_of_many(scores: &mut [f64]) {
    let top = scores.iter().fold(f64::NEG_INFINITY, |top, &s| if s > top { s } else { top });
    scores.iter_mut().for_each(|score| *score -= top);
    exp_all(scores);
    let total: f64 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= total);
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;
    use crate::level::tests::{at_every_level, random};
    use crate::ln;

    fn mapped(values: &[f64], kernel: fn(&mut [f64])) -> Vec<f64> {
        at_every_level(|| {
            let mut values = values.to_vec();
            kernel(&mut values);
            values
        })
    }

    #[test]
    fn vectors_equal_scalars_and_both_are_accurate() {
        let inputs = [random(5003, 700.0, 1), random(5000, 2.0, 2)].concat();
        for (&x, result) in inputs.iter().zip(mapped(&inputs, exp_all)) {
            assert_eq!(result, exp(x));
            assert_relative_eq!(result, x.exp(), epsilon = 0.0, max_relative = 4.5e-16);
        }
        for (&x, result) in inputs.iter().zip(mapped(&inputs, sigmoid_all)) {
            assert_eq!(result, sigmoid(x));
            assert_relative_eq!(
                result,
                1.0 / (1.0 + (-x).exp()),
                epsilon = 0.0,
                max_relative = 1e-15
            );
        }
    }

    #[test]
    fn the_ends_are_flushed_or_held() {
        let inputs = [f64::NEG_INFINITY, -701.0, 0.0, 1e300, f64::INFINITY];
        let expected = [0.0, 0.0, 1.0, exp(700.0), exp(700.0)];
        assert_eq!(mapped(&inputs, exp_all), expected);
        assert_eq!(inputs.map(exp), expected);
    }

    #[test]
    fn softmax_survives_huge_scores_and_impossible_classes() {
        let three = mapped(&[-1e4, f64::NEG_INFINITY, -1e4 + ln(3.0)], softmax);
        assert_relative_eq!(three[..], [0.25, 0.0, 0.75], epsilon = 1e-12);
        assert_eq!(mapped(&[-1e4, -1e4 + ln(3.0)], softmax), [three[0], three[2]]);
        assert_eq!(mapped(&[f64::NEG_INFINITY, 1e300], softmax), [0.0, 1.0]);
    }
}
