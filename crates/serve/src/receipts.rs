//! What was answered under the latest ids, so that a request which is sent again teaches nothing.

use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::limits;
use crate::paged::PagedQueue;

/// A longer answer is kept without its probabilities and reasons.
pub(crate) const LONGEST_ANSWER: usize = 512;

/// An id, with the answers to its row and to its label.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Receipt(Arc<str>, Option<Arc<str>>, Option<Arc<str>>);

#[derive(Debug, Default)]
pub(crate) struct Receipts {
    /// An id's receipt for its label outdates that for its row, which stays until it is the oldest.
    issued: PagedQueue<Receipt>,
    /// The number of each id's latest.
    numbers: HashMap<Arc<str>, usize>,
}

impl From<PagedQueue<Receipt>> for Receipts {
    fn from(issued: PagedQueue<Receipt>) -> Self {
        let numbers = issued.iter().map(|(number, Receipt(id, ..))| (Arc::clone(id), number));
        Self { numbers: numbers.collect(), issued }
    }
}

impl Receipts {
    /// All that must be saved.
    pub(crate) fn issued(&self) -> &PagedQueue<Receipt> {
        &self.issued
    }

    fn latest(&self, id: &str) -> Option<&Receipt> {
        self.numbers.get(id).map(|&number| self.issued.get(number))
    }

    /// What was answered to this id's row or label, if that has come. A row that follows its label has come too.
    pub(crate) fn find(&self, id: &str, is_label: bool) -> Option<&str> {
        let Receipt(_, to_row, to_label) = self.latest(id)?;
        to_row.as_deref().filter(|_| !is_label).or(to_label.as_deref())
    }

    pub(crate) fn add(&mut self, id: &str, is_label: bool, answer: &str) {
        let mut receipt =
            self.latest(id).cloned().unwrap_or_else(|| Receipt(id.into(), None, None));
        let slot = if is_label { &mut receipt.2 } else { &mut receipt.1 };
        *slot = Some(answer.into());
        self.numbers.insert(Arc::clone(&receipt.0), self.issued.push(receipt));
        while self.numbers.len() > limits::IDS
            && let Some((number, Receipt(oldest, ..))) = self.issued.pop()
        {
            if self.numbers.get(&oldest) == Some(&number) {
                self.numbers.remove(&oldest);
            }
        }
    }
}

#[test]
fn just_the_latest_ids_are_known() {
    let mut receipts = Receipts::default();
    for id in 0..=limits::IDS {
        receipts.add(&id.to_string(), false, "row");
    }
    receipts.add("1", true, "label");
    let saved = serde_json::to_string(receipts.issued()).unwrap();
    let mut receipts = Receipts::from(serde_json::from_str::<PagedQueue<_>>(&saved).unwrap());
    receipts.add("new", true, "label");
    let found =
        [("0", false), ("1", false), ("1", true), ("2", false), ("3", true), ("new", false)];
    let expected = [None, Some("row"), Some("label"), None, None, Some("label")];
    assert_eq!(found.map(|(id, is_label)| receipts.find(id, is_label)), expected);
}
