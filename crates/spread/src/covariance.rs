//! How features vary together.

use stream::{Result, Rows, check_parameters, check_state, heap_bytes};

/// The population variances and covariance of two equally long series.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Joint {
    /// The variance of each.
    pub variances: [f64; 2],
    /// Their covariance.
    pub covariance: f64,
}

impl Joint {
    /// Measures two series. Values beyond the shorter are left out.
    pub fn of(a: &[f64], b: &[f64]) -> Self {
        let pairs = || a.iter().zip(b);
        let count = pairs().len().max(1) as f64;
        let means = pairs().fold([0.0; 2], |[x, y], (a, b)| [x + a, y + b]).map(|sum| sum / count);
        let gaps = pairs().map(|(a, b)| (a - means[0], b - means[1]));
        let sums = gaps.fold([0.0; 3], |[x, y, xy], (a, b)| [x + a * a, y + b * b, xy + a * b]);
        Self { variances: [sums[0] / count, sums[1] / count], covariance: sums[2] / count }
    }

    /// Pearson's correlation; 0 if either series is constant.
    pub fn correlation(&self) -> f64 {
        let spread = self.variances[0].sqrt() * self.variances[1].sqrt();
        if spread > 0.0 { (self.covariance / spread).clamp(-1.0, 1.0) } else { 0.0 }
    }
}

stream::stored! {
    /// The mean and the covariance matrix of all the complete rows so far.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Covariance {
        count: f64,
        means: Vec<f64>,
        /// Sums of products of distances from the mean: the lower triangle, row by row.
        scatter: Vec<f64>,
    }
}

fn triangle(rows: usize) -> usize {
    rows * (rows + 1) / 2
}

impl Covariance {
    /// The statistics of no rows.
    pub fn new(width: usize) -> Self {
        Self { count: 0.0, means: vec![0.0; width], scatter: vec![0.0; triangle(width)] }
    }

    /// The heap bytes that it takes for this width.
    pub fn bytes_for(width: usize) -> usize {
        (width + triangle(width)) * size_of::<f64>()
    }

    /// Adds checked rows of its width, by Welford's update.
    pub fn add_rows<'a>(&mut self, rows: impl IntoIterator<Item = &'a [f64]>) {
        let mut gaps = vec![0.0; self.means.len()];
        for x in rows {
            self.count += 1.0;
            let share = 1.0 / self.count;
            for ((gap, mean), value) in gaps.iter_mut().zip(&mut self.means).zip(x) {
                *gap = value - *mean;
                *mean += *gap * share;
            }
            let mut rest = &mut self.scatter[..];
            for (feature, gap) in gaps.iter().enumerate() {
                let (row, weighted);
                ((row, rest), weighted) = (rest.split_at_mut(feature + 1), gap * (1.0 - share));
                row.iter_mut().zip(&gaps).for_each(|(sum, other)| *sum += weighted * other);
            }
        }
    }

    /// Adds a feature that has had this value in every row so far.
    pub fn add_feature(&mut self, value: f64) {
        let width = self.means.len() + 1;
        stream::grow_exactly(&mut self.means, width, value);
        stream::grow_exactly(&mut self.scatter, triangle(width), 0.0);
    }

    /// The number of rows.
    pub fn count(&self) -> f64 {
        self.count
    }

    /// The mean of each feature.
    pub fn means(&self) -> &[f64] {
        &self.means
    }

    /// The population covariance of two features. Panics if either is not there.
    pub fn between(&self, a: usize, b: usize) -> f64 {
        self.scatter[triangle(a.max(b)) + a.min(b)] / self.count.max(1.0)
    }

    /// The variances and the covariance of two features. Panics if either is not there.
    pub fn joint(&self, a: usize, b: usize) -> Joint {
        Joint {
            variances: [self.between(a, a), self.between(b, b)],
            covariance: self.between(a, b),
        }
    }

    /// A feature's deviation; `None` if it is so small beside the mean as to be rounding error.
    /// Panics if it is not there.
    pub fn spread(&self, feature: usize) -> Option<f64> {
        let deviation = self.between(feature, feature).sqrt();
        stream::is_spread(deviation, self.means[feature]).then_some(deviation)
    }

    /// The bytes held on the heap.
    pub fn heap_bytes(&self) -> usize {
        heap_bytes(&self.means) + heap_bytes(&self.scatter)
    }

    fn restore(&mut self) -> Result<()> {
        check_parameters(&self.means, self.means.len())?;
        check_parameters(&self.scatter, triangle(self.means.len()))?;
        check_state((0.0..f64::INFINITY).contains(&self.count), "a count of rows is impossible")
    }
}

impl From<Rows<'_>> for Covariance {
    fn from(rows: Rows<'_>) -> Self {
        let mut covariance = Self::new(rows.width());
        covariance.add_rows(rows.iter());
        covariance
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[test]
    fn running_and_direct_covariances_agree() {
        let a = [1e6 + 1.0, 1e6 + 2.0, 1e6 + 6.0];
        let b = [4.0, 0.0, -1.0];
        let values: Vec<f64> = (0..3).flat_map(|row| [a[row], 7.0, b[row]]).collect();
        let running = Covariance::from(Rows::new(&values, 3).unwrap());
        for joint in [running.joint(0, 2), Joint::of(&a, &b)] {
            assert_relative_eq!(joint.variances[..], [14.0 / 3.0; 2], epsilon = 1e-9);
            assert_relative_eq!(joint.correlation(), -11.0 / 14.0, epsilon = 1e-9);
        }
        assert_eq!((running.spread(1), running.joint(1, 2).correlation()), (None, 0.0));
    }
}
