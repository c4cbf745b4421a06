//! How a session is taken through one input, and what is told on the way.

use std::num::NonZeroU64;
use std::time::Duration;

use checkpoint::Writer;
use columns::{Notice, ReadError};
use stream::TaskKind;

use crate::admission::Admission;
use crate::intake::Intake;
use crate::predictions::PredictionsWriter;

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
    /// How the input is read, if it has been [opened](crate::Session::open_input) already.
    pub intake: Option<Intake>,
    /// What the input is to the session, if it has been [admitted](crate::Session::admit).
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
    /// A column has changed.
    Alarm(&'a watch::Alarm),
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
    /// Fails if the predictions have the columns of another task.
    pub(crate) fn check_task(&self, task: TaskKind) -> stream::Result<()> {
        match self.predictions.as_ref().map(|writer| writer.columns().task) {
            Some(own) if own != task => {
                Err(stream::Error::setting("task", task.name(), own.name()))
            }
            _ => Ok(()),
        }
    }
}

impl std::fmt::Debug for Run {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Run").field("limit", &self.limit).finish_non_exhaustive()
    }
}
