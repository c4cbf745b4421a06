//! One evaluation that sums up many, as of a model for each key.

use std::time::Duration;

use stream::Result;

use crate::arrival::LateLabels;
use crate::evaluator::Evaluator;
use crate::results::Answer;
use crate::task::ScoredTask;

/// What an evaluation has counted besides its scores.
#[derive(Clone, Copy, Debug)]
pub struct Counts {
    rows: u64,
    out_of_order: u64,
    model_time: Duration,
    late_labels: LateLabels,
}

impl Counts {
    /// The rows that were predicted.
    pub fn rows(self) -> u64 {
        self.rows
    }
}

impl LateLabels {
    /// These, with the change from `before` to `after`.
    pub(crate) fn moved_by(self, before: Self, after: Self) -> Self {
        let moved = |count: fn(Self) -> u64| {
            count(self).saturating_add(count(after)).saturating_sub(count(before))
        };
        Self {
            pending: moved(|counts| counts.pending),
            matched: moved(|counts| counts.matched),
            assumed: moved(|counts| counts.assumed),
            too_late: moved(|counts| counts.too_late),
            expired: moved(|counts| counts.expired),
            unknown: moved(|counts| counts.unknown),
            repeated: moved(|counts| counts.repeated),
        }
    }
}

impl<T: ScoredTask> Evaluator<T> {
    /// Its counts so far.
    pub fn counts(&self) -> Counts {
        Counts {
            rows: self.rows,
            out_of_order: self.clock.rows_out_of_order,
            model_time: self.model_time,
            late_labels: self.late_labels(),
        }
    }

    /// Takes over how another evaluation's counts have changed.
    pub fn pool_counts(&mut self, before: Counts, after: Counts) {
        self.rows += after.rows - before.rows;
        self.clock.rows_out_of_order += after.out_of_order - before.out_of_order;
        self.model_time = self.model_time.saturating_add(after.model_time - before.model_time);
        self.pooled_labels = self.pooled_labels.moved_by(before.late_labels, after.late_labels);
    }

    /// Counts a label that belongs to none of them.
    pub fn pool_unknown_label(&mut self) {
        self.pooled_labels.unknown = self.pooled_labels.unknown.saturating_add(1);
    }

    /// Counts a row that another evaluation has taken, so that the chronicle's rows stay the input's.
    pub fn pool_row(&mut self, time: Option<i64>) {
        self.scoreboard.next_row(time);
    }

    /// Scores another evaluation's answer, whose classes have the codes `classes` here. Its probabilities
    /// must have those already. Fails on an impossible answer.
    pub fn pool_answer(&mut self, answer: &mut Answer<'_, T>, classes: &[usize]) -> Result<()> {
        let flag = self.flagger().map(|_| answer.is_flagged);
        let sought = (self.positive(), flag);
        let translate = |outcome| T::translate(outcome, answer.probabilities, classes, sought);
        answer.outcome = answer.outcome.map(translate);
        self.scoreboard.count(answer)?;
        // The labels tell which class is the rarer.
        let Some((target, weight)) = answer.outcome.as_ref().map(T::label) else { return Ok(()) };
        self.scoreboard.teach_baselines(target, weight)
    }
}
