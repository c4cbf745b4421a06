//! Change detectors: give one a value at a time, and it says when the values have changed.
//!
//! ```
//! use drift::{Adwin, Detector, Direction, Signal};
//!
//! let mut detector = Adwin::default();
//! let mut alarms = Vec::new();
//! for index in 0..2000 {
//!     let error = if index < 1000 { 0.1 } else { 0.6 };
//!     if detector.update(error)? == Signal::Drift(Direction::Up) {
//!         alarms.push(index);
//!     }
//! }
//! assert!((1000..1100).contains(&alarms[0]));
//! # Ok::<(), drift::Error>(())
//! ```
//!
//! | detector | takes | reports | warns first |
//! |---|---|---|---|
//! | [`Adwin`] | values in about 0 to 1 | rises and falls of the mean | no |
//! | [`Ddm`], [`Eddm`], [`Ecdd`] | errors, 0 or 1 | rises | yes |
//! | [`HddmA`], [`HddmW`] | values from 0 to 1 | rises, and falls if two-sided | yes |
//! | [`Hoeffding`] | blocks of values from 0 to 1 | rises | yes |
//! | [`PageHinkley`] | any values | rises, and falls if two-sided | no |
//! | [`ControlChart`] | values from 0 | rises; a trigger for growth, not a calibrated test | no |
//! | [`Kswin`] | any values | any change of distribution | no |
//!
//! [`DetectA`] compares whole blocks of rows instead, with or without their labels, and
//! [`RoughSet`] judges a classifier a chunk at a time.

mod adwin;
mod block_watch;
mod control_chart;
mod ddm;
mod detect_a;
mod detector;
mod ecdd;
mod eddm;
mod hddm_a;
mod hddm_w;
mod hoeffding;
mod kswin;
mod levels;
mod page_hinkley;
mod rough_set;
mod two_sample;

pub use adwin::{Adwin, AdwinSettings};
pub use block_watch::BlockWatch;
pub use control_chart::{ControlChart, ControlChartSettings};
pub use ddm::{Ddm, DdmSettings};
pub use detect_a::{DetectA, Foresight, Shift, Verdict};
pub use detector::{Detector, Direction, Signal};
pub use ecdd::{Ecdd, EcddSettings};
pub use eddm::{Eddm, EddmSettings};
pub use hddm_a::{HddmA, HddmASettings};
pub use hddm_w::{HddmW, HddmWSettings};
pub use hoeffding::{Hoeffding, HoeffdingSettings};
pub use kswin::{Kswin, KswinSettings};
pub use page_hinkley::{PageHinkley, PageHinkleySettings};
pub use rough_set::{Case, ChunkDetector, Granules, RoughSet};
/// The traits, rows and errors that every driftlearn crate shares.
#[doc(no_inline)]
pub use stream;
pub use stream::{Error, Result};
pub use two_sample::{TestResult, TwoSample};
