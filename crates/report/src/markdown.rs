//! A report as Markdown, which is also fit for a terminal.

use std::collections::BTreeMap;

use crate::{Block, Chart, Matrix, Report, Table};

/// Text on one line, with all that could become a tag, a link or a cell's end escaped.
fn plain(text: &str) -> String {
    let escape = |c: char| "\\<[|&".contains(c).then_some('\\').into_iter().chain([c]);
    text.replace(char::is_control, " ").chars().flat_map(escape).collect()
}

/// A report as Markdown.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Markdown {
    /// The text.
    pub text: String,
    /// The SVG of each picture that it refers to, by its file name.
    pub pictures: BTreeMap<String, String>,
}

impl Report {
    /// The text, and the pictures that it refers to, each with a file name that starts with `stem`.
    pub fn to_markdown(&self, stem: &str) -> Markdown {
        let mut paragraphs = vec![format!("# {}", plain(&self.title))];
        let mut pictures = BTreeMap::new();
        for block in &self.blocks {
            paragraphs.extend(block.to_markdown());
            for chart in block.charts() {
                let name = format!("{stem}-{}.svg", pictures.len() + 1);
                paragraphs.push(format!("![{}]({name})", plain(&chart.title).replace(']', "\\]")));
                pictures.insert(name, chart.to_svg());
            }
        }
        Markdown { text: paragraphs.join("\n\n") + "\n", pictures }
    }
}

impl Block {
    /// The block as Markdown; `None` for charts.
    pub fn to_markdown(&self) -> Option<String> {
        let lines = |lines: Vec<String>| Some(lines.join("\n"));
        match self {
            Self::Heading(text) => Some(format!("## {}", plain(text))),
            Self::Folded(title, parts) => {
                let parts = parts.iter().filter_map(Self::to_markdown);
                Some(
                    Vec::from_iter([format!("## {}", plain(title))].into_iter().chain(parts))
                        .join("\n\n"),
                )
            }
            Self::Text(text) => Some(plain(text)),
            Self::Code(text) => {
                lines(text.split(['\n', '\r']).map(|line| format!("    {line}")).collect())
            }
            Self::Facts(facts) => lines(
                facts
                    .iter()
                    .map(|(name, value)| format!("- {}: {}", plain(name), plain(value)))
                    .collect(),
            ),
            Self::Table(table) => Some(table.to_markdown()),
            Self::Matrix(Matrix { classes, counts }) => {
                let header =
                    [&["true class".into()], &classes[..], &["no opinion".into()]].concat();
                let row = |(name, counts): (&String, &Vec<f64>)| {
                    [name.clone()].into_iter().chain(counts.iter().map(f64::to_string)).collect()
                };
                Some(
                    Table::new(&header, classes.iter().zip(counts).map(row).collect())
                        .to_markdown(),
                )
            }
            Self::Ranks(ranks) => {
                let listed =
                    ranks.models.iter().map(|(name, rank)| format!("{} {rank:.1}", plain(name)));
                Some(format!("Mean ranks: {}.", Vec::from_iter(listed).join(", ")))
            }
            Self::Chart(_) | Self::Charts(_) => None,
        }
    }

    fn charts(&self) -> &[Chart] {
        match self {
            Self::Chart(chart) => std::slice::from_ref(chart),
            Self::Charts(charts) => charts,
            _ => &[],
        }
    }
}

impl Table {
    /// The table as Markdown, with its columns lined up.
    pub fn to_markdown(&self) -> String {
        let columns = 0..self.header.len();
        let cells = |row: &Vec<String>| {
            Vec::from_iter(
                columns
                    .clone()
                    .map(|column| row.get(column).map_or(String::new(), |cell| plain(cell))),
            )
        };
        let mut rows = Vec::from_iter([&self.header].into_iter().chain(&self.rows).map(cells));
        let widths =
            Vec::from_iter(columns.map(|column| {
                rows.iter().map(|row| row[column].chars().count()).fold(3, usize::max)
            }));
        let rule = |(column, &width): (usize, &usize)| {
            "-".repeat(width - 1) + if column == 0 { "-" } else { ":" }
        };
        rows.insert(1, widths.iter().enumerate().map(rule).collect());
        let line = |row: &Vec<String>| {
            let padded = row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| {
                let width = width.min(1000);
                if column == 0 {
                    format!("| {cell:<width$} ")
                } else {
                    format!("| {cell:>width$} ")
                }
            });
            String::from_iter(padded) + "|"
        };
        Vec::from_iter(rows.iter().map(line)).join("\n")
    }
}
