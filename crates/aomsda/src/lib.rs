//! Online multi-source domain adaptation, after Xie and Pratama (2021).
//!
//! Labelled source streams teach one self-sizing [`autoencoder`], while an unlabelled target stream
//! pulls its hidden layer towards features that look the same in all of them. Sources that lie far
//! from the target, or whose labels go against the others', count less. It scales its own input, and
//! takes complete, numeric rows.
//!
//! ```
//! use aomsda::stream::{Batch, Build, Classifier, Context, MultiSourceClassifier, Rows};
//! use aomsda::AomsdaSettings;
//!
//! let (mut near, mut far, mut target) = (Batch::new(1), Batch::new(1), Vec::new());
//! for row in 0..500 {
//!     let x = f64::from(row % 100) / 50.0 - 1.0;
//!     near.push(&[x], usize::from(x > 0.0))?;
//!     far.push(&[x + 3.0], 0)?;
//!     target.push(x);
//! }
//! let (sources, mut model) = ([near, far], AomsdaSettings::default().build(&Context::numeric(1))?);
//! for _ in 0..5 {
//!     model.learn_streams(&sources, Rows::new(&target, 1)?)?;
//! }
//! assert!(model.source_weights()[1] < 0.1);
//! assert_eq!(model.predict_one(&[0.8])?, Some(1));
//! # Ok::<(), aomsda::stream::Error>(())
//! ```
//!
//! It is also an ordinary [`Classifier`](stream::Classifier) for one labelled stream.

mod adaptation;
mod classifier;
mod pooling;
mod settings;
mod trust;

pub use classifier::Aomsda;
pub use settings::{AomsdaBlueprint, AomsdaSettings, Order, Penalty};
/// The traits, rows and errors that every driftlearn crate shares.
#[doc(no_inline)]
pub use stream;
