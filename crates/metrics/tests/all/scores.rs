//! The scores against scikit-learn 1.9's on stored synthetic inputs, and against their definitions.

use approx::assert_abs_diff_eq;
use metrics::{Baselines, Horizon, Outcome, Scorer, Scores};
use serde_json::{Value, from_value};

fn reference() -> Vec<Value> {
    let cases: Value = serde_json::from_str(include_str!("../reference/scores.json")).unwrap();
    cases.as_object().unwrap().values().cloned().collect()
}

fn outcomes(case: &Value) -> Vec<Outcome> {
    let labels = |key: &str| from_value::<Vec<usize>>(case[key].clone()).unwrap();
    let mut baselines = Baselines::default();
    let outcome = |(truth, predicted)| {
        // The reference's baselines say class 0 before they have seen a label.
        let mut guesses = baselines.guesses();
        guesses.no_change.get_or_insert(0);
        guesses.majority.get_or_insert(0);
        baselines.learn(truth).unwrap();
        Outcome::new(truth, Some(predicted)).beside(guesses)
    };
    labels("y_true").into_iter().zip(labels("y_pred")).map(outcome).collect()
}

fn score(horizon: Horizon, outcomes: impl IntoIterator<Item = Outcome>) -> Scores {
    let mut scorer = Scorer::new(horizon).unwrap();
    outcomes.into_iter().for_each(|outcome| scorer.record(outcome).unwrap());
    scorer.scores()
}

fn figures(scores: &Scores) -> [(&'static str, Option<f64>); 7] {
    [
        ("accuracy", scores.accuracy()),
        ("kappa", scores.kappa()),
        ("kappa_t", scores.kappa_t()),
        ("kappa_m", scores.kappa_m()),
        ("macro_precision", scores.confusion().macro_precision()),
        ("macro_recall", scores.confusion().macro_recall()),
        ("macro_f1", scores.confusion().macro_f1()),
    ]
}

fn assert_same(found: &Scores, expected: &Scores) {
    for ((_, found), (_, expected)) in figures(found).into_iter().zip(figures(expected)) {
        assert_abs_diff_eq!(found.unwrap(), expected.unwrap(), epsilon = 1e-9);
    }
    assert_abs_diff_eq!(found.log_loss().unwrap(), expected.log_loss().unwrap(), epsilon = 1e-9);
    assert_abs_diff_eq!(found.confusion().total(), expected.confusion().total(), epsilon = 1e-9);
}

#[test]
fn cumulative_scores_match_the_reference() {
    assert_eq!(reference().len(), 3);
    for case in reference() {
        let scores = score(Horizon::Cumulative, outcomes(&case));
        for (name, found) in figures(&scores) {
            assert_abs_diff_eq!(found.unwrap(), case[name].as_f64().unwrap(), epsilon = 1e-9);
        }
        let matrix: Vec<Vec<f64>> = from_value(case["confusion"].clone()).unwrap();
        for (truth, row) in matrix.iter().enumerate() {
            let found = (0..row.len()).map(|p| scores.confusion().count(truth, Some(p)));
            assert_eq!(&found.collect::<Vec<_>>(), row);
        }
    }
}

#[test]
fn a_window_is_its_last_rows_and_fading_is_a_weighting() {
    // Long enough for the fading weights to be rescaled.
    let all = outcomes(&reference()[1]).repeat(15);
    let last = all[all.len() - 80..].to_vec();
    assert_same(&score(Horizon::Window(80), all.clone()), &score(Horizon::Cumulative, last));
    let faded = all.iter().rev().zip(0..).map(|(outcome, age)| outcome.weighted(0.8_f64.powi(age)));
    assert_same(&score(Horizon::Fading(0.8), all.clone()), &score(Horizon::Cumulative, faded));
}

#[test]
fn worked_example_with_weights() {
    let cells = [(0, 0, 40.0), (0, 1, 10.0), (1, 0, 20.0), (1, 1, 30.0)];
    let scores =
        score(Horizon::Cumulative, cells.map(|(t, p, w)| Outcome::new(t, Some(p)).weighted(w)));
    assert_abs_diff_eq!(scores.kappa().unwrap(), 0.4, epsilon = 1e-12);
    let confusion = scores.confusion();
    assert_abs_diff_eq!(confusion.balanced_accuracy().unwrap(), 0.7, epsilon = 1e-12);
    assert_eq!((confusion.precision(1), confusion.recall(1)), (Some(0.75), Some(0.6)));
    assert_abs_diff_eq!(confusion.f1(1).unwrap(), 2.0 / 3.0, epsilon = 1e-12);
}

#[test]
fn no_opinion_is_wrong_and_is_no_class() {
    let answers: [&[f64]; 2] = [&[], &[0.75, 0.25]];
    let scores = score(Horizon::Cumulative, answers.map(|p| Outcome::from_probabilities(0, p)));
    assert_eq!(scores.accuracy(), Some(0.5));
    assert_eq!((scores.confusion().n_classes(), scores.confusion().predicted(None)), (1, 1.0));
    assert_eq!(scores.confusion().precision(0), Some(1.0));
    assert_abs_diff_eq!(scores.log_loss().unwrap(), -(0.75e-15_f64).ln() / 2.0, epsilon = 1e-12);
}

#[test]
fn undefined_scores_are_none_and_recover() {
    let mut scorer = Scorer::default();
    let mut baselines = Baselines::default();
    assert!(figures(&scorer.scores()).iter().all(|(_, figure)| figure.is_none()));
    assert_eq!(scorer.scores().log_loss(), None);
    let mut after = |class, rows| {
        for _ in 0..rows {
            scorer.record(Outcome::new(class, Some(class)).beside(baselines.guesses())).unwrap();
            baselines.learn(class).unwrap();
        }
        let scores = scorer.scores();
        [scores.kappa(), scores.kappa_t(), scores.kappa_m(), scores.confusion().precision(1)]
    };
    assert_eq!(after(0, 20), [None; 4]);
    assert_eq!(after(1, 1), [Some(1.0); 4]);
}

#[test]
fn bad_input_is_refused() {
    assert!(Scorer::new(Horizon::Window(0)).is_err() && Scorer::new(Horizon::Fading(1.5)).is_err());
    let mut scorer = Scorer::default();
    assert!(scorer.record(Outcome::new(0, Some(usize::MAX))).is_err());
    assert!(scorer.record(Outcome::new(0, None).weighted(-1.0)).is_err());
    assert!(scorer.record(Outcome::from_probabilities(0, &[f64::NAN])).is_err());
    assert_eq!(scorer, Scorer::default());
}
