//! How much predictions differ between neighbouring rows.

use kernels::{exp_all, multiply};
use stream::Rows;

/// The graph Laplacian's measure of how unevenly `values` vary over `points`, which have a row each.
/// It adds `scale` times its gradient by the values to `gradient`.
///
/// Two points are joined with weight exp(-d² / τ), where τ is the mean squared distance to a nearest
/// neighbour. The measure is half the weighted sum of squared differences over all ordered pairs,
/// divided by a point's mean total weight. It takes time quadratic, and memory linear, in the rows.
pub fn roughness(points: Rows<'_>, values: Rows<'_>, scale: f64, gradient: &mut [f64]) -> f64 {
    let count = points.len();
    assert!(values.len() == count && gradient.len() == values.values().len());
    if count < 2 {
        return 0.0;
    }
    let mut columns = Vec::new();
    let mut links = vec![0.0; count];
    points.columns_into(&mut columns);
    let distances_from = |row: usize, out: &mut [f64]| {
        out.fill(0.0);
        for (column, own) in columns.chunks_exact(count).zip(points.row(row)) {
            out.iter_mut()
                .zip(column)
                .for_each(|(sum, other)| *sum += (other - own) * (other - own));
        }
        out[row] = f64::INFINITY;
    };
    let nearest = (0..count).map(|row| {
        distances_from(row, &mut links);
        links.iter().fold(f64::INFINITY, |least, &next| if next < least { next } else { least })
    });
    let sharpness = 1.0 / (nearest.sum::<f64>() / count as f64).max(1e-12);

    // Row i of the Laplacian times the values: Σ_j A_ij (v_i - v_j).
    let mut pulls = vec![0.0; gradient.len()];
    let mut total_weight = 0.0;
    for (row, pull) in pulls.chunks_mut(values.width().max(1)).enumerate() {
        distances_from(row, &mut links);
        links.iter_mut().for_each(|link| *link *= -sharpness);
        exp_all(&mut links);
        let degree: f64 = links.iter().sum();
        multiply(&links, values.values(), values.width(), pull);
        pull.iter_mut().zip(values.row(row)).for_each(|(pull, own)| *pull = degree * own - *pull);
        total_weight += degree;
    }
    if total_weight == 0.0 {
        return 0.0;
    }
    let mean_degree = total_weight / count as f64;
    kernels::add_scaled(gradient, 2.0 * scale / mean_degree, &pulls);
    kernels::dot(&pulls, values.values()) / mean_degree
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn worked_example_and_finite_differences() {
        let measure = |values: &[f64]| {
            let mut gradient = [0.0; 6];
            (
                roughness(
                    Rows::new(&[0.0, 1.0, 3.0], 1).unwrap(),
                    Rows::new(values, 2).unwrap(),
                    1.0,
                    &mut gradient,
                ),
                gradient,
            )
        };
        let values = [0.9, 0.1, 0.6, 0.4, 0.2, 0.8];
        let (loss, gradient) = measure(&values);
        assert_abs_diff_eq!(loss, 0.325448, epsilon = 1e-6);
        let by_first_logit =
            [0, 2, 4].map(|at| values[at] * values[at + 1] * (gradient[at] - gradient[at + 1]));
        assert_abs_diff_eq!(by_first_logit[..], [0.136070, -0.244455, -0.078932], epsilon = 1e-6);
        for (index, found) in gradient.into_iter().enumerate() {
            let nudged = |by| {
                let mut values = values;
                values[index] += by;
                measure(&values).0
            };
            assert_abs_diff_eq!(found, (nudged(1e-6) - nudged(-1e-6)) / 2e-6, epsilon = 1e-8);
        }
    }
}
