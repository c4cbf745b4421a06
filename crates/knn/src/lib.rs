//! Nearest neighbours among the latest rows.
//!
//! [`Knn`] follows drift by forgetting: only its window votes. [`SamKnn`] sizes its window itself, and
//! keeps what left it for when a concept returns. [`KnnRegressor`] predicts a number. All take complete,
//! numeric rows, and distances mean most when the features have similar scales: see the `prep` crate.
//!
//! ```
//! use knn::stream::{Build, Classifier, Context};
//! use knn::KnnSettings;
//!
//! let mut model = KnnSettings::default().k(1).window(2).build(&Context::numeric(1))?;
//! for (x, class) in [(0.0, 0), (5.0, 1), (9.0, 2)] {
//!     model.learn_one(&[x], class)?;
//! }
//! assert_eq!(model.predict_one(&[0.0])?, Some(1)); // the row of class 0 has left the window
//! # Ok::<(), knn::stream::Error>(())
//! ```

mod classifier;
mod long_term;
mod nearest;
mod recent;
mod regressor;
mod sam;
mod window;

pub use classifier::{Knn, KnnSettings};
pub use recent::Recent;
pub use regressor::KnnRegressor;
pub use sam::{SamKnn, SamKnnSettings};
/// The traits, rows and errors that every driftlearn crate shares.
#[doc(no_inline)]
pub use stream;
