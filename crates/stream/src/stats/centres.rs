//! The means of several groups of points.

use crate::{Batch, Result, Rows, check_parameters};

crate::stored! {
    /// One point for each group, which can be moved to the weighted mean of other points.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Centres {
        points: Batch<()>,
    }
}

impl Centres {
    /// Centres at these points, in order. Fails on a point that does not have `width` values.
    pub fn at<'a>(width: usize, points: impl IntoIterator<Item = &'a [f64]>) -> Result<Self> {
        let points = points.into_iter();
        let mut centres = Batch::with_capacity(width, points.size_hint().0);
        points.into_iter().try_for_each(|point| centres.push(point, ()))?;
        Ok(Self { points: centres })
    }

    /// The centres.
    #[inline]
    pub fn rows(&self) -> Rows<'_> {
        self.points.rows()
    }

    /// The position of the centre nearest to `x`, the lowest on a tie; 0 if there is none.
    #[inline]
    pub fn nearest(&self, x: &[f64]) -> usize {
        self.rows().nearest(x)
    }

    /// Moves each centre to the mean of `points` under `weight(centre, point)`, and gives the
    /// furthest that a coordinate moved. A centre whose weights sum to 0 stays.
    pub fn move_to_means(&mut self, points: Rows<'_>, weight: impl Fn(usize, usize) -> f64) -> f64 {
        let width = self.rows().width();
        let mut furthest = 0.0_f64;
        for index in 0..self.rows().len() {
            let total: f64 = (0..points.len()).map(|point| weight(index, point)).sum();
            if total <= 0.0 {
                continue;
            }
            let centre = &mut self.points.values_mut()[index * width..][..width];
            // A few features at a time, so that the sums need no allocation.
            for (part, centre) in centre.chunks_mut(PART).enumerate() {
                let mut sums = [0.0; PART];
                for (point, x) in points.iter().enumerate() {
                    let weight = weight(index, point);
                    if weight > 0.0 {
                        sums.iter_mut()
                            .zip(&x[part * PART..])
                            .for_each(|(sum, x)| *sum += weight * x);
                    }
                }
                for (coordinate, sum) in centre.iter_mut().zip(sums) {
                    furthest = furthest.max((sum / total - *coordinate).abs());
                    *coordinate = sum / total;
                }
            }
        }
        furthest
    }

    /// The bytes held on the heap.
    pub fn heap_bytes(&self) -> usize {
        self.points.heap_bytes()
    }

    fn restore(&mut self) -> Result<()> {
        check_parameters(self.rows().values(), self.rows().values().len())
    }
}

const PART: usize = 64;
