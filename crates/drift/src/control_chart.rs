//! A control chart whose limit tightens as the values grow.

use stream::settings::POSITIVE;
use stream::{MAX_MAGNITUDE, Moments, Result, Settings};

use crate::detector::{constructors, present_if};
use crate::{Detector, Signal};

stream::settings! {
    /// Settings for [`ControlChart`].
    pub struct ControlChartSettings {
        /// Multiplies the control limit.
        multiplier: f64 = 1.0, in POSITIVE;
        /// Values before the first test.
        min_values: u32 = 100;
        /// Values that the mean and the deviation remember.
        memory: u32 = 5000, in 2..;
    }
}

stream::stored! {
    /// Signals when the mean plus the deviation of values from 0 stands well above the lowest of each.
    ///
    /// It is the trigger by which AOMSDA grows and prunes, and no calibrated test: it also fires now
    /// and then on a stable stream. An alarm resets the minima and keeps the moments.
    #[derive(Clone, Debug)]
    pub struct ControlChart {
        settings: ControlChartSettings,
        values: Moments,
        warmed: u32,
        lowest_mean: f64,
        lowest_deviation: f64,
    }
}

constructors!(ControlChart, ControlChartSettings);

impl ControlChart {
    fn fresh(settings: ControlChartSettings) -> Self {
        Self {
            settings,
            values: Moments::default(),
            warmed: 0,
            lowest_mean: 0.0,
            lowest_deviation: 0.0,
        }
    }

    /// Takes the present mean and deviation as the lowest, as an alarm does.
    pub fn rebase(&mut self) {
        (self.lowest_mean, self.lowest_deviation) = (self.values.mean(), self.values.deviation());
    }

    fn restore(&mut self) -> Result<()> {
        self.settings.validate()
    }
}

impl Detector for ControlChart {
    #[inline]
    fn update(&mut self, value: f64) -> Result<Signal> {
        if !present_if(value, (0.0..=MAX_MAGNITUDE).contains(&value), "from 0 to 1e19")? {
            return Ok(Signal::Stable);
        }
        self.values.add_within(value, f64::from(self.settings.memory));
        if self.warmed < self.settings.min_values.max(1) {
            self.warmed += 1;
            self.rebase();
            return Ok(Signal::Stable);
        }
        let mean = self.values.mean();
        let deviation = self.values.deviation();
        self.lowest_mean = self.lowest_mean.min(mean);
        self.lowest_deviation = self.lowest_deviation.min(deviation);
        let width = self.settings.multiplier * (1.3 * libm::exp(-value) + 0.7);
        let alarm = mean + deviation > self.lowest_mean + width * self.lowest_deviation + 1e-12;
        if alarm {
            self.rebase();
        }
        Ok(Signal::of_rise(alarm, false))
    }

    fn reset(&mut self) {
        *self = Self::fresh(self.settings.clone());
    }

    fn memory_bytes(&self) -> usize {
        size_of::<Self>()
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn worked_example() {
        for (multiplier, expected) in [(1.0, [true; 3]), (2.0, [false, true, false])] {
            let mut chart = ControlChart::new(
                ControlChartSettings::default().min_values(4).multiplier(multiplier),
            )
            .unwrap();
            assert_eq!(
                chart.update_block(&[0.2, 0.4, 0.2, 0.4, 0.3, 0.3]).unwrap(),
                Signal::Stable
            );
            assert_abs_diff_eq!(
                [chart.lowest_mean, chart.lowest_deviation][..],
                [0.3, 0.081650],
                epsilon = 1e-6
            );
            assert_eq!(
                [0.5, 0.9, 0.9].map(|value| chart.update(value).unwrap().is_drift()),
                expected
            );
        }
    }

    #[test]
    fn a_constant_never_alarms_and_a_negative_value_is_refused() {
        assert_eq!(ControlChart::default().update_block(&[0.3; 20_000]).unwrap(), Signal::Stable);
        assert!(ControlChart::default().update(-0.1).is_err());
    }
}
