//! Random radial basis functions.

use rand::RngExt;
use rand::distr::weighted::WeightedIndex;
use rand_distr::StandardNormal;
use stream::{Error, MAX_CLASSES, Result, Rng, Schema, Settings, seeded_rng};

use crate::{Concept, MAX_FEATURES};

stream::settings! {
    /// Settings for [`Rbf`].
    pub struct RbfSettings {
        /// Features.
        features: usize = 10, in 1..=MAX_FEATURES;
        /// Classes, which take turns at owning a centre.
        classes: usize = 2, in 2..=MAX_CLASSES;
        /// Clusters.
        centres: usize = 50, in 2..=2000;
        /// Picks the clusters; the stream's seed does not.
        concept_seed: u64 = 1;
        /// How far each centre moves at each row; 0 holds them still.
        speed: f64 = 0.0, in 0.0..=1.0;
    }
    check each_class_has_a_centre;
}

fn each_class_has_a_centre(settings: &RbfSettings) -> Result<()> {
    if settings.centres >= settings.classes {
        return Ok(());
    }
    Err(Error::setting("centres", "at least `classes`", settings.centres))
}

#[derive(Clone, Debug)]
struct Cluster {
    start: Vec<f64>,
    heading: Vec<f64>,
    deviation: f64,
}

/// Bifet and others (2009): clusters of random weight and spread, whose centres lie in the unit cube
/// and may travel, bouncing off its walls. A row lies in a random direction from a centre, at a
/// normally distributed distance.
#[derive(Clone, Debug)]
pub struct Rbf {
    settings: RbfSettings,
    clusters: Vec<Cluster>,
    choice: WeightedIndex<f64>,
}

impl Rbf {
    /// Fails on a bad setting.
    pub fn new(settings: RbfSettings) -> Result<Self> {
        settings.validate()?;
        let mut rng = seeded_rng(settings.concept_seed);
        let mut cluster = |_| {
            let mut heading = vec![0.0; settings.features];
            point_anywhere(&mut heading, &mut rng);
            Cluster {
                start: heading.iter().map(|_| rng.random()).collect(),
                heading,
                deviation: rng.random(),
            }
        };
        let clusters: Vec<Cluster> = (0..settings.centres).map(&mut cluster).collect();
        let choice = WeightedIndex::new(clusters.iter().map(|_| 1.0 - rng.random::<f64>()));
        Ok(Self { settings, clusters, choice: choice.expect("the weights are positive") })
    }
}

/// Fills `x` with a vector of length 1 whose every direction is equally likely.
fn point_anywhere(x: &mut [f64], rng: &mut Rng) {
    x.fill_with(|| rng.sample(StandardNormal));
    let length = x.iter().map(|value| value * value).sum::<f64>().sqrt().max(f64::MIN_POSITIVE);
    x.iter_mut().for_each(|value| *value /= length);
}

impl Concept for Rbf {
    fn schema(&self) -> Schema {
        Schema::numeric(self.settings.features, self.settings.classes)
    }

    fn sample(&mut self, row: u64, rng: &mut Rng, x: &mut [f64]) -> usize {
        let chosen = rng.sample(&self.choice);
        let Cluster { start, heading, deviation } = &self.clusters[chosen];
        point_anywhere(x, rng);
        let (distance, travelled) =
            (deviation * rng.sample::<f64, _>(StandardNormal), self.settings.speed * row as f64);
        for ((value, start), heading) in x.iter_mut().zip(start).zip(heading) {
            let bounced = 1.0 - ((start + heading * travelled).rem_euclid(2.0) - 1.0).abs();
            *value = bounced + *value * distance;
        }
        chosen % self.settings.classes
    }
}
