//! Type-2 sets against worked examples.

use approx::assert_abs_diff_eq;
use fuzzy::{IntervalGaussian, TypeReduction};

fn set(centre: &[f64], factor: &[f64]) -> IntervalGaussian {
    IntervalGaussian::new(centre.to_vec(), factor.to_vec(), 0.05).unwrap()
}

/// The bounds of two sets at `x`, then their log strengths, then their shares.
fn evaluate(sets: [IntervalGaussian; 2], x: &[f64]) -> Vec<f64> {
    let reduction = TypeReduction::new(0.5).unwrap();
    let bounds = sets.map(|set| set.log_membership(x).unwrap());
    let mut shares = [0.0; 2];
    reduction.shares(&mut bounds.concat(), 1, &mut shares);
    [
        &bounds.concat()[..],
        &bounds.map(|[lower, upper]| reduction.log_strength(lower, upper)),
        &shares,
    ]
    .concat()
}

#[test]
fn worked_example() {
    let sets = [set(&[0.0, 0.0], &[3.0, 4.0, 0.0, 2.0]), set(&[0.5, -0.5], &[2.0, 0.0, 0.0, 2.0])];
    let expected = [-0.18625, -0.045, -0.37, -0.17, -0.113133, -0.265008, 0.537896, 0.462104];
    assert_abs_diff_eq!(evaluate(sets, &[0.3, -0.2])[..], expected, epsilon = 1e-6);
}

#[test]
fn shares_survive_memberships_too_small_for_a_float() {
    let narrow: Vec<f64> =
        (0..64 * 64).map(|index| if index % 65 == 0 { 10.0 } else { 0.0 }).collect();
    let found = evaluate([set(&[0.0; 64], &narrow), set(&[0.001; 64], &narrow)], &[1.0; 64]);
    assert_abs_diff_eq!(
        found[4..],
        [-2888.693147, -2882.616347, 0.002290, 0.997710],
        epsilon = 1e-6
    );
}

#[test]
fn a_block_gives_the_bits_of_its_points_and_no_uncertainty_gives_a_gaussian() {
    let plain = IntervalGaussian::new(vec![0.1, 0.2], vec![3.0, 4.0, -1.0, 2.0], 0.0).unwrap();
    let columns: Vec<f64> = (0..2 * 19).map(|index| f64::from(index * index % 23) / 7.0).collect();
    let mut bounds = [0.0; 2 * 19];
    plain.log_memberships(&columns, &mut bounds, &mut [0.0; 4 * 19]);
    for point in 0..19 {
        let x = columns[point];
        let y = columns[19 + point];
        assert_eq!(plain.log_membership(&[x, y]).unwrap(), [bounds[point], bounds[19 + point]]);
        let x = x - 0.1;
        let y = y - 0.2;
        assert_abs_diff_eq!(
            bounds[point],
            -0.5 * (10.0 * x * x + 20.0 * x * y + 20.0 * y * y),
            epsilon = 1e-9
        );
    }
}

#[test]
fn impossible_sets_are_refused() {
    assert!(IntervalGaussian::new(vec![0.0; 2], vec![1.0; 3], 0.05).is_err());
    assert!(IntervalGaussian::new(vec![f64::NAN], vec![1.0], 0.05).is_err());
    assert!(
        IntervalGaussian::new(vec![0.0], vec![1.0], -1.0).is_err()
            && TypeReduction::new(0.0).is_err()
    );
}
