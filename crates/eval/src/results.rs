//! What an evaluation hands out.

use std::time::Duration;

use metrics::{Outcome, Scores};
use stream::Gauge;

use crate::{Chronicle, LateLabels};

/// A model's answer for one row.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Answer<'a> {
    /// The row's number, from 0.
    pub row: u64,
    /// The probability of each class; empty for no opinion.
    pub probabilities: &'a [f64],
    /// How it was scored; `None` for a row that is unlabelled, in the warm-up or for training.
    pub outcome: Option<Outcome>,
}

/// The state of an evaluation and of its model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Summary {
    /// Rows predicted.
    pub rows: u64,
    /// Rows scored.
    pub scored: u64,
    /// The scores of those, with the baselines'.
    pub scores: Scores,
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
