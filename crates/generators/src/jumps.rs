//! Clusters that all move at once, now and then.

use std::f64::consts::TAU;

use rand::RngExt;
use rand_distr::StandardNormal;
use stream::{Result, Rng, Schema, Settings};

use crate::Concept;

const DISTANCE: f64 = 3.0;
/// The angle between one jump and the next, in radians.
const TURN: f64 = 2.4;

stream::settings! {
    /// Settings for [`Jumps`].
    pub struct JumpsSettings {
        /// Rows between jumps.
        period: u64 = 1000, in 1..;
    }
}

/// Three classes of unit Gaussians in three features, on a circle of radius 3 whose centre jumps by 3.
/// The change shows in the features before any label comes.
#[derive(Clone, Debug)]
pub struct Jumps(JumpsSettings);

impl Jumps {
    /// Fails on a bad setting.
    pub fn new(settings: JumpsSettings) -> Result<Self> {
        settings.validate().map(|()| Self(settings))
    }
}

impl Concept for Jumps {
    fn schema(&self) -> Schema {
        Schema::numeric(3, 3)
    }

    fn sample(&mut self, row: u64, rng: &mut Rng, x: &mut [f64]) -> usize {
        let class = rng.random_range(0..3);
        let jumps = (row / self.0.period) as f64;
        // The sum of the jumps so far, in closed form.
        let reach = libm::sin(jumps * TURN / 2.0) / libm::sin(TURN / 2.0);
        let [origin, own] =
            [(jumps + 1.0) * TURN / 2.0, TAU * class as f64 / 3.0].map(libm::sincos);
        let centre = [reach * origin.1 + own.1, reach * origin.0 + own.0, 0.0];
        for (value, centre) in x.iter_mut().zip(centre) {
            *value = DISTANCE * centre + rng.sample::<f64, _>(StandardNormal);
        }
        class
    }
}
