//! How fast old trees fade, and new ones come.
//!
//! New rows have been seen by no tree. If their errors go with the trees' scores, a bolder model would have
//! done better, and the trees fade more slowly. So one setting serves clean and noisy streams.

use serde::{Deserialize, Serialize};
use stream::packed;

const USUAL_DECAY: f64 = 0.015;
const LEAST_DECAY: f64 = 0.001;
const MOST_DECAY: f64 = 0.05;
/// The evidence is remembered for one part in so many of the window, and for at least so many rows.
const PARTS_REMEMBERED: f64 = 8.0;
const FEWEST_ROWS: f64 = 64.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Steering {
    /// The share of its weight that each tree loses when a new one comes.
    pub(crate) decay: f64,
    /// Each output's mean score.
    #[serde(with = "packed")]
    centres: Vec<f64>,
    /// The slope of the loss, and its curvature, as the scores are stretched about those.
    slope: f64,
    curvature: f64,
}

impl Default for Steering {
    fn default() -> Self {
        Self { decay: USUAL_DECAY, centres: Vec::new(), slope: 0.0, curvature: 0.0 }
    }
}

impl Steering {
    /// Takes a new row's score, gradient and Hessian for each output.
    #[inline]
    pub(crate) fn observe(
        &mut self,
        outputs: impl ExactSizeIterator<Item = [f32; 3]>,
        window: usize,
    ) {
        let rate = 1.0 / (window as f64 / PARTS_REMEMBERED).max(FEWEST_ROWS);
        self.centres.resize(outputs.len(), 0.0);
        self.slope *= 1.0 - rate;
        self.curvature *= 1.0 - rate;
        for (centre, output) in self.centres.iter_mut().zip(outputs) {
            let [score, gradient, hessian] = output.map(f64::from);
            *centre += rate * (score - *centre);
            self.slope += (score - *centre) * gradient;
            self.curvature += (score - *centre) * (score - *centre) * hessian;
        }
    }

    /// How long to wait for the next tree, where 1 is usual. Trees that fade fast have little to find.
    #[inline]
    pub(crate) fn pause(&self) -> f64 {
        (self.decay / USUAL_DECAY).sqrt()
    }

    /// Sets the decay for the next tree. It aims at scores that are a hundredth too bold.
    pub(crate) fn steer(&mut self) {
        let best_stretch = self.slope / (self.curvature + 1e-20);
        let step = -0.2 * (best_stretch + 0.01).clamp(-0.1, 0.1);
        self.decay = (self.decay * kernels::exp(step)).clamp(LEAST_DECAY, MOST_DECAY);
    }

    pub(crate) fn is_sound(&self) -> bool {
        let mut values = self.centres.iter().chain([&self.slope, &self.curvature]);
        values.all(|value| value.abs() < 1e100)
            && self.curvature >= 0.0
            && (LEAST_DECAY..=MOST_DECAY).contains(&self.decay)
    }
}
