//! A detector of your own in DSSCN. The ensembles, `prep::Reset` and THRFuzzy take it as well.

mod trial;

use driftlearn::drift::{Detector, Signal};
use driftlearn::dsscn::DsscnSettings;
use driftlearn::scn::EscnSettings;
use driftlearn::stream::Moments;
use driftlearn::{Classifier, Result};
use serde::{Deserialize, Serialize};

/// Raises an alarm when the latest values lie well above all those since the last alarm.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Gap {
    recent: Moments,
    all: Moments,
}

impl Detector for Gap {
    fn update(&mut self, value: f64) -> Result<Signal> {
        if !value.is_nan() {
            self.recent.add_within(value, 100.0);
            self.all.add(value);
        }
        if self.recent.mean() < self.all.mean() + 0.25 {
            return Ok(Signal::Stable);
        }
        self.reset();
        Ok(Signal::RISE)
    }

    fn reset(&mut self) {
        *self = Self::default();
    }

    fn memory_bytes(&self) -> usize {
        size_of::<Self>()
    }
}

fn main() -> trial::Outcome {
    let stack = DsscnSettings::default().chunk(200);
    let model =
        trial::score_and_resume(&stack.with_parts(EscnSettings::default(), Some(Gap::default())))?;
    assert!(model.gauges().iter().any(|gauge| gauge.name == "layers" && gauge.value > 1.0));
    Ok(())
}
