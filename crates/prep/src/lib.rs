//! What goes before a learner: scaling, filling gaps, encoding categories, and restarting on drift.
//!
//! A [`Stage`] is a transformer and the learner behind it, and is itself a classifier or a regressor, so
//! stages nest. Every transformer learns from the rows so far, never from rows to come. [`ScaledTarget`]
//! scales a regressor's targets.
//!
//! ```
//! use linear::SoftmaxSettings;
//! use prep::stream::{Build, Classifier, Context};
//! use prep::{DenseSettings, ScaleSettings, StageSettings};
//!
//! let learner = StageSettings::new(DenseSettings::default(), SoftmaxSettings::default());
//! let mut model = StageSettings::new(ScaleSettings::default(), learner).build(&Context::numeric(2))?;
//! for (x, class) in [([1001.0, 0.2], 0), ([1009.0, f64::NAN], 1)].iter().cycle().take(20) {
//!     model.learn_one(x, *class)?;
//! }
//! assert_eq!(model.predict_one(&[1008.0, 0.2])?, Some(1));
//! # Ok::<(), prep::stream::Error>(())
//! ```

mod dense;
mod fence;
mod min_max;
mod reset;
mod robust;
mod scale;
mod scaled_target;
mod stage;
mod stragglers;
mod varying;

pub use dense::{Dense, DenseSettings};
pub use min_max::{MinMax, MinMaxSettings};
pub use reset::{Reset, ResetSettings};
pub use robust::RobustMoments;
pub use scale::{Scale, ScaleSettings};
pub use scaled_target::{ScaledTarget, ScaledTargetSettings};
pub use stage::{Stage, StageSettings};
/// The traits, rows and errors that every driftlearn crate shares.
#[doc(no_inline)]
pub use stream;
pub use varying::Varying;

/// The features of `input`, the numeric ones marked as no longer in their own units.
fn scaled_features(shape: &stream::Shape, input: &stream::Schema) -> Vec<stream::Feature> {
    let mut features = Vec::from_iter((0..shape.width()).map(|position| input.feature(position)));
    shape
        .numeric_features()
        .iter()
        .for_each(|&position| features[position].name.insert_str(0, "scaled "));
    features
}
