//! NEVE, the neuroevolutionary ensemble of Escovedo, Koshiyama, Abs da Cruz and Vellasco (2020).
//!
//! It learns a block of rows at a time. Gradient descent fits a small network to the block. Quantum-inspired
//! search ([`qiea`]) then evolves its wiring, and the weight of each network's vote. It scales its own
//! input, and takes complete, numeric rows.
//!
//! ```
//! use neve::stream::{Build, Classifier, Context};
//! use neve::NeveSettings;
//!
//! let mut model = NeveSettings::default().block(50).build(&Context::numeric(1))?;
//! for row in 0..600 {
//!     let x = f64::from(row * 37 % 100);
//!     let reversed = row >= 400;
//!     model.learn_one(&[x], usize::from((x > 50.0) != reversed))?;
//! }
//! assert_eq!(model.predict_one(&[90.0])?, Some(0));
//! # Ok::<(), neve::stream::Error>(())
//! ```
//!
//! The proactive [`Variant`]s need [`observe`](stream::Classifier::observe) before each block is
//! predicted. [`NeveSettings::with_parts`] takes any [`qiea::Optimiser`].

mod classifier;
mod descent;
mod ensemble;
mod evolution;
mod genome;
mod member;
mod settings;
mod voting;

pub use classifier::Neve;
pub use settings::{NeveBlueprint, NeveSettings, Variant, Voting};
/// The traits, rows and errors that every driftlearn crate shares.
#[doc(no_inline)]
pub use stream;
