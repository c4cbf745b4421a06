//! Every built-in model, detector and stream, by name.

mod detectors;
mod model;
mod model_spec;
mod models;
mod regressor;
mod regressors;
mod streams;
mod watch;
mod wiring;

pub use detectors::{AnyDetector, DetectorSpec};
pub use model::Model;
pub use model_spec::ModelSpec;
pub use regressor::{AnyRegressor, NumberModel};
pub use streams::StreamSpec;
pub use watch::{Watch, WatchSpec};
