//! How records come into a session, and how its answers leave it.

use std::sync::Arc;

use columns::{Binding, ColumnOptions, Header, Notice, ReadError, Row};
use eval::{Answer, Arrival, Flagger, ScoredTask, Totals};
use explain::{Reason, Swapping};
use stream::{Classification, Prediction, likeliest};
use watch::Alarm;

use crate::screening::Screening;

/// What a warning is about. Each is given once in an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Matter {
    Expiry,
    Disorder,
    NoWeight,
    UnusedWeight,
    UnknownKey,
}

/// How the records of one input are taken. Keep it for as long as the input lasts.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Intake {
    /// Where the session's columns are in the input.
    pub binding: Binding,
    /// Whether a bad row is reported and passed over, and does not end the call.
    pub skips_bad_rows: bool,
    /// Whether rows are only learned, and neither predicted nor scored.
    pub only_teaches: bool,
    pub(crate) taken: u64,
    pub(crate) row: Row,
    pub(crate) answer: Prediction,
    pub(crate) swapping: Swapping,
    pub(crate) screening: Screening,
    pub(crate) warned: Vec<Matter>,
    /// For rows that are only predicted.
    pub(crate) flagger: Option<Flagger>,
    /// For the model of each key to open the input too.
    pub(crate) origin: Option<Arc<(Header, ColumnOptions)>>,
}

impl Intake {
    /// The records that have been dealt with. A bad one that ended a call is not among them.
    pub fn taken(&self) -> u64 {
        self.taken
    }
}

/// Rows are predicted, scored and learned, and a bad one ends the call.
impl From<Binding> for Intake {
    fn from(binding: Binding) -> Self {
        Self {
            binding,
            skips_bad_rows: false,
            only_teaches: false,
            taken: 0,
            row: Row::default(),
            answer: Prediction::new(),
            swapping: Swapping::default(),
            screening: Screening::default(),
            warned: Vec::new(),
            flagger: None,
            origin: None,
        }
    }
}

/// The next records of an input.
#[derive(Debug)]
pub struct Records<'a, R> {
    pub(crate) all: &'a [R],
    count: usize,
}

impl<'a, R> Records<'a, R> {
    /// The first `count` of these. Any others only show whether a column is about to stop being readable.
    pub fn first(count: usize, all: &'a [R]) -> Self {
        Self { all, count: count.min(all.len()) }
    }

    /// The number of records to be taken.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Each record, with those after it.
    #[inline]
    pub(crate) fn iter(&self) -> impl Iterator<Item = (&'a R, &'a [R])> {
        let all = self.all;
        (0..self.count).map(move |index| (&all[index], &all[index + 1..]))
    }
}

impl<R> Clone for Records<'_, R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R> Copy for Records<'_, R> {}

impl<'a, R> From<&'a [R]> for Records<'a, R> {
    fn from(all: &'a [R]) -> Self {
        Self::first(all.len(), all)
    }
}

/// What was said of one record.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Reply<'a> {
    /// Its number in the input, from 0.
    pub row: u64,
    /// Its id, as it is written; empty if it has none.
    pub id: &'a str,
    /// The probability of each class, or a number and the ends of its interval. It is empty for no opinion,
    /// and for a row that was skipped.
    pub answer: &'a [f64],
    /// The names of the classes so far.
    pub classes: &'a [String],
    /// Whether it is [flagged](crate::Policy).
    pub is_flagged: bool,
    /// What it turned out to be, if the input has ids.
    pub arrival: Option<Arrival>,
    /// Why it was skipped; empty if it was not.
    pub error: &'a str,
    /// The likeliest class, where a tie does not go to the first.
    pub(crate) chosen: Option<usize>,
}

impl<'a> Reply<'a> {
    #[inline]
    pub(crate) fn new(row: u64, answer: &'a [f64], classes: &'a [String]) -> Self {
        Self {
            row,
            id: "",
            answer,
            classes,
            is_flagged: false,
            arrival: None,
            error: "",
            chosen: None,
        }
    }

    /// The class that is predicted, if any.
    #[inline]
    pub fn likeliest(&self) -> Option<usize> {
        self.chosen.or_else(|| likeliest(self.answer))
    }
}

/// Hears what becomes of records. Replies come in the order of the rows.
pub trait Sink<T: ScoredTask = Classification> {
    /// Takes the reply to a record.
    fn reply(&mut self, _reply: Reply<'_>) {}

    /// Takes each answer as it is counted and scored, which for a held row is long after its reply.
    fn count(&mut self, _answer: &Answer<'_, T>) {}

    /// Takes a warning, as soon as its row has been read.
    fn warn(&mut self, _warning: Notice) {}

    /// Hears that a column has changed, if the session [keeps watch](crate::Session::keep_watch).
    fn alarm(&mut self, _alarm: Alarm) {}

    /// How many reasons it wants for each row.
    fn reasons_wanted(&self) -> usize {
        0
    }

    /// Takes those of the row with this number, before its reply.
    fn reasons(&mut self, _row: u64, _reasons: Vec<Reason>) {}

    /// Hears of a bad row that is passed over.
    fn skip(&mut self, _fault: &ReadError) {}

    /// Whether a row with this label is to be taken. One that is not leaves no trace.
    fn admits(&mut self, _label: &str) -> bool {
        true
    }
}

/// Lets a program have one copy of a session's code for all its sinks.
impl<T: ScoredTask> Sink<T> for &mut (dyn Sink<T> + '_) {
    fn reply(&mut self, reply: Reply<'_>) {
        (**self).reply(reply);
    }

    fn count(&mut self, answer: &Answer<'_, T>) {
        (**self).count(answer);
    }

    fn warn(&mut self, warning: Notice) {
        (**self).warn(warning);
    }

    fn alarm(&mut self, alarm: Alarm) {
        (**self).alarm(alarm);
    }

    fn reasons_wanted(&self) -> usize {
        (**self).reasons_wanted()
    }

    fn reasons(&mut self, row: u64, reasons: Vec<Reason>) {
        (**self).reasons(row, reasons);
    }

    fn skip(&mut self, fault: &ReadError) {
        (**self).skip(fault);
    }

    fn admits(&mut self, label: &str) -> bool {
        (**self).admits(label)
    }
}

/// Hears nothing.
impl<T: ScoredTask> Sink<T> for () {}

/// Counts and scores some of a session's answers apart.
impl<T: ScoredTask> Sink<T> for Totals<T> {
    #[inline]
    fn count(&mut self, answer: &Answer<'_, T>) {
        // The session's own totals have taken the same answer, so it cannot be refused.
        let _ = self.add(answer);
    }
}
