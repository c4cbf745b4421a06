//! The Adam update (Kingma and Ba, 2015).

use fearless_simd::{f64x8, prelude::*};

use crate::LANES;
use crate::level::vectorised;

/// Values that decay for ever are flushed to 0 here, before they or their squares turn subnormal,
/// which is many times slower on some CPUs.
const NEGLIGIBLE: f64 = 1e-100;

/// The constants of one [`adam`] step.
#[derive(Clone, Copy, Debug)]
pub struct AdamStep {
    /// The step size, with the correction for the averages' start at 0 already applied.
    pub rate: f64,
    /// How much of the average gradient is kept.
    pub mean_decay: f64,
    /// How much of the average squared gradient is kept.
    pub square_decay: f64,
    /// Added to the root of the average squared gradient before dividing by it.
    pub epsilon: f64,
    /// This times a parameter is added to its gradient.
    pub l2: f64,
}

#[inline(always)]
fn flush<S: Simd>(simd: S, values: f64x8<S>, below: f64) -> [f64; LANES] {
    values.abs().simd_lt(below).select(f64x8::splat(simd, 0.0), values).to_array()
}

#[inline(always)]
fn update<S: Simd>(simd: S, step: AdamStep, lanes: [[f64; LANES]; 4]) -> [[f64; LANES]; 3] {
    let parameter = f64x8::load_array(simd, lanes[0]);
    let gradient = f64x8::load_array(simd, lanes[3]) + parameter * step.l2;
    let mean =
        f64x8::load_array(simd, lanes[1]) * step.mean_decay + gradient * (1.0 - step.mean_decay);
    let square = f64x8::load_array(simd, lanes[2]) * step.square_decay
        + gradient * gradient * (1.0 - step.square_decay);
    let moved = parameter - mean * step.rate / (square.sqrt() + step.epsilon);
    [
        flush(simd, moved, NEGLIGIBLE),
        flush(simd, mean, NEGLIGIBLE),
        flush(simd, square, NEGLIGIBLE * NEGLIGIBLE),
    ]
}

/// Moves `parameters` one step against `gradient`, and updates the running averages of the gradient
/// (`means`) and of its square (`squares`).
pub fn adam(
    step: AdamStep,
    parameters: &mut [f64],
    means: &mut [f64],
    squares: &mut [f64],
    gradient: &[f64],
) {
    let len = parameters.len();
    assert!(means.len() == len && squares.len() == len && gradient.len() == len);
    let (parameters, parameters_rest) = parameters.as_chunks_mut::<LANES>();
    let (means, means_rest) = means.as_chunks_mut::<LANES>();
    let (squares, squares_rest) = squares.as_chunks_mut::<LANES>();
    let (gradient, gradient_rest) = gradient.as_chunks::<LANES>();
    let pad = |rest: &[f64]| std::array::from_fn(|lane| rest.get(lane).copied().unwrap_or(0.0));
    vectorised!(simd => {
        for (((p, m), s), g) in parameters.iter_mut().zip(means).zip(squares).zip(gradient) {
            [*p, *m, *s] = update(simd, step, [*p, *m, *s, *g]);
        }
        let padded = [pad(parameters_rest), pad(means_rest), pad(squares_rest), pad(gradient_rest)];
        let updated = update(simd, step, padded);
        for (rest, lanes) in [parameters_rest, means_rest, squares_rest].into_iter().zip(updated) {
            rest.copy_from_slice(&lanes[..rest.len()]);
        }
    });
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;
    use crate::level::tests::{at_every_level, random};

    #[test]
    fn a_step_follows_the_formula() {
        let step =
            AdamStep { rate: 0.01, mean_decay: 0.9, square_decay: 0.999, epsilon: 1e-8, l2: 0.1 };
        let start = random(21, 1.0, 1);
        let gradient = random(21, 1.0, 2);
        let moved = at_every_level(|| {
            let mut parameters = start.clone();
            adam(step, &mut parameters, &mut [0.5; 21], &mut [0.25; 21], &gradient);
            parameters
        });
        for ((moved, start), gradient) in moved.into_iter().zip(start).zip(gradient) {
            let g = gradient + 0.1 * start;
            let change = 0.01 * (0.45 + 0.1 * g) / ((0.24975 + 0.001 * g * g).sqrt() + 1e-8);
            assert_relative_eq!(moved, start - change, epsilon = 1e-14);
        }
    }
}
