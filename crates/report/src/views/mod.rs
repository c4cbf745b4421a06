//! The blocks that show an evaluation. Their size does not depend on the stream's length.

mod course;
mod record;
mod scores;
mod standings;

pub use course::{accuracy, structure};
pub use scores::{calibration, confusion};
pub use standings::{comparison, ranks};

// Parts of the command's and the benchmarks' own pages.
#[doc(hidden)]
pub use {
    course::{accuracy_chart, curve, values},
    record::{add_scores, json},
    standings::{ranking, speed_chart},
};
