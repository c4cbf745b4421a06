//! The blocks that show an evaluation. Their size does not depend on the stream's length.

mod course;
mod record;
mod scores;
mod standings;

pub use course::{accuracy, accuracy_chart, curve, structure, values};
pub use record::json;
pub use scores::{calibration, confusion};
pub use standings::{comparison, ranking, ranks, speed_chart};
