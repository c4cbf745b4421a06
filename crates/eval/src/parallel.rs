//! Answering the rows of one batch on several threads. The model learns nothing in between, so their
//! order does not matter.

use std::ops::Range;

use stream::{Error, Features, Learner, Prediction};

use crate::evaluator::Evaluator;
use crate::task::ScoredTask;
use crate::waiting_row::WaitingRow;

/// A thread takes so many rows at a time.
const ROWS_A_PART: usize = 32;
/// So many parts are answered before their rows go on.
const MOST_PARTS: usize = 128;

/// Some rows that follow each other, and their answers.
#[derive(Clone, Debug, Default)]
pub(crate) struct Part<T: ScoredTask> {
    /// The place of the first among the open rows.
    first: usize,
    /// Each with its age.
    rows: Vec<(WaitingRow<T>, u64)>,
    answer: Prediction,
}

impl<T: ScoredTask> Evaluator<T> {
    /// Answers the first of these open rows, and says how many. Those are none if they are too few to be
    /// worth the threads, or if the model refuses one.
    pub(crate) fn answer_in_parallel(
        &mut self,
        model: &(impl Learner<T> + ?Sized),
        rows: Range<usize>,
    ) -> usize {
        if rows.len() < 2 * ROWS_A_PART || self.workers.threads() < 2 {
            return 0;
        }
        let rows = rows.start..rows.end.min(rows.start + MOST_PARTS * ROWS_A_PART);
        let mut parts = std::mem::take(&mut self.parts);
        let count = rows.len().div_ceil(ROWS_A_PART);
        parts.resize_with(count.max(parts.len()), Part::default);
        self.deal(rows.clone(), &mut parts[..count]);
        let features =
            |index| Features::new(self.open.rows().row(index), self.open_tokens.rows().row(index));
        let stamps = &self.open_stamps;
        let answered = self.workers.try_for_each(&mut parts[..count], |part| {
            for (index, (row, age)) in (part.first..).zip(&mut part.rows) {
                model.answer(features(index).aged(*age), &mut part.answer)?;
                row.refill(features(index), stamps[index], part.answer.memo());
                row.answer.extend_from_slice(part.answer.probabilities());
            }
            Ok::<(), Error>(())
        });
        if answered.is_err() {
            return 0;
        }
        for part in &mut parts[..count] {
            for (index, (row, _)) in (part.first..).zip(part.rows.drain(..)) {
                self.take_answered(index, row);
            }
        }
        self.parts = parts;
        rows.len()
    }

    fn deal(&mut self, rows: Range<usize>, parts: &mut [Part<T>]) {
        let mut staleness = self.staleness;
        for (part, first) in parts.iter_mut().zip(rows.clone().step_by(ROWS_A_PART)) {
            part.first = first;
            for stamp in &self.open_stamps[first..rows.end.min(first + ROWS_A_PART)] {
                part.rows.push((self.queue.spare_row(), staleness.next_age()));
                staleness.count_answer(stamp.weight());
            }
        }
    }

    fn take_answered(&mut self, index: usize, mut row: WaitingRow<T>) {
        self.answers.push(&row.answer);
        self.staleness.count_answer(row.stamp.weight());
        row.answer.clear();
        match self.label_to_learn(index) {
            Some(target) => self.queue.schedule(self.rows + index as u64, row, target),
            None => self.queue.recycle(row),
        }
    }
}
