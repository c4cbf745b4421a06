//! AdaGrad's step.

use crate::level::vectorised;

/// One step for each weight: `squares = fade * squares + gradient²`, and then
/// `weight += rate * gradient / √(squares + 1)`.
pub fn adagrad(weights: &mut [f64], squares: &mut [f64], gradients: &[f64], fade: f64, rate: f64) {
    assert!(weights.len() == gradients.len() && squares.len() == gradients.len());
    // Each element stands alone, so however the compiler vectorises this, the bits are the same.
    vectorised!(_simd => for ((weight, squares), gradient) in weights.iter_mut().zip(squares).zip(gradients) {
        // A floor keeps the sum from turning subnormal and slow.
        let sum = fade * *squares + gradient * gradient;
        *squares = if sum > 1e-30 { sum } else { 1e-30 };
        *weight += rate * gradient / (*squares + 1.0).sqrt();
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::level::tests::at_every_level;

    #[test]
    fn a_step_matches_its_formula() {
        let found = at_every_level(|| {
            let mut weights = vec![1.0; 37];
            let mut squares = vec![8.0; 37];
            adagrad(&mut weights, &mut squares, &[2.0; 37], 0.5, 0.75);
            [weights, squares].concat()
        });
        assert_eq!(found, [[1.5; 37], [8.0; 37]].concat());
    }
}
