//! The classic learners against scikit-learn 1.9 on 300 rows of the weather data.
//!
//! Those rows are other people's and are not in the repository, so these tests run only on request:
//! set `DRIFTLEARN_REFERENCE` to the folder with `classifiers.json` and its inputs, and pass `--ignored`.

use std::path::PathBuf;

use approx::assert_relative_eq;
use driftlearn::bayes::{GaussianNbSettings, MultinomialNbSettings};
use driftlearn::linear::*;
use driftlearn::sources::{ReadOptions, Reader};
use driftlearn::{Build, Classifier, Context, Prediction, Source};
use serde_json::{Value, from_value};

fn path(name: &str) -> PathBuf {
    PathBuf::from(
        std::env::var_os("DRIFTLEARN_REFERENCE").expect("DRIFTLEARN_REFERENCE is not set"),
    )
    .join(name)
}

/// Replays an entry, comparing each prediction and `figure` with the column of that name. Gives the
/// trained model and the state that it should have.
fn replay<B: Build>(
    name: &str,
    settings: B,
    column: &str,
    figure: impl Fn(&B::Model, &[f64]) -> f64,
) -> (B::Model, Value) {
    let entries: Value =
        serde_json::from_slice(&std::fs::read(path("classifiers.json")).unwrap()).unwrap();
    let entry = &entries[name];
    let mut reader =
        Reader::open(path(entry["input"].as_str().unwrap()), &ReadOptions::default()).unwrap();
    let mut model = settings.build(&Context::new(reader.schema())).unwrap();
    let (mut index, mut compared) = (0, 0);
    while let Some(row) = reader.next_row().unwrap() {
        let x = row.x.to_vec();
        let code = row.class.unwrap();
        if let Some(expected) = entry[column][index].as_f64() {
            assert_relative_eq!(figure(&model, &x), expected, epsilon = 1e-9, max_relative = 1e-9);
            // scikit-learn is told both classes beforehand; we never name one that has not come yet.
            if model.n_classes() == 2 {
                assert_eq!(
                    entry["predictions"][index],
                    model.predict_one(&x).unwrap().unwrap(),
                    "{name}, row {index}"
                );
                compared += 1;
            }
        }
        model.learn_one(&x, reader.schema().classes[code].parse().unwrap()).unwrap();
        index += 1;
    }
    assert!(compared > 290);
    (model, entry["final"].clone())
}

fn assert_close(found: impl IntoIterator<Item = f64>, expected: &Value) {
    let (found, expected): (Vec<f64>, Vec<f64>) =
        (found.into_iter().collect(), from_value(expected.clone()).unwrap());
    assert_relative_eq!(found[..], expected[..], epsilon = 1e-9, max_relative = 1e-9);
}

fn probability_of_one(model: &impl Classifier, x: &[f64]) -> f64 {
    let mut answer = Prediction::new();
    model.predict_into(x, &mut answer).unwrap();
    answer.probabilities()[1]
}

fn compare_linear(name: &str, settings: impl Build<Model = MarginClassifier>) {
    let (model, expected) = replay(name, settings, "decision", |model, x| {
        model
            .planes()
            .iter()
            .map(|(weights, bias)| driftlearn::kernels::dot(weights, x) + bias)
            .sum()
    });
    let (weights, bias) = model.planes().iter().next().unwrap();
    assert_close(weights.to_vec(), &expected["coef"]);
    assert_relative_eq!(bias, expected["intercept"].as_f64().unwrap(), epsilon = 1e-9);
}

#[test]
#[ignore = "needs third-party data"]
fn linear_models() {
    compare_linear("sgd_hinge_constant", SgdSettings::default().schedule(Schedule::Constant));
    compare_linear("sgd_hinge_optimal", SgdSettings::default());
    compare_linear("perceptron", PerceptronSettings::default());
    compare_linear("passive_aggressive_1", PassiveAggressiveSettings::default());
    compare_linear(
        "passive_aggressive_2",
        PassiveAggressiveSettings::default().slack(Slack::Squared),
    );
}

#[test]
#[ignore = "needs third-party data"]
fn naive_bayes() {
    let exact = GaussianNbSettings::default().smoothing(0.0);
    let (model, expected) = replay("gaussian_nb", exact, "probability_of_1", probability_of_one);
    assert_close(model.counts().weights().to_vec(), &expected["class_count"]);
    for class in 0..2 {
        let moments = model.moments(class);
        assert_close(moments.clone().map(|moments| moments.mean()), &expected["mean"][class]);
        assert_close(moments.map(|moments| moments.variance()), &expected["variance"][class]);
    }
    for (name, uniform) in [("multinomial_nb", false), ("multinomial_nb_uniform_prior", true)] {
        let settings = MultinomialNbSettings::default().uniform_prior(uniform);
        let (model, expected) = replay(name, settings, "probability_of_1", probability_of_one);
        (0..2).for_each(|class| {
            assert_close(model.sums(class).to_vec(), &expected["feature_count"][class])
        });
    }
}
