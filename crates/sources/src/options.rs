//! What the caller can say about a file instead of leaving it to be inferred.

/// The mark between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Decimal {
    /// `1.5`
    Point,
    /// `1,5`
    Comma,
}

/// How to read an input. Messages name each option by its command-line flag, such as `--target`.
///
/// A column is given by its name, in any letter case, or by its number, counted from 1. Where
/// names are numbers too, they win, and `#3` means the third column.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The label column; by default the last.
    pub target: Option<String>,
    /// Columns to leave out.
    pub ignore: Vec<String>,
    /// Columns to read as categories, whatever they look like; `NA` and its like are then categories too.
    pub nominal: Vec<String>,
    /// The separator of a CSV file.
    pub delimiter: Option<u8>,
    /// The decimal mark of a CSV file.
    pub decimal: Option<Decimal>,
    /// Whether a CSV file starts with a row of column names. If it is given, no title is looked for.
    pub header: Option<bool>,
    /// Lines to pass over at the start; by default, those of a title above the header.
    pub skip: Option<usize>,
    /// The text encoding, such as `latin1`; by default UTF-8, or what a byte-order mark says.
    pub encoding: Option<String>,
    /// The column that ties a late label to its row. It is no feature.
    pub id: Option<String>,
    /// If any are named, these numeric columns are the only features, and there is no label unless
    /// `target` names one.
    pub only: Vec<String>,
    /// Never wait for a later row: the types come from the first, and a row is one line.
    pub live: bool,
    /// Pass over bad rows. A `session::Run` counts them, and as a plain source the reader says nothing.
    pub skip_bad_rows: bool,
}
