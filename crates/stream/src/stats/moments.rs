//! Running mean and variance.

use serde::{Deserialize, Serialize};

/// The weighted mean and variance of the values so far, by Welford's update, which stays accurate
/// when the spread is tiny beside the mean. With no values, both are 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "[f64; 3]", into = "[f64; 3]")]
pub struct Moments {
    weight: f64,
    mean: f64,
    /// The weighted sum of squared distances from the mean.
    scatter: f64,
}

impl Moments {
    /// The moments of a single value.
    #[inline]
    pub fn of(value: f64) -> Self {
        Self { weight: 1.0, mean: value, scatter: 0.0 }
    }

    /// Adds a value.
    #[inline]
    pub fn add(&mut self, value: f64) {
        self.add_weighted(value, 1.0);
    }

    /// Adds a value that counts `weight` times, which must be above 0.
    #[inline]
    pub fn add_weighted(&mut self, value: f64, weight: f64) {
        let before = self.weight;
        self.weight += weight;
        let gap = value - self.mean;
        let shift = gap * (weight / self.weight);
        self.mean += shift;
        self.scatter += before * gap * shift;
    }

    /// Adds a value, after fading the earlier ones so that the total weight stays at most `memory`.
    /// Up to that many values it is [`add`](Self::add).
    #[inline]
    pub fn add_within(&mut self, value: f64, memory: f64) {
        if self.weight > memory - 1.0 {
            self.fade((memory - 1.0) / self.weight);
        }
        self.add(value);
    }

    /// Adds all the values behind `other`.
    #[inline]
    pub fn merge(&mut self, other: &Self) {
        if other.weight > 0.0 {
            self.add_weighted(other.mean, other.weight);
            self.scatter += other.scatter;
        }
    }

    /// Makes the values so far count `factor` times as much. Called before each
    /// [`add`](Self::add), it gives fading statistics.
    #[inline]
    pub fn fade(&mut self, factor: f64) {
        self.weight *= factor;
        self.scatter *= factor;
    }

    /// The total weight: the number of values, if none was weighted or faded.
    #[inline]
    pub fn weight(&self) -> f64 {
        self.weight
    }

    /// The mean.
    #[inline]
    pub fn mean(&self) -> f64 {
        self.mean
    }

    /// The weighted sum.
    #[inline]
    pub fn sum(&self) -> f64 {
        self.mean * self.weight
    }

    /// Whether the values are not all equal.
    #[inline]
    pub fn varies(&self) -> bool {
        self.scatter > 0.0
    }

    /// The population variance, which divides by the weight.
    #[inline]
    pub fn variance(&self) -> f64 {
        if self.weight > 0.0 { self.scatter / self.weight } else { 0.0 }
    }

    /// The sample variance, which divides by the weight less 1; 0 up to a weight of 1.
    #[inline]
    pub fn sample_variance(&self) -> f64 {
        if self.weight > 1.0 { self.scatter / (self.weight - 1.0) } else { 0.0 }
    }

    /// The deviation; `None` if it is so small beside the mean as to be rounding error.
    #[inline]
    pub fn spread(&self) -> Option<f64> {
        Some(self.deviation()).filter(|&deviation| is_spread(deviation, self.mean))
    }

    /// The square root of the population variance.
    #[inline]
    pub fn deviation(&self) -> f64 {
        self.variance().sqrt()
    }
}

/// Whether a deviation is more than rounding error beside its mean.
#[inline]
pub fn is_spread(deviation: f64, mean: f64) -> bool {
    deviation > 1e-9 * mean.abs() && deviation > 1e-150
}

impl FromIterator<f64> for Moments {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let mut moments = Self::default();
        values.into_iter().for_each(|value| moments.add(value));
        moments
    }
}

impl From<Moments> for [f64; 3] {
    fn from(moments: Moments) -> Self {
        [moments.weight, moments.mean, moments.scatter]
    }
}

impl TryFrom<[f64; 3]> for Moments {
    type Error = crate::Error;

    fn try_from(parts @ [weight, mean, scatter]: [f64; 3]) -> crate::Result<Self> {
        let sound = parts.iter().all(|part| part.is_finite()) && weight >= 0.0 && scatter >= 0.0;
        crate::check_state(sound, "a running mean or variance is impossible")?;
        Ok(Self { weight, mean, scatter })
    }
}
