//! Two concepts that change steadily over a given number of rows.

use rand::RngExt;
use rand_distr::StandardNormal;
use stream::{Result, Rng, Schema, Settings, seeded_rng};

use crate::Concept;

stream::settings! {
    /// Settings for [`Turning`].
    pub struct TurningSettings {
        /// Rows that the journey takes; after it the concept stands still.
        journey: u64 = 60_000, in 1..;
    }
}

stream::settings! {
    /// Settings for [`Blobs`].
    pub struct BlobsSettings {
        /// Rows that the journey takes; after it the concept stands still.
        journey: u64 = 60_000, in 1..;
        /// Picks the clusters; the stream's seed does not.
        concept_seed: u64 = 1;
    }
}

fn progress(row: u64, journey: u64) -> f64 {
    (row as f64 / journey as f64).min(1.0)
}

/// A plane through the centre of the four-dimensional unit cube that turns by half a circle, so that
/// in the end every label is inverted.
#[derive(Clone, Debug)]
pub struct Turning(TurningSettings);

impl Turning {
    /// Fails on a bad setting.
    pub fn new(settings: TurningSettings) -> Result<Self> {
        settings.validate().map(|()| Self(settings))
    }
}

impl Concept for Turning {
    fn schema(&self) -> Schema {
        Schema::numeric(4, 2)
    }

    fn sample(&mut self, row: u64, rng: &mut Rng, x: &mut [f64]) -> usize {
        x.fill_with(|| rng.random());
        let (sine, cosine) = libm::sincos(std::f64::consts::PI * progress(row, self.0.journey));
        usize::from(
            (cosine + sine) * (x[0] + x[2] - 1.0) + (cosine - sine) * (x[1] + x[3] - 1.0) > 0.0,
        )
    }
}

/// Five classes of three round clusters each, in ten features. Each cluster goes straight from one
/// random point of the unit cube to another.
#[derive(Clone, Debug)]
pub struct Blobs {
    settings: BlobsSettings,
    routes: Vec<[[f64; 10]; 2]>,
}

impl Blobs {
    /// Fails on a bad setting.
    pub fn new(settings: BlobsSettings) -> Result<Self> {
        settings.validate()?;
        let mut rng = seeded_rng(settings.concept_seed);
        Ok(Self { routes: (0..15).map(|_| rng.random()).collect(), settings })
    }
}

impl Concept for Blobs {
    fn schema(&self) -> Schema {
        Schema::numeric(10, 5)
    }

    fn sample(&mut self, row: u64, rng: &mut Rng, x: &mut [f64]) -> usize {
        let cluster = rng.random_range(0..self.routes.len());
        let progress = progress(row, self.settings.journey);
        let [from, to] = &self.routes[cluster];
        for ((value, from), to) in x.iter_mut().zip(from).zip(to) {
            *value = from + progress * (to - from) + 0.15 * rng.sample::<f64, _>(StandardNormal);
        }
        cluster % 5
    }
}
