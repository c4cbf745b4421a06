//! How far a feature's values reach, and how several features vary together.
//!
//! ```
//! use spread::{Extent, Joint};
//!
//! let extent: Extent = [3.0, f64::NAN, -1.0].into_iter().collect();
//! assert_eq!(extent.span(), 4.0);
//! assert!(Joint::of(&[1.0, 2.0, 3.0], &[6.0, 4.0, 2.0]).correlation() < -0.99);
//! ```

mod covariance;
mod extent;

pub use covariance::{Covariance, Joint};
pub use extent::Extent;
/// The traits, rows and errors that every driftlearn crate shares.
#[doc(no_inline)]
pub use stream;
