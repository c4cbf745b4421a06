//! The size of error that is to be expected of an answer.
//!
//! Its logarithm is a sum of weights: one for the band of each number, one for each category, and one for
//! the band of the answer. They are fitted to the errors of the steady answer. A fresher answer has a
//! level of its own, and follows how large the latest errors were.

use prep::RobustMoments;
use serde::{Deserialize, Serialize};
use stream::age::BANDS;
use stream::{Shape, heap_bytes, packed};

/// The weights of one feature. The first is for a missing value.
const SLOTS: usize = 16;

/// The features after so many have no say, which limits the cost on wide rows.
const MOST_FEATURES: usize = 128;

/// The rows that the means and deviations behind the bands remember.
const MEMORY: f64 = 20_000.0;

/// An error counts as no more than so many of its expected size.
const MOST_SIZES: f64 = 8.0;

/// How fast each part learns. Each band of age does so half as fast as the last.
const LEVEL_RATE: f64 = 0.001;
const WEIGHT_RATE: f64 = 0.01;
const WEIGHT_DECAY: f32 = 0.0003;
const BAND_RATE: f64 = 0.01;
const TURMOIL_RATE: f64 = 0.25;

/// The logarithms of the sizes stay within these.
const LEAST_LOGARITHM: f64 = -600.0;
const MOST_LOGARITHM: f64 = 50.0;

/// What is known of a row when its interval is drawn.
#[derive(Clone, Copy)]
pub(crate) struct Case<'a> {
    pub(crate) x: &'a [f64],
    pub(crate) number: f64,
    pub(crate) band: usize,
    /// The logarithm of how much larger than expected the latest errors were.
    pub(crate) turmoil: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SizeModel {
    pub(crate) shape: Shape,
    /// Those of each feature that has a say, and then those of the answers.
    moments: Vec<RobustMoments>,
    #[serde(with = "packed")]
    weights: Vec<f32>,
    /// What all logarithms start from; none while every answer has been exact.
    level: Option<f64>,
    /// For each band of age, what it adds to that, and how far it follows the turmoil.
    bands: [[f64; 2]; BANDS],
    /// The fading mean of the latest errors, each over its expected size.
    recent: f64,
    rows: u64,
}

/// The slope of the Laplace likelihood in the logarithm of the size.
#[inline]
fn slope(error: f64, size: f64) -> f64 {
    (error.abs() / size).min(MOST_SIZES) - 1.0
}

#[inline]
fn size_from(logarithm: f64) -> f64 {
    kernels::exp(logarithm.clamp(LEAST_LOGARITHM, MOST_LOGARITHM))
}

impl SizeModel {
    pub(crate) fn new(shape: &Shape) -> Self {
        let inputs = shape.width().min(MOST_FEATURES) + 1;
        Self {
            shape: shape.clone(),
            moments: vec![RobustMoments::default(); inputs],
            weights: vec![0.0; inputs * SLOTS],
            level: None,
            bands: [[0.0; 2]; BANDS],
            recent: 1.0,
            rows: 0,
        }
    }

    #[inline]
    pub(crate) fn turmoil(&self) -> f64 {
        kernels::ln(self.recent + 0.1)
    }

    /// The place of the weight for each feature, and for the answer.
    #[inline]
    fn places<'a>(
        (shape, moments): (&'a Shape, &'a [RobustMoments]),
        case: Case<'a>,
    ) -> impl Iterator<Item = usize> {
        let features = case.x.iter().zip(shape.kinds()).take(MOST_FEATURES);
        let inputs = features.map(|(&value, kind)| (value, kind.is_nominal()));
        let inputs = inputs.chain([(case.number, false)]).zip(moments).enumerate();
        inputs.map(|(input, ((value, is_nominal), moments))| {
            let slot = if value.is_nan() {
                0
            } else if is_nominal {
                1 + value as usize % (SLOTS - 1)
            } else {
                let deviations = (value - moments.mean()) * moments.factor();
                1 + ((3.0 * deviations + 6.5) as usize).min(SLOTS - 2)
            };
            input * SLOTS + slot
        })
    }

    /// The logarithm of the size of the steady answer's error.
    #[inline]
    fn steady_logarithm(&self, case: Case<'_>) -> Option<f64> {
        let places = Self::places((&self.shape, &self.moments), case);
        Some(self.level? + f64::from(places.map(|place| self.weights[place]).sum::<f32>()))
    }

    #[inline]
    fn band_logarithm(&self, case: Case<'_>) -> f64 {
        let [offset, following] = self.bands[case.band];
        offset + following * case.turmoil
    }

    /// The size for the answer as it was given, and for the steady one. They are 0 before any error.
    #[inline]
    pub(crate) fn sizes(&self, case: Case<'_>) -> [f64; 2] {
        let Some(steady) = self.steady_logarithm(case) else { return [0.0; 2] };
        [size_from(steady + self.band_logarithm(case)), size_from(steady)]
    }

    /// Learns the error of an answer, and that of the steady one, in a row of a weight near 1.
    #[inline]
    pub(crate) fn learn(&mut self, case: Case<'_>, [error, steady_error]: [f64; 2], weight: f64) {
        if self.level.is_none() && steady_error != 0.0 {
            self.level = Some(kernels::ln(steady_error.abs()));
        }
        if let Some(steady) = self.steady_logarithm(case) {
            self.rows = self.rows.saturating_add(1);
            self.learn_band(case, (error, steady), weight);
            self.learn_steady(case, weight * slope(steady_error, size_from(steady)));
        }
        let values = case.x.iter().take(MOST_FEATURES).chain([&case.number]);
        for (moments, &value) in self.moments.iter_mut().zip(values) {
            if !value.is_nan() {
                moments.add(value, MEMORY);
            }
        }
    }

    #[inline]
    fn learn_steady(&mut self, case: Case<'_>, slope: f64) {
        let rate = LEVEL_RATE.max(2.0 / (self.rows as f64 + 4.0));
        let level = self.level.unwrap_or_default() + rate * slope;
        self.level = Some(level.clamp(LEAST_LOGARITHM, MOST_LOGARITHM));
        let step = (WEIGHT_RATE * slope / (self.moments.len() as f64).sqrt()) as f32;
        for place in Self::places((&self.shape, &self.moments), case) {
            self.weights[place] += step - WEIGHT_DECAY * self.weights[place];
        }
    }

    #[inline]
    fn learn_band(&mut self, case: Case<'_>, (error, steady): (f64, f64), weight: f64) {
        let usual = size_from(steady + self.bands[case.band][0]);
        let step = weight * slope(error, size_from(steady + self.band_logarithm(case)));
        self.recent += TURMOIL_RATE * (1.0 + slope(error, usual) - self.recent);
        if case.band + 1 < BANDS {
            let rate = BAND_RATE / f64::from(1_u32 << case.band);
            let [offset, following] = &mut self.bands[case.band];
            *offset = (*offset + rate * step).clamp(-10.0, 10.0);
            *following = (*following + rate * step * case.turmoil).clamp(0.0, 1.0);
        }
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        self.shape.heap_bytes() + heap_bytes(&self.moments) + heap_bytes(&self.weights)
    }

    pub(crate) fn is_sound(&self) -> bool {
        let mut numbers = self.bands.as_flattened().iter().chain(&self.level);
        self.moments.len() == self.shape.width().min(MOST_FEATURES) + 1
            && self.moments.iter().all(RobustMoments::is_sound)
            && self.weights.len() == self.moments.len() * SLOTS
            && self.weights.iter().all(|weight| weight.abs() < 1e6)
            && numbers.all(|number| number.abs() < 1e6)
            && (0.0..=MOST_SIZES).contains(&self.recent)
    }
}
