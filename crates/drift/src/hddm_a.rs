//! HDDM-A: Hoeffding's bound on plain averages.

use stream::settings::OPEN_UNIT;
use stream::{Moments, Result, Settings};

use crate::detector::{constructors, is_present_fraction};
use crate::levels::{check_levels, hoeffding_bound};
use crate::{Detector, Signal};

stream::settings! {
    /// Settings for [`HddmA`].
    pub struct HddmASettings {
        /// Significance level of the test for drift.
        drift: f64 = 0.001, in OPEN_UNIT;
        /// Significance level of the test for a warning.
        warning: f64 = 0.005, in OPEN_UNIT;
        /// Whether a fall is drift too.
        two_sided: bool = true;
    }
    check warning_comes_first;
}

fn warning_comes_first(settings: &HddmASettings) -> Result<()> {
    check_levels(settings.warning, settings.drift)
}

stream::stored! {
    /// The A-test of the Hoeffding drift detection method (Frías-Blanco and others, 2015), for
    /// values from 0 to 1. It suits abrupt change, and starts afresh after an alarm.
    #[derive(Clone, Debug)]
    pub struct HddmA {
        settings: HddmASettings,
        all: Moments,
        /// The values up to where the mean was most surely low.
        lowest: Moments,
        /// The values up to where the mean was most surely high.
        highest: Moments,
    }
}

constructors!(HddmA, HddmASettings);

impl HddmA {
    fn fresh(settings: HddmASettings) -> Self {
        let none = Moments::default();
        Self { settings, all: none, lowest: none, highest: none }
    }

    /// Whether the mean has moved in the direction of `sign` since `prefix` ended.
    fn moved(&self, prefix: &Moments, sign: f64, level: f64) -> bool {
        let before = prefix.weight();
        let total = self.all.weight();
        let bound = hoeffding_bound((total - before) / (before * total), level / 2.0);
        before < total && sign * (self.all.mean() - prefix.mean()) >= bound
    }

    fn restore(&mut self) -> Result<()> {
        self.settings.validate()
    }
}

impl Detector for HddmA {
    fn update(&mut self, value: f64) -> Result<Signal> {
        if !is_present_fraction(value)? {
            return Ok(Signal::Stable);
        }
        self.all.add(value);
        let HddmASettings { drift, warning, two_sided } = self.settings;
        for (prefix, sign) in [(&mut self.lowest, 1.0), (&mut self.highest, -1.0)] {
            let limit =
                |part: &Moments| sign * part.mean() + hoeffding_bound(1.0 / part.weight(), drift);
            if limit(&self.all) <= limit(prefix) {
                *prefix = self.all;
            }
        }
        let rose = |level| self.moved(&self.lowest, 1.0, level);
        let mut signal = Signal::of_rise(rose(drift), rose(warning));
        if two_sided && self.moved(&self.highest, -1.0, drift) {
            signal = signal.max(Signal::FALL);
        }
        if signal.is_drift() {
            self.reset();
        }
        Ok(signal)
    }

    fn reset(&mut self) {
        *self = Self::fresh(self.settings.clone());
    }

    fn memory_bytes(&self) -> usize {
        size_of::<Self>()
    }
}
