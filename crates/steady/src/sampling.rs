//! Learning only a sample of the rows that held no surprise, such as most of those beside a rare class.
//!
//! A row that is drawn counts for those that are not, so every sum stays right on average.

/// Every one of so many first rows is learned.
const FIRST_ROWS: u64 = 1000;
/// With half of this, a rare class is found measurably less well.
const LEAST_CHANCE: f64 = 0.25;

/// 2^64 over the golden ratio. Its multiples spread evenly, and fall in with no cycle of the rows.
const GOLDEN_STEP: u64 = 0x9e37_79b9_7f4a_7c15;

#[derive(Clone, Copy)]
pub(crate) struct Sampling {
    /// Every row whose error is at least this is learned. Below it, a row's chance falls with its error.
    telling_error: f64,
}

impl Sampling {
    pub(crate) const FOR_TREES: Self = Self { telling_error: 0.125 };
    /// A rare id has so few rows that each of them matters.
    pub(crate) const FOR_LINEAR_MODELS: Self = Self { telling_error: 0.02 };

    /// For how many rows the one with this number counts, if it is drawn. `error` is the probability that was
    /// given to the other classes.
    #[inline]
    pub(crate) fn draw(self, row: u64, error: f64) -> Option<f64> {
        if row <= FIRST_ROWS || error >= self.telling_error {
            return Some(1.0);
        }
        let chance = (error / self.telling_error).max(LEAST_CHANCE);
        let luck = row.wrapping_mul(GOLDEN_STEP) as f64 / u64::MAX as f64;
        (luck < chance).then(|| 1.0 / chance)
    }
}

#[test]
fn each_place_in_a_cycle_of_easy_rows_keeps_its_weight() {
    for (error, chance) in [(0.0, 0.25), (0.05, 0.4), (0.5, 1.0)] {
        for cycle in [1, 2, 4, 7, 24] {
            let rows = (FIRST_ROWS + 1..).step_by(cycle).take(4000);
            let drawn = Vec::from_iter(rows.filter_map(|row| Sampling::FOR_TREES.draw(row, error)));
            approx::assert_relative_eq!(drawn.len() as f64, chance * 4000.0, max_relative = 0.02);
            approx::assert_relative_eq!(drawn.iter().sum::<f64>(), 4000.0, max_relative = 0.02);
        }
    }
}
