//! Products of vectors and row-major matrices.

use fearless_simd::{f64x8, prelude::*};

use crate::LANES;
use crate::level::vectorised;

/// Adds the lanes in one fixed order, whatever the register width.
#[inline(always)]
pub(crate) fn sum_lanes<S: Simd>(lanes: f64x8<S>) -> f64 {
    let [a, b, c, d, e, f, g, h] = lanes.to_array();
    ((a + e) + (c + g)) + ((b + f) + (d + h))
}

#[inline(always)]
fn dot_short(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).fold(0.0, |sum, (a, b)| sum + a * b)
}

#[inline(always)]
pub(crate) fn dot_lanes<S: Simd>(simd: S, a: &[f64], b: &[f64]) -> f64 {
    if a.len() < LANES {
        return dot_short(a, b);
    }
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sums = f64x8::splat(simd, 0.0);
    for (a, b) in a.iter().zip(b) {
        sums += f64x8::load_array_ref(simd, a) * f64x8::load_array_ref(simd, b);
    }
    sum_lanes(sums) + dot_short(a_rest, b_rest)
}

#[inline(always)]
fn add_scaled_short(target: &mut [f64], factor: f64, source: &[f64]) {
    target.iter_mut().zip(source).for_each(|(target, source)| *target += source * factor);
}

#[inline(always)]
pub(crate) fn add_scaled_lanes<S: Simd>(simd: S, target: &mut [f64], factor: f64, source: &[f64]) {
    let (target, target_rest) = target.as_chunks_mut::<LANES>();
    let (source, source_rest) = source.as_chunks::<LANES>();
    for (target, source) in target.iter_mut().zip(source) {
        let scaled = f64x8::load_array_ref(simd, source) * factor;
        *target = (f64x8::load_array_ref(simd, target) + scaled).to_array();
    }
    add_scaled_short(target_rest, factor, source_rest);
}

/// The dot product.
#[inline]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    assert_eq!(a.len(), b.len());
    if a.len() < LANES { dot_short(a, b) } else { vectorised!(simd => dot_lanes(simd, a, b)) }
}

/// `target += factor * source`.
#[inline]
pub fn add_scaled(target: &mut [f64], factor: f64, source: &[f64]) {
    assert_eq!(target.len(), source.len());
    if target.len() < LANES {
        add_scaled_short(target, factor, source);
    } else {
        vectorised!(simd => add_scaled_lanes(simd, target, factor, source));
    }
}

/// `out[i] = row i of matrix · x`: a dense layer whose weights are stored output by output.
pub fn dot_rows(matrix: &[f64], x: &[f64], out: &mut [f64]) {
    assert_eq!(matrix.len(), x.len() * out.len());
    vectorised!(simd => for (row, out) in out.iter_mut().enumerate() {
        *out = dot_lanes(simd, &matrix[row * x.len()..][..x.len()], x);
    });
}

/// `out += Σ x[i] * row i of matrix`: a dense layer whose weights are stored input by input, which
/// needs no sum across lanes and so is the faster layout for many outputs.
pub fn add_weighted_rows(matrix: &[f64], x: &[f64], out: &mut [f64]) {
    assert_eq!(matrix.len(), x.len() * out.len());
    vectorised!(simd => add_weighted_rows_lanes(simd, matrix, x, out));
}

#[inline(always)]
fn add_weighted_rows_lanes<S: Simd>(simd: S, matrix: &[f64], x: &[f64], out: &mut [f64]) {
    let width = out.len();
    let Some(last) = width.checked_sub(LANES) else {
        for (column, out) in out.iter_mut().enumerate() {
            let rows = x.iter().enumerate();
            *out =
                rows.fold(*out, |sum, (row, weight)| sum + matrix[row * width + column] * weight);
        }
        return;
    };
    // The last eight outputs may overlap the eight before; both passes give those the same value.
    let ending = weighted_lanes(simd, matrix, x, out, last);
    let paired = last - last % (2 * LANES);
    for first in (0..paired).step_by(2 * LANES) {
        let (low, high) = out[first..][..2 * LANES].split_at_mut(LANES);
        let mut left = f64x8::from_slice(simd, low);
        let mut right = f64x8::from_slice(simd, high);
        for (row, &weight) in x.iter().enumerate() {
            let (low, high) = matrix[row * width + first..][..2 * LANES].split_at(LANES);
            left += f64x8::from_slice(simd, low) * weight;
            right += f64x8::from_slice(simd, high) * weight;
        }
        left.store_slice(low);
        right.store_slice(high);
    }
    for first in (paired..last).step_by(LANES) {
        weighted_lanes(simd, matrix, x, out, first).store_slice(&mut out[first..][..LANES]);
    }
    ending.store_slice(&mut out[last..]);
}

#[inline(always)]
fn weighted_lanes<S: Simd>(
    simd: S,
    matrix: &[f64],
    x: &[f64],
    out: &[f64],
    first: usize,
) -> f64x8<S> {
    let mut sums = f64x8::from_slice(simd, &out[first..][..LANES]);
    for (row, &weight) in x.iter().enumerate() {
        sums += f64x8::from_slice(simd, &matrix[row * out.len() + first..][..LANES]) * weight;
    }
    sums
}

/// `out = left * right`, where `right` and `out` have `columns` columns.
///
/// A column's result does not depend on the others or on their number. So with a data row in each
/// column, a block gives the bits that its rows would give one by one.
pub fn multiply(left: &[f64], right: &[f64], columns: usize, out: &mut [f64]) {
    out.fill(0.0);
    let Some(inner) = right.len().checked_div(columns) else { return };
    assert!(right.len() == inner * columns && left.len() * columns == out.len() * inner);
    vectorised!(simd => for (row, out) in out.chunks_exact_mut(columns).enumerate() {
        add_weighted_rows_lanes(simd, right, &left[row * inner..][..inner], out);
    });
}

/// `matrix[i][j] += left[i] * right[j]`: a dense layer's gradient, or a rank-one update.
pub fn add_outer(matrix: &mut [f64], left: &[f64], right: &[f64]) {
    assert_eq!(matrix.len(), left.len() * right.len());
    vectorised!(simd => for (row, &factor) in left.iter().enumerate() {
        add_scaled_lanes(simd, &mut matrix[row * right.len()..][..right.len()], factor, right);
    });
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;
    use crate::level::tests::{at_every_level, random};

    #[test]
    fn products_match_plain_loops_at_every_size() {
        for (rows, columns) in [(0, 3), (3, 0), (1, 1), (5, 7), (3, 8), (9, 17), (20, 100)] {
            let matrix = random(rows * columns, 1.0, 1);
            let down = random(rows, 1.0, 2);
            let across = random(columns, 1.0, 3);
            let at = |row: usize, column: usize| matrix[row * columns + column];
            let into = |start: &[f64], kernel: &dyn Fn(&mut [f64])| {
                at_every_level(|| {
                    let mut out = start.to_vec();
                    kernel(&mut out);
                    out
                })
            };

            let dots = into(&down, &|out| dot_rows(&matrix, &across, out));
            for (row, &found) in dots.iter().enumerate() {
                let expected: f64 = (0..columns).map(|c| at(row, c) * across[c]).sum();
                assert_abs_diff_eq!(found, expected, epsilon = 1e-13);
                assert_eq!(found, dot(&matrix[row * columns..][..columns], &across));
            }
            let sums = into(&across, &|out| add_weighted_rows(&matrix, &down, out));
            for (column, &found) in sums.iter().enumerate() {
                let expected: f64 = (0..rows).map(|r| at(r, column) * down[r]).sum();
                assert_abs_diff_eq!(found, across[column] + expected, epsilon = 1e-13);
            }
            let twice = [&down[..], &down].concat();
            let product = into(&[&across[..], &across].concat(), &|out| {
                multiply(&twice, &matrix, columns, out)
            });
            for (index, &found) in product.iter().enumerate() {
                assert_eq!(
                    found,
                    (0..rows).fold(0.0, |sum, r| sum + at(r, index % columns) * down[r])
                );
            }
            let updated = into(&matrix, &|out| add_outer(out, &down, &across));
            for (index, &found) in updated.iter().enumerate() {
                assert_eq!(found, matrix[index] + down[index / columns] * across[index % columns]);
            }
            let tripled = into(&across, &|out| add_scaled(out, 2.0, &across));
            assert!(tripled.iter().zip(&across).all(|(found, value)| *found == 3.0 * value));
        }
    }
}
