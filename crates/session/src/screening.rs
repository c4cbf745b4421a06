//! Telling an input that is wrong as a whole from one that has some odd rows.

use columns::{Layout, Notice, ReadError, Row, quoted};
use eval::Arrival;

use crate::refusal::Refusal;

const STRANGERS_SHOWN: usize = 5;
/// An input that may never end is refused after so many strange labels.
const TELLING_LABELS: u64 = 100;
/// Where there has only been one class, one other is a stranger only if both have had so many labels.
const FEWEST_BESIDE_ONE_CLASS: u64 = 10;
/// Fewer labels with unknown ids than this are only counted, if the input has other rows.
const FEWEST_UNKNOWN: u64 = 10;

/// Counts of what an input's rows have been.
#[derive(Clone, Debug, Default)]
pub(crate) struct Screening {
    /// The classes that there were before the input. With none, any label is welcome.
    known_classes: usize,
    /// The labels that other inputs have had, or 0 if the input itself has begun before.
    earlier_labels: u64,
    good_rows: u64,
    bad_rows: u64,
    first_fault: String,
    labels: u64,
    known_labels: u64,
    strangers: Vec<String>,
    unknown_ids: u64,
    first_unknown_id: String,
    too_late: u64,
}

impl Screening {
    pub(crate) fn among(known_classes: usize, earlier_labels: u64) -> Self {
        Self { known_classes, earlier_labels, ..Self::default() }
    }

    #[inline]
    pub(crate) fn add_row(&mut self, layout: &Layout, row: &Row, arrival: Option<Arrival>) {
        self.good_rows += 1;
        let Some(class) = row.target() else { return };
        self.labels += 1;
        if arrival == Some(Arrival::Unknown) {
            if self.unknown_ids == 0 {
                self.first_unknown_id = row.id().to_owned();
            }
            self.unknown_ids += 1;
        }
        self.too_late += u64::from(arrival == Some(Arrival::TooLate));
        if self.known_classes == 0 || (class as usize) < self.known_classes {
            self.known_labels += 1;
        } else if let Some(label) = layout.label_of(row)
            && self.strangers.len() < STRANGERS_SHOWN
            && !self.strangers.iter().any(|stranger| stranger == label)
        {
            self.strangers.push(label.to_owned());
        }
    }

    pub(crate) fn add_fault(&mut self, fault: &ReadError) {
        if self.bad_rows == 0 {
            self.first_fault = without_input(fault);
        }
        self.bad_rows += 1;
    }

    pub(crate) fn is_blank(&self) -> bool {
        self.good_rows + self.bad_rows == 0
    }

    /// Whether no further row could lead to a refusal.
    pub(crate) fn is_cleared(&self) -> bool {
        self.known_labels > 0 && self.good_rows > self.unknown_ids
    }

    /// Why the rows so far should not be learned, if at least `fewest` of them show it.
    pub(crate) fn refusal(&self, layout: &Layout, waiting: u64, fewest: u64) -> Option<Refusal> {
        if self.good_rows == 0 && self.bad_rows >= fewest {
            return Some(Refusal::EveryRowIsBad { first_fault: self.first_fault.clone() });
        }
        if self.unknown_ids == self.good_rows && self.unknown_ids >= fewest {
            return Some(Refusal::UnknownIds { id: self.first_unknown_id.clone(), waiting });
        }
        self.strangers(layout, fewest)
    }

    /// The same for an input whose end is not in sight.
    pub(crate) fn early_refusal(&self, layout: &Layout, fewest: u64) -> Option<Refusal> {
        self.strangers(layout, fewest.max(TELLING_LABELS))
    }

    /// One label says nothing.
    fn strangers(&self, layout: &Layout, fewest: u64) -> Option<Refusal> {
        let may_be_second_class = self.known_classes == 1
            && self.strangers.len() == 1
            && self.labels.min(self.earlier_labels) < FEWEST_BESIDE_ONE_CLASS;
        let is_telling = self.labels >= fewest.max(2) && !may_be_second_class;
        (is_telling && self.known_labels == 0).then(|| Refusal::Strangers {
            labels: self.strangers.clone(),
            classes: layout.schema().classes[..self.known_classes].to_vec(),
        })
    }

    /// For an input of which many labels, but not all, have been of no use.
    pub(crate) fn warning(&self) -> Option<Notice> {
        let Self { unknown_ids, too_late, labels, .. } = *self;
        if too_late >= FEWEST_UNKNOWN.max(unknown_ids).max(labels / 10) {
            let cause = format!(
                "{too_late} of {labels} labels came after their rows had been given the assumed one, so the probabilities are too low"
            );
            return Some(Notice::new(cause).advising("send them sooner, or lengthen", "after", ""));
        }
        if unknown_ids < FEWEST_UNKNOWN || unknown_ids == labels {
            return None;
        }
        let id = quoted(&self.first_unknown_id);
        Some(Notice::new(format!(
            "{unknown_ids} of {labels} labels are not learned, because no row waits under their ids, such as {id}; if those rows are yet to come, send the labels again after them"
        )))
    }

    /// For an input whose own rows are good, and whose labels have all been of no use.
    pub(crate) fn lost_labels(&self, waiting: u64) -> Option<Refusal> {
        let are_lost = self.unknown_ids == self.labels && self.labels >= FEWEST_UNKNOWN;
        are_lost.then(|| Refusal::UnknownIds { id: self.first_unknown_id.clone(), waiting })
    }
}

/// A fault's place within its input, and its cause.
pub(crate) fn without_input(fault: &ReadError) -> String {
    let mut notice = fault.notice.clone().in_input("");
    notice.advice = None;
    notice.to_string()
}
