//! Hourly demand, which follows the clock and the weather, and grows.

use std::f64::consts::TAU;

use rand::RngExt;
use rand_distr::StandardNormal;
use stream::{Feature, Result, Rng, Schema, Settings, TaskKind};

use crate::Concept;

const HOURS_A_YEAR: f64 = 24.0 * 365.0;

/// Demand at its usual, at the start.
const USUAL: f64 = 100.0;

/// The share of a spell of weather or of mood that is left an hour later.
const PERSISTENCE: f64 = 0.97;

stream::settings! {
    /// Settings for [`Demand`].
    pub struct DemandSettings {
        /// Share of the first level by which demand grows in a year.
        growth: f64 = 0.5, in 0.0..=100.0;
        /// Hour at which it peaks on a working day; at weekends that is four hours earlier.
        peak: f64 = 17.0, in 0.0..=24.0;
    }
}

/// A row an hour. The target is the product of a growing level, the hour, the temperature, the rain, a mood
/// that no feature shows and that lasts a day or two, and noise. So its errors are larger where it is, and
/// fresh labels help. As a class, it is whether that is above the level.
#[derive(Clone, Debug)]
pub struct Demand {
    settings: DemandSettings,
    /// Each has mean 0 and deviation 1.
    warmth: f64,
    wetness: f64,
    mood: f64,
}

impl Demand {
    /// Fails on a bad setting.
    pub fn new(settings: DemandSettings) -> Result<Self> {
        settings.validate().map(|()| Self { settings, warmth: 0.0, wetness: 0.0, mood: 0.0 })
    }

    fn level(&self, row: u64) -> f64 {
        USUAL * (1.0 + self.settings.growth * row as f64 / HOURS_A_YEAR)
    }
}

fn tenths(value: f64) -> f64 {
    (10.0 * value).round() / 10.0
}

impl Concept for Demand {
    fn schema(&self) -> Schema {
        let mut features =
            Vec::from(["day", "weekday", "hour", "temperature"].map(Feature::numeric));
        features.push(Feature::with_categories("weather", ["dry", "rain"]));
        Schema::new(features, "demand")
    }

    fn sample(&mut self, row: u64, rng: &mut Rng, x: &mut [f64]) -> usize {
        usize::from(self.sample_number(row, rng, x) > self.level(row))
    }

    fn task(&self) -> TaskKind {
        TaskKind::Regress
    }

    fn sample_number(&mut self, row: u64, rng: &mut Rng, x: &mut [f64]) -> f64 {
        let mut normal = || rng.sample::<f64, _>(StandardNormal);
        for spell in [&mut self.warmth, &mut self.wetness, &mut self.mood] {
            *spell = PERSISTENCE * *spell + (1.0 - PERSISTENCE * PERSISTENCE).sqrt() * normal();
        }
        let [day, weekday, hour] = [row / 24, row / 24 % 7, row % 24].map(|whole| whole as f64);
        let season = -libm::cos(TAU * row as f64 / HOURS_A_YEAR);
        let temperature = tenths(12.0 + 9.0 * season + 4.0 * self.warmth);
        let rain = f64::from(self.wetness > 1.0);
        x.copy_from_slice(&[day, weekday, hour, temperature, rain]);
        let peak = self.settings.peak - if weekday >= 5.0 { 4.0 } else { 0.0 };
        let discomfort = (temperature - 20.0) / 20.0;
        let causes = libm::cos(TAU * (hour - peak) / 24.0) - discomfort * discomfort - 0.6 * rain;
        tenths(self.level(row) * libm::exp(causes + 0.15 * self.mood + 0.1 * normal()))
    }
}
