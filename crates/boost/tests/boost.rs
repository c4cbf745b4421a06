//! The trees as a classifier, and on another loss.

use boost::{BackgroundBooster, BoostSettings, Booster, LogLoss, NumberLoss};
use rand::RngExt;
use stream::conformance::Conformance;
use stream::{Build, Classifier, Context, Prediction, seeded_rng};

fn gauge(model: &impl Classifier, name: &str) -> f64 {
    model.gauges().into_iter().find(|gauge| gauge.name == name).unwrap().value
}

#[test]
fn conforms() {
    let settings = BoostSettings::default().window(1000).growth(32).trees(32).rate(0.3);
    Conformance::new(settings).smaller(20_000, 100).run().unwrap();
}

#[test]
fn the_squared_loss_finds_a_step_and_the_meaning_of_a_gap_in_any_unit() {
    for unit in [1e-6, 1e6] {
        let mut trees =
            Booster::new(&BoostSettings::default(), NumberLoss::Squared, &Context::numeric(2))
                .unwrap();
        let mut rng = seeded_rng(1);
        let truth = |x: f64| if x.is_nan() { 3.0 } else { f64::from(x > 0.5) };
        for row in 0..3000 {
            let x = if row % 10 == 0 { f64::NAN } else { rng.random() };
            let target = truth(x) + rng.random_range(-0.2..0.2);
            trees.learn(&[rng.random(), x], unit * target, 1.0).unwrap();
        }
        for x in [0.1, 0.9, f64::NAN] {
            let mut score = [0.0];
            trees.score(&[0.5, x], &mut score, &mut Prediction::new());
            assert!((score[0] / unit - truth(x)).abs() < 0.15, "{x}: {score:?}");
        }
    }
}

#[test]
fn trees_fade_fast_on_noise_and_slowly_on_a_clean_rule() {
    let decay = |is_noise: bool| {
        let mut model = BoostSettings::default().build(&Context::numeric(2)).unwrap();
        let mut rng = seeded_rng(1);
        for _ in 0..3000 {
            let x: [f64; 2] = rng.random();
            let class = if is_noise { rng.random() } else { x[0] > x[1] };
            model.learn_one(&x, class.into()).unwrap();
        }
        gauge(&model, "decay")
    };
    assert!(decay(true) > 0.03 && decay(false) < 0.005);
}

#[test]
fn a_third_class_leaves_the_first_two_apart_and_a_small_budget_shortens_the_window() {
    let context = Context::numeric(1).with_budget(200_000);
    let mut model = BoostSettings::default().growth(64).build(&context).unwrap();
    for row in 0..5000 {
        model.learn_one(&[f64::from(row % 2)], row as usize % 2).unwrap();
    }
    model.learn_one(&[9.0], 2).unwrap();
    assert_eq!([0.0, 1.0].map(|x| model.predict_one(&[x]).unwrap()), [Some(0), Some(1)]);
    assert!(model.memory_bytes() <= 200_000 && gauge(&model, "rows_kept") < 2000.0);
}

#[test]
fn one_telling_feature_is_found_among_a_thousand() {
    let mut model = BoostSettings::default().growth(64).build(&Context::numeric(1000)).unwrap();
    let mut rng = seeded_rng(1);
    let mut right = 0;
    for row in 0..1200 {
        let x = Vec::from_iter((0..1000).map(|_| rng.random::<f64>()));
        let class = usize::from(x[777] > 0.5);
        right += usize::from(row >= 1000 && model.predict_one(&x).unwrap() == Some(class));
        model.learn_one(&x, class).unwrap();
    }
    assert!(right > 190, "{right}");
}

#[test]
fn rows_that_stand_for_several_are_more_evidence_and_heavier_ones_are_not() {
    let score = |weight, rows| {
        let settings = BoostSettings::default().growth(8).l2(200.0);
        let booster = Booster::new(&settings, LogLoss::default(), &Context::numeric(1)).unwrap();
        let mut booster = BackgroundBooster::from(booster);
        for row in 0..200 {
            let class = f64::from(row % 2);
            booster.learn_drawn(&[class], class, weight, rows).unwrap();
        }
        let mut score = [0.0];
        booster.score(&[1.0], &mut score, &mut Prediction::new());
        score[0]
    };
    assert_eq!(score(4.0, 1.0), score(1.0, 1.0));
    assert!(score(1.0, 4.0) > 1.5 * score(1.0, 1.0));
}
