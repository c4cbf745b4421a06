//! What the caller can say about a file instead of leaving it to be inferred.

use columns::{ColumnOptions, DateOrder, Decimal};

/// How to read an input. Those about its columns are the [`ColumnOptions`] of the same names.
///
/// A column is given by its name, in any letter case, or by its number, counted from 1. Where
/// names are numbers too, they win, and `#3` means the third column.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The label column; by default the last.
    pub target: Option<String>,
    /// The column that ties a late label to its row. It is no feature.
    pub id: Option<String>,
    /// The column with the rows' weights. It is no feature.
    pub weight: Option<String>,
    /// Columns to leave out.
    pub ignore: Vec<String>,
    /// Columns to read as categories, whatever they look like.
    pub nominal: Vec<String>,
    /// Columns to read as words.
    pub text: Vec<String>,
    /// The column with the rows' clock.
    pub time: Option<String>,
    /// If any are named, these numeric columns are the only features.
    pub only: Vec<String>,
    /// Further marks of a missing value.
    pub missing: Vec<String>,
    /// The decimal mark.
    pub decimal: Option<Decimal>,
    /// The order of day and month.
    pub dates: Option<DateOrder>,
    /// A cell that cannot be read makes its row a bad one, and is not taken as missing.
    pub strict: bool,
    /// The first input may lack the `target`, because a later one brings the labels.
    pub labels_come_later: bool,
    /// The separator of a CSV file.
    pub delimiter: Option<u8>,
    /// Whether a CSV file starts with a row of column names. If it is given, no title is looked for.
    pub header: Option<bool>,
    /// Lines to pass over at the start; by default, those of a title above the header.
    pub skip: Option<usize>,
    /// The text encoding, such as `latin1`; by default UTF-8, or what a byte-order mark says.
    pub encoding: Option<String>,
    /// Never wait for a later row.
    pub live: bool,
    /// The input never keeps a reader waiting, as a regular file does not, so it may be read far ahead.
    pub prompt: bool,
    /// Pass over bad rows. A `session::Run` counts them, and as a plain source the reader says nothing.
    pub skip_bad_rows: bool,
    /// Take a row whose cells are all empty, such as `,,` or `{}`, as a record.
    pub keep_empty_rows: bool,
    /// The reading will never be taken up again, so its positions need no checksum.
    pub is_final: bool,
}

impl ReadOptions {
    /// Those that are about the columns.
    pub fn columns(&self) -> ColumnOptions {
        let mut options = ColumnOptions::default();
        options.target.clone_from(&self.target);
        options.id.clone_from(&self.id);
        options.weight.clone_from(&self.weight);
        options.ignore.clone_from(&self.ignore);
        options.nominal.clone_from(&self.nominal);
        options.text.clone_from(&self.text);
        options.time.clone_from(&self.time);
        options.only.clone_from(&self.only);
        options.missing.clone_from(&self.missing);
        options.decimal = self.decimal;
        options.dates = self.dates;
        options.strict = self.strict;
        options.labels_come_later = self.labels_come_later;
        options
    }
}
