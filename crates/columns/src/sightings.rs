//! How often and how lately each id has been seen.

use hashlink::LinkedHashMap;
use serde::{Deserialize, Serialize};

/// However much room there is, no more ids are kept, so that memory levels off early.
const MOST_IDS: usize = 100_000;
/// A node of the list, and its place in a table that may be mostly empty.
const BYTES_AN_ID: usize = 80;

/// The rows that have had an id, and the number of the last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sighting(pub(crate) u32, pub(crate) u64);

impl Sighting {
    pub(crate) fn count(self) -> u32 {
        self.0
    }

    pub(crate) fn last_row(self) -> u64 {
        self.1
    }
}

/// The ids of all columns, by their hashes. The one that was seen longest ago makes way for a new one.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Sightings(LinkedHashMap<u64, Sighting>);

impl Sightings {
    #[inline]
    pub(crate) fn get(&self, id: u64) -> Sighting {
        self.0.get(&id).copied().unwrap_or_default()
    }

    /// Notes an id in a row, and keeps within `room` bytes.
    #[inline]
    pub(crate) fn add(&mut self, id: u64, row: u64, room: usize) {
        let count = self.get(id).count();
        if count == 0 && self.0.len() >= (room / BYTES_AN_ID).min(MOST_IDS) {
            self.0.pop_front();
        }
        self.0.insert(id, Sighting(count.saturating_add(1), row));
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        self.0.len() * BYTES_AN_ID
    }
}
