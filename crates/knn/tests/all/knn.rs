//! The classifier against a search by sorting.

use knn::KnnSettings;
use rand::RngExt;
use stream::conformance::Conformance;
use stream::{Build, Classifier, Context, Prediction, seeded_rng};

#[test]
fn votes_equal_those_of_a_full_sort() {
    let mut rng = seeded_rng(1);
    let mut answer = Prediction::new();
    for (k, window) in [(1, 1), (3, 10), (5, 37), (20, 64), (9, 4)] {
        let mut model =
            KnnSettings::default().k(k).window(window).build(&Context::numeric(3)).unwrap();
        let mut rows: Vec<([f64; 3], usize)> = Vec::new();
        for _ in 0..200 {
            // Few distinct values, so that ties are common.
            let mut point = || [(); 3].map(|()| f64::from(rng.random_range(0..4)));
            let x = point();
            let query = point();
            rows.insert(0, (x, rng.random_range(0..3)));
            rows.truncate(window);
            model.learn_one(&x, rows[0].1).unwrap();

            let mut sorted = rows.clone();
            sorted.sort_by_key(|(x, _)| {
                (0..3).map(|f| (x[f] - query[f]).powi(2)).sum::<f64>() as u32
            });
            sorted.truncate(k);
            let share = |class| {
                sorted.iter().filter(|row| row.1 == class).count() as f64 / sorted.len() as f64
            };
            model.predict_into(&query, &mut answer).unwrap();
            assert_eq!(
                answer.probabilities(),
                (0..model.n_classes()).map(share).collect::<Vec<_>>()
            );
        }
    }
}

#[test]
fn a_window_too_large_for_the_budget_shrinks_to_it() {
    let settings = KnnSettings::default().window(usize::MAX);
    let mut model = settings.build(&Context::numeric(10).with_budget(10_000)).unwrap();
    (0..500).for_each(|row| model.learn_one(&[f64::from(row); 10], 0).unwrap());
    assert!((8000..=10_000).contains(&model.memory_bytes()));
    assert_eq!(model.gauges()[0].value, 96.0);
}

#[test]
fn conforms() {
    Conformance::new(KnnSettings::default().window(101)).needs_dense_rows().run().unwrap();
}
