//! Every built-in model, detector and stream, by name.
//!
//! A model may hold the spec of another, as an ensemble does. So `Model`, `ModelSpec` and their tables refer to each other.

mod detectors;
mod model;
mod model_spec;
mod models;
mod own_learners;
mod own_model;
mod regressor;
mod regressors;
mod streams;
mod watch;
mod wiring;

pub use detectors::{AnyDetector, DetectorSpec};
pub use model::Model;
pub use model_spec::ModelSpec;
pub use own_learners::{register_dense_learner, register_learner};
pub use regressor::{AnyRegressor, NumberModel};
pub use streams::StreamSpec;
pub use watch::{Watch, WatchSpec};
