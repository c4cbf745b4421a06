//! A mean and deviation that survive a wild value, and a change of unit.

use serde::{Deserialize, Serialize};
use stream::Moments;

/// A value counts as no further from the mean than so many deviations, once there have been so many.
const MOST_DEVIATIONS: f64 = 10.0;
const FEWEST_TO_CUT: f64 = 8.0;
/// The values are reviewed in spells of this length.
const SPELL: f64 = 64.0;
/// The scale has fallen if a spell's steps from value to value are so many times smaller than usual. Its
/// deviation would not tell, because that of a slow trend is small too.
const FALL: f64 = 40.0;

/// The running mean and deviation of one feature. They start again from the latest values if most of those
/// are far away, or if they have become far finer.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RobustMoments {
    usual: Moments,
    /// The sum of the steps in a spell, lately.
    usual_travel: f64,
    last: f64,
    spell: Moments,
    travel: f64,
    /// The values of this spell that were cut off.
    strays: f64,
}

impl RobustMoments {
    /// Those of a value that has come so many times.
    pub fn of_constant(value: f64, times: f64) -> Self {
        let mut usual = Moments::of(value);
        usual.fade(times);
        Self { usual, last: value, ..Self::default() }
    }

    /// Adds a checked value. The moments remember about `memory` of them.
    #[inline]
    pub fn add(&mut self, value: f64, memory: f64) {
        let mut cut = value;
        let gap = value - self.usual.mean();
        let most_square = MOST_DEVIATIONS * MOST_DEVIATIONS * self.usual.variance();
        if gap * gap > most_square && most_square > 0.0 && self.usual.weight() >= FEWEST_TO_CUT {
            cut = self.usual.mean() + most_square.sqrt().copysign(gap);
            self.strays += 1.0;
        }
        if self.usual.weight() > 0.0 {
            self.travel += (cut - self.last).abs();
        }
        self.last = cut;
        self.usual.add_within(cut, memory);
        self.spell.add(value);
        if self.spell.weight() >= SPELL {
            self.review();
        }
    }

    fn review(&mut self) {
        let has_fallen = self.spell.varies() && FALL * self.travel < self.usual_travel;
        if has_fallen || self.strays > SPELL / 2.0 {
            self.usual = self.spell;
            // The spell may have a wild value of its own, and the next will then be far finer.
            self.usual_travel = self.spell.deviation();
            self.last = self.spell.mean();
        } else if self.spell.varies() {
            let is_first = self.usual_travel == 0.0;
            self.usual_travel +=
                if is_first { 1.0 } else { 0.125 } * (self.travel - self.usual_travel);
        }
        self.spell = Moments::default();
        self.travel = 0.0;
        self.strays = 0.0;
    }

    /// The mean.
    #[inline]
    pub fn mean(&self) -> f64 {
        self.usual.mean()
    }

    /// One over the deviation; 0 for a constant.
    #[inline]
    pub fn factor(&self) -> f64 {
        self.usual.spread().map_or(0.0, f64::recip)
    }

    /// Whether a loaded one can be used.
    pub fn is_sound(&self) -> bool {
        let sizes = [self.usual_travel, self.travel, self.strays];
        let places = [self.last, self.mean(), self.spell.mean()];
        sizes.iter().all(|size| (0.0..1e100).contains(size))
            && places.iter().all(|place| place.abs() <= 2.0 * stream::MAX_MAGNITUDE)
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;
    use rand::RngExt;

    use super::*;

    /// The deviation after 600 uniform values that `change` has rewritten, over that of uniform ones.
    fn deviation(change: impl Fn(usize, f64) -> f64) -> f64 {
        let mut rng = stream::seeded_rng(1);
        let mut moments = RobustMoments::default();
        for row in 0..600 {
            moments.add(change(row, rng.random()), f64::INFINITY);
        }
        12.0_f64.sqrt() / moments.factor()
    }

    #[test]
    fn a_wild_value_at_any_row_is_soon_forgotten() {
        for wild in [0, 1, 7, 50, 63, 64, 300] {
            let found = deviation(|row, value| if row == wild { 65_535.0 } else { value });
            assert_relative_eq!(found, 1.0, max_relative = 0.15);
        }
    }

    #[test]
    fn another_unit_or_offset_is_taken_up() {
        for (unit, offset) in [(1e-6, 0.0), (1e6, 0.0), (1.0, 1e6)] {
            let found =
                deviation(|row, value| if row < 200 { value } else { unit * value + offset });
            assert_relative_eq!(found, unit, max_relative = 0.3);
        }
    }

    #[test]
    fn a_trend_keeps_its_whole_range() {
        let mut moments = RobustMoments::default();
        (0..100_000).for_each(|row| moments.add(f64::from(row), f64::INFINITY));
        assert_relative_eq!(moments.mean(), 50_000.0, max_relative = 0.001);
    }
}
