//! Statistics that several learners share.

mod centres;
mod class_counts;
mod moments;

pub use centres::Centres;
pub use class_counts::ClassCounts;
pub use moments::{Moments, is_spread};
