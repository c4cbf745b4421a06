//! Sets of four streams that differ in known ways, for multi-source adaptation.

use std::f64::consts::PI;

use rand::RngExt;
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};
use stream::{Result, Rng, Schema, Settings};

use crate::Concept;

const NOISE: f64 = 0.05;

/// How the three sources and the target differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ScenarioKind {
    /// The third source has its labels inverted, and lies away from the target.
    FarFlip,
    /// The third source has its labels inverted, and looks just like the target.
    HiddenFlip,
    /// One wavy boundary, of which each stream sees another stretch.
    Shift,
    /// Two sensors measure the same thing, and the target's second reads too high.
    Offset,
    /// Two half-moons, turned further in each stream.
    Moons,
    /// Every stream moves and changes its rule, each at another time.
    Async,
}

stream::settings! {
    /// Settings for [`Scenario`].
    pub struct ScenarioSettings {
        /// `far-flip`, `hidden-flip`, `shift`, `offset`, `moons` or `async`.
        kind: ScenarioKind = ScenarioKind::FarFlip;
        /// 1 to 3 are the sources and 4 is the target; give each its own seed.
        stream: usize = 4, in 1..=4;
    }
}

/// One stream of a scenario, meant to run for 15,000 rows. One label in twenty is wrong.
#[derive(Clone, Debug)]
pub struct Scenario(ScenarioSettings);

impl Scenario {
    /// Fails on a bad setting.
    pub fn new(settings: ScenarioSettings) -> Result<Self> {
        settings.validate().map(|()| Self(settings))
    }
}

impl Concept for Scenario {
    fn schema(&self) -> Schema {
        Schema::numeric(if self.0.kind == ScenarioKind::Moons { 2 } else { 4 }, 2)
    }

    fn sample(&mut self, row: u64, rng: &mut Rng, x: &mut [f64]) -> usize {
        let stream = self.0.stream - 1;
        x.fill_with(|| rng.sample(StandardNormal));
        let usual_rule = |x: &[f64]| x[0] - x[1] + (x[2] - x[3]) / 2.0 > 0.0;
        let class = match self.0.kind {
            ScenarioKind::FarFlip => {
                x.iter_mut().for_each(|value| *value += [0.2, -0.2, 1.0, 0.0][stream]);
                usual_rule(x) != (stream == 2)
            }
            ScenarioKind::HiddenFlip => usual_rule(x) != (stream == 2),
            ScenarioKind::Shift => {
                x[0] = 0.7 * x[0] + [-2.0, -0.5, 1.0, 2.0][stream];
                x[1] > libm::sin(1.5 * x[0])
            }
            ScenarioKind::Offset => {
                let truth: f64 = rng.sample(StandardNormal);
                (x[0], x[1]) =
                    (truth + 0.3 * x[0], truth + 0.3 * x[1] + [0.0, 0.0, 0.0, 2.0][stream]);
                truth > 0.0
            }
            ScenarioKind::Moons => {
                let (class, (sine, cosine)) =
                    (rng.random::<bool>(), libm::sincos(rng.random_range(0.0..PI)));
                let sign = if class { 1.0 } else { -1.0 };
                let a = sign * (cosine - 0.5) + 0.1 * x[0];
                let b = sign * (sine - 0.25) + 0.1 * x[1];
                let (sine, cosine) = libm::sincos([0.0_f64, 5.0, 10.0, 40.0][stream].to_radians());
                (x[0], x[1]) = (cosine * a - sine * b, sine * a + cosine * b);
                class
            }
            ScenarioKind::Async if row < [2500, 9000, 12_500, 5000][stream] => usual_rule(x),
            ScenarioKind::Async => {
                x.iter_mut().for_each(|value| *value += 1.0);
                x[0] + x[1] > x[2] + x[3]
            }
        };
        usize::from(class != rng.random_bool(NOISE))
    }
}
