//! The answer to one row, as JSON.

use driftlearn::columns::{Notice, ReadError};
use driftlearn::eval::{Arrival, ScoredTask};
use driftlearn::explain::Reason;
use driftlearn::session::{Event, PredictionColumns, Reply, Sink};
use driftlearn::watch::Alarm;

use crate::checking::UNKNOWN_ID;
use crate::receipts::LONGEST_ANSWER;
use crate::settings::Reporter;

pub(crate) struct Line<'a> {
    columns: &'a PredictionColumns,
    reporter: &'a mut dyn Reporter,
    /// Its number, if that is not its place in the stream.
    row: Option<u64>,
    reasons: Vec<String>,
    pub(crate) text: String,
    /// The same in brief, if it is long.
    brief: Option<String>,
    was_of_use: bool,
}

impl<'a> Line<'a> {
    pub(crate) fn new(
        columns: &'a PredictionColumns,
        reporter: &'a mut dyn Reporter,
        row: Option<u64>,
    ) -> Self {
        Self {
            columns,
            reporter,
            row,
            reasons: Vec::new(),
            text: String::new(),
            brief: None,
            was_of_use: false,
        }
    }

    /// What to answer if the row comes again. One that was of no use may do better then.
    pub(crate) fn for_receipt(&self) -> Option<&str> {
        self.was_of_use.then(|| self.brief.as_deref().unwrap_or(&self.text))
    }
}

impl<T: ScoredTask> Sink<T> for Line<'_> {
    fn reply(&mut self, mut reply: Reply<'_>) {
        reply.row = self.row.unwrap_or(reply.row);
        match reply.arrival {
            Some(Arrival::Unknown) => reply.error = UNKNOWN_ID,
            Some(Arrival::TooLate) => reply.error = "this id has been given the assumed label",
            _ => {}
        }
        self.was_of_use = reply.error.is_empty() || reply.arrival == Some(Arrival::TooLate);
        self.text = self.columns.json(&reply, &self.reasons);
        if self.text.len() > LONGEST_ANSWER {
            let mut columns = self.columns.clone();
            columns.further_classes = false;
            columns.reasons = 0;
            self.brief = Some(columns.json(&reply, &[]));
        }
    }

    fn warn(&mut self, mut warning: Notice) {
        // Its place in some request would tell the reader nothing.
        warning.line = None;
        self.reporter.hear(Event::Warning(&warning));
    }

    fn alarm(&mut self, alarm: Alarm) {
        self.reporter.hear(Event::Alarm(&alarm));
    }

    fn reasons_wanted(&self) -> usize {
        self.columns.reasons
    }

    fn reasons(&mut self, _row: u64, reasons: Vec<Reason>) {
        self.reasons = reasons.iter().map(Reason::to_string).collect();
    }

    fn skip(&mut self, fault: &ReadError) {
        self.reporter.hear(Event::Skipped(fault));
    }
}
