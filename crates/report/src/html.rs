//! A report as one web page.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::axis::Axis;
use crate::document::shortened;
use crate::svg::{STYLE, percent};
use crate::{Block, Matrix, Ranks, Report, Table};

/// With more classes, a matrix has small cells and upright column names.
const FEW_CLASSES: usize = 8;

impl Report {
    /// The page. It loads nothing, and forbids the browser to.
    pub fn to_html(&self) -> String {
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                    title { (self.title) }
                    style { (PreEscaped(STYLE)) (PreEscaped(include_str!("page.css"))) }
                }
                body { h1 { (self.title) } @for part in &self.blocks { (block(part)) "\n" } }
            }
        };
        page.into_string()
    }
}

fn block(content: &Block) -> Markup {
    html! {
        @match content {
            Block::Heading(text) => h2 { (text) },
            Block::Text(text) => p { (text) },
            Block::Code(text) => pre { (text) },
            Block::Facts(facts) => dl { @for (name, value) in facts { dt { (name) } dd { (value) } } },
            Block::Table(content) => (table(content)),
            Block::Chart(chart) => (chart.figure()),
            Block::Charts(charts) => div .charts { @for chart in charts { (chart.figure()) } },
            Block::Matrix(content) => (matrix(content)),
            Block::Ranks(content) => (ranks(content)),
            Block::Folded(title, parts) => details { summary { (title) } @for part in parts { (block(part)) } },
        }
    }
}

fn table(Table { header, rows }: &Table) -> Markup {
    html! {
        .scroll { table {
            thead { tr { @for name in header { th { (name) } } } }
            tbody { @for (name, cells) in rows.iter().filter_map(|row| row.split_first()) {
                tr { th { (name) } @for cell in cells { td { (cell) } } }
            } }
        } }
    }
}

fn matrix(Matrix { classes, counts }: &Matrix) -> Markup {
    html! {
        .scroll { table .matrix .many[classes.len() > FEW_CLASSES] {
            thead { tr {
                th { "true ↓ predicted →" }
                @for name in classes { th title=(name) { span { (shortened(name, 20)) } } }
                th { span { "no opinion" } }
                th { span { "rows" } }
            } }
            tbody { @for (name, counts) in classes.iter().zip(counts) {
                @let total: f64 = counts.iter().sum();
                tr {
                    th title=(name) { (shortened(name, 20)) }
                    @for &count in counts {
                        @let share = (100.0 * count / total).round();
                        @if count > 0.0 {
                            td .strong[share > 65.0] style={ "--s:" (share) } title={ (count) " rows" } {
                                @if share > 0.0 { (share) } @else { "·" }
                            }
                        } @else { td {} }
                    }
                    td { (total) }
                }
            } }
        } }
    }
}

fn ranks(Ranks { models, critical_difference }: &Ranks) -> Markup {
    let half = critical_difference / 2.0;
    let axis = Axis::tight(models.iter().flat_map(|(_, rank)| [rank - half, rank + half]), false);
    let at = |rank: f64| percent(axis.place(rank));
    html! {
        .ranks {
            @for &(ref name, rank) in models {
                span { (shortened(name, 100)) }
                svg {
                    @for (place, _) in axis.marks() { line .grid x1=(percent(place)) x2=(percent(place)) y2="100%" {} }
                    line .bar x1=(at(rank - half)) x2=(at(rank + half)) y1="50%" y2="50%" {}
                    circle .c6 cx=(at(rank)) cy="50%" r="5" { title { (format!("{rank:.2}")) } }
                }
            }
            span {}
            svg .scale {
                @for (place, text) in axis.marks() { text x=(percent(place)) y="15" text-anchor="middle" { (text) } }
                text x="50%" y="33" text-anchor="middle" { "mean rank; 1 is best" }
            }
        }
    }
}
