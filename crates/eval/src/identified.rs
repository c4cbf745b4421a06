//! Rows whose labels come later, under their ids.

use std::time::Instant;

use stream::{Error, Example, Features, LateLabel, Learner, Result, Rows};

use crate::evaluator::Evaluator;
use crate::queue::Arrival;
use crate::results::Answer;
use crate::scoreboard::ScoredTask;

impl<T: ScoredTask> Evaluator<T> {
    /// What a row with this id would turn out to be.
    pub fn arrival(&self, id: &str, has_label: bool, has_features: bool) -> Arrival {
        self.queue.arrival(id, has_label, has_features)
    }

    /// What was said of the row that waits under this id, if one does.
    pub fn held_answer(&self, id: &str) -> Option<&[f64]> {
        self.queue.held(id).map(|row| &row.answer[..])
    }

    /// Drops the row that waits under this id, if one does, so that another can take its place.
    pub fn drop_held(&mut self, id: &str) {
        self.queue.drop_held(id);
    }

    /// Takes a row with an id as its [`arrival`](Self::arrival) says, and reports one answer at once,
    /// which is empty for a label that is only counted. A row with an empty id is never held.
    ///
    /// Fails on a row that the model refuses, and under a protocol that holds labels back itself.
    pub fn push_identified(
        &mut self,
        model: &mut (impl Learner<T> + ?Sized),
        (id, arrival): (&str, Arrival),
        (features, target): (Features<'_>, Option<T::Target>),
        report: impl FnOnce(Answer<'_, T>),
    ) -> Result<()> {
        if self.protocol().holds_labels_back() {
            let expected = "used without `batch`, `delay` or `holdout`";
            return Err(Error::setting("id", expected, "one of them"));
        }
        self.scoreboard.next_row();
        if let Some(chronicle) = &mut self.scoreboard.chronicle {
            chronicle.read_gauges(|| model.read_gauges());
        }
        match (arrival, target) {
            (Arrival::Matched, Some(target)) => return self.take_label(model, id, target, report),
            (Arrival::Repeated, _) => self.queue.tally.repeated += 1,
            (Arrival::Unknown, _) => self.queue.tally.unknown += 1,
            _ => return self.take_row(model, id, (features, target), report),
        }
        report(Answer { row: self.rows, probabilities: &[], outcome: None });
        Ok(())
    }

    fn take_row(
        &mut self,
        model: &mut (impl Learner<T> + ?Sized),
        id: &str,
        (features, target): (Features<'_>, Option<T::Target>),
        report: impl FnOnce(Answer<'_, T>),
    ) -> Result<()> {
        let row = self.rows;
        let guesses = self.scoreboard.guesses();
        let most = self.protocol().max_pending;
        let started = Instant::now();
        if self.schedule.observed {
            model.preview(Rows::one(features.x))?;
        }
        self.answers.clear();
        self.answers.push_with(|answer| {
            model.answer(features, answer)?;
            if let Some(target) = target {
                let at_once = LateLabel::new(answer.memo(), 0);
                model.teach(Example::new(features, target, Some(at_once)))?;
            } else if !id.is_empty() {
                self.queue.hold((id, row), features, (answer, guesses), most);
            }
            Ok::<(), Error>(())
        })?;
        self.model_time = self.model_time.saturating_add(started.elapsed());
        self.rows += 1;
        let probabilities = self.answers.get(0).unwrap_or_default();
        let scored = target.filter(|_| self.schedule.use_of(row).scored);
        let outcome = self.scoreboard.score(probabilities, guesses, scored)?;
        report(Answer { row, probabilities, outcome });
        target.map_or(Ok(()), |target| self.scoreboard.teach_baselines(target))
    }

    fn take_label(
        &mut self,
        model: &mut (impl Learner<T> + ?Sized),
        id: &str,
        target: T::Target,
        report: impl FnOnce(Answer<'_, T>),
    ) -> Result<()> {
        let Some((row, held)) = self.queue.release(id, self.protocol().max_pending) else {
            return Err(Error::setting("id", "that of a held row", id));
        };
        let started = Instant::now();
        held.teach(model, target, self.rows - 1 - row)?;
        self.model_time = self.model_time.saturating_add(started.elapsed());
        let scored = self.schedule.use_of(row).scored.then_some(target);
        let outcome = self.scoreboard.score(&held.answer, held.guesses, scored)?;
        report(Answer { row, probabilities: &held.answer, outcome });
        self.queue.recycle(held);
        self.scoreboard.teach_baselines(target)
    }
}
