//! A classifier and a regressor that need no choosing.
//!
//! [`Auto`] starts from a [steady](steady::Steady) answer, which holds however late the labels come. Cheap
//! experts with short memories correct it: forests, linear models, least squares, nearest neighbours and
//! the history of the labels. A [`Mixer`] for each [age](stream::Features::age) of the newest label learns
//! how far to trust them. It scales its own input, and takes nominal features and missing values as they are.
//!
//! ```
//! use blend::stream::{Build, Classifier, Context};
//! use blend::AutoSettings;
//!
//! let mut model = AutoSettings::default().build(&Context::numeric(1))?;
//! for row in 0..1100 {
//!     let x = f64::from(row * 37 % 100);
//!     model.learn_one(&[x], usize::from((x > 50.0) != (row >= 1000)))?;
//! }
//! assert_eq!(model.predict_one(&[90.0])?, Some(0));
//! # Ok::<(), blend::stream::Error>(())
//! ```
//!
//! [`AutoSettings::with_experts`] adds any classifiers of your own. Where labels come late, keep each
//! prediction's memo for [`learn_late`](stream::Classifier::learn_late): the mixer must learn from
//! what the experts said at the time. [`predict_one`](stream::Classifier::predict_one) answers for the
//! stream's next row, and [`predict`](stream::Classifier::predict) gives the steady answer for any rows.
//!
//! [`AutoRegressor`] is the same design for a number.

mod auto;
mod building;
mod expert_group;
mod experts;
mod forests;
mod history;
mod learning;
mod linear_experts;
mod memo;
mod mixer;
mod neighbours;
mod no_expert;
mod numbers;
mod recent_errors;
mod ridge_experts;
mod runs;
mod settings;
mod sleep;
mod upgrade;

pub use auto::Auto;
pub use mixer::Mixer;
pub use no_expert::NoExpert;
pub use numbers::{AutoRegressor, AutoRegressorBlueprint};
pub use settings::{AutoBlueprint, AutoSettings};
/// The traits, rows and errors that every driftlearn crate shares.
#[doc(no_inline)]
pub use stream;
