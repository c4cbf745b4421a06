//! How far the current input has got.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use sources::Position;

use crate::predictions::Mark;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Progress {
    pub(crate) position: Position,
    /// Its rows that were read, bad ones included.
    pub(crate) rows: u64,
    /// The numbers of those that wait for an answer.
    pub(crate) unanswered: VecDeque<u64>,
    /// Its rows that have been reported, and so have their line among the predictions.
    pub(crate) lines: u64,
    pub(crate) predictions: Option<Mark>,
    /// Whether it is the last in the ledger, which only a run with a checkpoint keeps.
    #[serde(default)]
    pub(crate) is_listed: bool,
}

impl Progress {
    /// The number of the next row to be reported, which is then counted.
    #[inline]
    pub(crate) fn next_line(&mut self) -> u64 {
        self.lines += 1;
        self.lines - 1
    }

    /// Whether the next row to be reported is a skipped one, and so need not wait for the model.
    #[inline]
    pub(crate) fn is_at_skipped_row(&self) -> bool {
        self.lines < self.unanswered.front().copied().unwrap_or(self.rows)
    }

    pub(crate) fn is_sound(&self, unanswered: usize) -> bool {
        self.rows < u64::MAX / 2
            && self.unanswered.len() == unanswered
            && self.unanswered.iter().is_sorted_by(|a, b| a < b)
            && self.unanswered.back().is_none_or(|&last| last < self.rows)
            && self.lines == self.unanswered.front().copied().unwrap_or(self.rows)
    }
}
