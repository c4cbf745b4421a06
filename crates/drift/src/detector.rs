//! The contract of every detector.

use serde::{Deserialize, Serialize};
use stream::{Error, MAX_MAGNITUDE, Result};

/// Which way the values moved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Direction {
    /// They fell. On a stream of errors, the learner got better.
    Down,
    /// They rose. On a stream of errors, the learner got worse.
    Up,
}

/// What a detector makes of the values so far, ordered from calm to alarming.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Signal {
    /// No sign of change.
    #[default]
    Stable,
    /// The values may be rising.
    Warning,
    /// The values have changed.
    Drift(Direction),
}

impl Signal {
    /// Drift upwards: the signal on which a learner should be replaced.
    pub const RISE: Self = Self::Drift(Direction::Up);
    /// Drift downwards.
    pub const FALL: Self = Self::Drift(Direction::Down);

    /// Whether this is drift in either direction.
    pub fn is_drift(self) -> bool {
        matches!(self, Self::Drift(_))
    }

    /// The signal of a test that looks only for a rise.
    pub(crate) fn of_rise(drift: bool, warning: bool) -> Self {
        match (drift, warning) {
            (true, _) => Self::RISE,
            (false, true) => Self::Warning,
            (false, false) => Self::Stable,
        }
    }
}

/// Watches a stream of values for change.
///
/// After an alarm a detector adapts by itself and can be fed on. NaN means missing and is passed
/// over. A value outside the detector's range is an error, and leaves it as it was.
pub trait Detector: Send + Sync {
    /// Takes the next value. Fails if it is out of range.
    fn update(&mut self, value: f64) -> Result<Signal>;

    /// Forgets all values and keeps the settings.
    fn reset(&mut self);

    /// The bytes that the detector holds, itself and its heap.
    fn memory_bytes(&self) -> usize;

    /// The most that [`memory_bytes`](Self::memory_bytes) can become when it is given at most
    /// `_block` values at a time. The provided form suits a detector that does not grow.
    fn memory_limit(&self, _block: usize) -> usize {
        self.memory_bytes()
    }

    /// The mean of the values since the last change, if the detector keeps one and has any.
    fn mean(&self) -> Option<f64> {
        None
    }

    /// Takes a block of values and gives one verdict: the most alarming drift within the block, or
    /// else the signal after its last value. After a bad value, those before it may or may not
    /// have been taken.
    fn update_block(&mut self, values: &[f64]) -> Result<Signal> {
        values.iter().try_fold(Signal::Stable, |so_far, &value| {
            let signal = self.update(value)?;
            Ok(if so_far.is_drift() { so_far.max(signal) } else { signal })
        })
    }
}

impl<D: Detector + ?Sized> Detector for Box<D> {
    fn update(&mut self, value: f64) -> Result<Signal> {
        (**self).update(value)
    }

    fn reset(&mut self) {
        (**self).reset();
    }

    fn memory_bytes(&self) -> usize {
        size_of::<Self>() + (**self).memory_bytes()
    }

    fn memory_limit(&self, block: usize) -> usize {
        size_of::<Self>() + (**self).memory_limit(block)
    }

    fn mean(&self) -> Option<f64> {
        (**self).mean()
    }

    fn update_block(&mut self, values: &[f64]) -> Result<Signal> {
        (**self).update_block(values)
    }
}

/// Whether `value` is present. Fails if it is too large.
#[inline]
pub(crate) fn is_present(value: f64) -> Result<bool> {
    present_if(value, value.abs() <= MAX_MAGNITUDE, "within ±1e19")
}

/// Whether `value` is present. Fails if it is outside 0 to 1.
#[inline]
pub(crate) fn is_present_fraction(value: f64) -> Result<bool> {
    present_if(value, (0.0..=1.0).contains(&value), "from 0 to 1")
}

/// Whether `value` is present. Fails unless it is 0 or 1.
#[inline]
pub(crate) fn is_present_error(value: f64) -> Result<bool> {
    present_if(value, value == 0.0 || value == 1.0, "0 or 1")
}

#[inline]
pub(crate) fn present_if(value: f64, in_range: bool, expected: &'static str) -> Result<bool> {
    if in_range || value.is_nan() {
        return Ok(in_range);
    }
    Err(Error::InvalidValue { what: "a value for this detector", expected, value })
}

/// Gives a detector whose `fresh(settings)` cannot fail its `new` and its `Default`.
macro_rules! constructors {
    ($detector:ident, $settings:ident) => {
        impl $detector {
            /// A detector that has seen no values. Fails on a bad setting.
            pub fn new(settings: $settings) -> stream::Result<Self> {
                stream::Settings::validate(&settings)?;
                Ok(Self::fresh(settings))
            }
        }

        impl Default for $detector {
            fn default() -> Self {
                Self::fresh($settings::default())
            }
        }
    };
}
pub(crate) use constructors;
