//! EDDM: the distance between errors against its best so far.

use stream::settings::OPEN_UNIT;
use stream::{Moments, Result, Settings};

use crate::detector::{constructors, is_present_error};
use crate::levels::check_levels;
use crate::{Detector, Signal};

stream::settings! {
    /// Settings for [`Eddm`].
    pub struct EddmSettings {
        /// Errors before the first test.
        min_errors: u32 = 30, in 1..;
        /// Share of the best spacing of errors below which it warns.
        warning: f64 = 0.95, in OPEN_UNIT;
        /// Share of the best spacing of errors below which it reports drift.
        drift: f64 = 0.9, in OPEN_UNIT;
    }
    check warning_comes_first;
}

fn warning_comes_first(settings: &EddmSettings) -> Result<()> {
    check_levels(settings.warning, settings.drift)
}

stream::stored! {
    /// The early drift detection method (Baena-García and others, 2006), for a learner's errors.
    /// It starts afresh after an alarm. It is quick on gradual drift and raises many false alarms.
    #[derive(Clone, Debug)]
    pub struct Eddm {
        settings: EddmSettings,
        gaps: Moments,
        since_error: f64,
        best_spacing: f64,
        /// The verdict at the last error, which holds until the next.
        warning: bool,
    }
}

constructors!(Eddm, EddmSettings);

impl Eddm {
    fn fresh(settings: EddmSettings) -> Self {
        Self {
            settings,
            gaps: Moments::default(),
            since_error: 0.0,
            best_spacing: 0.0,
            warning: false,
        }
    }

    fn restore(&mut self) -> Result<()> {
        self.settings.validate()
    }
}

impl Detector for Eddm {
    fn update(&mut self, value: f64) -> Result<Signal> {
        if !is_present_error(value)? {
            return Ok(Signal::Stable);
        }
        self.since_error += 1.0;
        if value == 0.0 {
            return Ok(Signal::of_rise(false, self.warning));
        }
        self.gaps.add(std::mem::take(&mut self.since_error));
        let spacing = self.gaps.mean() + 2.0 * self.gaps.deviation();
        let min_errors = f64::from(self.settings.min_errors);
        // The gaps among the first few values are too erratic to set a standard.
        if self.gaps.sum().round() >= min_errors {
            self.best_spacing = self.best_spacing.max(spacing);
        }
        let below = |share| self.gaps.weight() > min_errors && spacing < share * self.best_spacing;
        let signal = Signal::of_rise(below(self.settings.drift), below(self.settings.warning));
        self.warning = signal == Signal::Warning;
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
