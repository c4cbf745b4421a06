//! The inputs that a session has learned.

use std::time::SystemTime;

use columns::{ContentHasher, ReadError};
use eval::{ScoredTask, Totals};
use fingerprint::{Fingerprint, Prefix};
use serde::{Deserialize, Serialize};
use sources::Input;
use stream::Classification;

use crate::cut_row::CutRow;
use crate::predictions::Mark;

/// A session knows this many of its latest inputs.
pub const MOST_INPUTS: usize = 1000;
/// So many can add to their scores when they grow. A tally is large where classes are many.
const MOST_TALLIES: usize = 8;

/// An input that a session has learned, wholly or in part.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(bound = "", deny_unknown_fields)]
pub struct LearnedInput<T: ScoredTask = Classification> {
    /// It stays the same when the input grows, or gets another name.
    pub(crate) number: u64,
    pub(crate) name: String,
    pub(crate) time: u64,
    pub(crate) fingerprint: Fingerprint,
    pub(crate) is_finished: bool,
    /// Whether it was learned on purpose, whatever it repeats.
    pub(crate) is_again: bool,
    /// Whether the session had learned nothing before it.
    pub(crate) is_first: bool,
    /// Where it was left, as in `Progress`.
    pub(crate) rows: u64,
    pub(crate) lines: u64,
    pub(crate) predictions: Option<Mark>,
    pub(crate) cut_row: Option<CutRow>,
    tally: Option<Totals<T>>,
    scored: u64,
    unanswered: u64,
    scores: Vec<(String, Option<f64>)>,
}

impl<T: ScoredTask> LearnedInput<T> {
    /// The name under which it was last read.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// When it was last learned from, in seconds since 1970; 0 if that is not known.
    pub fn time(&self) -> u64 {
        self.time
    }

    /// Its rows that have been taken, bad ones included.
    pub fn rows(&self) -> u64 {
        self.rows + u64::from(self.cut_row.as_ref().is_some_and(CutRow::is_taken))
    }

    /// Those that were scored.
    pub fn scored(&self) -> u64 {
        self.scored
    }

    /// Those that were not, because they came before any label.
    pub fn unanswered(&self) -> u64 {
        self.unanswered
    }

    /// Their scores, [by name](Totals::named_scores).
    pub fn scores(&self) -> impl Iterator<Item = (&str, Option<f64>)> {
        self.scores.iter().map(|(name, score)| (name.as_str(), *score))
    }

    /// Whether it was read to its end.
    pub fn is_finished(&self) -> bool {
        self.is_finished
    }

    /// Whether the session had learned nothing before it.
    pub fn is_first(&self) -> bool {
        self.is_first
    }

    /// Whether its last row had no line break, and waits for the next input to show that it was whole.
    pub fn has_waiting_row(&self) -> bool {
        self.cut_row.as_ref().is_some_and(CutRow::is_waiting)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.fingerprint.rows() == 0 && self.cut_row.is_none()
    }

    /// Several streams that were learned together have rows, but no fingerprint.
    fn is_worth_listing(&self) -> bool {
        !self.is_empty() || self.rows > 0
    }

    pub(crate) fn tally(&self) -> Totals<T> {
        self.tally.clone().unwrap_or_default()
    }

    pub(crate) fn set_tally(&mut self, tally: Totals<T>) {
        let scores = tally.named_scores().into_iter();
        self.scores = scores.map(|(name, score)| (name.to_owned(), score)).collect();
        self.scored = tally.scored();
        self.unanswered = tally.unanswered();
        self.tally = Some(tally);
    }

    /// What tells this much of it from any other input, and from itself at another length.
    fn extent(&self) -> (u64, Prefix, Option<u64>) {
        (self.number, self.fingerprint.whole(), self.cut_row.as_ref().map(|row| row.hash))
    }
}

/// The inputs, from the one that was learned from longest ago.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(bound = "", transparent)]
pub(crate) struct Ledger<T: ScoredTask> {
    pub(crate) inputs: Vec<LearnedInput<T>>,
}

impl<T: ScoredTask> Ledger<T> {
    /// Lists a new input as the last.
    pub(crate) fn add(&mut self, is_first: bool) -> &mut LearnedInput<T> {
        self.inputs.retain(LearnedInput::is_worth_listing);
        let highest = self.inputs.iter().map(|input| input.number).max();
        let number = highest.map_or(0, |number| number.wrapping_add(1));
        self.push(LearnedInput { number, is_first, ..LearnedInput::default() })
    }

    /// Makes an input the last, because it is learned from again.
    pub(crate) fn reopen(&mut self, index: usize) -> &mut LearnedInput<T> {
        let input = self.inputs.remove(index);
        self.inputs.retain(LearnedInput::is_worth_listing);
        self.push(input)
    }

    fn push(&mut self, input: LearnedInput<T>) -> &mut LearnedInput<T> {
        if self.inputs.len() >= MOST_INPUTS {
            self.inputs.remove(0);
        }
        for earlier in self.inputs.iter_mut().rev().skip(MOST_TALLIES - 1) {
            earlier.tally = None;
        }
        self.inputs.push_mut(input)
    }

    /// Whether it is what `earlier` became by the last input, or by that input's growth.
    pub(crate) fn follows<U: ScoredTask>(&self, earlier: &Ledger<U>) -> bool {
        let Some((last, others)) = self.inputs.split_last() else { return false };
        let listed = earlier.inputs.iter().filter(|input| input.is_worth_listing());
        let (same, before): (Vec<_>, Vec<_>) = listed.partition(|one| one.number == last.number);
        let has_grown =
            |one: &&LearnedInput<U>| one.rows <= last.rows && one.extent() != last.extent();
        let forgotten = usize::from(before.len() == MOST_INPUTS);
        let before = before.into_iter().skip(forgotten).map(LearnedInput::extent);
        same.iter().all(has_grown) && before.eq(others.iter().map(LearnedInput::extent))
    }

    pub(crate) fn is_sound(&self) -> bool {
        let is_sound =
            |input: &LearnedInput<T>| input.lines <= input.rows && input.rows < u64::MAX / 2;
        self.inputs.len() <= MOST_INPUTS && self.inputs.iter().all(is_sound)
    }
}

/// The seconds since 1970.
pub(crate) fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs())
}

/// Consumes as many rows of an input as a fingerprint has, and says whether they are its rows.
pub(crate) fn pass_over(input: &mut Input<'_>, learned: &Fingerprint) -> Result<bool, ReadError> {
    let hasher = ContentHasher::new(input.header());
    let mut passed = Prefix::default();
    while passed.rows() < learned.rows()
        && let Some(record) = input.peek(1)?.first()
    {
        passed.add(hasher.hash(record));
        input.consume(1);
    }
    Ok(passed == learned.whole())
}
