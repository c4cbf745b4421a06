//! The gradients of a loss over a window of rows, in single precision.
//!
//! Each element stands alone, so however the compiler vectorises these loops, the bits are the same.

use crate::level::vectorised;

/// No score counts for more than this, which keeps its exponential far from overflow.
const LIMIT: f32 = 30.0;
/// Adding 1.5 * 2^23 rounds to a whole number and leaves it in the low bits.
const ROUNDER: f32 = 12_582_912.0;

/// e^x within five parts in a million, for an x that is held within the limit.
#[inline(always)]
fn quick_exp(x: f32) -> f32 {
    let x = if x > LIMIT { LIMIT } else { x };
    let x = if x < -LIMIT { -LIMIT } else { x };
    let rounded = x * std::f32::consts::LOG2_E + ROUNDER;
    let r = x - (rounded - ROUNDER) * std::f32::consts::LN_2;
    let series =
        1.0 + r * (1.0 + r * (0.5 + r * (1.0 / 6.0 + r * (1.0 / 24.0 + r * (1.0 / 120.0)))));
    series * f32::from_bits(rounded.to_bits().wrapping_add(127) << 23)
}

/// Replaces `odds` with e^(score + level), and adds those to `totals`.
pub fn add_odds(scores: &[f32], level: f32, odds: &mut [f32], totals: &mut [f32]) {
    assert!(scores.len() == odds.len() && totals.len() == odds.len());
    vectorised!(_simd => for ((odds, total), score) in odds.iter_mut().zip(totals).zip(scores) {
        *odds = quick_exp(score + level);
        *total += *odds;
    });
}

/// Turns one class's `odds` into the weighted Hessians of the log loss, and writes how its score should move.
pub fn log_loss_gradients(
    (odds, totals): (&mut [f32], &[f32]),
    (class, targets, weights): (f32, &[f32], &[f32]),
    gradients: &mut [f32],
) {
    assert!([totals, targets, weights, gradients].iter().all(|other| other.len() == odds.len()));
    let rows = odds.iter_mut().zip(totals).zip(targets.iter().zip(weights)).zip(gradients);
    vectorised!(_simd => for (((odds, total), (&target, weight)), gradient) in rows {
        let probability = *odds / total;
        *gradient = weight * (f32::from(u8::from(target == class)) - probability);
        *odds = weight * probability * (1.0 - probability);
    });
}

/// Draws each row with a chance of its `size` over `unit`. Its size is replaced with one over that
/// chance, or with 0 if it is not drawn.
pub fn draw_by_size(sizes: &mut [f32], unit: f32, seed: u32) {
    vectorised!(_simd => for (row, size) in sizes.iter_mut().enumerate() {
        let mut luck = (row as u32).wrapping_add(seed).wrapping_mul(0x9e37_79b9);
        luck = (luck ^ (luck >> 15)).wrapping_mul(0x85eb_ca6b);
        luck = (luck ^ (luck >> 13)).wrapping_mul(0xc2b2_ae35);
        let luck = (luck >> 8) as i32 as f32 / (1 << 24) as f32;
        let factor = if *size < unit { unit / *size } else { 1.0 };
        *size = if luck * factor < 1.0 { factor } else { 0.0 };
    });
}

/// Replaces each of `sizes` with the root of itself plus the squares of a gradient and a Hessian. Only
/// the `last` call takes the root, so that several outputs can add theirs.
pub fn add_squares(sizes: &mut [f32], gradients: &[f32], hessians: &[f32], is_last: bool) {
    let rows = sizes.iter_mut().zip(gradients).zip(hessians);
    vectorised!(_simd => for ((size, gradient), hessian) in rows {
        let sum = *size + gradient * gradient + hessian * hessian;
        *size = if is_last { sum.sqrt() } else { sum };
    });
}

/// The sum of some values, in sixteen lanes.
pub fn sum_of(values: &[f32]) -> f64 {
    vectorised!(_simd => {
        let (whole, rest) = values.as_chunks::<16>();
        let mut sums = [0.0_f32; 16];
        for chunk in whole {
            sums.iter_mut().zip(chunk).for_each(|(sum, value)| *sum += value);
        }
        sums.iter().chain(rest).fold(0.0, |sum, &value| sum + f64::from(value))
    })
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;
    use crate::level::tests::{at_every_level, random};

    fn wide(values: &[f32]) -> Vec<f64> {
        values.iter().copied().map(f64::from).collect()
    }

    #[test]
    fn the_gradients_are_the_log_losss_finite_differences() {
        let scores = Vec::from_iter(random(101, 6.0, 1).into_iter().map(|score| score as f32));
        let targets = Vec::from_iter((0..101).map(|row| (row % 2) as f32));
        let found = at_every_level(|| {
            let [mut odds, mut gradients, mut totals] = [0.0, 0.0, 1.0].map(|start| [start; 101]);
            add_odds(&scores, 0.5, &mut odds, &mut totals);
            log_loss_gradients((&mut odds, &totals), (1.0, &targets, &[2.0; 101]), &mut gradients);
            [wide(&gradients), wide(&odds)].concat()
        });
        for (row, (&score, &target)) in wide(&scores).iter().zip(&wide(&targets)).enumerate() {
            let loss =
                |by: f64| 2.0 * ((1.0 + (score + 0.5 + by).exp()).ln() - target * (score + by));
            assert_relative_eq!(found[row], (loss(-1e-3) - loss(1e-3)) / 2e-3, epsilon = 1e-5);
            let curvature = (loss(1e-3) - 2.0 * loss(0.0) + loss(-1e-3)) / 1e-6;
            assert_relative_eq!(found[101 + row], curvature, epsilon = 1e-5);
        }
    }

    #[test]
    fn a_draw_keeps_each_sum_on_average() {
        let found = at_every_level(|| {
            let mut sizes = vec![0.0; 30_000];
            let gradients = Vec::from_iter((0..30_000).map(|row| [0.0, 0.3, 9.0][row % 3]));
            add_squares(&mut sizes, &gradients, &vec![0.4; 30_000], true);
            draw_by_size(&mut sizes, 2.0, 7);
            let drawn = sizes.iter().filter(|&&factor| factor > 0.0).count();
            vec![sum_of(&sizes), drawn as f64]
        });
        assert_relative_eq!(found[..], [30_000.0, 14_500.0], max_relative = 0.02);
    }
}
