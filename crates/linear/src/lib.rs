//! Linear models that learn one row at a time.
//!
//! [`SgdSettings`], [`PerceptronSettings`] and [`PassiveAggressiveSettings`] each build a
//! [`MarginClassifier`]; [`SoftmaxSettings`] builds a [`Softmax`] regression, and [`LeastSquares`] predicts
//! a number. All take complete, numeric rows. The classifiers learn best
//! when the features have similar scales: see the `prep` crate.
//!
//! ```
//! use linear::stream::{Build, Classifier, Context};
//! use linear::PassiveAggressiveSettings;
//!
//! let mut model = PassiveAggressiveSettings::default().build(&Context::numeric(2))?;
//! model.learn_one(&[1.0, 2.0], 1)?;
//! model.learn_one(&[2.0, -1.0], 0)?;
//! assert_eq!(model.predict_one(&[0.0, 3.0])?, Some(1));
//! # Ok::<(), linear::stream::Error>(())
//! ```

mod least_squares;
mod margin;
mod planes;
mod ridge;
mod rules;
mod softmax;
mod sparse;

pub use least_squares::{LeastSquares, LeastSquaresSettings};
pub use margin::MarginClassifier;
pub use planes::Planes;
pub use ridge::Ridge;
pub use rules::{PassiveAggressiveSettings, PerceptronSettings, Schedule, SgdSettings, Slack};
pub use softmax::{Softmax, SoftmaxSettings, Step};
pub use sparse::{SparseRow, SparseSoftmax};
/// The traits, rows and errors that every driftlearn crate shares.
#[doc(no_inline)]
pub use stream;
