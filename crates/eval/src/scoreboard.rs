//! Scoring answers beside the baselines, which get each label exactly when the model does.

use std::fmt::Debug;

use metrics::{Baselines, Guesses, Outcome, Scorer, Scores};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use stream::{Classification, Result, Task};

use crate::chronicle::Chronicle;

/// How the answers to a [`Task`] are scored. It is all that an evaluation needs to know of one.
pub trait ScoredTask: Task {
    /// The guessers that use the labels alone.
    type Baselines: Clone + Debug + Default + Serialize + DeserializeOwned;
    /// What they said of one row.
    type Guesses: Copy + Debug + Default + Serialize + DeserializeOwned;
    /// An answer beside the truth.
    type Outcome: Copy + Debug;
    /// The running totals of outcomes.
    type Scorer: Clone + Debug + Default + Serialize + DeserializeOwned;
    /// The scores that those give.
    type Scores: Clone + Debug;

    /// The baselines' answers for the next row.
    fn guess(baselines: &Self::Baselines) -> Self::Guesses;

    /// Gives the baselines a label. Fails on an impossible one.
    fn teach_baselines(baselines: &mut Self::Baselines, target: Self::Target) -> Result<()>;

    /// Sets an answer and the baselines' guesses beside the label.
    fn judge(answer: &[f64], guesses: Self::Guesses, target: Self::Target) -> Self::Outcome;

    /// Counts an outcome. Fails on an impossible one.
    fn record(scorer: &mut Self::Scorer, outcome: Self::Outcome) -> Result<()>;

    /// The scores so far.
    fn scores(scorer: &Self::Scorer) -> Self::Scores;

    /// The main ones by their names in JSON, where those of the baselines start with `baselines.`.
    fn named(scores: &Self::Scores) -> Vec<(&'static str, Option<f64>)>;

    /// How well the model and the two baselines did, each from 0 to 1, for a [`Chronicle`].
    fn hits(outcome: &Self::Outcome) -> [f64; 3];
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
    fn teach_baselines(baselines: &mut Baselines, class: usize) -> Result<()> {
        baselines.learn(class)
    }

    #[inline]
    fn judge(probabilities: &[f64], guesses: Guesses, class: usize) -> Outcome {
        Outcome::from_probabilities(class, probabilities).beside(guesses)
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
            ("calibration_error", scores.calibration().error()),
            ("baselines.no_change", scores.no_change_accuracy()),
            ("baselines.majority", scores.majority_accuracy()),
        ]
    }

    #[inline]
    fn hits(outcome: &Outcome) -> [f64; 3] {
        let guesses = [outcome.predicted, outcome.guesses.no_change, outcome.guesses.majority];
        guesses.map(|guess| f64::from(guess == Some(outcome.truth)))
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(bound = "", deny_unknown_fields)]
pub(crate) struct Scoreboard<T: ScoredTask> {
    pub(crate) scorer: T::Scorer,
    pub(crate) scored: u64,
    baselines: T::Baselines,
    #[serde(skip)]
    pub(crate) chronicle: Option<Chronicle>,
}

impl<T: ScoredTask> Scoreboard<T> {
    #[inline]
    pub(crate) fn guesses(&self) -> T::Guesses {
        T::guess(&self.baselines)
    }

    #[inline]
    pub(crate) fn teach_baselines(&mut self, target: T::Target) -> Result<()> {
        T::teach_baselines(&mut self.baselines, target)
    }

    /// Counts a row of the input, whether it is scored or not.
    #[inline]
    pub(crate) fn next_row(&mut self) {
        if let Some(chronicle) = &mut self.chronicle {
            chronicle.next_row();
        }
    }

    /// Scores an answer, if there is a label to score it by.
    #[inline]
    pub(crate) fn score(
        &mut self,
        answer: &[f64],
        guesses: T::Guesses,
        target: Option<T::Target>,
    ) -> Result<Option<T::Outcome>> {
        let Some(target) = target else { return Ok(None) };
        let outcome = T::judge(answer, guesses, target);
        T::record(&mut self.scorer, outcome)?;
        self.scored += 1;
        if let Some(chronicle) = &mut self.chronicle {
            chronicle.score(T::hits(&outcome));
        }
        Ok(Some(outcome))
    }
}
