//! KSWIN: the newest values against a sample of older ones.

use std::collections::VecDeque;

use rand::RngExt;
use stream::settings::OPEN_UNIT;
use stream::{Error, Result, Rng, Settings, check_complete, check_state, heap_bytes, seeded_rng};

use crate::detector::is_present;
use crate::{Detector, Signal};

stream::settings! {
    /// Settings for [`Kswin`].
    pub struct KswinSettings {
        /// Significance level of each test. There is one test a value.
        alpha: f64 = 0.0001, in OPEN_UNIT;
        /// Values kept.
        window: usize = 100, in 2..=1_000_000;
        /// Newest values that are tested against as many drawn from the rest.
        recent: usize = 30, in 1..;
    }
    check sample_fits;
}

fn sample_fits(settings: &KswinSettings) -> Result<()> {
    if settings.recent > settings.window / 2 {
        return Err(Error::setting("recent", "at most half of `window`", settings.recent));
    }
    if critical_distance(settings) >= 1.0 {
        return Err(Error::setting(
            "recent",
            "above -ln(alpha), or no test can fail",
            settings.recent,
        ));
    }
    Ok(())
}

fn critical_distance(settings: &KswinSettings) -> f64 {
    (-libm::log(settings.alpha) / settings.recent as f64).sqrt()
}

stream::stored! {
    /// Kolmogorov-Smirnov windowing (Raab, Heusinger and Schleif, 2020). It sees changes of spread
    /// and shape as well as of mean, in values of any scale. An alarm keeps only the newest values.
    #[derive(Clone, Debug)]
    pub struct Kswin {
        settings: KswinSettings,
        window: VecDeque<f64>,
        rng: Rng,
    }
    transient {
        sorted: Vec<f64>,
    }
}

impl Default for Kswin {
    fn default() -> Self {
        Self::fresh(KswinSettings::default(), 1)
    }
}

impl Kswin {
    /// A detector that has seen no values. Fails on a bad setting.
    pub fn new(settings: KswinSettings, seed: u64) -> Result<Self> {
        settings.validate()?;
        Ok(Self::fresh(settings, seed))
    }

    fn fresh(settings: KswinSettings, seed: u64) -> Self {
        let window = VecDeque::with_capacity(settings.window);
        let sorted = Vec::with_capacity(settings.window);
        Self { settings, window, rng: seeded_rng(seed), sorted }
    }

    fn test(&mut self) -> f64 {
        self.sorted.clear();
        self.sorted.extend(&self.window);
        let (older, newest) = self.sorted.split_at_mut(self.settings.window - self.settings.recent);
        for drawn in 0..newest.len() {
            older.swap(drawn, self.rng.random_range(drawn..older.len()));
        }
        signed_distance(&mut older[..newest.len()], newest)
    }

    fn restore(&mut self) -> Result<()> {
        self.settings.validate()?;
        check_state(self.window.len() < self.settings.window, "KSWIN's window overflows")?;
        self.window.reserve_exact(self.settings.window - self.window.len());
        self.sorted.reserve_exact(self.settings.window);
        let values = self.window.make_contiguous();
        check_complete(values, values.len())
    }
}

/// The largest gap between the distribution functions of two equally large samples; positive if
/// `new` lies above `old` there.
fn signed_distance(old: &mut [f64], new: &mut [f64]) -> f64 {
    old.sort_unstable_by(f64::total_cmp);
    new.sort_unstable_by(f64::total_cmp);
    let mut in_old = 0;
    let mut in_new = 0;
    let mut widest = 0.0_f64;
    while in_old < old.len() && in_new < new.len() {
        // Equal values step together, or ties would open a gap that is not there.
        let step = old[in_old].min(new[in_new]);
        let passed = |value: &&f64| **value <= step;
        in_old += old[in_old..].iter().take_while(passed).count();
        in_new += new[in_new..].iter().take_while(passed).count();
        let gap = in_old as f64 - in_new as f64;
        if gap.abs() > widest.abs() {
            widest = gap;
        }
    }
    widest / new.len() as f64
}

impl Detector for Kswin {
    fn update(&mut self, value: f64) -> Result<Signal> {
        if !is_present(value)? {
            return Ok(Signal::Stable);
        }
        self.window.push_back(value);
        if self.window.len() < self.settings.window {
            return Ok(Signal::Stable);
        }
        let distance = self.test();
        if distance.abs() <= critical_distance(&self.settings) {
            self.window.pop_front();
            return Ok(Signal::Stable);
        }
        self.window.drain(..self.settings.window - self.settings.recent);
        Ok(if distance > 0.0 { Signal::RISE } else { Signal::FALL })
    }

    fn reset(&mut self) {
        self.window.clear();
    }

    fn memory_bytes(&self) -> usize {
        size_of::<Self>() + self.window.capacity() * size_of::<f64>() + heap_bytes(&self.sorted)
    }

    fn memory_limit(&self, _block: usize) -> usize {
        size_of::<Self>() + 2 * self.settings.window * size_of::<f64>()
    }
}

#[cfg(test)]
mod tests {
    use super::signed_distance;

    #[test]
    fn the_distance_has_a_sign_and_respects_ties() {
        assert_eq!(signed_distance(&mut [4.0, 1.0, 3.0, 2.0], &mut [3.5, 6.0, 5.0, 2.5]), 0.5);
        assert_eq!(signed_distance(&mut [1.0, 1.0, 1.0, 0.0], &mut [0.0, 0.0, 1.0, 0.0]), -0.5);
        assert_eq!(signed_distance(&mut [7.0; 4], &mut [7.0; 4]), 0.0);
    }
}
