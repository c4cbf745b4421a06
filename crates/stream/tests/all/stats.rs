//! The running statistics against direct computation.

use approx::assert_relative_eq;
use stream::Moments;

fn direct(values: &[f64]) -> (f64, f64) {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    (mean, values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / count)
}

#[test]
fn a_tiny_spread_survives_a_huge_mean() {
    let mut running = Moments::default();
    let mut fading = Moments::default();
    for value in [1e9 + 0.1, 1e9 + 0.2, 1e9 + 0.3].into_iter().cycle().take(3000) {
        running.add(value);
        fading.fade(0.999);
        fading.add(value);
        assert!([running, fading].iter().all(|m| m.variance() >= 0.0));
    }
    for moments in [running, fading] {
        assert_relative_eq!(moments.variance(), 0.02 / 3.0, max_relative = 1e-3);
    }
}

#[test]
fn weights_and_merges_equal_repeated_values() {
    let mut weighted = Moments::default();
    weighted.add_weighted(2.0, 3.0);
    weighted.merge(&[5.0, -1.0].into_iter().collect());
    weighted.merge(&Moments::default());
    let (mean, variance) = direct(&[2.0, 2.0, 2.0, 5.0, -1.0]);
    assert_relative_eq!(weighted.mean(), mean);
    assert_relative_eq!(weighted.variance(), variance);
    assert_relative_eq!(weighted.sample_variance(), variance * 5.0 / 4.0);
}

#[test]
fn impossible_moments_do_not_load() {
    let mut bytes = Vec::new();
    ciborium::into_writer(&[1.0, 0.0, -1.0], &mut bytes).unwrap();
    let refusal = ciborium::from_reader::<Moments, _>(bytes.as_slice()).unwrap_err();
    assert!(refusal.to_string().contains("damaged"));
}
