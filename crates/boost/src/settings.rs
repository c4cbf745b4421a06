//! How the trees are grown.

use stream::settings::{FRACTION, POSITIVE};

stream::settings! {
    /// Settings for a [`Booster`](crate::Booster), and for the models on it.
    pub struct BoostSettings {
        /// Latest rows that the trees are fitted to; fewer if the memory budget is small.
        window: usize = 65_536, in 32..=100_000_000;
        /// Trees that are grown while the window is renewed once: up to four times as many on clean data, and
        /// half as many on noise. A row's cost goes by it.
        growth: usize = 384, in 1..=100_000;
        /// Most trees; beyond it the oldest goes.
        trees: usize = 512, in 1..=100_000;
        /// Levels of branches in a tree.
        depth: usize = 5, in 1..=kernels::MOST_DEPTH;
        /// Sampled rows that a node needs to be split. An eighth of the whole sample is always enough.
        split_rows: usize = 2, in 2..;
        /// Share of the error in its leaves that a new tree takes away.
        rate: f64 = 0.12, in FRACTION;
        /// Strength of the L2 penalty on the leaves.
        l2: f64 = 15.0, in POSITIVE;
    }
}
