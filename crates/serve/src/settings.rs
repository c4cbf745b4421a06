//! What a program tells its server, and hears from it.

use std::num::NonZeroU64;
use std::time::Duration;

use driftlearn::AnySession;
use driftlearn::columns::ColumnOptions;
use driftlearn::eval::Protocol;
use driftlearn::report::{Block, Report, views};
use driftlearn::session::Event;
use driftlearn::with_session;
use serde_json::Value;

/// How rows are read and answered, and when the session is saved.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// How the rows' columns are read.
    pub columns: ColumnOptions,
    /// The protocol, if not the session's own.
    pub protocol: Option<Protocol>,
    /// Whether the labels are to show if they are classes or numbers.
    pub guesses_task: bool,
    /// Whether an answer has every class's probability.
    pub probabilities: bool,
    /// The number of reasons that it has.
    pub reasons: usize,
    /// The most threads that the model may use.
    pub threads: usize,
    /// The time between saves.
    pub checkpoint_interval: Duration,
    /// It is also saved after so many rows, which bounds the time that a restart takes.
    pub checkpoint_every: NonZeroU64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            columns: ColumnOptions::default(),
            protocol: None,
            guesses_task: false,
            probabilities: false,
            reasons: 0,
            threads: 1,
            checkpoint_interval: Duration::from_secs(60),
            checkpoint_every: NonZeroU64::new(500_000).expect("it is not 0"),
        }
    }
}

/// Tells people how a server is doing. The engine waits for it.
pub trait Reporter: Send {
    /// Hears of a warning, an alarm, or a row that was passed over.
    fn hear(&mut self, _event: Event<'_>) {}

    /// Hears that something could not be written.
    fn hear_trouble(&mut self, _trouble: &str) {}

    /// What `/summary` says.
    fn summary(&self, session: &AnySession) -> Value {
        with_session!(session, |one| views::json(one.name(), one.layout(), &one.summary()))
    }

    /// What `/report` shows.
    fn page(&self, session: &AnySession) -> Report {
        let mut page = Report::new("driftlearn");
        page.blocks.push(Block::Code(format!("{:#}", self.summary(session))));
        page
    }
}

/// Hears nothing, and reports the plain scores.
impl Reporter for () {}
