//! Scores for classifiers on streams: over all rows, over a window, or fading. Also
//! [scores for regressors](NumberScores), and tests of whether two or more models differ.
//!
//! ```
//! use metrics::{Baselines, Outcome, Scorer};
//!
//! let (mut scorer, mut baselines) = (Scorer::default(), Baselines::default());
//! for (truth, predicted) in [(0, None), (0, Some(0)), (1, Some(1)), (1, Some(1))] {
//!     scorer.record(Outcome::new(truth, predicted).beside(baselines.guesses()))?;
//!     baselines.learn(truth)?;
//! }
//! let scores = scorer.scores();
//! assert_eq!(scores.accuracy(), Some(0.75));
//! assert_eq!(scores.no_change_accuracy(), Some(0.5));
//! assert_eq!(scores.kappa_t(), Some(0.5));
//! # Ok::<(), metrics::Error>(())
//! ```
//!
//! Two rules hold throughout. A prediction of no opinion is wrong and is no class. A score that is
//! undefined, such as any score of no rows, is `None` and never NaN.

mod auc;
mod baselines;
mod calibration;
mod confusion;
mod curve;
mod discrepancy;
mod entropy;
mod mcnemar;
mod metric;
mod mici;
mod numbers;
mod outcome;
mod period;
mod ranking;
mod recalibration;
mod roughness;
mod scorer;
mod scores;
mod search;
mod significance;
mod timeline;

pub use auc::WindowedAuc;
pub use baselines::{Baselines, Guesses};
pub use calibration::{Calibration, CalibrationBin};
pub use confusion::Confusion;
pub use curve::{Curve, Threshold};
pub use discrepancy::{CentralMoments, Discrepancy};
pub use entropy::{EntropyWeight, entropy};
pub use mcnemar::SlidingMcNemar;
pub use metric::{Measured, Metric};
pub use mici::{mici, mici_weights};
pub use numbers::{NumberBaselines, NumberGuesses, NumberOutcome, NumberScores};
pub use outcome::Outcome;
pub use period::Period;
pub use ranking::Friedman;
pub use recalibration::Recalibration;
pub use roughness::roughness;
pub use scorer::{Horizon, Scorer};
pub use scores::Scores;
pub use search::Search;
pub use significance::{Tail, TestResult, blocked_t, holm, mcnemar, paired_t, wilcoxon};
/// The traits, rows and errors that every driftlearn crate shares.
#[doc(no_inline)]
pub use stream;
pub use stream::{Error, Result};
pub use timeline::{Moment, Tally, Timeline};

/// `part / whole`, undefined unless `whole` is above 0.
fn ratio(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| part / whole)
}
