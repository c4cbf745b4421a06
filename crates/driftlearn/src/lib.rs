//! Classifiers and regressors that keep learning while the data changes.
//!
//! This crate gathers the workspace's crates, and makes any of their models, detectors and
//! synthetic streams from a short text: a [`ModelSpec`], [`DetectorSpec`] or [`StreamSpec`].
//!
//! ```
//! use driftlearn::eval::{Protocol, evaluate};
//! use driftlearn::{Build, Context, ModelSpec, Source, StreamSpec};
//!
//! let rows = "sea:to=(sea:threshold=12),at=2000".parse::<StreamSpec>()?.generator(1)?;
//! let spec: ModelSpec = "scale+softmax:rate=0.5".parse()?;
//! let mut model = spec.build(&Context::new(rows.schema()))?;
//! let summary = evaluate(&mut model, rows.limit(5000), &Protocol::default())?;
//! assert!(summary.scores.accuracy() > Some(0.9));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A spec is `name[:key=value,...]`. Stages are joined to what follows by `+`, and a value that is
//! itself a spec or a list goes in brackets: `grf:fields=5+reset:detector=(ddm)+mlp:hidden=(64,32)`.

mod registry;
mod sessions;
mod spec;

pub use registry::{
    AnyDetector, AnyRegressor, DetectorSpec, Model, ModelSpec, NumberModel, StreamSpec, Watch,
    WatchSpec, register_dense_learner, register_learner,
};
pub use sessions::{AnySession, NumberSession, Session, TaskSpec, watch_session};
pub use spec::{Description, Key, SpecError};
pub use stream::{
    Build, BuildRegressor, Classifier, Context, Error, Prediction, Regressor, Result, Schema,
    Source,
};
pub use {
    aomsda, autoencoder, backlog, baseline, bayes, blend, boost, checkpoint, chunks, columns,
    conformal, drift, dsscn, ensemble, eval, explain, fuzzy, generators, grf, kernels, knn, linear,
    metrics, mlp, neve, prep, qiea, report, scn, session, sources, spread, steady, stream,
    thrfuzzy, tree, watch, workers,
};

#[cfg(doctest)]
#[doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/regression.md")]
struct RegressionPage;
