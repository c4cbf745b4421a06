//! The blocks that show an evaluation. Their size does not depend on the stream's length.

mod changes;
mod course;
mod importance;
mod numbers;
mod periods;
mod record;
mod scores;
mod standings;
mod thresholds;

pub use changes::changes;
pub use course::{accuracy, search, structure};
pub use importance::importance;
pub use numbers::numbers;
pub use scores::{calibration, confusion, rare_calibration};
pub use standings::{comparison, ranks};
pub use thresholds::thresholds;

// Parts of the command's and the benchmarks' own pages.
#[doc(hidden)]
pub use {
    changes::{alarm_json, spell_change},
    course::{accuracy_chart, curve, scores_curve, values},
    importance::{add_importance, importance_table},
    numbers::spell_number,
    periods::spell_row,
    record::{add_scores, json, late_labels},
    standings::{ranking, speed_chart},
};
