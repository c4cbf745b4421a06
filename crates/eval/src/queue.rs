//! The rows that wait for their labels.

use std::collections::VecDeque;

use hashlink::LinkedHashMap;
use serde::{Deserialize, Serialize};
use stream::{Features, Prediction, Result, check_state, check_weight};

use crate::arrival::{Arrival, LateLabels};
use crate::scoreboard::Remarks;
use crate::stamp::Stamp;
use crate::task::ScoredTask;
use crate::waiting_row::WaitingRow;

/// However many rows may be held, their values take no more than 256 MiB.
const MOST_VALUES: usize = 32 << 20;
/// Their memos take no more than 128 MiB. A row that waits without one is learned all the same.
const MOST_MEMO_VALUES: usize = 16 << 20;

/// How an id has come by its label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Origin {
    Told,
    Assumed,
}

stream::stored! {
    /// A row is scheduled, and leaves when its known label is due. Or it is held, and leaves when a label
    /// comes with its id, or when its wait ends.
    #[derive(Clone, Debug, Default)]
    #[serde(bound = "", deny_unknown_fields)]
    pub(crate) struct Queue<T: ScoredTask> {
        /// By their number in the stream.
        rows: LinkedHashMap<u64, WaitingRow<T>>,
        /// The labels that the schedule holds back, with their rows. Oldest first, as are the ids.
        scheduled: VecDeque<(u64, T::Target)>,
        /// Those of the held rows that have one, and no label yet.
        ids: LinkedHashMap<String, u64>,
        /// The ids that have lately had their label.
        labelled_ids: LinkedHashMap<String, Origin>,
        /// The held rows whose labels have come, and are to be learned before the next row.
        #[serde(default)]
        pub(crate) due: Vec<u64>,
        pub(crate) tally: LateLabels,
    }
    transient {
        /// The values of the held rows, and those of their memos.
        held_values: usize,
        held_memo_values: usize,
        /// Spent rows and a spent id, kept for their allocations.
        spare_rows: Vec<WaitingRow<T>>,
        spare_id: String,
    }
}

impl<T: ScoredTask> Queue<T> {
    /// Keeps a row whose label is known, until the schedule lets it through.
    pub(crate) fn schedule(&mut self, number: u64, row: WaitingRow<T>, target: T::Target) {
        self.rows.insert(number, row);
        self.scheduled.push_back((number, target));
    }

    /// Takes out the oldest scheduled row if it is due by its number and time, with its label.
    pub(crate) fn take_due(
        &mut self,
        is_due: impl Fn((u64, Option<i64>)) -> bool,
    ) -> Option<(u64, WaitingRow<T>, T::Target)> {
        let &(number, target) = self.scheduled.front()?;
        if !is_due((number, self.rows.get(&number)?.stamp.time)) {
            return None;
        }
        self.scheduled.pop_front();
        Some((number, self.rows.remove(&number)?, target))
    }

    pub(crate) fn arrival(&self, id: &str, has_label: bool, has_features: bool) -> Arrival {
        if !has_label {
            return Arrival::Unlabelled;
        }
        if self.ids.contains_key(id) {
            return Arrival::Matched;
        }
        match self.labelled_ids.get(id) {
            Some(Origin::Told) => Arrival::Repeated,
            Some(Origin::Assumed) => Arrival::TooLate,
            None if has_features || id.is_empty() => Arrival::Labelled,
            None => Arrival::Unknown,
        }
    }

    /// Counts a label that is of no use. One that is too late is a repeat the next time.
    pub(crate) fn count_stray(&mut self, id: &str, arrival: Arrival) {
        match arrival {
            Arrival::TooLate => self.tally.too_late += 1,
            Arrival::Repeated => self.tally.repeated += 1,
            _ => self.tally.unknown += 1,
        }
        if let Some(origin) = self.labelled_ids.get_mut(id) {
            *origin = Origin::Told;
        }
    }

    /// Holds a row, unless one waits under its id already. A row whose label is `reported` needs no id.
    pub(crate) fn hold(
        &mut self,
        (id, number): (&str, u64),
        (features, stamp): (Features<'_>, Stamp),
        (answer, remarks): (&Prediction, Remarks<T>),
        reported: Option<T::Target>,
    ) {
        if self.ids.contains_key(id) {
            self.tally.repeated += 1;
            return;
        }
        let has_room = self.held_memo_values + answer.memo().len() <= MOST_MEMO_VALUES;
        let mut row = self.spare_row();
        row.refill(features, stamp, if has_room { answer.memo() } else { &[] });
        if !has_room {
            row.memo.shrink_to_fit();
        }
        row.keep_answer(answer.probabilities(), remarks);
        row.reported = reported;
        self.held_values += row.values();
        self.held_memo_values += row.memo.len();
        self.rows.insert(number, row);
        self.tally.pending += u64::from(reported.is_none());
        if reported.is_none() && !id.is_empty() {
            self.labelled_ids.remove(id);
            id.clone_into(&mut self.spare_id);
            self.ids.insert(std::mem::take(&mut self.spare_id), number);
        }
    }

    /// Drops the oldest rows beyond `most`, and beyond what memory may hold.
    pub(crate) fn expire(&mut self, most: usize) {
        while (self.ids.len() > most || self.held_values > MOST_VALUES)
            && let Some((oldest, number)) = self.ids.pop_front()
        {
            self.spare_id = oldest;
            if let Some(row) = self.take_held(number) {
                self.recycle(row);
            }
            self.tally.expired += 1;
        }
    }

    /// Gives the row that waits under an id its label, and any new weight. The last `most` such ids are kept.
    pub(crate) fn report(
        &mut self,
        id: &str,
        (target, weight): (T::Target, Option<f64>),
        most: usize,
    ) -> Option<(u64, &WaitingRow<T>)> {
        let (id, number) = self.ids.remove_entry(id)?;
        self.remember(id, Origin::Told, most);
        self.tally.matched += 1;
        self.tally.pending -= 1;
        let row = self.rows.get_mut(&number)?;
        row.reported = Some(target);
        row.stamp.weight = weight.or(row.stamp.weight);
        Some((number, row))
    }

    /// Takes out the oldest held row if its wait `has_ended`, by its number and time, or memory is full.
    pub(crate) fn take_waited(
        &mut self,
        has_ended: impl Fn((u64, Option<i64>)) -> bool,
        most_ids: usize,
    ) -> Option<(u64, WaitingRow<T>)> {
        let (&number, row) = self.rows.front().filter(|_| self.scheduled.is_empty())?;
        if !has_ended((number, row.stamp.time)) {
            (self.held_values > MOST_VALUES).then_some(())?;
            self.tally.expired += 1;
        }
        self.tally.assumed += u64::from(row.reported.is_none());
        if self.ids.front().is_some_and(|(_, &own)| own == number) {
            let (id, _) = self.ids.pop_front()?;
            self.remember(id, Origin::Assumed, most_ids);
        }
        Some((number, self.take_held(number)?))
    }

    fn remember(&mut self, id: String, origin: Origin, most: usize) {
        self.labelled_ids.insert(id, origin);
        while self.labelled_ids.len() > most
            && let Some((oldest, _)) = self.labelled_ids.pop_front()
        {
            self.spare_id = oldest;
        }
    }

    pub(crate) fn held(&self, id: &str) -> Option<&WaitingRow<T>> {
        self.rows.get(self.ids.get(id)?)
    }

    pub(crate) fn drop_held(&mut self, id: &str) {
        if let Some(number) = self.ids.remove(id) {
            self.take_held(number);
        }
    }

    pub(crate) fn take_held(&mut self, number: u64) -> Option<WaitingRow<T>> {
        let row = self.rows.remove(&number)?;
        self.held_values -= row.values();
        self.held_memo_values -= row.memo.len();
        self.tally.pending -= u64::from(row.reported.is_none());
        Some(row)
    }

    /// A row to be refilled, with the memory of a spent one if there is any.
    pub(crate) fn spare_row(&mut self) -> WaitingRow<T> {
        self.spare_rows.pop().unwrap_or_default()
    }

    pub(crate) fn recycle(&mut self, row: WaitingRow<T>) {
        self.spare_rows.push(row);
    }

    pub(crate) fn len(&self) -> usize {
        self.rows.len()
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = (u64, &WaitingRow<T>)> {
        self.rows.iter().map(|(&number, row)| (number, row))
    }

    /// The labels that are known, and not yet learned.
    pub(crate) fn targets(&self) -> impl Iterator<Item = T::Target> {
        let reported = self.rows.values().filter_map(|row| row.reported);
        self.scheduled.iter().map(|label| label.1).chain(reported)
    }

    fn restore(&mut self) -> Result<()> {
        self.rows.values().try_for_each(|row| check_weight(row.stamp.weight()))?;
        let mut scheduled = self.scheduled.iter().map(|label| label.0).peekable();
        let mut with_ids = self.ids.values().peekable();
        let mut unreported = 0;
        for (number, row) in &self.rows {
            if scheduled.next_if_eq(number).is_some() {
                continue;
            }
            self.held_values += row.values();
            self.held_memo_values += row.memo.len();
            if row.reported.is_none() {
                unreported += 1;
                with_ids.next_if_eq(&number);
            }
        }
        let LateLabels { pending, matched, assumed, too_late, expired, unknown, repeated } =
            self.tally;
        let sound = scheduled.next().is_none()
            && with_ids.next().is_none()
            && self.rows.keys().is_sorted()
            && self
                .due
                .iter()
                .all(|row| self.rows.get(row).is_some_and(|row| row.reported.is_some()))
            && pending == unreported
            && (matched | assumed | too_late | expired | unknown | repeated) < u64::MAX / 2;
        check_state(sound, "the rows that wait for labels are miscounted")
    }
}
