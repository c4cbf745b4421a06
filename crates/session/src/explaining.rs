//! The importances of a session's columns, a row's reasons, and the scores that are to be expected.

use columns::Record;
use eval::Estimate;
use explain::{Aim, Importance, Reason};
use metrics::Measured;
use stream::{Features, Learner, Prediction, TaskKind};

use crate::error::Result;
use crate::intake::{Intake, Sink};
use crate::state::{Session, Spec};

/// One row in so many is looked at for the importances. For `auto`, an answer is a small part of a row's work,
/// and for other models about half.
const STEP_OF_AUTO: u64 = 5;
const STEP: u64 = 24;

/// The estimate is about no more than so many of the latest rows.
const ESTIMATED_ROWS: usize = 5000;

impl<B: Spec> Session<B> {
    /// Keeps the importances of the columns from now on, if there is one model. They are not stored.
    pub fn keep_importance(&mut self) {
        let step = if self.model.takes_tokens() { STEP_OF_AUTO } else { STEP };
        self.importance = self.keys.is_none().then(|| Importance::new(self.task(), step));
    }

    /// What [`keep_importance`](Self::keep_importance) has kept.
    pub fn importance(&self) -> Option<&Importance> {
        self.importance.as_ref()
    }

    /// Ends that, and gives what was kept.
    pub fn take_importance(&mut self) -> Option<Importance> {
        self.importance.take()
    }

    /// The scores that the latest rows which wait for their labels should get, by their own probabilities.
    pub fn estimate(&self) -> Option<Estimate> {
        if self.task() != TaskKind::Classify || self.late_labels().pending == 0 {
            return None;
        }
        let answers = Vec::from_iter(self.evaluator.waiting().1.filter(|own| !own.is_empty()));
        let latest = &answers[answers.len().saturating_sub(ESTIMATED_ROWS)..];
        let scores = self.evaluator.scores();
        Estimate::of(latest, self.evaluator.positive(), scores.of_classes()?.search().curve())
    }

    /// Up to `count` reasons for a record's answer. Nothing is learned. Fails on a bad row.
    pub fn reasons<R: Record>(
        &self,
        intake: &mut Intake,
        record: &R,
        count: usize,
    ) -> Result<Vec<Reason>> {
        self.layout.encode_features(&mut intake.binding, (record, &[]), &mut intake.row)?;
        self.reasons_of_encoded(intake, record, count)
    }

    fn reasons_of_encoded(
        &self,
        intake: &mut Intake,
        record: &impl Record,
        count: usize,
    ) -> Result<Vec<Reason>> {
        let aim = match self.task() {
            TaskKind::Classify => self.evaluator.positive().map_or(Aim::Likeliest, Aim::Class),
            TaskKind::Regress => Aim::Number,
        };
        let model = |features: Features<'_>, out: &mut Prediction| self.model.answer(features, out);
        let Intake { binding, row, swapping, .. } = intake;
        let text_in = |column| self.layout.text_in(binding, record, column);
        let mut question = swapping.ask(&model, (&self.layout, &self.background), row);
        Ok(question.reasons(aim, count, text_in)?)
    }

    /// Gives the sink those of the record that was just encoded, if it wants any.
    #[inline]
    pub(crate) fn give_reasons(
        &self,
        intake: &mut Intake,
        (record, row): (&impl Record, u64),
        sink: &mut impl Sink<B::Task>,
    ) -> Result<()> {
        let count = sink.reasons_wanted();
        if count > 0 {
            sink.reasons(row, self.reasons_of_encoded(intake, record, count)?);
        }
        Ok(())
    }

    /// Asks the model about the record that was just encoded, before that is learned.
    #[inline]
    pub(crate) fn explain_row(
        &mut self,
        intake: &mut Intake,
        record: &impl Record,
        sink: &mut impl Sink<B::Task>,
    ) -> Result<()> {
        let row = self.progress.rows;
        let is_drawn = self.importance.as_mut().is_some_and(|importance| importance.wants(row));
        if !is_drawn && sink.reasons_wanted() == 0 {
            return Ok(());
        }
        self.advance(sink)?;
        self.give_reasons(intake, (record, row), sink)?;
        let model = |features: Features<'_>, out: &mut Prediction| self.model.answer(features, out);
        if let Some(importance) = self.importance.as_mut().filter(|_| is_drawn) {
            let known = (&self.layout, &self.background);
            importance.look(&mut intake.swapping.ask(&model, known, &intake.row))?;
        }
        Ok(())
    }
}
