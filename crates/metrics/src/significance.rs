//! Whether two models differ by more than chance. Every p-value is two-sided.

use statrs::distribution::{Binomial, ContinuousCDF, DiscreteCDF, Normal, StudentsT};
use stream::Moments;

use crate::ranking::{mean_ranks, tie_sum};
use crate::ratio;

/// Up to this many differences without ties, Wilcoxon's distribution is counted out.
const MOST_EXACT: usize = 50;
/// With fewer blocks, neither their variance nor their correlation can be judged.
const FEWEST_BLOCKS: usize = 6;

/// The outcome of a test.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TestResult {
    /// The test's statistic.
    pub statistic: f64,
    /// The chance of one at least as extreme if nothing differs.
    pub p_value: f64,
}

/// How a statistic that takes whole values becomes a p-value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tail {
    /// By its own distribution.
    Exact,
    /// By the normal or chi-squared distribution.
    Approximate,
    /// The same, with the correction for continuity.
    Corrected,
}

impl Tail {
    /// The deviations by which a count lies from its mean.
    fn deviations(self, gap: f64, variance: f64) -> f64 {
        let gap = gap.abs() - if self == Self::Approximate { 0.0 } else { 0.5 };
        ratio(gap.max(0.0), variance.sqrt()).unwrap_or(0.0)
    }
}

fn beyond(deviations: f64) -> f64 {
    2.0 * Normal::standard().sf(deviations)
}

/// McNemar's test, on the rows that only the first and only the second model got right. The statistic
/// is chi-squared, or for [`Tail::Exact`] the smaller count. It takes the rows to be independent.
pub fn mcnemar(only_first: u64, only_second: u64, tail: Tail) -> TestResult {
    let fewer = only_first.min(only_second);
    let all = only_first.saturating_add(only_second);
    if tail == Tail::Exact {
        let below = Binomial::new(0.5, all).map_or(1.0, |tosses| tosses.cdf(fewer));
        return TestResult { statistic: fewer as f64, p_value: (2.0 * below).min(1.0) };
    }
    let deviations = tail.deviations(all as f64 / 2.0 - fewer as f64, all as f64 / 4.0);
    TestResult { statistic: deviations * deviations, p_value: beyond(deviations) }
}

fn student(mean: f64, variance: f64, freedom: f64) -> Option<TestResult> {
    let curve = StudentsT::new(0.0, 1.0, freedom).ok()?;
    let statistic = if mean == 0.0 { 0.0 } else { mean / variance.sqrt() };
    (!statistic.is_nan())
        .then(|| TestResult { statistic, p_value: 2.0 * curve.sf(statistic.abs()) })
}

/// The paired t-test, on the differences of independent pairs. Undefined for fewer than two, or if one
/// is not finite.
pub fn paired_t(differences: &[f64]) -> Option<TestResult> {
    let all: Moments = differences.iter().copied().collect();
    student(all.mean(), all.sample_variance() / all.weight(), all.weight() - 1.0)
}

/// The t-test on the differences in consecutive blocks of one stream. Undefined for fewer than six, or
/// if one is not finite.
///
/// They count as half as many, or fewer where each resembles the last. If all have one sign, their
/// sizes do not matter, so that a lead which grows or shrinks at a drift is not taken for noise.
/// `other_variance` is that of their mean from chance that the blocks do not show, such as the seed's.
pub fn blocked_t(differences: &[f64], other_variance: f64) -> Option<TestResult> {
    let all: Moments = differences.iter().copied().collect();
    let count = all.weight();
    let mean = all.mean();
    (differences.len() >= FEWEST_BLOCKS && all.variance().is_finite()).then_some(())?;
    let lagged: f64 = differences.windows(2).map(|pair| (pair[0] - mean) * (pair[1] - mean)).sum();
    let measured = ratio(lagged, all.variance() * count).unwrap_or(0.0);
    // A short series understates its correlation by about this much.
    let correlation = (measured + (1.0 + 3.0 * measured) / count).clamp(1.0 / 3.0, 1.0);
    let effective = (count * (1.0 - correlation) / (1.0 + correlation)).max(3.0);
    let is_unanimous = differences.iter().all(|gap| gap * mean > 0.0);
    let own_variance = if is_unanimous { 0.0 } else { all.sample_variance() / effective };
    let freedom = if is_unanimous { count / 2.0 } else { effective } - 1.0;
    // Chance alone gives every block the same sign this often.
    let least = 0.5_f64.powf(count - 1.0);
    student(mean, own_variance + other_variance, freedom)
        .map(|test| TestResult { p_value: test.p_value.max(least), ..test })
}

/// Wilcoxon's signed-rank test, on the differences of independent pairs. The statistic is the smaller
/// rank sum; zeros and NaN are dropped. With ties, or over 50 pairs, [`Tail::Exact`] is [`Tail::Corrected`].
pub fn wilcoxon(differences: &[f64], tail: Tail) -> TestResult {
    let signed = Vec::from_iter(differences.iter().copied().filter(|value| value.abs() > 0.0));
    let ranks = mean_ranks(&Vec::from_iter(signed.iter().map(|value| value.abs())));
    let count = ranks.len() as f64;
    let ties = tie_sum(&ranks);
    let total = count * (count + 1.0) / 2.0;
    let positive: f64 =
        ranks.iter().zip(&signed).map(|(rank, &value)| rank * f64::from(value > 0.0)).sum();
    let statistic = positive.min(total - positive);
    if tail == Tail::Exact && ties == 0.0 && ranks.len() <= MOST_EXACT {
        let mut chances = vec![0.0; statistic as usize + 1];
        chances[0] = 1.0;
        for rank in 1..=ranks.len() {
            for sum in (0..chances.len()).rev() {
                chances[sum] =
                    0.5 * (chances[sum] + sum.checked_sub(rank).map_or(0.0, |rest| chances[rest]));
            }
        }
        return TestResult { statistic, p_value: (2.0 * chances.iter().sum::<f64>()).min(1.0) };
    }
    let variance = total * (2.0 * count + 1.0) / 12.0 - ties / 48.0;
    TestResult { statistic, p_value: beyond(tail.deviations(statistic - total / 2.0, variance)) }
}

/// Holm's correction of p-values for their number. If those below a level are called significant, the
/// chance of any false claim is at most that level. NaN counts as 1.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let p_values = Vec::from_iter(p_values.iter().map(|p_value| p_value.min(1.0)));
    let mut order = Vec::from_iter(0..p_values.len());
    let mut corrected = p_values.clone();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    order.iter().enumerate().fold(0.0_f64, |least, (rank, &index)| {
        corrected[index] = least.max(p_values[index] * (order.len() - rank) as f64).min(1.0);
        corrected[index]
    });
    corrected
}
