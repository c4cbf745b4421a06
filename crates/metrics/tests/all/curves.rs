//! AUC and average precision, beside their definitions.

use approx::assert_abs_diff_eq;
use metrics::{Outcome, Period, Scorer, Scores};
use rand::RngExt;
use stream::{Rng, seeded_rng};

/// A probability of class 1, whether the row has that class, and its weight.
type Row = (f64, bool, f64);

fn outcome((probability, is_positive, weight): Row, positive: usize) -> Outcome {
    let answer = [1.0 - probability, probability];
    let outcome = Outcome::from_probabilities(is_positive.into(), &answer);
    outcome.weighted(weight).seeking(positive, &answer, Some(probability >= 0.5))
}

fn scores(rows: &[Row]) -> Scores {
    let mut scorer = Scorer::default();
    rows.iter().for_each(|&row| scorer.record(outcome(row, 1)).unwrap());
    scorer.scores()
}

fn exact(rows: &[Row]) -> [f64; 2] {
    let mut rows = rows.to_vec();
    rows.sort_by(|a, b| b.0.total_cmp(&a.0));
    let [mut positives, mut negatives, mut area, mut precisions] = [0.0; 4];
    for tied in rows.chunk_by(|a, b| a.0 == b.0) {
        let weight = |kind| tied.iter().filter(|row| row.1 == kind).map(|row| row.2).sum::<f64>();
        area += weight(false) * (positives + weight(true) / 2.0);
        positives += weight(true);
        negatives += weight(false);
        precisions += weight(true) * positives / (positives + negatives);
    }
    [area / (positives * negatives), precisions / positives]
}

#[test]
fn worked_example_with_a_tie_and_a_weight() {
    let found = scores(&[(0.1, false, 1.0), (0.4, false, 1.0), (0.4, true, 1.0), (0.8, true, 3.0)]);
    assert_eq!(found.auc(), Some(7.5 / 8.0));
    assert_eq!(found.average_precision(), Some((3.0 + 0.8) / 4.0));
    assert_eq!((found.search().precision(), found.search().recall()), (Some(1.0), Some(0.75)));
    assert_eq!(scores(&[(0.1, false, 1.0)]).auc(), None);
}

#[test]
fn many_rows_keep_them_close_in_little_memory() {
    type Draw = fn(f64, &mut Rng) -> Row;
    let streams: [Draw; 6] = [
        // A class of 0.2%.
        |_, rng| {
            let chance = 0.1 * rng.random::<f64>().powi(49);
            (chance, rng.random_bool(chance), 1.0)
        },
        // Probabilities that differ in their ninth digit.
        |_, rng| {
            let place: f64 = rng.random();
            (0.005 + 1e-9 * place, rng.random_bool(place), 1.0)
        },
        // Overconfident ones, with heavy-tailed weights.
        |_, rng| {
            let place: f64 = rng.random();
            let probability = 1.0 / (1.0 + (400.0 * (0.8 - place)).exp());
            (probability, rng.random_bool(place * place), 1.0 / (0.001 + rng.random::<f64>()))
        },
        // Few different ones.
        |_, rng| {
            let votes = f64::from(rng.random_range(0..=10)) / 10.0;
            (votes, rng.random_bool(0.3 * votes), 1.0)
        },
        // Ones that only rise.
        |time, rng| (time, rng.random_bool(0.1 * time), 1.0),
        // Ones that crowd into where there had been few.
        |time, rng| {
            let place: f64 = rng.random();
            (0.3 + (place - 0.3) * (1.0 - time).powi(8), rng.random_bool(place.powi(9)), 1.0)
        },
    ];
    for (number, draw) in streams.into_iter().enumerate() {
        let mut rng = seeded_rng(1);
        let rows = Vec::from_iter((0..200_000).map(|row| draw(f64::from(row) / 2e5, &mut rng)));
        let found = scores(&rows);
        let figures = [found.auc().unwrap(), found.average_precision().unwrap()];
        assert_abs_diff_eq!(figures[..], exact(&rows), epsilon = 0.001);
        assert!(serde_json::to_vec(&found).unwrap().len() < 300_000, "{number}");
    }
}

#[test]
fn the_other_of_two_classes_may_become_the_positive_one() {
    let mut rng = seeded_rng(1);
    let rows = Vec::from_iter((0..500).map(|_| {
        let chance = f64::from(rng.random_range(0..64)) / 64.0;
        (chance, rng.random_bool(chance), 1.0)
    }));
    let mut scorer = Scorer::default();
    let mut periods = [Period::default(), Period::default()];
    for (number, &row) in rows.iter().enumerate() {
        scorer.record(outcome(row, number / 250)).unwrap();
        periods[number / 250].add(&outcome(row, number / 250));
    }
    assert_eq!(scorer.scores().search().curve(), scores(&rows).search().curve());
    let joined = Period::joined(&periods).scores();
    assert_eq!((joined.auc(), joined.kappa()), (scores(&rows).auc(), scores(&rows).kappa()));
}

#[test]
fn a_rare_class_is_calibrated_by_its_own_probability() {
    let rows = Vec::from_iter((0..2000).map(|row| match row % 2 {
        0 => (0.002, row % 100 == 0, 1.0),
        _ => (0.038, row % 100 == 1, 1.0),
    }));
    let found = scores(&rows);
    assert_abs_diff_eq!(found.calibration().error().unwrap(), 0.0, epsilon = 1e-9);
    assert_abs_diff_eq!(found.telling_calibration().error().unwrap(), 0.018, epsilon = 1e-9);
}
