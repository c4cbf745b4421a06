//! Taking a session through one input.

use std::num::NonZeroU64;

use checkpoint::Writer;
use columns::{Fault, Notice, ReadError};
use serde::Serialize;
use sources::{Input, TextRecord};
use stream::Build;

use crate::error::{Error, Result};
use crate::intake::{Intake, Records, Reply, Sink};
use crate::predictions::PredictionsWriter;
use crate::state::Session;

/// More records at a time would no longer be in the processor's cache when their turn comes.
const MOST_RECORDS: usize = 512;

/// Says of each label whether its row is to be taken.
pub type LabelFilter = Box<dyn FnMut(&str) -> bool>;

/// How an input is taken. The default reads all of it, and writes nothing.
#[derive(Default)]
#[non_exhaustive]
pub struct Run {
    /// Where the session is saved: at the end, at a bad row, and on an interruption.
    pub checkpoint: Option<Writer>,
    /// It is also saved after every so many rows of the input.
    pub checkpoint_every: Option<NonZeroU64>,
    /// Gets a line for every row.
    pub predictions: Option<PredictionsWriter>,
    /// Stop after this many rows of the input, counted from its top.
    pub limit: Option<u64>,
    /// Drops rows by their labels. Those are not counted at all.
    pub filter: Option<LabelFilter>,
    /// How the input is read, if it has been [opened](Session::open_input) already.
    pub intake: Option<Intake>,
}

/// What a run tells on its way.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// This many rows of the input have been read.
    Progress(u64),
    /// A bad row was passed over.
    Skipped(&'a ReadError),
    /// Something was assumed, or a cell could not be read.
    Warning(&'a Notice),
}

/// Why a run without errors ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// The input did.
    Complete,
    /// It reached its limit.
    Limit,
    /// Its input was [told to stop](sources::Interruptible).
    Interrupted,
}

/// What came of asking an input for more.
#[derive(Debug)]
pub enum Next<'a> {
    /// These records, which are to be [consumed](Input::consume) once they are taken.
    Records(Records<'a, TextRecord>),
    /// There are no more to take.
    Ended(Ending),
}

/// The next records of an input: up to as many as are `wanted`, or one if it is live, and no more than are
/// `left`. Fails where the input does.
pub fn next_records<'a>(
    input: &'a mut Input<'_>,
    wanted: usize,
    left: u64,
) -> Result<Next<'a>, ReadError> {
    if left == 0 {
        return Ok(Next::Ended(Ending::Limit));
    }
    let count =
        if input.options().live { 1 } else { left.min(wanted.min(MOST_RECORDS) as u64) as usize };
    match input.peek(count) {
        Ok([]) => Ok(Next::Ended(Ending::Complete)),
        Ok(records) => Ok(Next::Records(Records::first(count, records))),
        Err(failure) if failure.fault == Fault::Interrupted => Ok(Next::Ended(Ending::Interrupted)),
        Err(failure) => Err(failure),
    }
}

/// A run, with who hears of its events.
struct Running<'a> {
    run: Run,
    tell: &'a mut dyn FnMut(Event<'_>),
}

impl Sink for Running<'_> {
    #[inline]
    fn reply(&mut self, reply: Reply<'_>) {
        if let Some(out) = &mut self.run.predictions {
            out.write(reply.row, reply.id, reply.answer, reply.classes);
        }
    }

    fn warn(&mut self, warning: Notice) {
        (self.tell)(Event::Warning(&warning));
    }

    fn skip(&mut self, fault: &ReadError) {
        (self.tell)(Event::Skipped(fault));
    }

    #[inline]
    fn admits(&mut self, label: &str) -> bool {
        self.run.filter.as_mut().is_none_or(|admits| admits(label))
    }
}

impl Run {
    /// Predicts, scores and learns the rest of an input, or of a [`Reader`](sources::Reader)'s.
    ///
    /// Fails on a bad row, an output that cannot be written, or an input that does not fit the columns.
    /// After a bad row, all that came before it is learned, written and saved. After any other error,
    /// the checkpoint is as it was last saved.
    pub fn feed<'a, B>(
        mut self,
        session: &mut Session<B>,
        input: &mut impl AsMut<Input<'a>>,
        mut tell: impl FnMut(Event<'_>),
    ) -> Result<Ending>
    where
        B: Build,
        Session<B>: Serialize,
    {
        let input = input.as_mut();
        let mut intake = self.intake.take().map_or_else(|| session.open_input(input), Ok)?;
        let every = self.checkpoint_every.map_or(u64::MAX, u64::from);
        let mut running = Running { run: self, tell: &mut tell };
        let ending = loop {
            let done = session.progress.rows;
            let until_save = every - done % every;
            let wanted = until_save.min(session.next_block_rows() as u64) as usize;
            let taken =
                running.take_block(input, &mut intake, (wanted, done), |intake, records, sink| {
                    session.process(intake, records, sink)
                });
            (running.tell)(Event::Progress(session.progress.rows));
            match taken {
                Ok(None) if session.progress.rows - done == until_save => {
                    running.save(session, input)?
                }
                Ok(None) => {}
                Ok(Some(ending)) => break Ok(ending),
                Err(Error::Read(fault)) => break Err(fault),
                Err(other) => return Err(other),
            }
        };
        // A batch that is cut short stays open in the checkpoint, so that a resumed run can fill it.
        let is_complete = matches!(ending, Ok(Ending::Complete));
        if !is_complete {
            running.save(session, input)?;
        }
        session.finish(&mut running)?;
        running.flush()?;
        if is_complete {
            running.save(session, input)?;
        }
        Ok(ending?)
    }

    /// Writes the answer for every row of an input, whose labels are not read. The model learns nothing,
    /// and nothing is saved; the session only takes in the input's header and options.
    ///
    /// Fails on a bad row, an output that cannot be written, or an input that does not fit the columns.
    pub fn predict<'a, B: Build>(
        mut self,
        session: &mut Session<B>,
        input: &mut impl AsMut<Input<'a>>,
        mut tell: impl FnMut(Event<'_>),
    ) -> Result<Ending> {
        let input = input.as_mut();
        let mut intake = self.intake.take().map_or_else(|| session.open_input(input), Ok)?;
        let mut running = Running { run: self, tell: &mut tell };
        loop {
            let block = (session.next_block_rows(), intake.taken());
            let ending =
                running.take_block(input, &mut intake, block, |intake, records, sink| {
                    session.predict(intake, records, sink)
                })?;
            (running.tell)(Event::Progress(intake.taken()));
            if let Some(ending) = ending {
                return Ok(ending);
            }
        }
    }
}

impl Running<'_> {
    /// Hands `take` up to `wanted` records after the `done` rows so far, and says if there were none.
    fn take_block(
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
            Ok(Next::Records(records)) => take(intake, records, self).map(|()| None),
            Ok(Next::Ended(ending)) => Ok(Some(ending)),
            Err(failure) => Err(failure.into()),
        };
        input.consume((intake.taken() - before) as usize);
        self.pass_on_warnings(input, intake);
        self.flush().and(taken)
    }

    fn pass_on_warnings(&mut self, input: &mut Input<'_>, intake: &mut Intake) {
        for warning in input.take_warnings().chain(intake.binding.take_warnings()) {
            self.warn(warning);
        }
    }

    fn flush(&mut self) -> Result<()> {
        self.run.predictions.as_mut().map_or(Ok(()), PredictionsWriter::flush)
    }

    /// The predictions reach the disk first, so that a checkpoint never counts on lines that were lost.
    fn save<B: Build>(&mut self, session: &mut Session<B>, input: &Input<'_>) -> Result<()>
    where
        Session<B>: Serialize,
    {
        session.progress.position = input.position();
        let Some(writer) = &self.run.checkpoint else { return Ok(()) };
        session.progress.predictions =
            self.run.predictions.as_mut().map_or(Ok(None), PredictionsWriter::mark)?;
        Ok(writer.save(session)?)
    }
}

impl std::fmt::Debug for Run {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Run").field("limit", &self.limit).finish_non_exhaustive()
    }
}
