//! Friedman's function.

use std::f64::consts::PI;

use rand::RngExt;
use rand_distr::StandardNormal;
use stream::settings::NON_NEGATIVE;
use stream::{Result, Rng, Schema, Settings, TaskKind};

use crate::Concept;

const FEATURES: usize = 10;

/// About the median of the function.
const MIDDLE: f64 = 14.4;

stream::settings! {
    /// Settings for [`Friedman`].
    pub struct FriedmanSettings {
        /// Features before the five that matter, which go round; another value is another concept.
        turn: usize = 0, in 0..FEATURES;
        /// Deviation of the normal noise on the target.
        deviation: f64 = 1.0, in NON_NEGATIVE;
    }
}

/// Friedman (1991): ten features from 0 to 1, and the number `10 sin(π a b) + 20 (c - 0.5)² + 10 d + 5 e` of
/// five of them. As a class, it is whether that is above its median.
#[derive(Clone, Debug)]
pub struct Friedman(FriedmanSettings);

impl Friedman {
    /// Fails on a bad setting.
    pub fn new(settings: FriedmanSettings) -> Result<Self> {
        settings.validate().map(|()| Self(settings))
    }
}

impl Concept for Friedman {
    fn schema(&self) -> Schema {
        Schema::new(Schema::numeric(FEATURES, 0).features, "y")
    }

    fn sample(&mut self, row: u64, rng: &mut Rng, x: &mut [f64]) -> usize {
        usize::from(self.sample_number(row, rng, x) > MIDDLE)
    }

    fn task(&self) -> TaskKind {
        TaskKind::Regress
    }

    fn sample_number(&mut self, _row: u64, rng: &mut Rng, x: &mut [f64]) -> f64 {
        x.fill_with(|| rng.random());
        let [a, b, c, d, e] = std::array::from_fn(|place| x[(self.0.turn + place) % FEATURES]);
        let noise = self.0.deviation * rng.sample::<f64, _>(StandardNormal);
        10.0 * libm::sin(PI * a * b) + 20.0 * (c - 0.5) * (c - 0.5) + 10.0 * d + 5.0 * e + noise
    }
}

#[test]
fn the_mean_and_the_variance_are_the_known_ones() {
    let mut concept = Friedman::new(FriedmanSettings::default().turn(7).deviation(0.0)).unwrap();
    let mut rng = stream::seeded_rng(1);
    let mut x = [0.0; FEATURES];
    let numbers = (0..100_000).map(|row| concept.sample_number(row, &mut rng, &mut x));
    let moments = stream::Moments::from_iter(numbers);
    assert!((moments.mean() - 14.413).abs() < 0.05 && (moments.variance() - 23.83).abs() < 0.3);
}
