//! Naive Bayes: each feature is evidence on its own.
//!
//! [`GaussianNb`] takes quantities, categories and missing values as they are. [`MultinomialNb`] is
//! for counts. Neither forgets, so on a drifting stream put them behind `prep::Reset`.
//!
//! ```
//! use bayes::stream::{Build, Classifier, Context};
//! use bayes::GaussianNbSettings;
//!
//! let mut model = GaussianNbSettings::default().build(&Context::numeric(2))?;
//! for (x, class) in [([1.0, 5.0], 0), ([1.2, 6.0], 0), ([3.0, 5.5], 1), ([3.3, 6.5], 1)] {
//!     model.learn_one(&x, class)?;
//! }
//! assert_eq!(model.predict_one(&[2.9, f64::NAN])?, Some(1));
//! # Ok::<(), bayes::stream::Error>(())
//! ```

mod categories;
mod gaussian;
mod multinomial;
mod profiles;

pub use categories::CategoryCounts;
pub use gaussian::{GaussianNb, GaussianNbSettings};
pub use multinomial::{MultinomialNb, MultinomialNbSettings};
pub use profiles::ClassProfiles;
/// The traits, rows and errors that every driftlearn crate shares.
#[doc(no_inline)]
pub use stream;
