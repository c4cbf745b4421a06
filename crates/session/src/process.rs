//! The one way from records to a model.

use columns::{Fault, Layout, Notice, ReadError, Record, Row};
use eval::{Answer, Arrival, ScoredTask};
use stream::{Example, Learner, Task};

use crate::error::{Error, Result};
use crate::intake::{Intake, Records, Reply, Sink};
use crate::progress::Progress;
use crate::screening::without_input;
use crate::state::{Session, Spec};

/// A row that had to wait behind an open batch has no more to show.
const NO_ANSWER: &str = "the row has no answer";

impl<B: Spec> Session<B> {
    /// Predicts, scores and learns records as the protocol says, and holds those that wait for a label.
    /// The result does not depend on how the records are divided among calls.
    ///
    /// Fails on a bad row, unless those are skipped, and if the first model does not fit its budget.
    /// The rows before a bad one stay learned, and it leaves no trace.
    pub fn process<R: Record>(
        &mut self,
        intake: &mut Intake,
        records: Records<'_, R>,
        sink: &mut impl Sink<B::Task>,
    ) -> Result<()> {
        let mut taken = Ok(());
        for record in records.iter() {
            taken = match self.encode(intake, record) {
                Ok(()) => self.take(intake, record.0, sink),
                Err(fault) => self.skip(intake, record.0, fault, sink),
            };
            intake.binding.take_warnings().for_each(|warning| sink.warn(warning));
            if taken.is_err() {
                break;
            }
            intake.taken += 1;
        }
        let advanced = self.advance(sink);
        if self.layout.is_final() {
            self.model.settle();
        }
        taken.and(advanced)
    }

    /// Answers records by the model as it is, which learns nothing. Their labels are not read.
    ///
    /// Fails on a bad row, unless those are skipped.
    pub fn predict<R: Record>(
        &self,
        intake: &mut Intake,
        records: Records<'_, R>,
        sink: &mut impl Sink<B::Task>,
    ) -> Result<()> {
        let classes = &self.layout.schema().classes;
        for record in records.iter() {
            let encoded = self.layout.encode_features(&mut intake.binding, record, &mut intake.row);
            intake.binding.take_warnings().for_each(|warning| sink.warn(warning));
            let mut reply = Reply::new(intake.taken, &[], classes);
            let error;
            match encoded {
                Ok(()) => {
                    self.model.answer(intake.row.features(), &mut intake.answer)?;
                    intake.screening.add_row(&self.layout, &intake.row, None);
                    reply.answer = intake.answer.probabilities();
                }
                Err(fault) => {
                    error = self.pass_over(intake, record.0, fault, sink)?;
                    reply.error = &error;
                }
            }
            sink.reply(Reply { id: intake.row.id(), ..reply });
            intake.taken += 1;
        }
        Ok(())
    }

    /// Makes a last, short batch of the rows that wait for theirs to fill. Fails if the model refuses one.
    pub fn finish(&mut self, sink: &mut impl Sink<B::Task>) -> Result<()> {
        let Self { model, evaluator, layout, progress, .. } = self;
        let classes = &layout.schema().classes;
        evaluator.finish(model, |answer| pass_on(answer, progress, classes, sink))?;
        Ok(())
    }

    /// A new class may be one too many for the budget, which must show while the row's line is known.
    #[inline]
    fn encode<R: Record>(&self, intake: &mut Intake, records: (&R, &[R])) -> Result<(), ReadError> {
        let Intake { binding, row, .. } = intake;
        self.layout.encode(binding, records, row)?;
        let Some(class) = row.target().filter(|_| row.has_new_class()) else { return Ok(()) };
        self.model.check_example(row.features().x, B::Task::target(class)).map_err(|refusal| {
            let notice = Notice::new(refusal).in_input(binding.input());
            notice.at_line(records.0.line()).fault(Fault::Row)
        })
    }

    /// Tells of a bad row, and gives the reason for its reply. Fails unless such rows are skipped.
    #[cold]
    fn pass_over(
        &self,
        intake: &mut Intake,
        record: &impl Record,
        fault: ReadError,
        sink: &mut impl Sink<B::Task>,
    ) -> Result<String> {
        if !intake.skips_bad_rows {
            return Err(fault.into());
        }
        sink.skip(&fault);
        intake.screening.add_fault(&fault);
        self.layout.salvage_id(&intake.binding, record, &mut intake.row);
        Ok(without_input(&fault))
    }

    #[cold]
    fn skip(
        &mut self,
        intake: &mut Intake,
        record: &impl Record,
        fault: ReadError,
        sink: &mut impl Sink<B::Task>,
    ) -> Result<()> {
        let error = &self.pass_over(intake, record, fault, sink)?;
        self.advance(sink)?;
        self.evaluator.pass_over();
        self.skipped += 1;
        self.progress.rows += 1;
        if self.progress.is_at_skipped_row() {
            let reply = Reply::new(self.progress.next_line(), &[], &[]);
            sink.reply(Reply { id: intake.row.id(), error, ..reply });
        }
        Ok(())
    }

    /// Gives their lines to the rows of an open batch that was learned, unreported, for another input's sake.
    pub(crate) fn report_rows_without_answer(&mut self, sink: &mut impl Sink<B::Task>) {
        pass_on_unanswered(&mut self.progress, sink);
    }

    /// Fails if the rows so far, and at least `fewest` of them, show that the input is wrong as a whole.
    pub(crate) fn check_screening(&self, intake: &Intake, fewest: u64) -> Result<()> {
        match intake.screening.refusal(&self.layout, self.late_labels().pending, fewest) {
            Some(refusal) => Err(Error::Refused { name: intake.binding.input().into(), refusal }),
            None => Ok(()),
        }
    }

    /// What a row with an id is, which this layout has encoded.
    #[inline]
    pub(crate) fn arrival_of(&self, layout: &Layout, row: &Row) -> Arrival {
        self.evaluator.arrival(row.id_key(), row.target().is_some(), layout.has_features(row))
    }

    #[inline]
    fn take(
        &mut self,
        intake: &mut Intake,
        record: &impl Record,
        sink: &mut impl Sink<B::Task>,
    ) -> Result<()> {
        if self.layout.label_of(&intake.row).is_some_and(|label| !sink.admits(label)) {
            return Ok(());
        }
        if intake.binding.has_id() && !intake.only_teaches {
            return self.take_identified(intake, record, sink);
        }
        intake.screening.add_row(&self.layout, &intake.row, None);
        self.observe(intake, record, sink)?;
        let features = intake.row.features();
        let target = intake.row.target().map(B::Task::target);
        if intake.only_teaches {
            let example = target.map(|target| Example::new(features, target, None));
            return Ok(example.map_or(Ok(()), |example| self.model.teach(example))?);
        }
        self.evaluator.add(features, target)?;
        self.progress.unanswered.push_back(self.progress.rows);
        self.progress.rows += 1;
        Ok(())
    }

    fn take_identified(
        &mut self,
        intake: &mut Intake,
        record: &impl Record,
        sink: &mut impl Sink<B::Task>,
    ) -> Result<()> {
        let target = intake.row.target().map(B::Task::target);
        let arrival = self.arrival_of(&self.layout, &intake.row);
        let expired = self.late_labels().expired;
        intake.screening.add_row(&self.layout, &intake.row, Some(arrival));
        match arrival {
            Arrival::Unlabelled | Arrival::Labelled => self.observe(intake, record, sink)?,
            Arrival::Matched => self.layout.observe_label(&intake.row),
            _ => {}
        }
        let Self { model, evaluator, layout, progress, .. } = self;
        let row = &intake.row;
        let report = |answer: Answer<'_, B::Task>| {
            progress.rows += 1;
            let reply =
                Reply::new(progress.next_line(), answer.probabilities, &layout.schema().classes);
            sink.reply(Reply {
                id: row.id(),
                outcome: answer.outcome,
                arrival: Some(arrival),
                ..reply
            });
        };
        evaluator.push_identified(
            model,
            (row.id_key(), arrival),
            (row.features(), target),
            report,
        )?;
        if self.late_labels().expired > expired && !intake.has_warned_of_expiry {
            intake.has_warned_of_expiry = true;
            sink.warn(self.expiry().in_input(intake.binding.input()).at_line(record.line()));
        }
        Ok(())
    }

    #[cold]
    fn expiry(&self) -> Notice {
        let held = self.late_labels().pending;
        let cause = format!(
            "no more than {held} rows can wait for their labels, so the oldest expire from here on, and will not be learned"
        );
        if held < self.protocol().max_pending as u64 {
            return Notice::new(format!("{cause}; their values take all of 256 MiB"));
        }
        Notice::new(cause).advising("to keep more, raise", "max-pending", "")
    }

    /// Lets the layout learn from the record that was just encoded, and tells the model of any change.
    #[inline]
    pub(crate) fn observe(
        &mut self,
        intake: &mut Intake,
        record: &impl Record,
        sink: &mut impl Sink<B::Task>,
    ) -> Result<()> {
        let has_changed = self.layout.observe(&mut intake.binding, record, &mut intake.row);
        if has_changed || self.model.awaits_first_features() {
            // The rows before this one must not gain by what it has shown.
            self.advance(sink)?;
            self.update_wanted_features()?;
        }
        Ok(())
    }

    fn advance(&mut self, sink: &mut impl Sink<B::Task>) -> Result<()> {
        let Self { model, evaluator, layout, progress, .. } = self;
        let classes = &layout.schema().classes;
        Ok(evaluator.advance(model, |answer| pass_on(answer, progress, classes, sink))?)
    }
}

/// Reports the answer for the oldest unanswered row, and then any skipped rows that follow it.
#[inline]
fn pass_on<T: ScoredTask>(
    answer: Answer<'_, T>,
    progress: &mut Progress,
    classes: &[String],
    sink: &mut impl Sink<T>,
) {
    progress.unanswered.pop_front();
    let reply = Reply::new(progress.next_line(), answer.probabilities, classes);
    sink.reply(Reply { outcome: answer.outcome, ..reply });
    pass_on_unanswered(progress, sink);
}

#[inline]
fn pass_on_unanswered<T: ScoredTask>(progress: &mut Progress, sink: &mut impl Sink<T>) {
    while progress.is_at_skipped_row() {
        sink.reply(Reply { error: NO_ANSWER, ..Reply::new(progress.next_line(), &[], &[]) });
    }
}
