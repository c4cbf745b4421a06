//! How the answers to each kind of task are scored.

use std::fmt::Debug;

use metrics::{
    Baselines, Guesses, Measured, NumberBaselines, NumberGuesses, NumberOutcome, NumberScores,
    Outcome, Scorer, Scores,
};
use serde::Serialize;
use serde::de::DeserializeOwned;
use stream::{Classification, Regression, Result, Task};

use crate::chronicle::Chronicle;

/// What an answer is judged by, besides its label.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Circumstances<T: ScoredTask> {
    /// What the baselines said at the time.
    pub guesses: T::Guesses,
    /// How much the row counts.
    pub weight: f64,
    /// The positive class, if there is one.
    pub positive: Option<usize>,
    /// Whether the row was flagged, if there was a rule for that.
    pub flag: Option<bool>,
}

/// How the answers to a [`Task`] are scored. It is all that an evaluation needs to know of one.
pub trait ScoredTask: Task {
    /// The guessers that use the labels alone.
    type Baselines: Clone + Debug + Default + PartialEq + Send + Serialize + DeserializeOwned;
    /// What they said of one row. The default is what they say before any label.
    type Guesses: Copy + Debug + Default + PartialEq + Send + Serialize + DeserializeOwned;
    /// An answer beside the truth.
    type Outcome: Copy + Debug;
    /// The running totals of outcomes.
    type Scorer: Clone + Debug + Default + PartialEq + Send + Serialize + DeserializeOwned;
    /// The scores that those give.
    type Scores: Clone + Debug + Measured;

    /// The baselines' answers for the next row.
    fn guess(baselines: &Self::Baselines) -> Self::Guesses;

    /// Gives the baselines a label with its weight. Fails on an impossible one.
    fn teach_baselines(
        baselines: &mut Self::Baselines,
        target: Self::Target,
        weight: f64,
    ) -> Result<()>;

    /// The positive class if none is named, by the labels so far.
    fn usual_positive(_baselines: &Self::Baselines) -> Option<usize> {
        None
    }

    /// Sets an answer beside the label.
    fn judge(answer: &[f64], target: Self::Target, given: Circumstances<Self>) -> Self::Outcome;

    /// The label that an outcome was judged by, and its weight.
    fn label(outcome: &Self::Outcome) -> (Self::Target, f64);

    /// Another evaluation's outcome, whose classes have the codes `classes` here. `answer` has those codes already.
    fn translate(
        outcome: Self::Outcome,
        _answer: &[f64],
        _classes: &[usize],
        (_positive, _flag): (Option<usize>, Option<bool>),
    ) -> Self::Outcome {
        outcome
    }

    /// Counts an outcome. Fails on an impossible one.
    fn record(scorer: &mut Self::Scorer, outcome: Self::Outcome) -> Result<()>;

    /// The scores so far.
    fn scores(scorer: &Self::Scorer) -> Self::Scores;

    /// The main ones by their names in JSON, where a dot leads into an object.
    fn named(scores: &Self::Scores) -> Vec<(&'static str, Option<f64>)>;

    /// Enters an outcome in a [`Chronicle`].
    fn chronicle(chronicle: &mut Chronicle, outcome: &Self::Outcome);
}

impl ScoredTask for Classification {
    type Baselines = Baselines;
    type Guesses = Guesses;
    type Outcome = Outcome;
    type Scorer = Scorer;
    type Scores = Scores;

    #[inline]
    fn guess(baselines: &Baselines) -> Guesses {
        baselines.guesses()
    }

    #[inline]
    fn teach_baselines(baselines: &mut Baselines, class: usize, weight: f64) -> Result<()> {
        baselines.learn_weighted(class, weight)
    }

    #[inline]
    fn usual_positive(baselines: &Baselines) -> Option<usize> {
        baselines.rarer_of_two()
    }

    #[inline]
    fn judge(probabilities: &[f64], class: usize, given: Circumstances<Self>) -> Outcome {
        let outcome = Outcome::from_probabilities(class, probabilities);
        let outcome = outcome.beside(given.guesses).weighted(given.weight);
        match given.positive {
            Some(positive) => outcome.seeking(positive, probabilities, given.flag),
            None => outcome,
        }
    }

    fn label(outcome: &Outcome) -> (usize, f64) {
        (outcome.truth, outcome.weight)
    }

    fn translate(
        outcome: Outcome,
        probabilities: &[f64],
        classes: &[usize],
        (positive, flag): (Option<usize>, Option<bool>),
    ) -> Outcome {
        let code = |class: Option<usize>| classes.get(class?).copied();
        let mut guesses = outcome.guesses;
        guesses.no_change = code(guesses.no_change);
        guesses.majority = code(guesses.majority);
        let given = Circumstances { guesses, weight: outcome.weight, positive, flag };
        let mut translated = Self::judge(probabilities, classes[outcome.truth], given);
        // A tie goes to the class that came first there.
        translated.predicted = code(outcome.predicted);
        translated
    }

    #[inline]
    fn record(scorer: &mut Scorer, outcome: Outcome) -> Result<()> {
        scorer.record(outcome)
    }

    fn scores(scorer: &Scorer) -> Scores {
        scorer.scores()
    }

    fn named(scores: &Scores) -> Vec<(&'static str, Option<f64>)> {
        let confusion = scores.confusion();
        vec![
            ("accuracy", scores.accuracy()),
            ("kappa", scores.kappa()),
            ("kappa_t", scores.kappa_t()),
            ("kappa_m", scores.kappa_m()),
            ("balanced_accuracy", confusion.balanced_accuracy()),
            ("g_mean", confusion.g_mean()),
            ("macro_f1", confusion.macro_f1()),
            ("log_loss", scores.log_loss()),
            ("calibration_error", scores.telling_calibration().error()),
            ("auc", scores.auc()),
            ("average_precision", scores.average_precision()),
            ("positive_rate", scores.search().curve().positive_rate()),
            ("mean_probability", scores.search().curve().mean_probability()),
            ("flagged.precision", scores.search().precision()),
            ("flagged.recall", scores.search().recall()),
            ("baselines.no_change", scores.no_change_accuracy()),
            ("baselines.majority", scores.majority_accuracy()),
        ]
    }

    #[inline]
    fn chronicle(chronicle: &mut Chronicle, outcome: &Outcome) {
        chronicle.score(outcome);
    }
}

impl ScoredTask for Regression {
    type Baselines = NumberBaselines;
    type Guesses = Option<NumberGuesses>;
    type Outcome = NumberOutcome;
    type Scorer = NumberScores;
    type Scores = NumberScores;

    #[inline]
    fn guess(baselines: &NumberBaselines) -> Option<NumberGuesses> {
        baselines.guesses()
    }

    #[inline]
    fn teach_baselines(baselines: &mut NumberBaselines, target: f64, weight: f64) -> Result<()> {
        baselines.learn_weighted(target, weight)
    }

    /// No opinion, once there have been labels, counts as their mean.
    #[inline]
    fn judge(answer: &[f64], target: f64, given: Circumstances<Self>) -> NumberOutcome {
        let number = answer.first().copied().or(given.guesses.map(|guesses| guesses.mean));
        let mut outcome = NumberOutcome::new(target, number.unwrap_or_default());
        outcome.interval = answer.get(1..).and_then(|ends| ends.try_into().ok());
        outcome.guesses = given.guesses;
        outcome.weight = given.weight;
        outcome
    }

    fn label(outcome: &NumberOutcome) -> (f64, f64) {
        (outcome.truth, outcome.weight)
    }

    #[inline]
    fn record(scores: &mut NumberScores, outcome: NumberOutcome) -> Result<()> {
        scores.record(&outcome)
    }

    fn scores(scores: &NumberScores) -> NumberScores {
        *scores
    }

    fn named(scores: &NumberScores) -> Vec<(&'static str, Option<f64>)> {
        vec![
            ("mae", scores.mae()),
            ("rmse", scores.rmse()),
            ("r2", scores.r2()),
            ("bias", scores.bias()),
            ("coverage", scores.coverage()),
            ("interval_width", scores.interval_width()),
            ("baselines.last", scores.last_mae()),
            ("baselines.mean", scores.mean_mae()),
        ]
    }

    #[inline]
    fn chronicle(chronicle: &mut Chronicle, outcome: &NumberOutcome) {
        chronicle.score_number(outcome);
    }
}

/// For what is left out of the stored form until there has been a label. Before that, an evaluation is stored
/// alike for every task.
pub(crate) fn is_default<V: Default + PartialEq>(value: &V) -> bool {
    *value == V::default()
}
