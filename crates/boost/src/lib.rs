//! Gradient-boosted trees that never stop learning.
//!
//! The latest rows are kept in a window. Every few labels one more tree is fitted to what the others get
//! wrong there, and those fade a little. How fast they fade steers itself, by whether a bolder or a
//! meeker model would have done better on the newest rows.
//!
//! ```
//! use boost::BoostSettings;
//! use boost::stream::{Build, Classifier, Context};
//!
//! let mut model = BoostSettings::default().build(&Context::numeric(2))?;
//! for row in 0..2000 {
//!     let x = [f64::from(row * 37 % 100), f64::from(row * 11 % 97)];
//!     model.learn_one(&x, usize::from((x[0] > 30.0) != (x[1] > 60.0)))?;
//! }
//! assert_eq!(model.predict_one(&[90.0, 10.0])?, Some(1));
//! # Ok::<(), boost::stream::Error>(())
//! ```
//!
//! [`Boost`] is the classifier, and [`BoostRegressor`] predicts a number. [`Booster`] beneath them takes any [`Loss`].

mod background;
mod binning;
mod booster;
mod classifier;
mod fitting;
mod growing;
mod loss;
mod number_loss;
mod number_trees;
mod plan;
mod regressor;
mod settings;
mod steering;
mod trees;
mod warp;
mod window;

pub use background::BackgroundBooster;
pub use booster::Booster;
pub use classifier::Boost;
pub use loss::{LogLoss, Loss, Rows, Slopes};
pub use number_loss::NumberLoss;
pub use number_trees::NumberTrees;
pub use regressor::{BoostBlueprint, BoostRegressor};
pub use settings::BoostSettings;
/// The traits, rows and errors that every driftlearn crate shares.
#[doc(no_inline)]
pub use stream;
pub use warp::Warp;
pub use window::Column;
