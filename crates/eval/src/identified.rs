//! Rows that are held until their labels come under their ids, or until their wait ends.

use std::time::Instant;

use stream::{Error, Example, Features, LateLabel, Learner, Result, Rows, check_weight};

use crate::arrival::Arrival;
use crate::assumption::Assumption;
use crate::evaluator::Evaluator;
use crate::results::Answer;
use crate::stamp::Stamp;
use crate::task::ScoredTask;
use crate::waiting_row::WaitingRow;

impl<T: ScoredTask> Evaluator<T> {
    /// From now on, every row that is [pushed with an id](Self::push_identified) waits, even if its id
    /// is empty or its label is known. Fails on a wait that is absurdly long.
    pub fn assume(&mut self, assumption: Assumption<T>) -> Result<()> {
        assumption.validate()?;
        self.assumption = Some(assumption);
        Ok(())
    }

    /// The assumption in force, if any.
    #[inline]
    pub fn assumption(&self) -> Option<Assumption<T>> {
        self.assumption
    }

    /// What a row with this id would turn out to be.
    pub fn arrival(&self, id: &str, has_label: bool, has_features: bool) -> Arrival {
        self.queue.arrival(id, has_label, has_features)
    }

    /// What was said of the row that waits under this id, if one does, and whether it was flagged.
    pub fn held_answer(&self, id: &str) -> Option<(&[f64], bool)> {
        self.queue.held(id).map(|row| (&row.answer[..], row.remarks().flag == Some(true)))
    }

    /// Drops the row that waits under this id, if one does, so that another can take its place.
    pub fn drop_held(&mut self, id: &str) {
        self.queue.drop_held(id);
    }

    /// Takes a row with an id as its [`arrival`](Self::arrival) says, and reports one answer at once,
    /// which is empty for a label that is only counted. Before that it reports any rows that
    /// [have waited](Answer::has_waited). A label's weight replaces that of its row, and its time is not used.
    ///
    /// Fails on a row that the model refuses, and under a protocol that holds labels back itself.
    pub fn push_identified(
        &mut self,
        model: &mut (impl Learner<T> + ?Sized),
        (id, arrival): (&str, Arrival),
        (features, target, mut stamp): (Features<'_>, Option<T::Target>, Stamp),
        mut report: impl FnMut(Answer<'_, T>),
    ) -> Result<()> {
        if self.protocol().holds_labels_back() {
            let name = if self.assumption.is_some() { "assume" } else { "id" };
            let expected = "used without `batch`, `delay` or `holdout`";
            return Err(Error::setting(name, expected, "one of them"));
        }
        check_weight(stamp.weight())?;
        let is_new_row = matches!(arrival, Arrival::Unlabelled | Arrival::Labelled);
        stamp.time = self.clock.tick(stamp.time.filter(|_| is_new_row));
        self.scoreboard.next_row(stamp.time);
        if let Some(chronicle) = &mut self.scoreboard.chronicle {
            chronicle.read_gauges(|| model.read_gauges());
        }
        if is_new_row {
            self.learn_reported(model)?;
            self.end_waits(model, &mut report)?;
            return self.take_row(model, id, (features, target, stamp), report);
        }
        if let Some(target) = target.filter(|_| arrival == Arrival::Matched) {
            return self.take_label(id, (target, stamp.weight), report);
        }
        self.queue.count_stray(id, arrival);
        report(Answer::new(self.rows, &[]));
        Ok(())
    }

    fn take_row(
        &mut self,
        model: &mut (impl Learner<T> + ?Sized),
        id: &str,
        (features, target, stamp): (Features<'_>, Option<T::Target>, Stamp),
        report: impl FnOnce(Answer<'_, T>),
    ) -> Result<()> {
        let row = self.rows;
        let is_held = self.assumption.is_some() || (target.is_none() && !id.is_empty());
        let label = target.filter(|_| !is_held).map(|target| (target, stamp.weight()));
        let started = Instant::now();
        if self.schedule.observed {
            model.preview(Rows::one(features.x))?;
        }
        self.answers.clear();
        let remarks = self.answers.push_with(|answer| {
            model.answer(features.aged(self.staleness.next_age()), answer)?;
            if let Some((target, weight)) = label {
                let at_once = LateLabel::new(answer.memo(), 0);
                model.teach(Example::new(features, target, Some(at_once)).weighted(weight))?;
            }
            let remarks = self.scoreboard.remark_on(answer.probabilities());
            if is_held {
                self.queue.hold((id, row), (features, stamp), (answer, remarks), target);
            }
            Ok::<_, Error>(remarks)
        })?;
        self.model_time = self.model_time.saturating_add(started.elapsed());
        self.rows += 1;
        match label {
            Some((_, weight)) => self.staleness.count_label(0, weight),
            None => self.staleness.count_answer(stamp.weight()),
        }
        if self.assumption.is_none() {
            self.queue.expire(self.protocol().max_pending);
        }
        let is_scored = self.schedule.use_of(row).scored;
        let mut answer = Answer::new(row, self.answers.get(0).unwrap_or_default());
        answer.counts_among_flags = is_scored;
        self.scoreboard.enter(&mut answer, remarks, label.filter(|_| is_scored))?;
        report(answer);
        label.map_or(Ok(()), |(target, weight)| self.scoreboard.teach_baselines(target, weight))
    }

    fn take_label(
        &mut self,
        id: &str,
        (target, weight): (T::Target, Option<f64>),
        report: impl FnOnce(Answer<'_, T>),
    ) -> Result<()> {
        let not_held = || Error::setting("id", "that of a held row", id);
        let most = self.protocol().max_pending;
        let (row, held) = self.queue.report(id, (target, weight), most).ok_or_else(not_held)?;
        let is_due = self.assumption.is_none();
        let is_scored = is_due && self.schedule.use_of(row).scored;
        let label = is_scored.then_some((target, held.stamp.weight()));
        let mut answer = Answer::new(row, &held.answer);
        self.scoreboard.enter(&mut answer, held.remarks(), label)?;
        report(answer);
        if is_due {
            self.queue.due.push(row);
        }
        Ok(())
    }

    /// Teaches the model the labels that have come by id since the last row, in the order of their rows.
    /// So it does not matter how a file of labels is sorted. The next row does this, as does the end.
    ///
    /// Fails if the model refuses one.
    #[inline]
    pub fn learn_reported(&mut self, model: &mut (impl Learner<T> + ?Sized)) -> Result<()> {
        self.queue.due.sort_unstable_by(|a, b| b.cmp(a));
        while let Some(row) = self.queue.due.pop() {
            if let Some(held) = self.queue.take_held(row)
                && let Some(target) = held.reported
            {
                self.learn_held(model, (row, held), target)?;
            }
        }
        Ok(())
    }

    /// Scores and learns the rows whose wait is over, from the oldest.
    fn end_waits(
        &mut self,
        model: &mut (impl Learner<T> + ?Sized),
        mut report: impl FnMut(Answer<'_, T>),
    ) -> Result<()> {
        let Some(assumption) = self.assumption else { return Ok(()) };
        let now = (self.rows, self.clock.now);
        let has_ended = |then| assumption.has_ended(then, now);
        let most = self.protocol().max_pending;
        while let Some((row, held)) = self.queue.take_waited(has_ended, most) {
            let target = held.reported.unwrap_or(assumption.label);
            let label = self.schedule.use_of(row).scored.then_some((target, held.stamp.weight()));
            let mut answer = Answer::new(row, &held.answer);
            self.scoreboard.enter(&mut answer, held.remarks(), label)?;
            report(Answer { has_waited: true, ..answer });
            self.learn_held(model, (row, held), target)?;
        }
        Ok(())
    }

    /// Learns a row that has left the queue.
    fn learn_held(
        &mut self,
        model: &mut (impl Learner<T> + ?Sized),
        (row, held): (u64, WaitingRow<T>),
        target: T::Target,
    ) -> Result<()> {
        let started = Instant::now();
        let delay = self.rows - 1 - row;
        let weight = held.stamp.weight();
        held.teach(model, target, delay)?;
        self.model_time = self.model_time.saturating_add(started.elapsed());
        self.staleness.count_label(delay, weight);
        self.queue.recycle(held);
        self.scoreboard.teach_baselines(target, weight)
    }
}
