//! What a member says of one row, kept until the session in front has given it its own classes.

use eval::{Answer, Arrival, ScoredTask};
use explain::Reason;

use crate::intake::{Reply, Sink};

#[derive(Default)]
pub(super) struct Gathered<T: ScoredTask> {
    reasons_wanted: usize,
    pub(super) answer: Vec<f64>,
    pub(super) likeliest: Option<usize>,
    pub(super) is_flagged: bool,
    pub(super) arrival: Option<Arrival>,
    pub(super) reasons: Option<Vec<Reason>>,
    /// The answers that were counted, each with its probabilities.
    pub(super) counted: Vec<(Answer<'static, T>, Vec<f64>)>,
}

impl<T: ScoredTask> Gathered<T> {
    pub(super) fn for_sink(sink: &dyn Sink<T>) -> Self {
        Self { reasons_wanted: sink.reasons_wanted(), ..Self::default() }
    }

    pub(super) fn as_sink(&mut self) -> &mut dyn Sink<T> {
        self
    }
}

/// A member's warnings are dropped, because the session in front reads the same cells.
impl<T: ScoredTask> Sink<T> for Gathered<T> {
    fn reply(&mut self, reply: Reply<'_>) {
        reply.answer.clone_into(&mut self.answer);
        self.likeliest = reply.likeliest();
        self.is_flagged = reply.is_flagged;
        self.arrival = reply.arrival;
    }

    fn count(&mut self, answer: &Answer<'_, T>) {
        self.counted.push((answer.with_probabilities(&[]), answer.probabilities.to_vec()));
    }

    fn reasons_wanted(&self) -> usize {
        self.reasons_wanted
    }

    fn reasons(&mut self, _row: u64, reasons: Vec<Reason>) {
        self.reasons = Some(reasons);
    }
}
