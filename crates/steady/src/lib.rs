//! Answers that are about as good a month after the last label as they are now.
//!
//! [`Steady`] learns a label only once it is no longer news, so it cannot learn to repeat the last one. It
//! has a Bayesian linear model of a row's numbers, categories, pairs of categories, ids and words, and
//! boosted trees on top of that. [`Residuals`] is its counterpart: it follows what the steady answer has
//! got wrong on the very latest rows. [`SteadyNumber`] is the same for a number.
//!
//! They are the building blocks of `auto`, and do not check their rows.
//!
//! ```
//! use steady::stream::{Context, Features, Moments, Prediction};
//! use steady::{Parts, Row, Steady};
//!
//! let context = Context::numeric(1);
//! let (moments, factors) = ([Moments::from_iter([-1.0, 1.0])], [1.0]);
//! let mut model = Steady::new(Parts::ALL, &context);
//! for number in 0..500 {
//!     let x = [f64::from(number % 20) / 10.0 - 0.95];
//!     let row = Row::new(Features::from(&x[..]), context.shape(), &moments, &factors);
//!     model.learn(row, (usize::from(x[0] > 0.0), 1.0), (&[], 0));
//! }
//! let row = Row::new(Features::from(&[0.8][..]), context.shape(), &moments, &factors);
//! let mut answer = [0.0; 2];
//! model.predict(row, &mut answer, &mut Vec::new(), &mut Prediction::new());
//! assert!(answer[1] > 0.9);
//! ```

mod batches;
mod belief;
mod consulting;
mod index;
mod inputs;
mod lag;
mod linear_models;
mod link;
mod memo;
mod model;
mod number_mixer;
mod number_model;
mod pairs;
mod pending;
mod prior;
mod relevance;
mod residuals;
mod sampling;
mod stacker;
mod table;
mod terms;

pub use model::{Parts, Steady};
pub use number_mixer::NumberMixer;
pub use number_model::SteadyNumber;
pub use residuals::Residuals;
/// The traits, rows and errors that every driftlearn crate shares.
#[doc(no_inline)]
pub use stream;
pub use terms::Row;
