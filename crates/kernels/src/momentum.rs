//! Gradient descent with momentum.

use crate::level::vectorised;

/// A velocity that gets no gradient is flushed to 0 here, before it turns subnormal and slow.
const NEGLIGIBLE: f64 = 1e-100;

/// One step on a dense layer whose gradient is `left[i] * right[j]`:
/// `velocity = keep * velocity + gradient`, then `weight -= rate * velocity`.
pub fn momentum(
    weights: &mut [f64],
    velocities: &mut [f64],
    left: &[f64],
    right: &[f64],
    keep: f64,
    rate: f64,
) {
    assert!(weights.len() == left.len() * right.len() && velocities.len() == weights.len());
    // Each element stands alone, so however the compiler vectorises this, the bits are the same.
    vectorised!(_simd => for (row, factor) in left.iter().enumerate() {
        let weights = &mut weights[row * right.len()..];
        let velocities = &mut velocities[row * right.len()..];
        for ((weight, velocity), value) in weights.iter_mut().zip(velocities).zip(right) {
            let next = keep * *velocity + factor * value;
            *velocity = if next.abs() < NEGLIGIBLE { 0.0 } else { next };
            *weight -= rate * *velocity;
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::level::tests::{at_every_level, random};

    #[test]
    fn a_step_follows_the_formula() {
        let left = random(3, 1.0, 1);
        let right = random(21, 1.0, 2);
        let moved = at_every_level(|| {
            let mut weights = vec![1.0; 63];
            momentum(&mut weights, &mut [0.5; 63], &left, &right, 0.9, 0.1);
            weights
        });
        for (index, found) in moved.into_iter().enumerate() {
            assert_eq!(found, 1.0 - 0.1 * (0.9 * 0.5 + left[index / 21] * right[index % 21]));
        }
    }
}
