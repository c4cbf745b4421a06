//! The rotating hyperplane.

use rand::RngExt;
use stream::{Result, Rng, Schema, Settings, seeded_rng};

use crate::{Concept, MAX_FEATURES};

stream::settings! {
    /// Settings for [`Hyperplane`].
    pub struct HyperplaneSettings {
        /// Features, each from 0 to 1.
        features: usize = 10, in 1..=MAX_FEATURES;
        /// Picks the starting weights; the stream's seed does not.
        concept_seed: u64 = 1;
        /// How far each moving weight goes at each row; 0 holds the plane still.
        speed: f64 = 0.0, in 0.0..=1.0;
        /// Weights that move, the first ones; at most all.
        moving: usize = 2;
        /// Chance at each row that a moving weight turns round.
        reversal: f64 = 0.0001, in 0.0..=1.0;
    }
}

/// Hulten, Spencer and Domingos (2001): class 1 lies on one side of a plane through the centre of
/// the unit cube, so the classes stay balanced as it turns.
#[derive(Clone, Debug)]
pub struct Hyperplane {
    weights: Vec<f64>,
    velocities: Vec<f64>,
    reversal: f64,
}

impl Hyperplane {
    /// Fails on a bad setting.
    pub fn new(settings: HyperplaneSettings) -> Result<Self> {
        settings.validate()?;
        let mut rng = seeded_rng(settings.concept_seed);
        let weights = (0..settings.features).map(|_| rng.random()).collect();
        let moving = if settings.speed > 0.0 { settings.moving.min(settings.features) } else { 0 };
        let velocities =
            (0..moving).map(|_| if rng.random() { settings.speed } else { -settings.speed });
        Ok(Self { weights, velocities: velocities.collect(), reversal: settings.reversal })
    }
}

impl Concept for Hyperplane {
    fn schema(&self) -> Schema {
        Schema::numeric(self.weights.len(), 2)
    }

    fn sample(&mut self, _row: u64, rng: &mut Rng, x: &mut [f64]) -> usize {
        x.fill_with(|| rng.random());
        let side: f64 =
            x.iter().zip(&self.weights).map(|(value, weight)| weight * (value - 0.5)).sum();
        for (weight, velocity) in self.weights.iter_mut().zip(&mut self.velocities) {
            *weight += *velocity;
            *velocity *= if rng.random_bool(self.reversal) { -1.0 } else { 1.0 };
        }
        usize::from(side > 0.0)
    }
}
