//! A multilayer perceptron that takes one Adam step for each row.
//!
//! It takes complete, numeric rows, and learns best when the features have similar scales: see the
//! `prep` crate.
//!
//! ```
//! use mlp::stream::{Build, Classifier, Context};
//! use mlp::MlpSettings;
//!
//! let mut model = MlpSettings::default().hidden(vec![16, 16]).build(&Context::numeric(2))?;
//! let exclusive_or = [([0.0, 0.0], 0), ([0.0, 1.0], 1), ([1.0, 0.0], 1), ([1.0, 1.0], 0)];
//! for (x, class) in exclusive_or.iter().cycle().take(4000) {
//!     model.learn_one(x, *class)?;
//! }
//! for (x, class) in exclusive_or {
//!     assert_eq!(model.predict_one(&x)?, Some(class));
//! }
//! # Ok::<(), mlp::stream::Error>(())
//! ```

mod classifier;
mod layer;
mod optimiser;

pub use classifier::{Mlp, MlpSettings};
/// The traits, rows and errors that every driftlearn crate shares.
#[doc(no_inline)]
pub use stream;
