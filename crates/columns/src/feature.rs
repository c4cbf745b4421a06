//! The features that a column can give.

use serde::{Deserialize, Serialize};
use stream::FeatureKind;

/// What a feature tells of its column's cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Part {
    Number,
    Category,
    /// The characters of a text.
    Length,
    Hour,
    Weekday,
    Day,
    Month,
    /// The days since the column's first time.
    Elapsed,
    /// The days from the rows' clock to this time.
    Interval,
}

impl Part {
    pub(crate) const ALL: [Self; 9] = [
        Self::Number,
        Self::Category,
        Self::Length,
        Self::Hour,
        Self::Weekday,
        Self::Day,
        Self::Month,
        Self::Elapsed,
        Self::Interval,
    ];

    pub(crate) fn feature_name(self, column: &str) -> String {
        let part = match self {
            Self::Number | Self::Category => return column.to_owned(),
            Self::Length => "length",
            Self::Hour => "hour",
            Self::Weekday => "weekday",
            Self::Day => "day",
            Self::Month => "month",
            Self::Elapsed => "days elapsed",
            Self::Interval => "days after the clock",
        };
        format!("{column} ({part})")
    }
}

/// The place in a row of one part of a column.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Slot {
    pub(crate) part: Part,
    pub(crate) position: usize,
    /// It is still filled in when it is not, for a model that was built while it was.
    pub(crate) is_wanted: bool,
}

/// A feature that a model should be built for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct WantedFeature {
    /// Its position in the layout's rows and schema.
    pub position: usize,
    /// How its values are read.
    pub kind: FeatureKind,
    /// Whether it is 0, and not missing, in the rows that had no value for it.
    pub is_sparse: bool,
}
