//! The one way from records to a model.

use columns::{Fault, Layout, Notice, ReadError, Record, Row};
use eval::{Answer, Arrival, ScoredTask, Stamp};
use stream::{Example, Learner, Task};

use crate::error::{Error, Result};
use crate::intake::{Intake, Matter, Records, Reply, Sink};
use crate::progress::Progress;
use crate::screening::without_input;
use crate::state::{Session, Spec};

/// A row that had to wait behind an open batch has no more to show.
const NO_ANSWER: &str = "the row has no answer";

impl<B: Spec> Session<B> {
    /// Predicts, scores and learns records as the protocol says, and holds those that wait for a label.
    /// The result does not depend on how the records are divided among calls.
    ///
    /// Fails on a bad row, unless those are skipped, if the first model does not fit its budget, and if
    /// there is [a model for each key](Self::process_text). The rows before a bad one stay learned, and it leaves no trace.
    pub fn process<R: Record>(
        &mut self,
        intake: &mut Intake,
        records: Records<'_, R>,
        sink: &mut impl Sink<B::Task>,
    ) -> Result<()> {
        self.check_has_one_model()?;
        if !intake.only_teaches {
            self.check_clock(self.protocol())?;
            intake.flagger = None;
        }
        let taken = self.take_all(intake, records, sink);
        intake.binding.take_warnings().for_each(|warning| sink.warn(warning));
        let advanced = self.advance(sink);
        if self.layout.is_final() {
            self.model.settle();
        }
        taken.and(advanced)
    }

    fn take_all<R: Record>(
        &mut self,
        intake: &mut Intake,
        records: Records<'_, R>,
        sink: &mut impl Sink<B::Task>,
    ) -> Result<()> {
        for record in records.iter() {
            match self.encode(intake, record) {
                Ok(()) => self.take(intake, record.0, sink)?,
                Err(fault) => self.skip(intake, record.0, fault, sink)?,
            }
            intake.binding.take_warnings().for_each(|warning| sink.warn(warning));
            intake.taken += 1;
        }
        Ok(())
    }

    /// Learns the labels that have come by id since the last row, as the next row or the end of the input
    /// would. Call it before such a session only predicts. Fails if the model refuses one.
    pub fn learn_reported(&mut self) -> stream::Result<()> {
        self.evaluator.learn_reported(&mut self.model)
    }

    /// Whether there may be such labels.
    pub fn has_reported(&self) -> bool {
        self.evaluator.has_reported() || (self.keys.is_some() && self.late_labels().matched > 0)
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
    pub(crate) fn encode<R: Record>(
        &self,
        intake: &mut Intake,
        records: (&R, &[R]),
    ) -> Result<(), ReadError> {
        let Intake { binding, row, .. } = intake;
        self.layout.encode(binding, records, row)?;
        let Some(class) = row.target().filter(|_| row.has_new_class()) else { return Ok(()) };
        let locate = |notice: Notice| notice.in_input(binding.input()).at_line(records.0.line());
        if self.flagger().is_some() {
            let has_positive = self.check_positive_among(class as usize + 1);
            has_positive.map_err(|notice| locate(*notice).fault(Fault::Options))?;
        }
        let fits = self.model.check_example(row.features().x, B::Task::target(class));
        fits.map_err(|refusal| locate(Notice::new(refusal)).fault(Fault::Row))
    }

    /// Tells of a bad row, and gives the reason for its reply. Fails unless such rows are skipped.
    #[cold]
    pub(crate) fn pass_over(
        &self,
        intake: &mut Intake,
        record: &impl Record,
        fault: ReadError,
        sink: &mut impl Sink<B::Task>,
    ) -> Result<String> {
        if !intake.skips_bad_rows || fault.fault == Fault::Options {
            return Err(fault.into());
        }
        sink.skip(&fault);
        intake.screening.add_fault(&fault);
        self.layout.salvage_id(&intake.binding, record, &mut intake.row);
        Ok(without_input(&fault))
    }

    #[cold]
    pub(crate) fn skip(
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
        if intake.row.target().is_some() {
            self.asked.hear_label(record, &self.layout.schema().target);
        } else if !intake.only_teaches {
            self.asked.forget();
        }
        let out_of_order = self.evaluator.rows_out_of_order();
        let may_wait = intake.binding.has_id() || self.evaluator.assumption().is_some();
        if may_wait && !intake.only_teaches {
            self.take_identified(intake, record, sink)?;
        } else {
            self.take_in_turn(intake, record, sink)?;
        }
        if self.evaluator.rows_out_of_order() > out_of_order && self.minds_time() {
            self.warn_once(Matter::Disorder, intake, record.line(), sink);
        }
        Ok(())
    }

    #[inline]
    fn take_in_turn(
        &mut self,
        intake: &mut Intake,
        record: &impl Record,
        sink: &mut impl Sink<B::Task>,
    ) -> Result<()> {
        intake.screening.add_row(&self.layout, &intake.row, None);
        let target = self.admit_row(intake, record, sink)?;
        let row = &intake.row;
        if intake.only_teaches {
            let Some(target) = target else { return Ok(()) };
            let example = Example::new(row.features(), target, None);
            self.evaluator.teach(&mut self.model, example.weighted(row.weight().unwrap_or(1.0)))?;
            return Ok(());
        }
        self.evaluator.add(row.features(), target, Stamp::new(row.weight(), row.time()))?;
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
        let mut target = intake.row.target().map(B::Task::target);
        let arrival = self.arrival_of(&self.layout, &intake.row);
        let expired = self.late_labels().expired;
        intake.screening.add_row(&self.layout, &intake.row, Some(arrival));
        match arrival {
            Arrival::Unlabelled | Arrival::Labelled => {
                target = self.admit_row(intake, record, sink)?;
            }
            Arrival::Matched => {
                self.layout.observe_label(&intake.row);
                if intake.row.has_new_class() {
                    self.update_positive();
                }
            }
            _ => {}
        }
        let Self { model, evaluator, layout, progress, .. } = self;
        let row = &intake.row;
        let report = |answer: Answer<'_, B::Task>| {
            sink.count(&answer);
            if answer.has_waited {
                return;
            }
            progress.rows += 1;
            let reply =
                Reply::new(progress.next_line(), answer.probabilities, &layout.schema().classes);
            let is_flagged = answer.is_flagged;
            sink.reply(Reply { id: row.id(), is_flagged, arrival: Some(arrival), ..reply });
        };
        // A row that came with its label waits for no other.
        let id = if arrival == Arrival::Labelled { "" } else { row.id_key() };
        let stamp = Stamp::new(row.weight(), row.time());
        evaluator.push_identified(model, (id, arrival), (row.features(), target, stamp), report)?;
        if self.late_labels().expired > expired {
            self.warn_once(Matter::Expiry, intake, record.line(), sink);
        }
        Ok(())
    }

    /// Observes a new row, and gives its label. One of weight 0 teaches nothing, not even the layout.
    #[inline]
    fn admit_row(
        &mut self,
        intake: &mut Intake,
        record: &impl Record,
        sink: &mut impl Sink<B::Task>,
    ) -> Result<Option<<B::Task as Task>::Target>> {
        if intake.row.weight() == Some(0.0) {
            self.explain_row(intake, record, sink)?;
            return Ok(None);
        }
        self.review_weight(intake, record.line(), sink);
        self.observe(intake, record, sink)?;
        self.explain_row(intake, record, sink)?;
        self.background.offer(&intake.row);
        self.watch_row(intake, sink);
        Ok(intake.row.target().map(B::Task::target))
    }

    #[inline]
    pub(crate) fn watch_row(&mut self, intake: &Intake, sink: &mut impl Sink<B::Task>) {
        if let Some(watching) = &mut self.watching {
            // Rows that only teach have no place in an input.
            let number = if intake.only_teaches { watching.rows } else { self.progress.rows };
            let raise = |alarm| sink.alarm(alarm);
            watching.update(&self.layout, (&intake.row, number), self.values.as_mut(), raise);
        }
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
        if intake.row.has_new_class() {
            self.advance(sink)?;
            self.update_positive();
        }
        Ok(())
    }

    pub(crate) fn advance(&mut self, sink: &mut impl Sink<B::Task>) -> Result<()> {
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
    sink.count(&answer);
    sink.reply(Reply { is_flagged: answer.is_flagged, ..reply });
    pass_on_unanswered(progress, sink);
}

#[inline]
fn pass_on_unanswered<T: ScoredTask>(progress: &mut Progress, sink: &mut impl Sink<T>) {
    while progress.is_at_skipped_row() {
        sink.reply(Reply { error: NO_ANSWER, ..Reply::new(progress.next_line(), &[], &[]) });
    }
}
