//! A classifier that needs no choosing.
//!
//! No one learner wins on every stream, so [`Auto`] runs cheap ones of different kinds and memories:
//! forests, linear models, least squares, nearest neighbours, the history of the labels, and a
//! hashed linear model of any [tokens](stream::Token). A [`Mixer`] learns, row by row, how far to trust each. It scales its own input, and takes nominal features and missing
//! values as they are.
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
//! what the experts said at the time.

mod auto;
mod curves;
mod forests;
mod history;
mod mixer;
mod modesty;
mod neighbours;
mod no_expert;
mod panel;
mod planes;
mod settings;
mod token_expert;

pub use auto::Auto;
pub use mixer::Mixer;
pub use no_expert::NoExpert;
pub use settings::{AutoBlueprint, AutoSettings};
/// The traits, rows and errors that every driftlearn crate shares.
#[doc(no_inline)]
pub use stream;
