//! Kernel fuzzy c-means, and k-means beside it.

use serde::{Deserialize, Serialize};
use stream::settings::{POSITIVE, check_range};
use stream::{Batch, Centres, Error, Moments, Result, Rng, check_complete};

const MOST_ROUNDS: usize = 20;
/// The rounds end once no coordinate moves this far, so points should be spread over a unit or more.
const SETTLED: f64 = 1e-3;

/// Finds the centres of points, each of which comes with a positive weight.
pub trait Clusterer: Send + Sync {
    /// Moves `centres` from where they start. Fails on a bad point or weight.
    fn refine(&self, points: &Batch<f64>, centres: &mut Centres) -> Result<()>;

    /// Finds `count` centres, starting from points drawn at random; if there are no more points than
    /// that, they are the centres.
    fn cluster(&self, points: &Batch<f64>, count: usize, rng: &mut Rng) -> Result<Centres> {
        let rows = points.rows();
        if rows.len() <= count {
            return Centres::at(rows.width(), rows.iter());
        }
        let starts = stream::draw_distinct(rng, rows.len(), count);
        let mut centres = Centres::at(rows.width(), starts.into_iter().map(|row| rows.row(row)))?;
        self.refine(points, &mut centres).map(|()| centres)
    }
}

/// The built-in clusterers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Clustering {
    /// Kernel fuzzy c-means, with fuzzifier 2 and a Gaussian kernel as wide as the points' total
    /// variance. A far outlier hardly pulls on a centre.
    #[default]
    Kfcm,
    /// K-means.
    Kmeans,
}

impl Clustering {
    /// Each point's membership in each cluster, point by point. Fails on a bad point or weight.
    pub fn memberships(self, points: &Batch<f64>, centres: &Centres) -> Result<Vec<f64>> {
        let mut kernel = Vec::new();
        let mut memberships = Vec::new();
        self.assign(
            points,
            centres,
            total_variance(points, centres)?,
            [&mut kernel, &mut memberships],
        );
        Ok(memberships)
    }

    /// Writes the kernel's value and the membership for each point and centre.
    fn assign(
        self,
        points: &Batch<f64>,
        centres: &Centres,
        variance: f64,
        [kernel, memberships]: [&mut Vec<f64>; 2],
    ) {
        let count = centres.rows().len();
        kernel.clear();
        memberships.clear();
        if self == Self::Kmeans {
            kernel.resize(points.len() * count, 1.0);
            let nearest = points.rows().iter().map(|x| centres.nearest(x));
            return memberships
                .extend(nearest.flat_map(|nearest| {
                    (0..count).map(move |centre| f64::from(centre == nearest))
                }));
        }
        kernel.reserve(points.len() * count);
        points.rows().iter().for_each(|x| {
            kernel.extend(centres.rows().squared_distances(x).map(|distance| -distance / variance))
        });
        kernels::exp_all(kernel);
        memberships.extend(kernel.iter().map(|kernel| (1.0 - kernel).max(1e-12).recip()));
        for point in memberships.chunks_exact_mut(count) {
            let total: f64 = point.iter().sum();
            point.iter_mut().for_each(|membership| *membership /= total);
        }
    }

    fn run(self, points: &Batch<f64>, centres: &mut Centres, rounds: usize) -> Result<()> {
        let variance = total_variance(points, centres)?;
        let count = centres.rows().len();
        let mut kernel = Vec::new();
        let mut memberships = Vec::new();
        for _ in 0..rounds {
            self.assign(points, centres, variance, [&mut kernel, &mut memberships]);
            kernel
                .iter_mut()
                .zip(&memberships)
                .for_each(|(pull, membership)| *pull *= membership * membership);
            let pull = |centre, point| points.labels()[point] * kernel[point * count + centre];
            if centres.move_to_means(points.rows(), pull) < SETTLED {
                break;
            }
        }
        Ok(())
    }
}

impl Clusterer for Clustering {
    fn refine(&self, points: &Batch<f64>, centres: &mut Centres) -> Result<()> {
        self.run(points, centres, MOST_ROUNDS)
    }
}

/// The sum of the features' variances, once the points are known to be sound.
fn total_variance(points: &Batch<f64>, centres: &Centres) -> Result<f64> {
    let width = centres.rows().width();
    check_range("centres", centres.rows().len(), 1..)?;
    if points.rows().width() != width {
        return Err(Error::WrongWidth { expected: width, found: points.rows().width() });
    }
    points.iter().try_for_each(|(x, weight)| {
        check_complete(x, width).and(check_range("weight", weight, POSITIVE))
    })?;
    let variance = |feature: usize| {
        let mut moments = Moments::default();
        points.iter().for_each(|(x, weight)| moments.add_weighted(x[feature], weight));
        moments.variance()
    };
    Ok((0..width).map(variance).sum::<f64>().max(f64::MIN_POSITIVE))
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn kernel_fcm_matches_the_worked_example() {
        let points = Batch::from_columns(&[0.0, 1.0, 3.0, 4.0], &[2.0, 1.0, 1.0, 1.0]).unwrap();
        let after = |method: Clustering, rounds| {
            let mut centres = Centres::at(1, [&[0.0][..], &[3.0]]).unwrap();
            assert_abs_diff_eq!(total_variance(&points, &centres).unwrap(), 2.64, epsilon = 1e-12);
            method.run(&points, &mut centres, rounds).map(|()| centres).unwrap()
        };
        assert_abs_diff_eq!(
            after(Clustering::Kfcm, 1).rows().values(),
            &[0.148172, 3.253912][..],
            epsilon = 1e-6
        );
        let centres = after(Clustering::Kfcm, MOST_ROUNDS);
        assert_abs_diff_eq!(centres.rows().values(), &[0.217355, 3.492555][..], epsilon = 1e-6);
        assert!(centres.rows().iter().map(|centre| points.rows().nearest(centre)).eq([0, 2]));
        let memberships = Clustering::Kfcm.memberships(&points, &centres).unwrap();
        assert!(memberships[0] > 0.9 && memberships[7] > 0.9);
        assert_abs_diff_eq!(
            after(Clustering::Kmeans, MOST_ROUNDS).rows().values(),
            &[1.0 / 3.0, 3.5][..]
        );
    }
}
