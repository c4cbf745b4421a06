//! Several models over several data sets, by their ranks.

use statrs::distribution::{ChiSquared, Continuous, ContinuousCDF, Normal};
use stream::Result;
use stream::settings::{OPEN_UNIT, check_range};

use crate::{TestResult, ratio};

/// Each value's rank from 1 for the least. Equal values share the mean of their ranks.
pub(crate) fn mean_ranks(values: &[f64]) -> Vec<f64> {
    let mut order = Vec::from_iter(0..values.len());
    let mut ranks = values.to_vec();
    let mut below = 0;
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    for equal in order.chunk_by(|&a, &b| values[a] == values[b]) {
        equal.iter().for_each(|&index| ranks[index] = (2 * below + equal.len() + 1) as f64 / 2.0);
        below += equal.len();
    }
    ranks
}

/// The sum of t³ - t over the groups of t equal ranks, which is what ties take from 12 times their scatter.
pub(crate) fn tie_sum(ranks: &[f64]) -> f64 {
    let shortfalls =
        ranks.iter().zip(1_u32..).map(|(rank, plain)| f64::from(plain).powi(2) - rank * rank);
    12.0 * shortfalls.sum::<f64>()
}

/// Friedman's test of whether some models differ, with Nemenyi's test of which.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Friedman {
    /// Each model's mean rank, where 1 is the highest score.
    pub mean_ranks: Vec<f64>,
    /// The chi-squared test, corrected for ties.
    pub test: TestResult,
    sets: usize,
}

impl Friedman {
    /// Takes each data set's scores, model by model. Undefined unless there is a set, all have a number
    /// for each of the same models, and those are at least two.
    pub fn of(scores: &[impl AsRef<[f64]>]) -> Option<Self> {
        let models = scores.first()?.as_ref().len();
        let sets = scores.len() as f64;
        let mut means = vec![0.0; models];
        let mut ties = 0.0;
        let k = models as f64;
        for set in scores.iter().map(AsRef::as_ref) {
            (set.len() == models && !set.iter().any(|score| score.is_nan())).then_some(())?;
            let ranks = mean_ranks(set);
            ties += tie_sum(&ranks);
            means.iter_mut().zip(ranks).for_each(|(mean, rank)| *mean += (k + 1.0 - rank) / sets);
        }
        let scatter: f64 = means.iter().map(|mean| (mean - (k + 1.0) / 2.0).powi(2)).sum();
        let variance = (k * (k + 1.0) - ties / (sets * (k - 1.0))) / (12.0 * sets);
        let statistic = ratio(scatter, variance).unwrap_or(0.0);
        let p = ChiSquared::new(k - 1.0).ok()?.sf(statistic);
        Some(Self {
            mean_ranks: means,
            test: TestResult { statistic, p_value: p },
            sets: scores.len(),
        })
    }

    /// Two models differ at this significance level if their mean ranks lie further apart than this.
    /// Fails on a level that is not between 0 and 1.
    pub fn critical_difference(&self, level: f64) -> Result<f64> {
        check_range("level", level, OPEN_UNIT)?;
        let k = self.mean_ranks.len() as f64;
        let normal = Normal::standard();
        // The chance that k normal values span at most `range`, summed over where the least of them lies.
        let within = |range: f64| {
            let density =
                |z: f64| normal.pdf(z) * (normal.cdf(z + range) - normal.cdf(z)).powf(k - 1.0);
            k * (-200..=200).map(|step| density(f64::from(step) / 20.0)).sum::<f64>() / 20.0
        };
        let [_, range] = (0..40).fold([0.0, 20.0], |[low, high], _| {
            let middle = (low + high) / 2.0;
            if within(middle) < 1.0 - level { [middle, high] } else { [low, middle] }
        });
        Ok(range * (k * (k + 1.0) / (12.0 * self.sets as f64)).sqrt())
    }
}
