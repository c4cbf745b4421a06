//! A row that waits for its label.

use serde::{Deserialize, Serialize};
use stream::{Example, Features, LateLabel, Learner, Result, Token, packed};

use crate::scoreboard::Remarks;
use crate::stamp::Stamp;
use crate::task::{ScoredTask, is_default};

/// What the model was given of a row, and what it wants back with the label.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(bound = "", deny_unknown_fields)]
pub(crate) struct WaitingRow<T: ScoredTask> {
    #[serde(with = "packed")]
    x: Vec<f64>,
    #[serde(with = "packed")]
    tokens: Vec<Token>,
    #[serde(with = "packed")]
    pub(crate) memo: Vec<f64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) stamp: Stamp,
    /// What was said of a row that is scored only when its label comes.
    #[serde(with = "packed")]
    pub(crate) answer: Vec<f64>,
    #[serde(default, skip_serializing_if = "is_default")]
    guesses: T::Guesses,
    #[serde(default, skip_serializing_if = "is_default")]
    flag: Option<bool>,
    /// A label that has come before the row's wait is over.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) reported: Option<T::Target>,
}

impl<T: ScoredTask> WaitingRow<T> {
    /// Makes it another row, in the memory that it has.
    pub(crate) fn refill(&mut self, features: Features<'_>, stamp: Stamp, memo: &[f64]) {
        features.x.clone_into(&mut self.x);
        features.tokens.clone_into(&mut self.tokens);
        memo.clone_into(&mut self.memo);
        self.stamp = stamp;
        self.keep_answer(&[], Remarks { guesses: T::Guesses::default(), flag: None });
        self.reported = None;
    }

    pub(crate) fn keep_answer(&mut self, answer: &[f64], remarks: Remarks<T>) {
        answer.clone_into(&mut self.answer);
        self.guesses = remarks.guesses;
        self.flag = remarks.flag;
    }

    pub(crate) fn remarks(&self) -> Remarks<T> {
        Remarks { guesses: self.guesses, flag: self.flag }
    }

    pub(crate) fn values(&self) -> usize {
        self.x.len() + self.tokens.len() + self.answer.len()
    }

    pub(crate) fn teach(
        &self,
        model: &mut (impl Learner<T> + ?Sized),
        target: T::Target,
        age: u64,
    ) -> Result<()> {
        let features = Features::new(&self.x, &self.tokens);
        let example = Example::new(features, target, Some(LateLabel::new(&self.memo, age)));
        model.teach(example.weighted(self.stamp.weight()))
    }
}
