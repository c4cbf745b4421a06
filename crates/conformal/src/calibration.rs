//! How many foreseen sizes an interval must reach to either side.

use serde::{Deserialize, Serialize};

/// Errors are counted in so many bins to either side of 0. The bins are even in `e / (|e| + BEND)`.
const BINS_A_SIDE: usize = 64;
const BEND: f64 = 2.0;

/// Until there are errors, they count as so many rows' worth of the Laplace distribution.
const PRIOR_ROWS: f64 = 4.0;

/// The errors that it remembers.
const MEMORY: f64 = 8000.0;

/// The ends are found again after so many errors, and before that after each.
const PERIOD: u64 = 16;

/// The intervals are stretched or shrunk by at most this factor's logarithm.
const MOST_STRETCH: f64 = 1.5;

/// The errors of the answers in one band of age.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Calibration {
    /// The fading weight of the errors in each bin, from the most negative.
    #[serde(with = "stream::packed")]
    counts: Vec<f64>,
    pub(crate) rows: u64,
    /// The logarithm of the factor by which the misses have had the ends stretched.
    stretch: f64,
    /// The low and the high end, in foreseen sizes from the answer.
    pub(crate) ends: [f64; 2],
}

/// The error at a place among the bins.
fn error_at(place: f64) -> f64 {
    let squashed = (place / BINS_A_SIDE as f64 - 1.0).clamp(-0.999, 0.999);
    BEND * squashed / (1.0 - squashed.abs())
}

impl Calibration {
    pub(crate) const BYTES: usize = size_of::<Self>() + 2 * BINS_A_SIDE * size_of::<f64>();

    /// One for intervals that may `miss` this share of the targets.
    pub(crate) fn new(miss: f64) -> Self {
        let share_below = |place: usize| {
            let error = error_at(place as f64);
            0.5 + 0.5 * (1.0 - kernels::exp(-error.abs())).copysign(error)
        };
        let prior = |bin: usize| PRIOR_ROWS * (share_below(bin + 1) - share_below(bin));
        let counts = (0..2 * BINS_A_SIDE).map(prior).collect();
        let mut calibration = Self { counts, rows: 0, stretch: 0.0, ends: [0.0; 2] };
        calibration.find_ends(miss);
        calibration
    }

    /// Takes an error in foreseen sizes, with its weight.
    #[inline]
    pub(crate) fn add(&mut self, (error, weight): (f64, f64), miss: f64) {
        let place = (1.0 + error / (error.abs() + BEND)) * BINS_A_SIDE as f64;
        self.counts[(place as usize).min(2 * BINS_A_SIDE - 1)] += weight;
        self.rows = self.rows.saturating_add(1);
        if self.rows.is_multiple_of(PERIOD) {
            let kept = 1.0 - PERIOD as f64 / MEMORY;
            self.counts.iter_mut().for_each(|count| *count = (*count * kept).max(1e-30));
        }
        if self.rows < PERIOD || self.rows.is_multiple_of(PERIOD) {
            self.find_ends(miss);
        }
    }

    /// Takes by how much an interval has missed more than it should, as a step of the stretch.
    #[inline]
    pub(crate) fn stretch_by(&mut self, step: f64) {
        self.stretch = (self.stretch + step).clamp(-MOST_STRETCH, MOST_STRETCH);
    }

    fn find_ends(&mut self, miss: f64) {
        let total: f64 = self.counts.iter().sum();
        let [low, high] = [miss / 2.0, 1.0 - miss / 2.0].map(|share| self.quantile(share * total));
        let factor = kernels::exp(self.stretch);
        self.ends = [factor * low.min(0.0), factor * high.max(0.0)];
    }

    /// The error that has so much weight below it.
    fn quantile(&self, mut weight: f64) -> f64 {
        for (bin, &count) in self.counts.iter().enumerate() {
            if weight < count {
                return error_at(bin as f64 + weight / count);
            }
            weight -= count;
        }
        error_at(self.counts.len() as f64)
    }

    pub(crate) fn is_sound(&self) -> bool {
        self.counts.len() == 2 * BINS_A_SIDE
            && self.counts.iter().all(|count| (0.0..1e100).contains(count))
            && self.stretch.abs() <= MOST_STRETCH
            && self.ends.iter().all(|end| end.abs() < 1e6)
    }
}

#[test]
fn without_errors_the_ends_are_those_of_the_laplace_distribution() {
    let [low, high] = Calibration::new(0.1).ends;
    let expected = 10.0_f64.ln();
    assert!((high - expected).abs() < 0.01 && (low + expected).abs() < 0.01, "{low} {high}");
}
