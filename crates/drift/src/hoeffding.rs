//! DSSCN's three-state test on the last few blocks of values.

use std::collections::VecDeque;

use stream::settings::{NON_NEGATIVE, OPEN_UNIT};
use stream::{Result, Settings, check_state};

use crate::detector::{constructors, is_present_fraction};
use crate::levels::{check_levels, hoeffding_bound};
use crate::{Detector, Signal};

stream::settings! {
    /// Settings for [`Hoeffding`].
    pub struct HoeffdingSettings {
        /// Significance level that the test for drift relaxes to.
        drift: f64 = 0.09, in OPEN_UNIT;
        /// Significance level that the test for a warning relaxes to.
        warning: f64 = 0.1, in OPEN_UNIT;
        /// Significance level at which the point of change is chosen.
        cut: f64 = 0.001, in OPEN_UNIT;
        /// After t blocks, neither level is above 1 - exp(-t / ramp).
        ramp: f64 = 100.0, in NON_NEGATIVE;
        /// Blocks that are kept.
        window_blocks: usize = 20, in 1..=10_000;
        /// Fewest values on each side of a change.
        margin: usize = 50, in 1..=1_000_000;
        /// Values that make a block when they come one at a time.
        block: usize = 100, in 1..=1_000_000;
    }
    check warning_comes_first;
}

fn warning_comes_first(settings: &HoeffdingSettings) -> Result<()> {
    check_levels(settings.warning, settings.drift)
}

stream::stored! {
    /// The detector of Pratama and Wang's DSSCN (2019), for values from 0 to 1.
    ///
    /// After each block it finds the point up to which the mean was most surely low, and tests by
    /// Hoeffding's bound whether the mean has risen since. Drift empties the window. The point is
    /// chosen from the data, so the levels are not false-alarm rates: at an error rate of 0.3, about
    /// one test in eight raises one.
    #[derive(Clone, Debug)]
    pub struct Hoeffding {
        settings: HoeffdingSettings,
        values: VecDeque<f64>,
        /// The length of each whole block in the window; later values wait for theirs to fill.
        lengths: VecDeque<usize>,
        waiting: usize,
        blocks_seen: u64,
    }
}

constructors!(Hoeffding, HoeffdingSettings);

impl Hoeffding {
    fn fresh(settings: HoeffdingSettings) -> Self {
        Self {
            settings,
            values: VecDeque::new(),
            lengths: VecDeque::new(),
            waiting: 0,
            blocks_seen: 0,
        }
    }

    fn push(&mut self, value: f64, block: usize) {
        if self.values.len() == self.values.capacity() {
            self.values.reserve_exact(block);
        }
        self.values.push_back(value);
        self.waiting += 1;
    }

    fn end_block(&mut self) -> Signal {
        if self.lengths.len() >= self.settings.window_blocks {
            self.values.drain(..self.lengths.pop_front().unwrap_or(0));
        }
        self.lengths.push_back(std::mem::take(&mut self.waiting));
        self.blocks_seen = self.blocks_seen.saturating_add(1);
        let Some((cut, rise)) = self.likeliest_change() else { return Signal::Stable };
        let relaxed = 1.0 - libm::exp(-(self.blocks_seen as f64) / self.settings.ramp);
        let rarity = 1.0 / cut as f64 + 1.0 / (self.values.len() - cut) as f64;
        let beyond = |level: f64| rise >= hoeffding_bound(rarity, level.min(relaxed));
        let signal = Signal::of_rise(beyond(self.settings.drift), beyond(self.settings.warning));
        if signal.is_drift() {
            self.values.clear();
            self.lengths.clear();
        }
        signal
    }

    /// The number of values before the change, and by how much the mean rose there.
    fn likeliest_change(&self) -> Option<(usize, f64)> {
        let total = self.values.len();
        let margin = self.settings.margin;
        let last = total.checked_sub(margin).filter(|&last| last >= margin)?;
        let bound_of_one = hoeffding_bound(1.0, self.settings.cut);
        let mut sum = 0.0;
        let mut lowest = f64::INFINITY;
        let mut cut = (margin, 0.0);
        for (count, value) in (1..).zip(&self.values) {
            sum += value;
            let limit = (sum + bound_of_one * (count as f64).sqrt()) / count as f64;
            if limit <= lowest && (margin..=last).contains(&count) {
                (lowest, cut) = (limit, (count, sum));
            }
        }
        let (count, before) = cut;
        Some((count, (sum - before) / (total - count) as f64 - before / count as f64))
    }

    fn restore(&mut self) -> Result<()> {
        self.settings.validate()?;
        let counted =
            self.lengths.iter().fold(self.waiting, |sum, &length| sum.saturating_add(length));
        let in_range = self.values.iter().all(|value| (0.0..=1.0).contains(value));
        check_state(in_range && counted == self.values.len(), "a detector's blocks are impossible")
    }
}

impl Detector for Hoeffding {
    /// Collects values, and gives a verdict with the last of each block.
    fn update(&mut self, value: f64) -> Result<Signal> {
        if is_present_fraction(value)? {
            self.push(value, self.settings.block);
        }
        Ok(if self.waiting < self.settings.block { Signal::Stable } else { self.end_block() })
    }

    /// Takes the values as one block, whatever their number.
    fn update_block(&mut self, values: &[f64]) -> Result<Signal> {
        values.iter().try_for_each(|&value| is_present_fraction(value).map(drop))?;
        values
            .iter()
            .filter(|value| !value.is_nan())
            .for_each(|&value| self.push(value, values.len()));
        Ok(if self.waiting == 0 { Signal::Stable } else { self.end_block() })
    }

    fn reset(&mut self) {
        *self = Self::fresh(self.settings.clone());
    }

    fn memory_bytes(&self) -> usize {
        size_of::<Self>()
            + self.values.capacity() * size_of::<f64>()
            + self.lengths.capacity() * size_of::<usize>()
    }

    fn memory_limit(&self, block: usize) -> usize {
        let each =
            block.max(self.settings.block).saturating_add(2).saturating_mul(size_of::<f64>());
        each.saturating_mul(self.settings.window_blocks + 2).saturating_add(size_of::<Self>())
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use rand::RngExt;

    use super::*;

    fn relaxed() -> Hoeffding {
        Hoeffding::new(HoeffdingSettings::default().ramp(0.0)).unwrap()
    }

    #[test]
    fn worked_example() {
        let rarity = 1.0 / 400.0 + 1.0 / 100.0;
        assert_abs_diff_eq!(
            [0.09, 0.1].map(|level| hoeffding_bound(rarity, level))[..],
            [0.122677, 0.119963],
            epsilon = 1e-6
        );
        for (ones, rise, expected) in
            [(21, 0.11, Signal::Stable), (22, 0.12, Signal::Warning), (23, 0.13, Signal::RISE)]
        {
            let is_one = |index| if index < 400 { index % 10 == 0 } else { index < 400 + ones };
            let values: Vec<f64> = (0..500).map(is_one).map(f64::from).collect();
            let (cut, found) = Hoeffding { values: values.clone().into(), ..relaxed() }
                .likeliest_change()
                .unwrap();
            assert_abs_diff_eq!([cut as f64, found][..], [400.0, rise], epsilon = 1e-9);
            assert_eq!(relaxed().update_block(&values).unwrap(), expected);
            // At the first block the levels are still strict.
            assert_eq!(Hoeffding::default().update_block(&values).unwrap(), Signal::Stable);
        }
    }

    #[test]
    fn alarm_rates_are_as_documented() {
        let mut rng = stream::seeded_rng(1);
        let mut alarm_rate = |early, late| {
            let alarms = (0..600).filter(|_| {
                let errors: Vec<f64> = (0..2000)
                    .map(|row| f64::from(rng.random_bool(if row < 1500 { early } else { late })))
                    .collect();
                relaxed().update_block(&errors).unwrap().is_drift()
            });
            alarms.count() as f64 / 600.0
        };
        let rates = [alarm_rate(0.1, 0.1), alarm_rate(0.3, 0.3), alarm_rate(0.1, 0.2)];
        assert_abs_diff_eq!(rates[..], [0.005, 0.12, 0.99], epsilon = 0.04);
    }

    #[test]
    fn old_blocks_leave_the_window() {
        let mut detector = relaxed();
        (0..100)
            .for_each(|_| assert_eq!(detector.update_block(&[0.0; 500]).unwrap(), Signal::Stable));
        assert!(
            detector.values.len() == 10_000
                && detector.memory_bytes() <= detector.memory_limit(500)
        );
    }
}
