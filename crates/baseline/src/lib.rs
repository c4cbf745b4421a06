//! The models that ignore the features: two for classes, and two for numbers. A learner that does not
//! beat both has learned nothing that the labels alone would not tell.
//!
//! ```
//! use baseline::stream::{Build, Classifier, Context};
//! use baseline::{MajoritySettings, NoChangeSettings};
//!
//! let mut majority = MajoritySettings::default().build(&Context::numeric(1))?;
//! let mut no_change = NoChangeSettings::default().build(&Context::numeric(1))?;
//! for class in [0, 0, 1] {
//!     majority.learn_one(&[0.0], class)?;
//!     no_change.learn_one(&[0.0], class)?;
//! }
//! assert_eq!(majority.predict_one(&[0.0])?, Some(0));
//! assert_eq!(no_change.predict_one(&[0.0])?, Some(1));
//! # Ok::<(), baseline::stream::Error>(())
//! ```

mod last;
mod majority;
mod mean;
mod no_change;

pub use last::{Last, LastSettings};
pub use majority::{Majority, MajoritySettings};
pub use mean::{Mean, MeanSettings};
pub use no_change::{NoChange, NoChangeSettings};
/// The traits, rows and errors that every driftlearn crate shares.
#[doc(no_inline)]
pub use stream;
