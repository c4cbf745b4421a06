//! What the caller can say about the columns, instead of leaving it to be inferred.

use crate::text::spelling::{DateOrder, Decimal};

/// A column is given by its name, in any letter case, or by its number, counted from 1. Where names are
/// numbers too, they win, and `#3` means the third column.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ColumnOptions {
    /// The label column; by default the last.
    pub target: Option<String>,
    /// The column that ties a late label to its row. It is no feature.
    pub id: Option<String>,
    /// The column with the rows' weights. It is no feature.
    pub weight: Option<String>,
    /// Columns to leave out.
    pub ignore: Vec<String>,
    /// Columns to read as categories, whatever they look like; `N/A` and its like are then categories too.
    pub nominal: Vec<String>,
    /// Columns to read as words.
    pub text: Vec<String>,
    /// The column with the rows' clock. It may hold Unix times.
    pub time: Option<String>,
    /// If any are named, these numeric columns are the only features, and there is no label unless
    /// `target` names one.
    pub only: Vec<String>,
    /// Further marks of a missing value.
    pub missing: Vec<String>,
    /// The decimal mark.
    pub decimal: Option<Decimal>,
    /// The order of day and month.
    pub dates: Option<DateOrder>,
    /// Refuse a row with a cell that cannot be read, instead of taking the cell as missing.
    pub strict: bool,
    /// The first input may lack the `target`, because a later one brings the labels.
    pub labels_come_later: bool,
}
