//! The rows that wait for their labels.

use std::collections::VecDeque;

use hashlink::{LinkedHashMap, LinkedHashSet};
use serde::{Deserialize, Serialize};
use stream::{Example, Features, LateLabel, Learner, Prediction, Result, Token, check_state};

use crate::packed;
use crate::scoreboard::ScoredTask;

/// However many rows may wait under an id, their values take no more than 256 MiB.
const MOST_VALUES: usize = 32 << 20;
/// Their memos take no more than 64 MiB. A row that waits without one is learned all the same.
const MOST_MEMO_VALUES: usize = 8 << 20;

/// What became of the rows and labels that came with an id.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LateLabels {
    /// Rows that still wait for their label.
    pub pending: u64,
    /// Rows whose label has come.
    pub matched: u64,
    /// Rows that were dropped to make room.
    pub expired: u64,
    /// Labels that came with no features, under an id for which no row waited.
    pub unknown: u64,
    /// Rows under an id that was waiting already, and labels under one that had lately had its label.
    pub repeated: u64,
}

/// What a row with an id turns out to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Arrival {
    /// Features without a label. They are predicted, and held under their id.
    Unlabelled,
    /// Features with their label. They are predicted, scored and learned.
    Labelled,
    /// The label of a held row, which is scored by its answer at the time, and learned.
    Matched,
    /// A second label for an id. It is only counted.
    Repeated,
    /// A label without features, for which no row waits. It is only counted.
    Unknown,
}

/// What the model was given of a row, and what it wants back with the label.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(bound = "", deny_unknown_fields)]
pub(crate) struct WaitingRow<T: ScoredTask> {
    #[serde(with = "packed")]
    x: Vec<f64>,
    #[serde(with = "packed")]
    tokens: Vec<Token>,
    #[serde(with = "packed")]
    memo: Vec<f64>,
    /// What was said of a row that is scored only when its label comes.
    #[serde(with = "packed")]
    pub(crate) answer: Vec<f64>,
    pub(crate) guesses: T::Guesses,
}

impl<T: ScoredTask> WaitingRow<T> {
    fn values(&self) -> usize {
        self.x.len() + self.tokens.len() + self.answer.len()
    }

    pub(crate) fn teach(
        &self,
        model: &mut (impl Learner<T> + ?Sized),
        target: T::Target,
        age: u64,
    ) -> Result<()> {
        let features = Features::new(&self.x, &self.tokens);
        model.teach(Example::new(features, target, Some(LateLabel::new(&self.memo, age))))
    }
}

stream::stored! {
    /// A row leaves when the schedule says that its label is due, or when a label comes with its id.
    #[derive(Clone, Debug, Default)]
    #[serde(bound = "", deny_unknown_fields)]
    pub(crate) struct Queue<T: ScoredTask> {
        /// By their number in the stream.
        rows: LinkedHashMap<u64, WaitingRow<T>>,
        /// The labels that the schedule holds back, with their rows. Oldest first, as are the ids.
        scheduled: VecDeque<(u64, T::Target)>,
        ids: LinkedHashMap<String, u64>,
        /// The ids that have lately had their label.
        labelled_ids: LinkedHashSet<String>,
        pub(crate) tally: LateLabels,
    }
    transient {
        /// The values of the rows that wait under an id, and those of their memos.
        held_values: usize,
        held_memo_values: usize,
        /// Spent rows and a spent id, kept for their allocations.
        spare_rows: Vec<WaitingRow<T>>,
        spare_id: String,
    }
}

impl<T: ScoredTask> Queue<T> {
    fn copy_of(&mut self, features: Features<'_>, memo: &[f64]) -> WaitingRow<T> {
        let mut row = self.spare_rows.pop().unwrap_or_default();
        features.x.clone_into(&mut row.x);
        features.tokens.clone_into(&mut row.tokens);
        memo.clone_into(&mut row.memo);
        row.answer.clear();
        row.guesses = T::Guesses::default();
        row
    }

    /// Keeps a row whose label is known, until the schedule lets it through.
    pub(crate) fn schedule(
        &mut self,
        number: u64,
        features: Features<'_>,
        answer: &Prediction,
        target: T::Target,
    ) {
        let row = self.copy_of(features, answer.memo());
        self.rows.insert(number, row);
        self.scheduled.push_back((number, target));
    }

    /// Takes out the oldest scheduled row if it is due, with its number and its label.
    pub(crate) fn take_due(
        &mut self,
        is_due: impl Fn(u64) -> bool,
    ) -> Option<(u64, WaitingRow<T>, T::Target)> {
        let (number, target) = self.scheduled.pop_front_if(|(number, _)| is_due(*number))?;
        Some((number, self.rows.remove(&number)?, target))
    }

    pub(crate) fn arrival(&self, id: &str, has_label: bool, has_features: bool) -> Arrival {
        if !has_label {
            Arrival::Unlabelled
        } else if self.ids.contains_key(id) {
            Arrival::Matched
        } else if self.labelled_ids.contains(id) {
            Arrival::Repeated
        } else if has_features || id.is_empty() {
            Arrival::Labelled
        } else {
            Arrival::Unknown
        }
    }

    /// Keeps a row under an id, unless one waits there already. Beyond `most`, the oldest expire.
    pub(crate) fn hold(
        &mut self,
        (id, number): (&str, u64),
        features: Features<'_>,
        (answer, guesses): (&Prediction, T::Guesses),
        most: usize,
    ) {
        if self.ids.contains_key(id) {
            self.tally.repeated += 1;
            return;
        }
        let has_room = self.held_memo_values + answer.memo().len() <= MOST_MEMO_VALUES;
        let mut row = self.copy_of(features, if has_room { answer.memo() } else { &[] });
        if !has_room {
            row.memo.shrink_to_fit();
        }
        answer.probabilities().clone_into(&mut row.answer);
        row.guesses = guesses;
        self.held_values += row.values();
        self.held_memo_values += row.memo.len();
        self.rows.insert(number, row);
        self.labelled_ids.remove(id);
        id.clone_into(&mut self.spare_id);
        self.ids.insert(std::mem::take(&mut self.spare_id), number);
        while (self.ids.len() > most || self.held_values > MOST_VALUES)
            && let Some((oldest, number)) = self.ids.pop_front()
        {
            self.spare_id = oldest;
            if let Some(row) = self.take_held(number) {
                self.recycle(row);
            }
            self.tally.expired += 1;
        }
        self.tally.pending = self.ids.len() as u64;
    }

    /// Takes out the row that waits under an id, with its number. The last `most` such ids are kept.
    pub(crate) fn release(&mut self, id: &str, most: usize) -> Option<(u64, WaitingRow<T>)> {
        let (id, number) = self.ids.remove_entry(id)?;
        self.labelled_ids.insert(id);
        while self.labelled_ids.len() > most {
            self.spare_id = self.labelled_ids.pop_front().unwrap_or_default();
        }
        self.tally.matched += 1;
        self.tally.pending = self.ids.len() as u64;
        Some((number, self.take_held(number)?))
    }

    pub(crate) fn held(&self, id: &str) -> Option<&WaitingRow<T>> {
        self.rows.get(self.ids.get(id)?)
    }

    pub(crate) fn drop_held(&mut self, id: &str) {
        if let Some(number) = self.ids.remove(id) {
            self.take_held(number);
            self.tally.pending = self.ids.len() as u64;
        }
    }

    fn take_held(&mut self, number: u64) -> Option<WaitingRow<T>> {
        let row = self.rows.remove(&number)?;
        self.held_values -= row.values();
        self.held_memo_values -= row.memo.len();
        Some(row)
    }

    pub(crate) fn recycle(&mut self, row: WaitingRow<T>) {
        self.spare_rows.push(row);
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = (u64, &WaitingRow<T>)> {
        self.rows.iter().map(|(&number, row)| (number, row))
    }

    pub(crate) fn scheduled_targets(&self) -> impl Iterator<Item = T::Target> {
        self.scheduled.iter().map(|label| label.1)
    }

    fn restore(&mut self) -> Result<()> {
        let held = self.ids.values().filter_map(|number| self.rows.get(number));
        self.held_values = held.clone().map(WaitingRow::values).sum();
        self.held_memo_values = held.map(|row| row.memo.len()).sum();
        let mut awaited = Vec::from_iter(self.ids.values());
        awaited.extend(self.scheduled.iter().map(|label| &label.0));
        awaited.sort_unstable();
        let LateLabels { pending, matched, expired, unknown, repeated } = self.tally;
        let sound = awaited.into_iter().eq(self.rows.keys())
            && pending == self.ids.len() as u64
            && (matched | expired | unknown | repeated) < u64::MAX / 2;
        check_state(sound, "the rows that wait for labels are miscounted")
    }
}
