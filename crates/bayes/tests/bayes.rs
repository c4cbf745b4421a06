//! Naive Bayes against its formulas.

use approx::assert_relative_eq;
use bayes::{GaussianNbSettings, MultinomialNbSettings};
use stream::conformance::Conformance;
use stream::{Build, Classifier, Context, FeatureKind, Prediction, WeightedClassifier};

fn odds_of_one(model: &impl Classifier, x: &[f64]) -> f64 {
    let mut answer = Prediction::new();
    model.predict_into(x, &mut answer).unwrap();
    answer.probabilities()[1] / answer.probabilities()[0]
}

#[test]
fn gaussian_odds_multiply_prior_density_and_category() {
    let shape = vec![FeatureKind::Numeric, FeatureKind::NOMINAL].into();
    let settings = GaussianNbSettings::default().smoothing(0.0);
    let mut model = settings.build(&Context::numeric(2).with_shape(shape)).unwrap();
    // Class 0: mean 0, variance 1, weight 2. Class 1: mean 3, variance 4, weight 4.
    for (x, class, weight) in
        [([-1.0, 0.0], 0, 1.0), ([1.0, 0.0], 0, 1.0), ([1.0, 0.0], 1, 2.0), ([5.0, 1.0], 1, 2.0)]
    {
        model.learn_weighted(&x, class, weight).unwrap();
    }
    let prior = 2.0;
    let density = 0.5 * (2.0_f64 - 0.125).exp();
    let category = (3.0 / 6.0) / (1.0 / 4.0);
    assert_relative_eq!(
        odds_of_one(&model, &[2.0, 1.0]),
        prior * density * category,
        epsilon = 1e-12
    );
    assert_relative_eq!(odds_of_one(&model, &[f64::NAN, 1.0]), prior * category, epsilon = 1e-12);
    assert_relative_eq!(odds_of_one(&model, &[2.0, 7.0]), prior * density, epsilon = 1e-12);
}

#[test]
fn a_thousand_features_neither_underflow_nor_overflow() {
    for spread in [1e-3, 1e3] {
        let mut model = GaussianNbSettings::default().build(&Context::numeric(1000)).unwrap();
        for (value, class) in [(-1.0, 0), (1.0, 0), (0.0, 1), (2.0, 1)] {
            model.learn_one(&[value * spread; 1000], class).unwrap();
        }
        let odds = odds_of_one(&model, &[0.501 * spread; 1000]);
        assert_relative_eq!(odds, 1.0_f64.exp(), max_relative = 1e-6);
    }
}

#[test]
fn multinomial_odds_follow_the_smoothed_shares() {
    let mut model = MultinomialNbSettings::default().build(&Context::numeric(2)).unwrap();
    for (x, class) in [([3.0, 1.0], 0), ([0.0, 2.0], 1), ([-5.0, f64::NAN], 1)] {
        model.learn_one(&x, class).unwrap();
    }
    let expected = 2.0 * (0.25 * 0.75 * 0.75) / (2.0 / 3.0 / 9.0);
    assert_relative_eq!(odds_of_one(&model, &[1.0, 2.0]), expected, epsilon = 1e-12);
    assert_eq!(model.gauges()[0].value, 1.0);
}

#[test]
fn categories_stop_at_the_budget() {
    let context = Context::numeric(0).with_shape(vec![FeatureKind::NOMINAL; 20].into());
    let mut model = GaussianNbSettings::default().build(&context.with_budget(20_000)).unwrap();
    for code in 0..1000 {
        model.learn_one(&[f64::from(code); 20], (code % 2) as usize).unwrap();
    }
    assert!(model.memory_bytes() <= 10_000);
    assert_eq!(model.predict_one(&[3.0; 20]).unwrap(), Some(1));
}

#[test]
fn gaussian_conforms() {
    Conformance::new(GaussianNbSettings::default()).run().unwrap();
}
