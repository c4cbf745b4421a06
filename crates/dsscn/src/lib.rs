//! The deep stacked stochastic configuration network of Pratama and Wang (2019).
//!
//! It is a stack of evolving fuzzy networks ([`scn::Escn`]) that learns a chunk of rows at a time.
//! Only the top layer learns; when a detector sees its error rise, a fresh layer goes on top, or an old one
//! whose concept has returned. It scales its own input, and takes complete, numeric rows.
//!
//! ```
//! use dsscn::stream::{Build, Classifier, Context};
//! use dsscn::DsscnSettings;
//!
//! let mut model = DsscnSettings::default().chunk(200).build(&Context::numeric(1))?;
//! for row in 0..2000 {
//!     let x = f64::from(row * 37 % 100);
//!     let reversed = row >= 1400;
//!     model.learn_one(&[x], usize::from((x > 50.0) != reversed))?;
//! }
//! assert_eq!(model.predict_one(&[90.0])?, Some(0));
//! # Ok::<(), dsscn::stream::Error>(())
//! ```
//!
//! [`DsscnSettings::with_parts`] takes other settings for the layers, and any [`drift::Detector`].
//! [`EscnRegressor`] is a single layer that predicts a number.

mod classifier;
mod layer;
mod pass;
mod recall;
mod regressor;
mod rows;
mod settings;
mod stack;
mod trust;

pub use classifier::Dsscn;
pub use regressor::{EscnRegressor, EscnRegressorBlueprint};
pub use settings::{DsscnBlueprint, DsscnSettings, Watched};
/// The traits, rows and errors that every driftlearn crate shares.
#[doc(no_inline)]
pub use stream;
