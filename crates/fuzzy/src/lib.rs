//! Fuzzy sets: regions with soft edges.
//!
//! A [`Partition`] covers a feature with terms such as *low* and *high*, a [`RuleBase`] infers class
//! scores from rules about them, and a [`Sample`] of labelled rows weighs and shortens the rules, singly
//! or in one [`Fit`].
//! [`Clustering`] is kernel fuzzy c-means:
//!
//! ```
//! use fuzzy::stream::{Batch, seeded_rng};
//! use fuzzy::{Clusterer, Clustering};
//!
//! let points = Batch::from_columns(&[0.0, 1.0, 2.0, 10.0, 11.0, 12.0], &[1.0; 6])?;
//! let centres = Clustering::Kfcm.cluster(&points, 2, &mut seeded_rng(1))?;
//! assert_ne!(centres.nearest(&[0.0]), centres.nearest(&[12.0]));
//! # Ok::<(), fuzzy::Error>(())
//! ```
//!
//! An [`IntervalGaussian`] is a type-2 set, in which a point's membership is an interval, and a
//! [`TypeReduction`] makes one number of that. Both work with logarithms, because with many features
//! the memberships themselves are too small for a float.
//!
//! ```
//! use fuzzy::{IntervalGaussian, TypeReduction};
//!
//! let set = IntervalGaussian::new(vec![0.5, -0.5], vec![2.0, 0.0, 0.0, 2.0], 0.05)?;
//! let [lower, upper] = set.log_membership(&[0.3, -0.2])?;
//! let strength = TypeReduction::new(0.5)?.log_strength(lower, upper);
//! assert_eq!(format!("{lower:.2} {upper:.2} {strength:.3}"), "-0.37 -0.17 -0.265");
//! # Ok::<(), fuzzy::Error>(())
//! ```

mod borders;
mod clustering;
mod defuzzify;
mod fitting;
mod interval_gaussian;
mod partition;
mod reduction;
mod rules;
mod sample;

pub use clustering::{Clusterer, Clustering};
pub use defuzzify::Defuzzifier;
pub use fitting::{Fit, LOG_ODDS_PER_WEIGHT};
pub use interval_gaussian::IntervalGaussian;
pub use partition::{Partition, Peaks, membership, nearest_term};
pub use reduction::TypeReduction;
pub use rules::{Aggregate, Rule, RuleBase};
pub use sample::TIE;
pub use sample::{Sample, Weighting};
/// The traits, rows and errors that every driftlearn crate shares.
#[doc(no_inline)]
pub use stream;
pub use stream::{Connective, Error, Result};
