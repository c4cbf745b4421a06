//! HDDM-W: McDiarmid's bound on fading averages.

use serde::{Deserialize, Serialize};
use stream::settings::OPEN_UNIT;
use stream::{Result, Settings};

use crate::detector::{constructors, is_present_fraction};
use crate::levels::{check_levels, hoeffding_bound};
use crate::{Detector, Signal};

stream::settings! {
    /// Settings for [`HddmW`].
    pub struct HddmWSettings {
        /// Significance level of the test for drift.
        drift: f64 = 0.001, in OPEN_UNIT;
        /// Significance level of the test for a warning.
        warning: f64 = 0.005, in OPEN_UNIT;
        /// Weight of the newest value in the fading averages.
        lambda: f64 = 0.05, in OPEN_UNIT;
        /// Whether a fall is drift too.
        two_sided: bool = false;
    }
    check warning_comes_first;
}

fn warning_comes_first(settings: &HddmWSettings) -> Result<()> {
    check_levels(settings.warning, settings.drift)
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Average {
    mean: f64,
    squared_weights: f64,
}

impl Average {
    /// The first value has the whole weight, as in the paper.
    fn after(previous: Option<Self>, value: f64, lambda: f64) -> Self {
        let kept = 1.0 - lambda;
        previous.map_or(Self { mean: value, squared_weights: 1.0 }, |old| Self {
            mean: lambda * value + kept * old.mean,
            squared_weights: lambda * lambda + kept * kept * old.squared_weights,
        })
    }
}

/// The averages on the two sides of the likeliest point of change, for one direction.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Cut {
    before: Option<Average>,
    after: Option<Average>,
}

impl Cut {
    fn update(&mut self, all: Average, value: f64, sign: f64, settings: &HddmWSettings) {
        let limit = |part: Average| {
            sign * part.mean + hoeffding_bound(part.squared_weights, settings.drift)
        };
        if self.before.is_none_or(|before| limit(all) < limit(before)) {
            *self = Self { before: Some(all), after: None };
        } else {
            self.after = Some(Average::after(self.after, value, settings.lambda));
        }
    }

    fn moved(&self, sign: f64, level: f64) -> bool {
        self.before.zip(self.after).is_some_and(|(before, after)| {
            let bound = hoeffding_bound(before.squared_weights + after.squared_weights, level);
            sign * (after.mean - before.mean) > bound
        })
    }
}

stream::stored! {
    /// The W-test of the Hoeffding drift detection method (Frías-Blanco and others, 2015), for
    /// values from 0 to 1. It suits gradual change, and starts afresh after an alarm.
    #[derive(Clone, Debug)]
    pub struct HddmW {
        settings: HddmWSettings,
        all: Option<Average>,
        rise: Cut,
        fall: Cut,
    }
}

constructors!(HddmW, HddmWSettings);

impl HddmW {
    fn fresh(settings: HddmWSettings) -> Self {
        Self { settings, all: None, rise: Cut::default(), fall: Cut::default() }
    }

    fn restore(&mut self) -> Result<()> {
        self.settings.validate()
    }
}

impl Detector for HddmW {
    fn update(&mut self, value: f64) -> Result<Signal> {
        if !is_present_fraction(value)? {
            return Ok(Signal::Stable);
        }
        let HddmWSettings { drift, warning, lambda, two_sided } = self.settings;
        let all = *self.all.insert(Average::after(self.all, value, lambda));
        self.rise.update(all, value, 1.0, &self.settings);
        let mut signal =
            Signal::of_rise(self.rise.moved(1.0, drift), self.rise.moved(1.0, warning));
        if two_sided {
            self.fall.update(all, value, -1.0, &self.settings);
            if self.fall.moved(-1.0, drift) {
                signal = signal.max(Signal::FALL);
            }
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
