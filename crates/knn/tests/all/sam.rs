//! SAM-kNN's two memories.

use knn::{KnnSettings, SamKnnSettings};
use rand::RngExt;
use stream::{Build, Classifier, Context, seeded_rng};

/// Test-then-train accuracy on points of a unit square that starts at `left`.
fn teach(model: &mut impl Classifier, rows: u32, left: f64, upper: usize) -> f64 {
    let mut rng = seeded_rng(rows.into());
    let mut right = 0;
    for _ in 0..rows {
        let x = [left + rng.random::<f64>(), rng.random()];
        let class = if x[1] > 0.5 { upper } else { 1 - upper };
        right += u32::from(model.predict_one(&x).unwrap() == Some(class));
        model.learn_one(&x, class).unwrap();
    }
    f64::from(right) / f64::from(rows)
}

#[test]
fn a_reversal_is_followed_far_sooner_than_a_window_empties() {
    fn after_reversal(settings: impl Build) -> f64 {
        let mut model = settings.build(&Context::numeric(2)).unwrap();
        teach(&mut model, 900, 0.0, 0);
        teach(&mut model, 100, 0.0, 1);
        teach(&mut model, 200, 0.0, 1)
    }
    assert!(after_reversal(SamKnnSettings::default().window(1000)) > 0.9);
    assert!(after_reversal(KnnSettings::default().window(1000)) < 0.3);
}

#[test]
fn what_nothing_contradicts_is_remembered_long_after_the_window() {
    let mut model = SamKnnSettings::default().window(400).build(&Context::numeric(2)).unwrap();
    teach(&mut model, 300, 0.0, 0);
    teach(&mut model, 1000, 10.0, 1);
    assert!(teach(&mut model, 30, 0.0, 0) > 0.8);
}
