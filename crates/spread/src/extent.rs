//! Running minimum and maximum.

use serde::{Deserialize, Serialize};

use stream::{MAX_MAGNITUDE, check_state};

/// The smallest and the largest value so far. NaN is passed over.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Option<[f64; 2]>", into = "Option<[f64; 2]>")]
pub struct Extent {
    min: f64,
    max: f64,
}

impl Default for Extent {
    fn default() -> Self {
        Self { min: f64::INFINITY, max: f64::NEG_INFINITY }
    }
}

impl Extent {
    /// Widens the extent to hold `value`.
    #[inline]
    pub fn add(&mut self, value: f64) {
        self.min = if value < self.min { value } else { self.min };
        self.max = if value > self.max { value } else { self.max };
    }

    /// The smallest value; infinity if there was none.
    #[inline]
    pub fn min(&self) -> f64 {
        self.min
    }

    /// The largest value; minus infinity if there was none.
    #[inline]
    pub fn max(&self) -> f64 {
        self.max
    }

    /// The distance from the smallest value to the largest; 0 if there was none.
    #[inline]
    pub fn span(&self) -> f64 {
        if self.max > self.min { self.max - self.min } else { 0.0 }
    }

    /// Where `value` lies: 0 at the smallest, 1 at the largest, and within [`MAX_MAGNITUDE`] beyond
    /// them. It is 0 if the extent has no span. NaN stays NaN.
    #[inline]
    pub fn locate(&self, value: f64) -> f64 {
        let place = if self.span() > 0.0 { (value - self.min) / self.span() } else { value * 0.0 };
        place.clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE)
    }
}

impl FromIterator<f64> for Extent {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let mut extent = Self::default();
        values.into_iter().for_each(|value| extent.add(value));
        extent
    }
}

impl From<Extent> for Option<[f64; 2]> {
    fn from(extent: Extent) -> Self {
        (extent.min <= extent.max).then_some([extent.min, extent.max])
    }
}

impl TryFrom<Option<[f64; 2]>> for Extent {
    type Error = stream::Error;

    fn try_from(ends: Option<[f64; 2]>) -> stream::Result<Self> {
        let Some([min, max]) = ends else { return Ok(Self::default()) };
        let sound = -MAX_MAGNITUDE <= min && min <= max && max <= MAX_MAGNITUDE;
        check_state(sound, "a minimum or maximum is impossible")?;
        Ok(Self { min, max })
    }
}

#[test]
fn an_extent_passes_over_missing_values() {
    let extent: Extent = [f64::NAN, 3.0, -1.0, f64::NAN].into_iter().collect();
    assert_eq!((extent.min(), extent.max(), extent.span()), (-1.0, 3.0, 4.0));
    assert_eq!(Extent::default().span(), 0.0);
}
