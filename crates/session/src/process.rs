//! The one way from records to a model.

use columns::{Fault, Notice, ReadError, Record};
use eval::{Answer, Arrival, ScoredTask};
use stream::{Example, Learner, Task};

use crate::error::Result;
use crate::intake::{Intake, Records, Reply, Sink};
use crate::progress::Progress;
use crate::state::{Session, Spec};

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
                Err(fault) => self.skip(intake, fault, sink),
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
            let answer = match encoded {
                Ok(()) => {
                    self.model.answer(intake.row.features(), &mut intake.answer)?;
                    intake.answer.probabilities()
                }
                Err(fault) if intake.skips_bad_rows => {
                    sink.skip(&fault);
                    &[]
                }
                Err(fault) => return Err(fault.into()),
            };
            sink.reply(Reply { id: intake.row.id(), ..Reply::new(intake.taken, answer, classes) });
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

    #[cold]
    fn skip(
        &mut self,
        intake: &Intake,
        fault: ReadError,
        sink: &mut impl Sink<B::Task>,
    ) -> Result<()> {
        if !intake.skips_bad_rows {
            return Err(fault.into());
        }
        sink.skip(&fault);
        self.evaluator.pass_over();
        self.skipped += 1;
        self.progress.rows += 1;
        while self.progress.is_at_skipped_row() {
            sink.reply(Reply {
                id: intake.row.id(),
                ..Reply::new(self.progress.next_line(), &[], &[])
            });
        }
        Ok(())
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
        let has_features = self.layout.has_features(&intake.row);
        let arrival = self.evaluator.arrival(intake.row.id_key(), target.is_some(), has_features);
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
        Ok(evaluator.push_identified(
            model,
            (row.id_key(), arrival),
            (row.features(), target),
            report,
        )?)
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
    while progress.is_at_skipped_row() {
        sink.reply(Reply::new(progress.next_line(), &[], classes));
    }
}
