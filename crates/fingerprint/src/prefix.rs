//! A table's first rows, in their order.

use serde::{Deserialize, Serialize};

/// A number of rows from the top of a table, and one hash of them all. The default has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Prefix {
    pub(crate) rows: u64,
    pub(crate) hash: u64,
}

impl Prefix {
    /// Takes the hash of the next row.
    #[inline]
    pub fn add(&mut self, row: u64) {
        self.rows = self.rows.saturating_add(1);
        self.hash = chain(self.hash, row);
    }

    /// The number of rows.
    pub fn rows(self) -> u64 {
        self.rows
    }
}

/// The hash of some rows and one more. Stored fingerprints depend on it, so it never changes.
#[inline]
pub(crate) fn chain(earlier: u64, row: u64) -> u64 {
    const ODD: u64 = 0xd6e8_feb8_6659_fd93;
    (earlier.rotate_left(29) ^ row).wrapping_add(1).wrapping_mul(ODD)
}
