//! What the regressors' answers and intervals mean.

use driftlearn::eval::{Evaluator, Protocol, Stamp};
use driftlearn::metrics::{NumberOutcome, NumberScores};
use driftlearn::stream::{Example, Features, Moments, Regression, Rng, TaskKind, seeded_rng};
use driftlearn::{
    BuildRegressor, Context, ModelSpec, NumberModel, Prediction, Regressor, Source, StreamSpec,
};
use rand::RngExt;

fn build(spec: &str, context: &Context) -> NumberModel {
    spec.parse::<ModelSpec>().unwrap().build_regressor(context).unwrap()
}

/// A model of one feature from 0 to 1, whose targets are drawn for it.
fn taught(spec: &str, rows: usize, draw: impl Fn(f64, &mut Rng) -> f64) -> NumberModel {
    let mut model = build(spec, &Context::numeric(1));
    let mut rng = seeded_rng(1);
    for _ in 0..rows {
        let x = rng.random();
        model.learn_one(&[x], draw(x, &mut rng)).unwrap();
    }
    model
}

fn stale_answer(model: &NumberModel, x: f64) -> [f64; 3] {
    let mut answer = Prediction::new();
    model.predict_into(Features::from(&[x][..]).aged(Features::STALE), &mut answer).unwrap();
    answer.probabilities().try_into().unwrap()
}

/// The mean answer for features from `start` to half a unit more.
fn mean_answer(model: &NumberModel, start: f64) -> f64 {
    let places = (5..45).map(|step| start + f64::from(step) / 100.0);
    Moments::from_iter(places.map(|x| stale_answer(model, x)[0])).mean()
}

/// The outcomes of the later three quarters of a stream.
fn outcomes(spec: &str, stream: &str, rows: u64, protocol: Protocol) -> Vec<NumberOutcome> {
    let mut source = stream.parse::<StreamSpec>().unwrap().generator(1).unwrap().limit(rows);
    let mut model = build(spec, &Context::new(source.schema()));
    let protocol = protocol.warmup(rows / 4);
    let width = source.schema().width();
    let mut evaluator = Evaluator::<Regression>::for_task(&protocol, &model, width).unwrap();
    while let Some(row) = source.next_row().unwrap() {
        evaluator.add(row.x.into(), row.number, Stamp::default()).unwrap();
    }
    let mut outcomes = Vec::new();
    evaluator.finish(&mut model, |answer| outcomes.extend(answer.outcome)).unwrap();
    outcomes
}

fn scores(outcomes: &[NumberOutcome]) -> NumberScores {
    let mut scores = NumberScores::default();
    outcomes.iter().for_each(|outcome| scores.record(outcome).unwrap());
    scores
}

#[test]
fn the_absolute_loss_finds_the_median_and_the_squared_one_the_mean() {
    // Most rows sell nothing. The means of the two halves are 5 and 20.
    let sales = |x: f64, rng: &mut Rng| {
        100.0 * f64::from(rng.random_bool([0.05, 0.2][usize::from(x > 0.5)]))
    };
    for name in ["auto", "boost"] {
        let means = taught(&format!("{name}:loss=squared"), 8000, sales);
        let [low, high] = [0.0, 0.5].map(|start| mean_answer(&means, start));
        assert!((3.0..7.0).contains(&low) && (16.0..24.0).contains(&high), "{name}: {low} {high}");
        let median = mean_answer(&taught(name, 8000, sales), 0.5);
        assert!(median < 4.0, "{name}: {median}");
    }
}

#[test]
fn intervals_hold_nine_in_ten_under_drift_however_late_the_labels_are() {
    let stream = "friedman:to=(friedman:turn=3,deviation=4),at=3000";
    let protocols = || {
        [Protocol::default(), Protocol::default().batch(Some(200)), Protocol::default().delay(300)]
    };
    for (spec, stream) in
        [("linear", stream), ("arf:trees=3", stream), ("last", "demand"), ("auto", "demand")]
    {
        for protocol in protocols() {
            let coverage =
                scores(&outcomes(spec, stream, 8000, protocol.clone())).coverage().unwrap();
            assert!((0.87..0.93).contains(&coverage), "{spec}, {protocol:?}: {coverage}");
        }
    }
}

#[test]
fn intervals_are_wider_where_the_errors_are_larger() {
    let noisy =
        |x: f64, rng: &mut Rng| rng.random_range(-1.0..1.0) * if x > 0.5 { 10.0 } else { 1.0 };
    let model = taught("linear", 6000, noisy);
    let [calm, rough] =
        [0.2, 0.8].map(|x| stale_answer(&model, x)).map(|[_, low, high]| high - low);
    assert!((1.4..2.8).contains(&calm) && (14.0..22.0).contains(&rough), "{calm} {rough}");
}

#[test]
fn a_stale_answer_has_a_wider_interval_even_if_all_labels_came_at_once() {
    let mut model = build("auto", &Context::numeric(1));
    let mut rng = seeded_rng(1);
    let mut level = 0.0;
    for _ in 0..6000 {
        level = 0.98 * level + rng.random_range(-1.0..1.0);
        model.learn_one(&[rng.random()], level).unwrap();
    }
    let mut fresh = Prediction::new();
    model.predict_into([0.5][..].into(), &mut fresh).unwrap();
    let ([low, high], [_, stale_low, stale_high]) =
        (fresh.interval().unwrap(), stale_answer(&model, 0.5));
    // Nine in ten steps lie within 1.8, and nine in ten levels within 9.5.
    assert!(high - low < 3.0 && stale_high - stale_low > 6.0, "{fresh:?} {stale_low} {stale_high}");
}

#[test]
fn auto_gains_by_fresh_labels_and_beats_the_baselines_without_them() {
    let at_once = scores(&outcomes("auto", "demand", 5000, Protocol::default()));
    let weekly = scores(&outcomes("auto", "demand", 5000, Protocol::default().batch(Some(168))));
    assert!(at_once.mae() < weekly.mae().map(|mae| 0.8 * mae), "{at_once:?} {weekly:?}");
    assert!(at_once.mae() < at_once.last_mae().map(|mae| 0.6 * mae), "{at_once:?}");
    assert!(weekly.mae() < weekly.mean_mae().map(|mae| 0.4 * mae), "{weekly:?}");
}

#[test]
fn auto_and_the_forest_recover_from_a_sudden_drift() {
    for spec in ["auto", "arf"] {
        let late_error = |stream: &str| {
            let outcomes = outcomes(spec, stream, 12_000, Protocol::default());
            scores(&outcomes[outcomes.len() - 1000..]).mae().unwrap()
        };
        let ratio = late_error("friedman:to=(friedman:turn=5),at=9000") / late_error("friedman");
        assert!(ratio < 1.5, "{spec}: {ratio}");
    }
}

#[test]
fn a_row_counts_by_its_weight() {
    for learner in ModelSpec::regressors().iter().filter(|learner| learner.name != "last") {
        let has_loss = learner.keys.iter().any(|key| key.name == "loss");
        let spec = format!("{}{}", learner.name, if has_loss { ":loss=squared" } else { "" });
        let mut model = build(&spec, &Context::numeric(1));
        let mut rng = seeded_rng(1);
        let mut teach = |target: f64, weight: f64| {
            let x = [rng.random()];
            model.learn_example(Example::new(x[..].into(), target, None).weighted(weight))
        };
        if learner.name == "escn" {
            assert!(teach(1.0, 2.0).is_err());
            continue;
        }
        let mut order = seeded_rng(2);
        for _ in 0..3000 {
            if order.random() { teach(10.0, 1.8) } else { teach(0.0, 0.2) }.unwrap();
        }
        let mean = mean_answer(&model, 0.25);
        assert!((8.2..9.6).contains(&mean), "{spec}: {mean}");
    }
}

#[test]
fn a_spec_that_cannot_do_a_task_says_so() {
    let refusal =
        |spec: &str, task| spec.parse::<ModelSpec>().unwrap().check_task(task).unwrap_err();
    for spec in ["gnb", "reset+linear", "arf:base=(scale+pa)", "auto:expert=ht", "ht:leaves=bayes"]
    {
        let text = refusal(spec, TaskKind::Regress).to_string();
        assert!(text.contains("cannot predict a number; these can: auto, boost, linear"), "{text}");
    }
    for spec in ["scale+linear", "auto:loss=squared", "dwm:base=mean"] {
        assert!(
            refusal(spec, TaskKind::Classify).to_string().contains("cannot classify"),
            "{spec}"
        );
    }
}

/// The late MAE on a line with little noise, of whose first targets some are replaced.
fn error_after(spec: &str, seed: u64, replace: impl Fn(usize, f64) -> Option<f64>) -> f64 {
    let mut model = build(spec, &Context::numeric(1));
    let mut rng = seeded_rng(seed);
    let mut errors = Moments::default();
    for row in 0..2000 {
        let x: f64 = (0..3).map(|_| rng.random_range(-1.0..1.0)).sum();
        let noise = rng.random_range(-0.5..0.5);
        let target = replace(row, noise).unwrap_or(20.0 + 3.0 * x + noise);
        if row >= 1700 {
            errors.add((model.predict_one(&[x]).unwrap().unwrap() - target).abs());
        }
        model.learn_one(&[x], target).unwrap();
    }
    errors.mean()
}

#[test]
fn auto_recovers_from_a_shift_of_level() {
    for seed in 0..6 {
        let error = error_after("auto", seed, |row, noise| (row < 300).then_some(5.0 + noise));
        assert!(error < 0.6, "{seed}: {error}");
    }
}

#[test]
fn a_wild_target_among_constant_ones_is_got_over() {
    for spec in ["auto:loss=squared", "linear", "knn"] {
        for (constant, place) in [(20.0, 50), (20.0, 90), (0.0, 50), (0.0, 90)] {
            let first = |row, _| (row < 100).then_some(if row == place { 2e7 } else { constant });
            let error = error_after(spec, 1, first);
            assert!(error < 1.5, "{spec}, {constant}, {place}: {error}");
        }
    }
}
