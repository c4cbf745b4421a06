//! What every driftlearn crate shares: the learner traits, rows, errors and running statistics.
//!
//! A learner is a [`Classifier`], made by [`Build`] from its settings and a [`Context`]. A row is a
//! slice of `f64` in which NaN means missing and a nominal value is a whole-number code. Rows come
//! from a [`Source`], whose [`Schema`] names the columns, categories and classes.
//!
//! ```
//! use stream::{ClassCounts, Classifier, Prediction, Result, check_class};
//!
//! /// Answers with the share of each class so far.
//! #[derive(Default)]
//! struct Prior(ClassCounts);
//!
//! impl Classifier for Prior {
//!     fn learn_one(&mut self, _x: &[f64], class: usize) -> Result<()> {
//!         check_class(class)?;
//!         self.0.add(class, 1.0);
//!         Ok(())
//!     }
//!     fn predict_into(&self, _x: &[f64], out: &mut Prediction) -> Result<()> {
//!         out.set_proportional(self.0.weights());
//!         Ok(())
//!     }
//!     fn n_classes(&self) -> usize {
//!         self.0.n_classes()
//!     }
//!     fn memory_bytes(&self) -> usize {
//!         size_of::<Self>() + self.0.heap_bytes()
//!     }
//! }
//!
//! let mut model = Prior::default();
//! assert_eq!(model.predict_one(&[0.5])?, None);
//! model.learn_one(&[0.5], 1)?;
//! assert_eq!(model.predict_one(&[0.5])?, Some(1));
//! # Ok::<(), stream::Error>(())
//! ```
//!
//! A [`Regressor`] is the same for a number, and is made by [`BuildRegressor`]. The feature `conformance`
//! adds the checks that every classifier and regressor must pass.

pub mod age;
mod batch;
mod classifier;
#[cfg(feature = "conformance")]
pub mod conformance;
mod context;
mod error;
mod explanation;
mod forward;
mod learner;
mod memory;
mod multi_source;
pub mod packed;
mod prediction;
mod random;
mod regressor;
mod rows;
mod schema;
pub mod settings;
mod shape;
mod source;
mod stats;
mod stored;
mod task;
mod tokens;
mod transformer;

pub use batch::Batch;
pub use classifier::{Classifier, Gauge, LateLabel, WeightedClassifier};
pub use context::{Build, Context};
pub use error::{Error, Result};
pub use explanation::{Condition, Connective, Explanation, Influence, Predicate, Rule};
pub use learner::{BuildLearner, Example, Learner, answer_then_teach_singly};
pub use memory::{check_budget, grow_exactly, heap_bytes, resize_within, widen_rows};
pub use multi_source::{MultiSourceClassifier, learn_pooled, rows_in_turn};
pub use prediction::{Prediction, Predictions, likeliest};
pub use random::{Rng, draw_distinct, seeded_rng};
pub use regressor::{BuildRegressor, Regressing, Regressor};
pub use rows::{Row, Rows};
pub use schema::{Feature, Schema};
pub use settings::Settings;
pub use shape::Columns;
pub use shape::{
    FeatureKind, MAX_CATEGORIES, MAX_CLASSES, MAX_MAGNITUDE, Shape, check_class, check_complete,
    check_values, check_weight,
};
pub use source::{Limited, Source, Table, TableRows};
pub use stats::{Centres, ClassCounts, Moments, is_spread};
pub use stored::{check_parameters, check_state};
pub use task::{Classification, Prior, Regression, Task, TaskKind};
pub use tokens::{Features, Role, Token, TokenBatch, TokenRows, check_tokens};
pub use transformer::{BuildTransformer, Transformer};
/// The versions of the libraries whose types and traits appear in these interfaces.
#[doc(no_inline)]
pub use {ndarray, rand};
