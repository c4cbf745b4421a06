//! Ensembles that follow drift, over any base learner and any detector.
//!
//! | type | is | members come and go by |
//! |---|---|---|
//! | [`Bagging`] | Adaptive Random Forest, Streaming Random Patches or leveraging bagging, for a class or a number | a detector on each one's errors |
//! | [`Dwm`] | Dynamic Weighted Majority | the ensemble's mistakes |
//! | [`LearnNse`] | Learn++.NSE, or with oversampling Learn++.CDS | one for each chunk |
//! | [`Rcd`] | Recurring Concept Drift | a test of whether a concept has been seen before |
//!
//! ```
//! use drift::Adwin;
//! use ensemble::stream::{Build, Classifier, Context};
//! use ensemble::BaggingSettings;
//! use tree::HoeffdingTreeSettings;
//!
//! let trees = HoeffdingTreeSettings::default().grace(50).delta(0.01).subspace(0.6);
//! let mut forest = BaggingSettings::default().with_parts(trees, Adwin::default(), None).build(&Context::numeric(1))?;
//! for row in 0..3000 {
//!     let x = f64::from(row * 37 % 100);
//!     forest.learn_one(&[x], usize::from((x > 50.0) != (row >= 2500)))?;
//! }
//! assert_eq!(forest.predict_one(&[90.0])?, Some(0));
//! # Ok::<(), ensemble::stream::Error>(())
//! ```

mod bagging;
mod dwm;
mod learn_nse;
mod member_factory;
mod neighbours;
mod rcd;

pub use bagging::{Bagging, BaggingBlueprint, BaggingSettings, Replace, Voter, Voting};
pub use dwm::{Dwm, DwmBlueprint, DwmSettings};
pub use learn_nse::{LearnNse, LearnNseBlueprint, LearnNseSettings};
pub use rcd::{Rcd, RcdBlueprint, RcdSettings};
/// The traits, rows and errors that every driftlearn crate shares.
#[doc(no_inline)]
pub use stream;
