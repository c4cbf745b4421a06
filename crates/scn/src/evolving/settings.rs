//! Settings of the evolving network.

use stream::settings::{FRACTION, NON_NEGATIVE, OPEN_UNIT, check_range};
use stream::{Error, Result};

stream::settings! {
    /// Settings for [`Escn`](crate::Escn).
    pub struct EscnSettings {
        /// Most nodes in a layer.
        max_nodes: usize = 10, in 1..=10_000;
        /// Weight that earlier rows keep at each chunk; below 1 it follows drift by itself.
        fade: f64 = 1.0, in 1e-6..=1.0;
        /// Rows that the nodes' models remember; `none` is all.
        memory: Option<u32> = Some(5000);
        /// How far a node's centre may lie to either side; 0 gives type-1 sets.
        uncertainty: f64 = 0.05, in 0.0..=1.0;
        /// Weight of the upper membership against the lower.
        q: f64 = 0.5, in FRACTION;
        /// Bounds of a new node's random shape, tried in order; larger is narrower.
        scopes: Vec<f64> = vec![5.0, 10.0, 20.0, 50.0, 100.0];
        /// Shapes drawn for each scope.
        candidates: usize = 20, in 1..=100_000;
        /// The first r: a new node must remove about 1 - r of each output's squared error.
        contraction: f64 = 0.9, in OPEN_UNIT;
        /// How far a node's cover reaches, as a normal quantile; beyond it a new node may grow.
        coverage: f64 = 0.5244, in -5.0..=10.0;
        /// Variance of a new node's weights.
        prior: f64 = 100.0, in 1e-6..=1e6;
        /// Weight decay at each chunk.
        decay: f64 = 1e-3, in NON_NEGATIVE;
    }
    check decay_is_stable;
    paper Self::default().memory(None);
}

fn decay_is_stable(settings: &EscnSettings) -> Result<()> {
    crate::batch::check_scopes(&settings.scopes)?;
    check_range("memory", settings.memory.unwrap_or(1), 1..)?;
    if settings.decay * settings.prior <= 1.0 {
        return Ok(());
    }
    Err(Error::setting("decay", "at most 1 / `prior`, or it overshoots", settings.decay))
}
