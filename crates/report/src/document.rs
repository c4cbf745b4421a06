//! What a report holds, whatever form it is given.

use serde::{Deserialize, Serialize};

use crate::Chart;

/// A title and what follows it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// The title.
    pub title: String,
    /// The content, from the top.
    pub blocks: Vec<Block>,
}

impl Report {
    /// A report with no content yet.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), blocks: Vec::new() }
    }
}

/// One part of a report.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Block {
    /// The title of a section.
    Heading(String),
    /// A paragraph.
    Text(String),
    /// Lines in a fixed-width font.
    Code(String),
    /// Names, each with its value.
    Facts(Vec<(String, String)>),
    /// A table.
    Table(Table),
    /// A chart across the page.
    Chart(Chart),
    /// Small charts side by side.
    Charts(Vec<Chart>),
    /// A confusion matrix.
    Matrix(Matrix),
    /// A critical-difference diagram.
    Ranks(Ranks),
    /// Blocks that a page shows only when their title is clicked.
    Folded(String, Vec<Block>),
}

/// A table whose first column names its rows and whose others hold figures.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Table {
    /// The columns' names.
    pub header: Vec<String>,
    /// The rows, which may be short.
    pub rows: Vec<Vec<String>>,
}

impl Table {
    /// A table of these columns and rows.
    pub fn new(header: &[impl ToString], rows: Vec<Vec<String>>) -> Self {
        Self { header: header.iter().map(ToString::to_string).collect(), rows }
    }
}

/// How often each class was taken for each; see [`views::confusion`](crate::views::confusion).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Matrix {
    pub(crate) classes: Vec<String>,
    /// For each true class: the rows predicted as each class, and then those with no opinion.
    pub(crate) counts: Vec<Vec<f64>>,
}

/// Models by their mean rank; see [`views::ranks`](crate::views::ranks).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ranks {
    /// From the best down.
    pub(crate) models: Vec<(String, f64)>,
    pub(crate) critical_difference: f64,
}

/// At most so many characters, and none that XML forbids.
pub(crate) fn shortened(text: &str, most: usize) -> String {
    let shown =
        |c: char| if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') { ' ' } else { c };
    let cut = text.chars().nth(most).map(|_| '…');
    text.chars().take(most - usize::from(cut.is_some())).map(shown).chain(cut).collect()
}
