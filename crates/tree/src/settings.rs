//! How a tree grows.

use serde::{Deserialize, Serialize};
use stream::settings::{FRACTION, OPEN_UNIT};

/// How a leaf answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum LeafRule {
    /// By its class counts.
    Majority,
    /// By naive Bayes on its rows.
    Bayes,
    /// By naive Bayes, unless the majority has been right more often in this leaf.
    Adaptive,
    /// By class counts that fade with each row that reaches the leaf.
    Recent,
}

stream::settings! {
    /// Settings for a [`HoeffdingTree`](crate::HoeffdingTree) or a [`RegressionTree`](crate::RegressionTree),
    /// and for the growth of an [`AdaptiveTree`](crate::AdaptiveTree).
    pub struct HoeffdingTreeSettings {
        /// Rows that a leaf learns between attempts to split.
        grace: u32 = 200, in 1..;
        /// Share of a leaf's rows so far that it waits for instead, if that is more than `grace`.
        patience: f64 = 0.0, in 0.0..=100.0;
        /// Chance that a split is not the one that endless rows would choose.
        delta: f64 = 1e-7, in OPEN_UNIT;
        /// Uncertainty in bits below which the best split is taken even if another is as good.
        tie: f64 = 0.05, in 0.0..=1.0;
        /// Evenly spaced thresholds tried for each numeric feature.
        thresholds: u32 = 10, in 1..=1000;
        /// How a leaf answers: `majority`, `bayes`, `adaptive` or `recent`.
        leaves: LeafRule = LeafRule::Adaptive;
        /// Share of its counts that a `recent` leaf keeps at each row.
        fade: f64 = 0.99, in FRACTION;
        /// Share of the features, at least two, that each leaf draws and watches.
        subspace: f64 = 1.0, in FRACTION;
        /// Most splits between the root and a leaf.
        max_depth: usize = 64;
        /// Most nodes; fewer if the memory budget is too small for them.
        max_nodes: usize = 20_000, in 1..=1_000_000_000;
    }
}
