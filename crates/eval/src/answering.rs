//! Taking the model through the rows that have been added, as the schedule says.

use std::ops::Range;
use std::time::Instant;

use stream::{Error, Example, Features, LateLabel, Learner, Result};

use crate::evaluator::Evaluator;
use crate::results::Answer;
use crate::task::ScoredTask;

/// A label that the model has just been given, and the baselines have not.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Delivery<T: ScoredTask> {
    /// The rows that had been predicted by then.
    predicted: u64,
    target: T::Target,
    weight: f64,
}

impl<T: ScoredTask> Evaluator<T> {
    /// Takes the model through the first open rows, and then scores them, off its clock.
    pub(crate) fn answer_first(
        &mut self,
        model: &mut (impl Learner<T> + ?Sized),
        rows: usize,
        report: impl FnMut(Answer<'_, T>),
    ) -> Result<()> {
        self.learn_reported(model)?;
        self.answers.clear();
        let started = Instant::now();
        let answered = if self.schedule.is_immediate() {
            self.test_then_train(model, rows)
        } else {
            self.answer_by_schedule(model, rows)
        };
        self.model_time = self.model_time.saturating_add(started.elapsed());
        let scored = self.score_answers(report);
        self.open.remove_first(rows);
        self.open_tokens.remove_first(rows);
        self.open_stamps.drain(..rows);
        if let Some(chronicle) = &mut self.scoreboard.chronicle {
            chronicle.read_gauges(|| model.read_gauges());
        }
        answered.and(scored)
    }

    /// Hands the model each run of plain labelled rows whole, so that it can share work between its steps.
    fn test_then_train(
        &mut self,
        model: &mut (impl Learner<T> + ?Sized),
        count: usize,
    ) -> Result<()> {
        let rows = self.open.rows();
        let tokens = self.open_tokens.rows();
        let labels = &self.open.labels()[..count];
        let out = &mut self.answers;
        let mut start = 0;
        while start < count {
            let rest = labels[start..].iter().zip(&self.open_stamps[start..]);
            let plain = rest.map_while(|(label, stamp)| label.filter(|_| stamp.weight() == 1.0));
            self.targets.clear();
            if self.staleness.next_age() == 1 || !model.uses_age() {
                self.targets.extend(plain);
            }
            let end = start + self.targets.len();
            if end > start {
                let rows = rows.slice(start..end);
                let tokens = tokens.slice(start..end);
                model.answer_then_teach(rows, tokens, &self.targets, out)?;
                self.staleness.count_label(0, 1.0);
            }
            if end < count {
                let features = Features::new(rows.row(end), tokens.row(end));
                let weight = self.open_stamps[end].weight();
                out.push_with(|answer| {
                    model.answer(features.aged(self.staleness.next_age()), answer)?;
                    let Some(target) = labels[end] else { return Ok(()) };
                    let at_once = Some(LateLabel::new(answer.memo(), 0));
                    model.teach(Example::new(features, target, at_once).weighted(weight))
                })?;
                match labels[end] {
                    Some(_) => self.staleness.count_label(0, weight),
                    None => self.staleness.count_answer(weight),
                }
            }
            start = end + 1;
        }
        Ok(())
    }

    fn answer_by_schedule(
        &mut self,
        model: &mut (impl Learner<T> + ?Sized),
        count: usize,
    ) -> Result<()> {
        let mut start = 0;
        while start < count {
            let first = self.rows + start as u64;
            let end = start + self.schedule.batch_at(first).min(count - start);
            if self.protocol().goes_by_time() {
                self.deliver(model, (first, self.open_stamps[start].time))?;
            }
            if self.schedule.observed {
                model.preview(self.open.rows().slice(start..end))?;
            }
            self.answer_batch(model, start..end)?;
            self.deliver(model, (self.rows + end as u64, self.open_stamps[end - 1].time))?;
            start = end;
        }
        Ok(())
    }

    fn answer_batch(
        &mut self,
        model: &(impl Learner<T> + ?Sized),
        mut rows: Range<usize>,
    ) -> Result<()> {
        while let answered @ 1.. = self.answer_in_parallel(model, rows.clone()) {
            rows.start += answered;
        }
        for index in rows {
            let target = self.label_to_learn(index);
            let stamp = self.open_stamps[index];
            let features =
                Features::new(self.open.rows().row(index), self.open_tokens.rows().row(index));
            self.answers.push_with(|answer| {
                model.answer(features.aged(self.staleness.next_age()), answer)?;
                self.staleness.count_answer(stamp.weight());
                if let Some(target) = target {
                    let mut row = self.queue.spare_row();
                    row.refill(features, stamp, answer.memo());
                    self.queue.schedule(self.rows + index as u64, row, target);
                }
                Ok::<(), Error>(())
            })?;
        }
        Ok(())
    }

    /// An open row's label, unless the protocol keeps it from the model.
    #[inline]
    pub(crate) fn label_to_learn(&self, index: usize) -> Option<T::Target> {
        let is_learned = self.schedule.use_of(self.rows + index as u64).learned;
        self.open.labels()[index].filter(|_| is_learned)
    }

    /// Gives the model the labels that are due once so many rows have been predicted, at this time.
    pub(crate) fn deliver(
        &mut self,
        model: &mut (impl Learner<T> + ?Sized),
        now @ (predicted, _): (u64, Option<i64>),
    ) -> Result<()> {
        let is_due = |then| self.schedule.has_arrived(then, now);
        while let Some((number, row, target)) = self.queue.take_due(is_due) {
            row.teach(model, target, predicted - 1 - number)?;
            self.staleness.count_label(predicted - 1 - number, row.stamp.weight());
            self.delivered.push_back(Delivery { predicted, target, weight: row.stamp.weight() });
            self.queue.recycle(row);
        }
        Ok(())
    }

    fn score_answers(&mut self, mut report: impl FnMut(Answer<'_, T>)) -> Result<()> {
        let is_immediate = self.schedule.is_immediate();
        for index in 0..self.answers.len() {
            self.catch_baselines_up()?;
            let probabilities = self.answers.get(index).unwrap_or_default();
            let stamp = self.open_stamps[index];
            let label = self.open.labels()[index].map(|target| (target, stamp.weight()));
            let is_scored = self.schedule.use_of(self.rows).scored;
            self.scoreboard.next_row(stamp.time);
            let remarks = self.scoreboard.remark_on(probabilities);
            let mut answer = Answer::new(self.rows, probabilities);
            answer.counts_among_flags = is_scored;
            self.scoreboard.enter(&mut answer, remarks, label.filter(|_| is_scored))?;
            report(answer);
            self.rows += 1;
            if let Some((target, weight)) = label.filter(|_| is_immediate) {
                self.scoreboard.teach_baselines(target, weight)?;
            }
        }
        self.catch_baselines_up()
    }

    /// Gives the baselines the labels that the model had before the next row to be scored.
    #[inline]
    pub(crate) fn catch_baselines_up(&mut self) -> Result<()> {
        while let Some(label) = self.delivered.pop_front_if(|label| label.predicted <= self.rows) {
            self.scoreboard.teach_baselines(label.target, label.weight)?;
        }
        Ok(())
    }
}
