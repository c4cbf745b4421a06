//! What rows with ids turn out to be.

use serde::{Deserialize, Serialize};

/// What became of the rows and labels that came with an id.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LateLabels {
    /// Rows that still wait for their label.
    pub pending: u64,
    /// Rows whose label has come.
    pub matched: u64,
    /// Rows that heard nothing, and got the [assumed](crate::Assumption) label.
    #[serde(default)]
    pub assumed: u64,
    /// Labels that came after that.
    #[serde(default)]
    pub too_late: u64,
    /// Rows that were dropped to make room, or under an assumption had their wait cut short.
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
    /// The label of a held row, which is scored by its answer at the time, and learned: before the next row, or
    /// under an [assumption](crate::Assumption) when its wait ends.
    Matched,
    /// A second label for an id. It is only counted.
    Repeated,
    /// A label for a row that has been given the assumed one. It is only counted.
    TooLate,
    /// A label without features, for which no row waits. It is only counted.
    Unknown,
}
