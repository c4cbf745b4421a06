//! A last row without a line break, which its writer may not have finished.
//!
//! It is answered at once, and kept. If its input grows, it is read again, whole. If another input comes
//! first, it is learned as it is.

use columns::{Cell, ColumnOptions, ContentHasher, DateOrder, Decimal, Field, Header, Record};
use serde::{Deserialize, Serialize};
use sources::{Input, TextRecord};

use crate::predictions::Mark;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Fate {
    Waiting,
    /// It had its label.
    Learned,
    /// It had none, and is held under this id, if that is not empty.
    Unlabelled(String),
    Dropped,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct CutRow {
    pub(crate) hash: u64,
    /// The predictions file with this row's line.
    pub(crate) predictions: Option<Mark>,
    pub(crate) fate: Fate,
    line: u64,
    /// Each column's name and its cell.
    cells: Vec<(String, String)>,
    weight: Option<f64>,
    flaw: Option<String>,
    decimal: Option<Decimal>,
    dates: Option<DateOrder>,
}

impl CutRow {
    /// `flaw` is why it cannot be read, if so.
    pub(crate) fn new(record: &TextRecord, input: &Input<'_>, flaw: Option<String>) -> Self {
        let fields = input.header().fields.iter();
        let cells = fields.zip(record.cells()).map(|(field, (_, cell))| {
            (field.name.clone(), String::from_utf8_lossy(bytes_of(cell)).into_owned())
        });
        Self {
            hash: ContentHasher::new(input.header()).hash(record),
            predictions: None,
            fate: Fate::Waiting,
            line: record.line(),
            cells: cells.collect(),
            weight: record.weight(),
            flaw,
            decimal: input.options().decimal,
            dates: input.options().dates,
        }
    }

    pub(crate) fn line(&self) -> u64 {
        self.line
    }

    /// Why it cannot be read, if so.
    pub(crate) fn flaw(&self) -> Option<&str> {
        self.flaw.as_deref()
    }

    pub(crate) fn to_record(&self) -> TextRecord {
        let cells = self.cells.iter().map(|(_, cell)| cell.as_str());
        TextRecord::of_cells(self.line, cells, self.weight)
    }

    pub(crate) fn is_waiting(&self) -> bool {
        self.fate == Fate::Waiting
    }

    pub(crate) fn is_taken(&self) -> bool {
        matches!(self.fate, Fate::Learned | Fate::Unlabelled(_))
    }

    /// How to read it apart from its input, which had this name.
    pub(crate) fn reading(&self, name: &str) -> (Header, ColumnOptions) {
        let fields = self.cells.iter().map(|(name, _)| Field::new(name));
        let mut options = ColumnOptions::default();
        options.decimal = self.decimal;
        options.dates = self.dates;
        (Header::new(name, fields.collect()), options)
    }

    pub(crate) fn has_cell(&self, text: &str) -> bool {
        self.cells.iter().any(|(_, cell)| cell == text)
    }

    /// Whether it could have grown into this record.
    pub(crate) fn is_start_of(&self, record: &TextRecord) -> bool {
        let mut pairs = self.cells.iter().zip(record.cells());
        pairs.all(|((_, own), (_, cell))| bytes_of(cell).starts_with(own.as_bytes()))
    }
}

fn bytes_of(cell: Cell<'_>) -> &[u8] {
    if let Cell::Text(bytes) = cell { bytes } else { &[] }
}
