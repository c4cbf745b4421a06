//! What was answered under the latest ids, so that a request which is sent again teaches nothing.

use std::sync::Arc;

use hashlink::LinkedHashMap;
use serde::{Deserialize, Serialize};

use crate::limits;

/// A longer answer is kept without its probabilities and reasons.
pub(crate) const LONGEST_ANSWER: usize = 512;

/// The answers to an id's row, and to its label. Their texts are shared with a copy that is being saved.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Receipt(Option<Arc<str>>, Option<Arc<str>>);

/// From the id that came longest ago.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Receipts(LinkedHashMap<Arc<str>, Receipt>);

impl Receipts {
    /// What was answered to this id's row or label, if that has come. A row that follows its label has come too.
    pub(crate) fn find(&self, id: &str, is_label: bool) -> Option<&str> {
        let Receipt(to_row, to_label) = self.0.get(id)?;
        to_row.as_deref().filter(|_| !is_label).or(to_label.as_deref())
    }

    pub(crate) fn add(&mut self, id: &str, is_label: bool, answer: &str) {
        let (id, mut receipt) =
            self.0.remove_entry(id).unwrap_or_else(|| (id.into(), Receipt::default()));
        let slot = if is_label { &mut receipt.1 } else { &mut receipt.0 };
        *slot = Some(answer.into());
        self.0.insert(id, receipt);
        if self.0.len() > limits::IDS {
            self.0.pop_front();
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
    receipts.add("new", true, "label");
    let found =
        [("0", false), ("1", false), ("1", true), ("2", false), ("3", true), ("new", false)];
    let expected = [None, Some("row"), Some("label"), None, None, Some("label")];
    assert_eq!(found.map(|(id, is_label)| receipts.find(id, is_label)), expected);
}
