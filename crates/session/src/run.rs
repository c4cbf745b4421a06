//! Taking a session through one input.

use std::num::NonZeroU64;
use std::time::Duration;

use checkpoint::Writer;
use columns::{Notice, ReadError};
use serde::Serialize;
use sources::Input;
use stream::Build;

use crate::admission::Admission;
use crate::error::Result;
use crate::feeding::Feeding;
use crate::intake::Intake;
use crate::predictions::PredictionsWriter;
use crate::running::Running;
use crate::state::Session;

/// Says of each label whether its row is to be taken.
pub type LabelFilter = Box<dyn FnMut(&str) -> bool>;

/// How an input is taken. The default reads all of it, and writes nothing.
#[derive(Default)]
#[non_exhaustive]
pub struct Run {
    /// Where the session is saved: about once a minute, and however the run ends.
    pub checkpoint: Option<Writer>,
    /// It is also saved after every so many rows of the input.
    pub checkpoint_every: Option<NonZeroU64>,
    /// The time between saves, if not the usual. It is never less than 40 times what a save takes.
    pub checkpoint_interval: Option<Duration>,
    /// Gets a line for every row.
    pub predictions: Option<PredictionsWriter>,
    /// Stop after this many rows of the input, counted from its top.
    pub limit: Option<u64>,
    /// Drops rows by their labels. Those are not counted at all.
    pub filter: Option<LabelFilter>,
    /// How the input is read, if it has been [opened](Session::open_input) already.
    pub intake: Option<Intake>,
    /// What the input is to the session, if it has been [admitted](Session::admit).
    pub admission: Option<Admission>,
}

/// What a run tells on its way.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// This many rows of the input have been read.
    Progress(u64),
    /// This many are in the checkpoint.
    Saved(u64),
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
        B: Build,
        Session<B>: Serialize,
    {
        let input = input.as_mut();
        let intake = self.intake.take().map_or_else(|| session.open_input(input), Ok)?;
        Feeding::new(self, session, input, intake, &mut tell).run()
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
        let mut running = Running { run: self, recorder: None, tell: &mut tell };
        loop {
            let block = (session.next_block_rows(), intake.taken());
            let ending =
                running.take_block(input, &mut intake, block, |intake, records, sink| {
                    session.predict(intake, records, sink)
                })?;
            (running.tell)(Event::Progress(intake.taken()));
            if let Some(ending) = ending {
                return session.check_screening(&intake, 1).map(|()| ending);
            }
        }
    }
}

impl std::fmt::Debug for Run {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Run").field("limit", &self.limit).finish_non_exhaustive()
    }
}
