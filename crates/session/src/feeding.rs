//! A run that learns: when it saves, and what is kept of it however it ends.

use std::io;

use serde::Serialize;
use sources::Input;

use crate::admission::Admission;
use crate::cut_row::CutRow;
use crate::error::{Error, Result};
use crate::intake::{Intake, Sink};
use crate::predictions::{Mark, PredictionsWriter};
use crate::recorder::{Reach, Recorder, USUAL_INTERVAL};
use crate::refusal::Refusal;
use crate::run::{Ending, Event, Run};
use crate::running::Running;
use crate::state::{Session, Spec};
use crate::terms::Start;

impl Run {
    /// Predicts, scores and learns the rest of an input, or of a [`Reader`](sources::Reader)'s. With a
    /// checkpoint, a last row without a line break is answered, and learned when the next input begins.
    ///
    /// Fails on a bad row, an output that cannot be written, or a [`Refusal`](crate::Refusal). After a bad
    /// row or a closed pipe, all that came before is learned and saved. After any other error, the
    /// checkpoint is as it was last saved, and the session is not to be used.
    pub fn feed<'a, B>(
        mut self,
        session: &mut Session<B>,
        input: &mut impl AsMut<Input<'a>>,
        mut tell: impl FnMut(Event<'_>),
    ) -> Result<Ending>
    where
        B: Spec,
        Session<B>: Serialize,
    {
        self.check_task(session.task())?;
        let input = input.as_mut();
        let intake = self.intake.take().map_or_else(|| session.open_input(input), Ok)?;
        let mut feeding = Feeding::new(self, session, input, intake, &mut tell);
        let ending = feeding.run();
        feeding.running.end(ending)
    }
}

struct Feeding<'a, 'b, B: Spec> {
    running: Running<'a, B::Task>,
    session: &'a mut Session<B>,
    input: &'a mut Input<'b>,
    intake: Intake,
    start: Start,
    is_unseen: bool,
    is_saved_as_it_is: bool,
}

impl<'a, 'b, B: Spec> Feeding<'a, 'b, B>
where
    Session<B>: Serialize,
{
    fn new(
        mut run: Run,
        session: &'a mut Session<B>,
        input: &'a mut Input<'b>,
        mut intake: Intake,
        tell: &'a mut dyn FnMut(Event<'_>),
    ) -> Self {
        let mut admission = run.admission.take().unwrap_or_else(|| Admission {
            start: if session.progress.rows > 0 { Start::Interrupted } else { Start::New },
            ..Admission::default()
        });
        intake.screening = std::mem::take(&mut admission.screening);
        let Admission { start, is_unseen, is_saved_as_it_is, .. } = admission;
        let interval = run.checkpoint_interval.unwrap_or(USUAL_INTERVAL);
        let recorder = run.checkpoint.take();
        let recorder =
            recorder.map(|file| Recorder::new(file, interval, admission, session, input));
        Self {
            running: Running { run, recorder, tell },
            session,
            input,
            intake,
            start,
            is_unseen,
            is_saved_as_it_is,
        }
    }

    fn run(&mut self) -> Result<Ending> {
        self.session.report_rows_without_answer(&mut self.running);
        let stopped = loop {
            if let Some(stopped) = self.step().transpose() {
                break stopped;
            }
        };
        if stopped.as_ref().is_err_and(|error| !self.may_save_after(error)) {
            return stopped;
        }
        if let Err(refusal) = self.check_screening() {
            return stopped.and(Err(refusal));
        }
        if matches!(stopped, Ok(Ending::Complete)) {
            return self.complete().map(|()| Ending::Complete);
        }
        // A batch that is cut short stays open in the checkpoint, so that the next run can fill it.
        if self.running.recorder.as_ref().is_some_and(|recorder| recorder.has_unsaved_rows) {
            self.save(Reach::Partway)?;
        }
        let finished = self.session.finish(&mut self.running).and_then(|()| self.running.flush());
        stopped.and_then(|ending| finished.map(|()| ending))
    }

    /// Takes a block of rows, and saves if that is due. Says if there are no more.
    fn step(&mut self) -> Result<Option<Ending>> {
        let Self { running, session, input, intake, .. } = self;
        let every = running.run.checkpoint_every.map_or(u64::MAX, u64::from);
        let done = session.progress.rows;
        let until_save = every - done % every;
        let wanted = until_save.min(session.next_block_rows() as u64) as usize;
        let taken = running.take_block(input, intake, (wanted, done), |intake, records, sink| {
            session.process_text(intake, records, sink)
        });
        (running.tell)(Event::Progress(session.progress.rows));
        let is_due = session.progress.rows - done == until_save
            || running.recorder.as_ref().is_some_and(Recorder::is_save_due);
        self.check_unseen_input()?;
        if matches!(taken, Ok(None)) && is_due && self.check_screening().is_ok() {
            self.save(Reach::Partway)?;
        }
        taken
    }

    /// Predictions that were lost can be made again from the last save, so that one is kept. But a
    /// reader that has gone wants no more of them, and a pipe's rows may never come again.
    fn may_save_after(&self, error: &Error) -> bool {
        let is_to_file = self.running.run.predictions.as_ref().is_some_and(|out| out.is_to_file());
        match error {
            Error::Read(_) => true,
            Error::Write { cause, .. } if !is_to_file => {
                cause.kind() == io::ErrorKind::BrokenPipe || !self.input.options().prompt
            }
            _ => false,
        }
    }

    fn check_screening(&self) -> Result<()> {
        self.session.check_screening(&self.intake, self.start.fewest_to_refuse())
    }

    /// Fails as soon as an input that could not be read beforehand shows that it must be refused.
    fn check_unseen_input(&self) -> Result<()> {
        let Some(recorder) = self.running.recorder.as_ref().filter(|_| self.is_unseen) else {
            return Ok(());
        };
        let fewest = self.start.fewest_to_refuse();
        let strangers = || self.intake.screening.early_refusal(self.session.layout(), fewest);
        self.refuse(recorder.overlap().or_else(strangers))
    }

    fn refuse(&self, refusal: Option<Refusal>) -> Result<()> {
        let name = || self.input.name().to_owned();
        refusal.map_or(Ok(()), |refusal| Err(Error::Refused { name: name(), refusal }))
    }

    fn complete(&mut self) -> Result<()> {
        self.session.finish(&mut self.running)?;
        // An input without rows must not take the place of the last one, which `undo` may be wanted for.
        let is_empty = self.session.progress.rows == 0 && self.input.peek(1)?.is_empty();
        if !(is_empty && self.is_saved_as_it_is) {
            self.save(Reach::End)?;
        }
        self.running.flush()?;
        if let Some(warning) = self.intake.screening.warning() {
            self.running.warn(warning.in_input(self.input.name()));
        }
        let lost_labels = self.intake.screening.lost_labels(self.session.late_labels().pending);
        self.refuse(lost_labels.filter(|_| self.start == Start::New))
    }

    /// The predictions reach the disk first, so that a checkpoint never counts on lines that were lost.
    fn save(&mut self, reach: Reach) -> Result<()> {
        self.session.progress.position = self.input.position();
        if self.running.recorder.is_none() {
            return Ok(());
        }
        self.session.progress.predictions = self.mark_predictions()?;
        let cut_row = if reach == Reach::End { self.answer_cut_row()? } else { None };
        // Once the input is saved as learned, no run would write its predictions.
        if let Some(predictions) = &mut self.running.run.predictions
            && reach == Reach::End
        {
            predictions.publish()?;
        }
        if let Some(recorder) = &mut self.running.recorder {
            recorder.save(self.session, self.input.name(), reach, cut_row)?;
        }
        (self.running.tell)(Event::Saved(self.session.progress.rows));
        Ok(())
    }

    fn mark_predictions(&mut self) -> Result<Option<Mark>> {
        self.running.run.predictions.as_mut().map_or(Ok(None), PredictionsWriter::mark)
    }

    /// Answers the row that is left in the input at its end, if there is one.
    fn answer_cut_row(&mut self) -> Result<Option<CutRow>> {
        let Some(record) = self.input.peek(1)?.first().cloned() else { return Ok(None) };
        let flaw = self.session.answer_cut_row(&mut self.intake, &record, &mut self.running)?;
        let mut cut = CutRow::new(&record, self.input, flaw);
        cut.predictions = self.mark_predictions()?;
        Ok(Some(cut))
    }
}
