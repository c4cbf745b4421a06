//! What is kept of a session's replies.

use driftlearn::columns::Notice;
use driftlearn::eval::{Answer, Arrival, ScoredTask, Totals};
use driftlearn::session::{Reply, Sink};
use driftlearn::stream::{Regression, likeliest};
use driftlearn::watch::Alarm;

use crate::arrays::Filling;

/// The reply to one row.
#[derive(Default)]
pub struct OneReply {
    pub answer: Vec<f64>,
    pub is_flagged: bool,
    pub arrival: Option<Arrival>,
    pub alarms: Vec<Alarm>,
    pub warnings: Vec<Notice>,
}

impl<T: ScoredTask> Sink<T> for OneReply {
    fn reply(&mut self, reply: Reply<'_>) {
        self.answer = reply.answer.to_vec();
        self.is_flagged = reply.is_flagged;
        self.arrival = reply.arrival;
    }

    fn alarm(&mut self, alarm: Alarm) {
        self.alarms.push(alarm);
    }

    fn warn(&mut self, warning: Notice) {
        self.warnings.push(warning);
    }
}

/// The replies to a block of rows.
pub struct Replies {
    /// Each row's likeliest class, or 0 for a number; -1 for no opinion.
    pub classes: Vec<i64>,
    /// Each row's probabilities, or its number and the ends of its interval.
    pub probabilities: Filling,
    pub warnings: Vec<Notice>,
    pub flags: Vec<bool>,
    pub alarms: Vec<Alarm>,
    /// Counts these rows apart from the session's earlier ones, if they are given. One for each task.
    pub totals: Option<(Totals, Totals<Regression>)>,
}

impl Replies {
    /// Keeps the probabilities of the first `kept` classes.
    pub fn new(kept: usize) -> Self {
        Self {
            classes: Vec::new(),
            probabilities: Filling::new(kept),
            warnings: Vec::new(),
            flags: Vec::new(),
            alarms: Vec::new(),
            totals: None,
        }
    }

    #[inline]
    pub fn keep(&mut self, answer: &[f64]) {
        self.classes.push(likeliest(answer).map_or(-1, |class| class as i64));
        self.probabilities.push(answer);
    }
}

impl Sink for Replies {
    #[inline]
    fn reply(&mut self, reply: Reply<'_>) {
        self.keep(reply.answer);
        self.flags.push(reply.is_flagged);
    }

    fn alarm(&mut self, alarm: Alarm) {
        self.alarms.push(alarm);
    }

    #[inline]
    fn count(&mut self, answer: &Answer<'_>) {
        if let Some((totals, _)) = &mut self.totals {
            totals.count(answer);
        }
    }

    fn warn(&mut self, warning: Notice) {
        self.warnings.push(warning);
    }
}

impl Sink<Regression> for Replies {
    #[inline]
    fn reply(&mut self, reply: Reply<'_>) {
        self.classes.push(if reply.answer.is_empty() { -1 } else { 0 });
        self.probabilities.push(reply.answer);
    }

    #[inline]
    fn count(&mut self, answer: &Answer<'_, Regression>) {
        if let Some((_, totals)) = &mut self.totals {
            totals.count(answer);
        }
    }

    fn warn(&mut self, warning: Notice) {
        self.warnings.push(warning);
    }
}
