//! What an evaluation hands out.

use std::time::Duration;

use stream::{Classification, Gauge};

use crate::chronicle::Chronicle;
use crate::queue::LateLabels;
use crate::scoreboard::ScoredTask;

/// A model's answer for one row.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Answer<'a, T: ScoredTask = Classification> {
    /// The row's number, from 0.
    pub row: u64,
    /// The probability of each class; empty for no opinion.
    pub probabilities: &'a [f64],
    /// How it was scored; `None` for a row that is unlabelled, in the warm-up or for training.
    pub outcome: Option<T::Outcome>,
}

/// The state of an evaluation and of its model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Summary<T: ScoredTask = Classification> {
    /// Rows predicted.
    pub rows: u64,
    /// Rows scored.
    pub scored: u64,
    /// The scores of those, with the baselines'.
    pub scores: T::Scores,
    /// Time spent predicting and learning, without reading and scoring.
    pub model_time: Duration,
    /// The model's size.
    pub memory_bytes: usize,
    /// The model's gauges.
    pub gauges: Vec<Gauge>,
    /// What became of the rows that came with an id.
    pub late_labels: LateLabels,
    /// How it went over time, if that was [kept](crate::Evaluator::keep_chronicle).
    pub chronicle: Option<Chronicle>,
}
