//! What is predicted: a class or a number.

use std::fmt::Debug;
use std::str::FromStr;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{ClassCounts, Error, MAX_MAGNITUDE, Moments, Prediction, Result, check_class};

/// A [`Task`] as a value, for programs that learn it only from their data.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TaskKind {
    /// Predicting a class.
    #[default]
    Classify,
    /// Predicting a number.
    Regress,
}

impl TaskKind {
    /// `classify` or `regress`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Classify => "classify",
            Self::Regress => "regress",
        }
    }

    /// What is predicted, as in a sentence.
    pub fn object(self) -> &'static str {
        match self {
            Self::Classify => "a class",
            Self::Regress => "a number",
        }
    }
}

impl FromStr for TaskKind {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut kinds = [Self::Classify, Self::Regress].into_iter();
        let found = kinds.find(|kind| kind.name().eq_ignore_ascii_case(text));
        found.ok_or_else(|| Error::setting("task", "`classify` or `regress`", text))
    }
}

/// What is predicted.
pub trait Task: Copy + Debug + Default + Send + Sync + 'static {
    /// The same as a value.
    const KIND: TaskKind;

    /// A row's label.
    type Target: Copy + Debug + Default + PartialEq + Send + Sync + Serialize + DeserializeOwned;

    /// What the labels alone tell.
    type Prior: Prior<Self::Target>;

    /// The label that an encoded row gives as this number.
    fn target(number: f64) -> Self::Target;

    /// The reverse.
    fn number(target: Self::Target) -> f64;

    /// Refuses a label that no model could learn.
    fn check(target: Self::Target) -> Result<()>;

    /// Whether a stored label is possible, in a stream that has named so many classes.
    fn is_target(target: Self::Target, classes: usize) -> bool;

    /// The same for a stored answer.
    fn is_answer(answer: &[f64], classes: usize) -> bool;

    /// How far an answer was from the label. It only serves to tell which of two models is better.
    fn loss(answer: &[f64], target: Self::Target) -> f64;
}

/// A summary of some labels, by which a model answers until it knows better.
pub trait Prior<Target>:
    Clone + Debug + Default + Send + Sync + Serialize + DeserializeOwned
{
    /// Adds a checked label with a weight above 0.
    fn add_label(&mut self, target: Target, weight: f64);

    /// Whether a label needs no more room than those so far, as a class that is not new.
    fn covers(&self, target: Target) -> bool;

    /// Answers by the labels alone, or with no opinion if there have been none.
    fn write_answer(&self, out: &mut Prediction);

    /// The bytes held on the heap.
    fn bytes_on_heap(&self) -> usize;
}

/// Predicting a class. An answer is a probability for each class, or empty for no opinion.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Classification;

impl Task for Classification {
    const KIND: TaskKind = TaskKind::Classify;
    type Target = usize;
    type Prior = ClassCounts;

    #[inline]
    fn target(number: f64) -> usize {
        number as usize
    }

    #[inline]
    fn number(class: usize) -> f64 {
        class as f64
    }

    #[inline]
    fn check(class: usize) -> Result<()> {
        check_class(class)
    }

    fn is_target(class: usize, classes: usize) -> bool {
        class < classes
    }

    fn is_answer(probabilities: &[f64], classes: usize) -> bool {
        probabilities.len() <= classes
    }

    /// A squared error, so that one overconfident answer does not outweigh many good ones.
    fn loss(answer: &[f64], class: usize) -> f64 {
        let miss = 1.0 - answer.get(class).copied().unwrap_or(0.0);
        miss * miss
    }
}

impl Prior<usize> for ClassCounts {
    #[inline]
    fn add_label(&mut self, class: usize, weight: f64) {
        self.add(class, weight);
    }

    #[inline]
    fn covers(&self, class: usize) -> bool {
        class < self.n_classes()
    }

    #[inline]
    fn write_answer(&self, out: &mut Prediction) {
        out.set_proportional(self.weights());
    }

    fn bytes_on_heap(&self) -> usize {
        self.heap_bytes()
    }
}

/// Predicting a number. An answer is that number, perhaps followed by the low and the high end of an
/// interval, or is empty for no opinion.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Regression;

impl Task for Regression {
    const KIND: TaskKind = TaskKind::Regress;
    type Target = f64;
    type Prior = Moments;

    #[inline]
    fn target(number: f64) -> f64 {
        number
    }

    #[inline]
    fn number(target: f64) -> f64 {
        target
    }

    #[inline]
    fn check(target: f64) -> Result<()> {
        if target.abs() <= MAX_MAGNITUDE {
            return Ok(());
        }
        Err(Error::InvalidValue { what: "a target", expected: "within ±1e19", value: target })
    }

    fn is_target(target: f64, _classes: usize) -> bool {
        Self::check(target).is_ok()
    }

    fn is_answer(answer: &[f64], _classes: usize) -> bool {
        matches!(answer.len(), 0 | 1 | 3) && answer.iter().all(|number| number.is_finite())
    }

    fn loss(answer: &[f64], target: f64) -> f64 {
        answer.first().map_or(0.0, |number| (target - number).abs())
    }
}

impl Prior<f64> for Moments {
    #[inline]
    fn add_label(&mut self, target: f64, weight: f64) {
        self.add_weighted(target, weight);
    }

    #[inline]
    fn covers(&self, _target: f64) -> bool {
        true
    }

    #[inline]
    fn write_answer(&self, out: &mut Prediction) {
        out.set_number((self.weight() > 0.0).then(|| self.mean()));
    }

    fn bytes_on_heap(&self) -> usize {
        0
    }
}
