//! Statistics that several learners share.

mod centres;
mod class_counts;
mod covariance;
mod extent;
mod moments;

pub use centres::Centres;
pub use class_counts::ClassCounts;
pub use covariance::{Covariance, Joint};
pub use extent::Extent;
pub use moments::Moments;
