//! McNemar's test of two classifiers on the same rows, in a sliding window.

use std::collections::VecDeque;

use statrs::distribution::{ContinuousCDF, Normal};
use stream::Result;
use stream::settings::{OPEN_UNIT, check_range};

use crate::ratio;

/// How often two classifiers differ significantly over the last `window` rows.
///
/// With `a` rows that only the first got wrong and `b` that only the second did, the statistic is
/// (a - b)² / (a + b), with no continuity correction. It has no direction. Windows overlap, so the
/// [`share`](Self::share) of significant ones is a description and not itself a p-value.
#[derive(Clone, Debug)]
pub struct SlidingMcNemar {
    window: usize,
    critical: f64,
    /// 1 where only the first was wrong, -1 where only the second was.
    recent: VecDeque<i8>,
    balance: i64,
    disagreements: i64,
    windows: u64,
    significant: u64,
}

impl SlidingMcNemar {
    /// A test at significance `level`, such as 0.05. Fails on an empty window or an impossible level.
    pub fn new(window: usize, level: f64) -> Result<Self> {
        check_range("window", window, 1..)?;
        check_range("level", level, OPEN_UNIT)?;
        // Chi-squared with one degree of freedom is the square of a standard normal.
        let critical = Normal::standard().inverse_cdf(level / 2.0).powi(2);
        let recent = VecDeque::new();
        Ok(Self {
            window,
            critical,
            recent,
            balance: 0,
            disagreements: 0,
            windows: 0,
            significant: 0,
        })
    }

    /// Takes one row, and gives the statistic of the window that it ends, once that is full.
    pub fn record(&mut self, first_right: bool, second_right: bool) -> Option<f64> {
        let entering = i8::from(second_right) - i8::from(first_right);
        let full = self.recent.len() == self.window;
        let leaving = self.recent.pop_front_if(|_| full).unwrap_or(0);
        self.recent.push_back(entering);
        self.balance += i64::from(entering - leaving);
        self.disagreements += i64::from(entering.abs() - leaving.abs());
        if self.recent.len() < self.window {
            return None;
        }
        let statistic =
            ratio((self.balance as f64).powi(2), self.disagreements as f64).unwrap_or(0.0);
        self.windows += 1;
        self.significant += u64::from(statistic > self.critical);
        Some(statistic)
    }

    /// The share of full windows so far in which the two differed significantly.
    pub fn share(&self) -> Option<f64> {
        ratio(self.significant as f64, self.windows as f64)
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn worked_example() {
        let mut test = SlidingMcNemar::new(5, 0.05).unwrap();
        assert_abs_diff_eq!(test.critical, 3.841459, epsilon = 1e-6);
        assert_eq!(test.share(), None);
        let a = (false, true);
        let b = (true, false);
        let statistics =
            [a, a, a, a, (true, true), b].map(|(first, second)| test.record(first, second));
        assert_eq!(statistics, [None, None, None, None, Some(4.0), Some(1.0)]);
        assert_eq!(test.share(), Some(0.5));
    }
}
