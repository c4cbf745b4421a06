//! What an evaluation hands out.

use std::time::Duration;

use stream::{Classification, Gauge};

use crate::arrival::LateLabels;
use crate::chronicle::Chronicle;
use crate::task::ScoredTask;
use crate::totals::{Flags, Totals};

/// A model's answer for one row.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Answer<'a, T: ScoredTask = Classification> {
    /// The row's number, from 0.
    pub row: u64,
    /// The probability of each class, or a number and the ends of its interval; empty for no opinion.
    pub probabilities: &'a [f64],
    /// How it was scored; `None` for a row that is unlabelled, in the warm-up or for training.
    pub outcome: Option<T::Outcome>,
    /// Whether it would have been scored, had it not come before any label.
    pub is_unanswered: bool,
    /// Whether it was [flagged](crate::FlagRule).
    pub is_flagged: bool,
    /// Whether it is an earlier row whose [wait](crate::Assumption) has ended, which no row has asked for.
    pub has_waited: bool,
    pub(crate) counts_among_flags: bool,
}

impl<'a, T: ScoredTask> Answer<'a, T> {
    /// One that has not been scored.
    #[inline]
    pub(crate) fn new(row: u64, probabilities: &'a [f64]) -> Self {
        Self {
            row,
            probabilities,
            outcome: None,
            is_unanswered: false,
            is_flagged: false,
            has_waited: false,
            counts_among_flags: false,
        }
    }
}

impl<T: ScoredTask> Answer<'_, T> {
    /// The same with other probabilities.
    pub fn with_probabilities<'b>(&self, probabilities: &'b [f64]) -> Answer<'b, T> {
        Answer {
            row: self.row,
            probabilities,
            outcome: self.outcome,
            is_unanswered: self.is_unanswered,
            is_flagged: self.is_flagged,
            has_waited: self.has_waited,
            counts_among_flags: self.counts_among_flags,
        }
    }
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
    /// Rows that were not scored because they came before any label, when the model had no opinion.
    pub unanswered: u64,
    /// The rows that were flagged.
    pub flags: Flags,
    /// Rows whose time was before that of an earlier row.
    pub out_of_order: u64,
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

impl<T: ScoredTask> Summary<T> {
    /// One with these totals, of a model that has taken no time or memory.
    pub(crate) fn of(rows: u64, totals: &Totals<T>) -> Self {
        Self {
            rows,
            scored: totals.scored(),
            scores: totals.scores(),
            unanswered: totals.unanswered(),
            flags: totals.flags(),
            out_of_order: 0,
            model_time: Duration::ZERO,
            memory_bytes: 0,
            gauges: Vec::new(),
            late_labels: LateLabels::default(),
            chronicle: None,
        }
    }

    /// The main scores [by name](ScoredTask::named), with the share of rows that were flagged.
    pub fn named_scores(&self) -> Vec<(&'static str, Option<f64>)> {
        self.flags.beside::<T>(&self.scores)
    }

    /// The same model's summary of some of its rows alone.
    #[must_use]
    pub fn narrowed_to(self, rows: u64, totals: &Totals<T>) -> Self {
        let Summary { scored, scores, unanswered, flags, .. } = Self::of(rows, totals);
        Self { rows, scored, scores, unanswered, flags, ..self }
    }
}
