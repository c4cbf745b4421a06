//! Handing an input's records on a block at a time, and passing on what comes of them.

use columns::{Fault, Notice, ReadError};
use eval::{Answer, ScoredTask};
use explain::Reason;
use sources::{Input, TextRecord};
use watch::Alarm;

use crate::error::{Error, Result};
use crate::intake::{Intake, Records, Reply, Sink};
use crate::predictions::PredictionsWriter;
use crate::recorder::Recorder;
use crate::run::{Ending, Event, Run};

/// More records at a time would no longer be in the processor's cache when their turn comes.
const MOST_RECORDS: usize = 512;

/// What came of asking an input for more.
#[derive(Debug)]
pub enum Next<'a> {
    /// These records, which are to be [consumed](Input::consume) once they are taken.
    Records(Records<'a, TextRecord>),
    /// None yet: the input has [paused](sources::Interruptible::pausing).
    Paused,
    /// There are no more to take.
    Ended(Ending),
}

/// The next records of an input: up to as many as are `wanted`, or one if it is live, and no more than
/// are `left`. Fails where the input does.
pub fn next_records<'a>(
    input: &'a mut Input<'_>,
    wanted: usize,
    left: u64,
) -> Result<Next<'a>, ReadError> {
    if left == 0 {
        return Ok(Next::Ended(Ending::Limit));
    }
    let most = if input.options().live { 1 } else { wanted.min(MOST_RECORDS) };
    let count = left.min(most as u64) as usize;
    match input.poll(count) {
        Ok(None) => Ok(Next::Paused),
        Ok(Some([])) => Ok(Next::Ended(Ending::Complete)),
        Ok(Some(records)) => Ok(Next::Records(Records::first(count, records))),
        Err(failure) if failure.fault == Fault::Interrupted => Ok(Next::Ended(Ending::Interrupted)),
        Err(failure) => Err(failure),
    }
}

/// A run, with who hears of its events.
pub(crate) struct Running<'a, T: ScoredTask> {
    pub(crate) run: Run,
    pub(crate) recorder: Option<Recorder<T>>,
    pub(crate) tell: &'a mut dyn FnMut(Event<'_>),
}

impl<T: ScoredTask> Sink<T> for Running<'_, T> {
    #[inline]
    fn reply(&mut self, reply: Reply<'_>) {
        if let Some(out) = &mut self.run.predictions {
            out.write_reply(&reply);
        }
    }

    #[inline]
    fn count(&mut self, answer: &Answer<'_, T>) {
        if let Some(recorder) = &mut self.recorder {
            recorder.tally.count(answer);
        }
    }

    fn warn(&mut self, warning: Notice) {
        (self.tell)(Event::Warning(&warning));
    }

    fn alarm(&mut self, alarm: Alarm) {
        (self.tell)(Event::Alarm(&alarm));
    }

    #[inline]
    fn reasons_wanted(&self) -> usize {
        self.run.predictions.as_ref().map_or(0, |out| out.columns().reasons)
    }

    fn reasons(&mut self, row: u64, reasons: Vec<Reason>) {
        if let Some(out) = &mut self.run.predictions {
            out.expect_reasons(row, &reasons);
        }
    }

    fn skip(&mut self, fault: &ReadError) {
        (self.tell)(Event::Skipped(fault));
    }

    #[inline]
    fn admits(&mut self, label: &str) -> bool {
        self.run.filter.as_mut().is_none_or(|admits| admits(label))
    }
}

impl<T: ScoredTask> Running<'_, T> {
    /// Hands `take` up to `wanted` records after the `done` rows so far, and says if there are no more.
    /// With a checkpoint, a last record that is cut short is left in the input.
    pub(crate) fn take_block(
        &mut self,
        input: &mut Input<'_>,
        intake: &mut Intake,
        (wanted, done): (usize, u64),
        take: impl FnOnce(&mut Intake, Records<'_, TextRecord>, &mut Self) -> Result<()>,
    ) -> Result<Option<Ending>> {
        self.pass_on_warnings(input, intake);
        let left = self.run.limit.unwrap_or(u64::MAX).saturating_sub(done);
        let before = intake.taken();
        let taken = match next_records(input, wanted, left) {
            Ok(Next::Records(records)) => self.take_records(intake, records, take),
            Ok(Next::Paused) => Ok(None),
            Ok(Next::Ended(ending)) => Ok(Some(ending)),
            Err(failure) => Err(failure.into()),
        };
        input.consume((intake.taken() - before) as usize);
        self.pass_on_warnings(input, intake);
        self.flush().and(taken)
    }

    fn take_records(
        &mut self,
        intake: &mut Intake,
        mut records: Records<'_, TextRecord>,
        take: impl FnOnce(&mut Intake, Records<'_, TextRecord>, &mut Self) -> Result<()>,
    ) -> Result<Option<Ending>> {
        if let [whole @ .., last] = records.all
            && last.is_cut_short()
            && self.recorder.is_some()
        {
            records = Records::first(records.count(), whole);
        }
        if records.count() == 0 {
            return Ok(Some(Ending::Complete));
        }
        let before = intake.taken();
        let taken = take(intake, records, self);
        if let Some(recorder) = &mut self.recorder {
            recorder.add(&records.all[..(intake.taken() - before) as usize]);
        }
        taken.map(|()| None)
    }

    fn pass_on_warnings(&mut self, input: &mut Input<'_>, intake: &mut Intake) {
        for warning in input.take_warnings().chain(intake.binding.take_warnings()) {
            self.warn(warning);
        }
    }

    /// Ends the predictions, however the run has ended. Its own error comes first.
    pub(crate) fn end(&mut self, ending: Result<Ending>) -> Result<Ending> {
        // A line may be half written.
        if matches!(ending, Err(Error::Write { .. })) {
            return ending;
        }
        let finished = self.run.predictions.take().map_or(Ok(()), PredictionsWriter::finish);
        ending.and_then(|ending| finished.map(|()| ending))
    }

    pub(crate) fn flush(&mut self) -> Result<()> {
        self.run.predictions.as_mut().map_or(Ok(()), PredictionsWriter::flush)
    }
}
