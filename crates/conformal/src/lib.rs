//! An interval round each answer of any regressor, by adaptive conformal prediction.
//!
//! A small model foresees the size of each error, from the row, the answer and the age of the newest
//! label. The latest errors, each over its foreseen size, tell how many such sizes the interval must
//! reach to either side. If the intervals then miss too often or too seldom, they are widened or narrowed
//! (Gibbs and Candès, 2021).
//!
//! ```
//! use baseline::MeanSettings;
//! use conformal::IntervalSettings;
//! use conformal::stream::{BuildRegressor, Context, Prediction, Regressor};
//!
//! let settings = IntervalSettings::default().around(MeanSettings::default());
//! let mut model = settings.build_regressor(&Context::numeric(1))?;
//! for row in 0..5000 {
//!     model.learn_one(&[0.0], f64::from(row * 37 % 101))?;
//! }
//! let mut answer = Prediction::new();
//! model.predict_into([0.0][..].into(), &mut answer)?;
//! let [low, high] = answer.interval().unwrap();
//! assert!((low - 5.0).abs() < 4.0 && (high - 95.0).abs() < 4.0);
//! # Ok::<(), conformal::stream::Error>(())
//! ```

mod calibration;
mod intervals;
mod size;

pub use intervals::{IntervalBlueprint, IntervalSettings, Intervals};
/// The traits, rows and errors that every driftlearn crate shares.
#[doc(no_inline)]
pub use stream;
