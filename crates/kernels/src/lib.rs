//! Vectorised arithmetic that gives the same bits on every CPU.
//!
//! Each function picks the widest instructions available at run time (SSE2, AVX2, AVX-512 or NEON).
//! All of them work in a fixed number of lanes, add in a fixed order and never fuse a multiplication with an
//! addition, so the choice changes the speed and never the result. Models take `exp` and `ln` from
//! here for the same reason: the standard library's depend on the system.
//!
//! Inputs must not be NaN unless a function says so. Slices of mismatched length are a programming error and panic.
//!
//! ```
//! let weights = [1.0, 0.0, 0.0, 2.0]; // two rows of two
//! let mut scores = [0.0; 2];
//! kernels::dot_rows(&weights, &[2.0, 1.0], &mut scores);
//! kernels::softmax(&mut scores);
//! assert_eq!(scores, [0.5, 0.5]);
//! ```

mod adagrad;
mod adam;
mod cuts;
mod dense;
mod distance;
mod exponential;
mod gradients;
mod histograms;
mod interval;
mod level;
mod likelihoods;
mod logarithm;
mod momentum;
mod normals;
mod shortlist;
mod squashed;
mod tiles;
mod walks;

pub use dense::{add_outer, add_scaled, add_weighted_rows, dot, dot_rows, multiply};
pub use exponential::{exp, exp_all, sigmoid, sigmoid_all, softmax};
pub use level::simd_level;
pub use logarithm::{ln, ln_all};

// Shaped for one learner of this workspace each, and free to change with it.
#[doc(hidden)]
pub use {
    adagrad::adagrad,
    adam::{AdamStep, adam},
    cuts::Cuts,
    distance::{Probe, Stripe, capped_distances, squared_distances},
    gradients::{add_odds, add_squares, draw_by_size, log_loss_gradients, sum_of},
    histograms::{BINS, Drawn, Histogram, Splits, find_bins},
    interval::interval_distances,
    likelihoods::{RUN_CLASSES, RUN_ROWS, Variance, log_posteriors, log_posteriors_then_add},
    momentum::momentum,
    normals::{Normals, add_to_normals},
    shortlist::Shortlist,
    squashed::{Curve, SquashedNetwork, Unit},
    tiles::{Fit, TILE, Tile, Tiles},
    walks::{
        Branch, Branches, MOST_DEPTH, ROWS_ABREAST, leaves_of_row, leaves_of_rows, sums_by_leaf,
    },
};

/// The number of values that the kernels handle at once.
#[doc(hidden)]
pub const LANES: usize = 8;
