//! The blocks that show an evaluation. Their size does not depend on the stream's length.

mod course;
mod numbers;
mod periods;
mod record;
mod scores;
mod standings;

pub use course::{accuracy, search, structure};
pub use numbers::numbers;
pub use scores::{calibration, confusion, rare_calibration};
pub use standings::{comparison, ranks};

// Parts of the command's and the benchmarks' own pages.
#[doc(hidden)]
pub use {
    course::{accuracy_chart, curve, scores_curve, values},
    numbers::spell_number,
    periods::spell_row,
    record::{add_scores, json, late_labels},
    standings::{ranking, speed_chart},
};
