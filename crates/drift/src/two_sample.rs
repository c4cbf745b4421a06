//! Whether two samples of rows have the same mean, and the same covariance.

use spread::Covariance;
use statrs::distribution::{ChiSquared, ContinuousCDF, FisherSnedecor};
use stream::{Error, Result};

/// A standardised column whose unexplained variance is no more than this repeats earlier ones.
const LEAST_PIVOT: f64 = 1e-8;

/// The result of one test.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TestResult {
    /// Hotelling's T², or Box's M.
    pub statistic: f64,
    /// The chance of one at least as large if nothing has changed.
    pub p_value: f64,
}

/// Hotelling's and Box's tests, each where the rows suffice for it. Both assume Gaussian rows.
///
/// Features that are constant or that repeat others are left out. One that is constant in both
/// samples, at different values, is a certain change of the mean.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TwoSample {
    /// Hotelling's test of the means, which needs three rows of each sample, and more rows in all
    /// than independent features.
    pub means: Option<TestResult>,
    /// Box's test of the covariances, which needs over twice as many rows of each sample as features.
    pub covariances: Option<TestResult>,
}

impl TwoSample {
    /// Tests two samples. Fails if their rows differ in width.
    pub fn test(first: &Covariance, second: &Covariance) -> Result<Self> {
        let (width, [n1, n2]) = (first.means().len(), [first.count(), second.count()]);
        if second.means().len() != width {
            return Err(Error::WrongWidth { expected: width, found: second.means().len() });
        }
        if n1.min(n2) < 3.0 {
            return Ok(Self::default());
        }
        let freedom = n1 + n2 - 2.0;
        let pooled = |a, b| (n1 * first.between(a, b) + n2 * second.between(a, b)) / freedom;
        let gap = |feature: usize| first.means()[feature] - second.means()[feature];

        let mut columns = Vec::with_capacity(width);
        for feature in 0..width {
            let rounding = 1e-9 * first.means()[feature].abs().max(second.means()[feature].abs());
            let deviation = pooled(feature, feature).sqrt();
            if deviation > rounding.max(1e-150) {
                columns.push(Column { feature, scale: 1.0 / deviation });
            } else if gap(feature).abs() > rounding.max(1e-140) {
                let certain = TestResult { statistic: f64::INFINITY, p_value: 0.0 };
                return Ok(Self { means: Some(certain), covariances: None });
            }
        }
        let factor = Factor::of(&mut columns, pooled);
        let rank = columns.len() as f64;

        let means = (0.0 < rank && rank < freedom).then(|| {
            let gaps = columns.iter().map(|column| gap(column.feature) * column.scale);
            let statistic = n1 * n2 / (n1 + n2) * factor.mahalanobis(gaps);
            let rest = freedom - rank + 1.0;
            let tail = |f: FisherSnedecor| f.sf(statistic * rest / (rank * freedom));
            TestResult { statistic, p_value: FisherSnedecor::new(rank, rest).map_or(1.0, tail) }
        });
        let enough = n1.min(n2) >= 2.0 * rank + 2.0;
        let covariances = enough.then(|| box_m(columns, [first, second], pooled)).flatten();
        Ok(Self { means, covariances })
    }

    /// The p-values of the tests that were run.
    pub fn p_values(self) -> impl Iterator<Item = f64> {
        [self.means, self.covariances].into_iter().flatten().map(|outcome| outcome.p_value)
    }
}

fn box_m(
    mut columns: Vec<Column>,
    samples: [&Covariance; 2],
    pooled: impl Fn(usize, usize) -> f64,
) -> Option<TestResult> {
    let [f1, f2] = samples.map(|sample| sample.count() - 1.0);
    let [first, second] = samples
        .map(|sample| move |a, b| sample.between(a, b) * sample.count() / (sample.count() - 1.0));
    // Dropping columns only raises the later pivots, so what the second pass keeps suits the first.
    Factor::of(&mut columns, first);
    let own = f2 * Factor::of(&mut columns, second).log_determinant
        + f1 * Factor::of(&mut columns, first).log_determinant;
    let statistic = ((f1 + f2) * Factor::of(&mut columns, pooled).log_determinant - own).max(0.0);
    let rank = columns.len() as f64;
    let correction = (1.0 / f1 + 1.0 / f2 - 1.0 / (f1 + f2))
        * (2.0 * rank * rank + 3.0 * rank - 1.0)
        / (6.0 * (rank + 1.0));
    let null = ChiSquared::new(rank * (rank + 1.0) / 2.0).ok()?;
    Some(TestResult { statistic, p_value: null.sf(statistic * (1.0 - correction)) })
}

#[derive(Clone, Copy)]
struct Column {
    feature: usize,
    scale: f64,
}

/// The Cholesky factor of a standardised covariance matrix: its lower triangle, row by row.
struct Factor {
    lower: Vec<f64>,
    log_determinant: f64,
}

impl Factor {
    /// Factors the matrix on `columns`, and removes from them those that repeat earlier ones.
    fn of(columns: &mut Vec<Column>, covariance: impl Fn(usize, usize) -> f64) -> Self {
        let mut factor = Self { lower: Vec::new(), log_determinant: 0.0 };
        let mut kept = 0;
        let mut row = Vec::with_capacity(columns.len());
        for index in 0..columns.len() {
            let column = columns[index];
            let entry = |other: &Column| {
                covariance(column.feature, other.feature) * column.scale * other.scale
            };
            let pivot = entry(&column) - factor.solve(columns[..kept].iter().map(entry), &mut row);
            if pivot > LEAST_PIVOT {
                factor.lower.extend(row.iter().copied().chain([pivot.sqrt()]));
                factor.log_determinant += libm::log(pivot);
                columns[kept] = column;
                kept += 1;
            }
        }
        columns.truncate(kept);
        factor
    }

    /// Solves `lower * solution = right`, and gives the solution's squared length.
    fn solve(&self, right: impl Iterator<Item = f64>, solution: &mut Vec<f64>) -> f64 {
        solution.clear();
        for (index, value) in right.enumerate() {
            let row = &self.lower[index * (index + 1) / 2..][..=index];
            let known: f64 = row.iter().zip(&*solution).map(|(a, b)| a * b).sum();
            solution.push((value - known) / row[index]);
        }
        solution.iter().map(|value| value * value).sum()
    }

    fn mahalanobis(&self, gaps: impl Iterator<Item = f64>) -> f64 {
        self.solve(gaps, &mut Vec::new())
    }
}
