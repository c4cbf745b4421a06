//! Every model takes a row's weight as a weight, or says that it cannot.

use driftlearn::stream::{Error, Prediction, WeightedClassifier, seeded_rng};
use driftlearn::{Build, Classifier, Context, Model, ModelSpec, checkpoint};
use rand::RngExt;

/// Their answers rank the classes, and are no probabilities.
const UNCALIBRATED: [&str; 4] = ["no-change", "sgd", "perceptron", "pa"];

fn every_model() -> impl Iterator<Item = (String, Model)> {
    let learners = ModelSpec::learners().into_iter().map(|learner| learner.name.to_owned());
    let stages = ModelSpec::stages().into_iter().map(|stage| format!("{}+softmax", stage.name));
    let nested = ["arf:base=(scale+mlp),trees=3", "levbag:base=dwm,trees=2"].map(String::from);
    learners.chain(stages).chain(nested).map(|spec| {
        let model = spec.parse::<ModelSpec>().unwrap().build(&Context::numeric(2)).unwrap();
        (spec, model)
    })
}

#[test]
fn a_weight_of_zero_teaches_nothing() {
    for (spec, mut model) in every_model() {
        (0..40).for_each(|row| model.learn_one(&[f64::from(row), 1.0], row as usize % 2).unwrap());
        let before = checkpoint::to_bytes(&model).unwrap();
        model.learn_weighted(&[1e6, -3.0], 2, 0.0).unwrap();
        assert!(model.learn_weighted(&[1.0, 1.0], 0, -1.0).is_err(), "{spec}");
        assert!(checkpoint::to_bytes(&model).unwrap() == before, "{spec}");
    }
}

#[test]
fn weights_of_nine_to_one_give_such_odds_or_a_refusal() {
    let mut misses = Vec::new();
    for (spec, mut model) in every_model() {
        if !model.takes_weights() {
            let refusal = model.learn_weighted(&[1.0, 2.0], 0, 50.0);
            assert!(matches!(refusal, Err(Error::Unweighted)), "{spec}");
            continue;
        }
        let mut rng = seeded_rng(1);
        let mut answer = Prediction::new();
        let mut sum = 0.0;
        for pair in 0..2000 {
            let x = [rng.random(), rng.random()];
            let first = rng.random_range(0..2);
            for class in [first, 1 - first] {
                model.learn_weighted(&x, class, [0.4, 3.6][class]).unwrap();
            }
            model.predict_into(&[rng.random(), rng.random()], &mut answer).unwrap();
            sum += if pair >= 1000 { answer.probabilities()[1] } else { 0.0 };
        }
        let is_near = (0.86..0.93).contains(&(sum / 1000.0));
        misses
            .extend((!is_near && !UNCALIBRATED.contains(&&*spec)).then_some((spec, sum / 1000.0)));
    }
    assert_eq!(misses, []);
}
