//! The update rules against worked examples and finite differences.

use approx::assert_abs_diff_eq;
use linear::*;
use stream::conformance::Conformance;
use stream::{Build, Classifier, Context, Error, Prediction, WeightedClassifier};

fn flat(planes: &Planes) -> Vec<f64> {
    planes.iter().flat_map(|(weights, bias)| weights.iter().copied().chain([bias])).collect()
}

fn first_update(settings: impl Build<Model = MarginClassifier>, weight: f64) -> Vec<f64> {
    let mut model = settings.build(&Context::numeric(2)).unwrap();
    model.learn_weighted(&[1.0, 2.0], 1, weight).unwrap();
    flat(model.planes())
}

#[test]
fn worked_first_updates() {
    let pa = PassiveAggressiveSettings::default;
    for (found, expected) in [
        (first_update(SgdSettings::default(), 1.0), [10.0, 20.0, 10.0]),
        (first_update(PerceptronSettings::default(), 1.0), [1.0, 2.0, 1.0]),
        (first_update(pa(), 1.0), [0.2, 0.4, 0.2]),
        (first_update(pa().c(0.1).slack(Slack::Squared), 1.0), [0.1, 0.2, 0.1]),
        (first_update(PerceptronSettings::default(), 3.0), [3.0, 6.0, 3.0]),
        (first_update(pa(), 0.05), [0.05, 0.1, 0.05]),
        (first_update(SgdSettings::default(), 0.0), [0.0; 3]),
    ] {
        assert_abs_diff_eq!(found[..], expected, epsilon = 1e-9);
    }
}

#[test]
fn a_third_class_keeps_what_two_had_learned() {
    let mut model = PerceptronSettings::default().build(&Context::numeric(2)).unwrap();
    for (x, class) in [([1.0, 0.0], 1), ([0.0, 1.0], 0), ([0.0, 0.0], 2)] {
        model.learn_one(&x, class).unwrap();
    }
    assert_eq!(flat(model.planes()), [-1.0, 1.0, -1.0, 1.0, -1.0, -1.0, 0.0, 0.0, 1.0]);
}

#[test]
fn a_softmax_step_follows_the_gradient_of_the_log_loss() {
    let settings = SoftmaxSettings::default().step(Step::Constant);
    let mut model = settings.build(&Context::numeric(2)).unwrap();
    for (x, class) in [([1.0, 0.5], 0), ([-1.0, 2.0], 1), ([0.3, -1.0], 2)] {
        model.learn_one(&x, class).unwrap();
    }
    let x = [0.7, -0.4];
    let before = flat(model.planes());
    let loss = |index: usize, nudge: f64| {
        let mut values = before.clone();
        values[index] += nudge;
        let odds: Vec<f64> =
            values.chunks(3).map(|p| (p[0] * x[0] + p[1] * x[1] + p[2]).exp()).collect();
        -(odds[1] / odds.iter().sum::<f64>()).ln()
    };
    let mut answer = Prediction::new();
    model.predict_into(&x, &mut answer).unwrap();
    assert_abs_diff_eq!(-answer.probabilities()[1].ln(), loss(0, 0.0), epsilon = 1e-12);
    model.learn_one(&x, 1).unwrap();
    for (index, after) in flat(model.planes()).into_iter().enumerate() {
        let gradient = (loss(index, 1e-6) - loss(index, -1e-6)) / 2e-6;
        assert_abs_diff_eq!(after, before[index] - 0.2 * gradient, epsilon = 1e-8);
    }
}

#[test]
fn a_class_that_does_not_fit_the_budget_is_refused() {
    let mut model = SgdSettings::default().build(&Context::numeric(100).with_budget(5000)).unwrap();
    model.learn_one(&[1.0; 100], 3).unwrap();
    assert!(matches!(model.learn_one(&[1.0; 100], 9), Err(Error::OverBudget { .. })));
    assert!(model.n_classes() == 4 && model.memory_bytes() <= 5000);
}

#[test]
fn the_variants_conform() {
    let constant = SgdSettings::default().schedule(Schedule::Constant);
    Conformance::new(constant).needs_dense_rows().run().unwrap();
    let squared = PassiveAggressiveSettings::default().slack(Slack::Squared);
    Conformance::new(squared).needs_dense_rows().run().unwrap();
    for step in [Step::Adagrad, Step::Normalised, Step::Constant] {
        Conformance::new(SoftmaxSettings::default().step(step)).needs_dense_rows().run().unwrap();
    }
}
