//! Reports that people can look at: one HTML file with no scripts, which works offline, at any width,
//! light or dark. Any text may be given to it, and stays text.
//!
//! ```
//! use report::{Block, Chart, Report, Series};
//!
//! let mut chart = Chart::new("Accuracy of <mine>", "row", "% right");
//! chart.series.push(Series::line("model", vec![[0.0, 50.0], [100.0, 90.0]]));
//! let mut report = Report::new("A trial");
//! report.blocks.push(Block::Chart(chart));
//! assert!(report.to_html().contains("&lt;mine&gt;"));
//! ```
//!
//! [`views`] makes the blocks for an evaluation.

mod axis;
mod chart;
mod dates;
mod document;
mod html;
mod markdown;
mod svg;
pub mod views;

pub use chart::{Axis, Chart, Series, Style};
pub use dates::spell_time;
pub use document::{Block, Matrix, Ranks, Report, Table};
pub use markdown::Markdown;
/// The traits, rows and errors that every driftlearn crate shares.
#[doc(no_inline)]
pub use stream;
