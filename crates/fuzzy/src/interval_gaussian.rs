//! The interval type-2 multivariate Gaussian set.

use stream::settings::{NON_NEGATIVE, check_range};
use stream::{Result, check_complete, grow_exactly, heap_bytes, widen_rows};

stream::stored! {
    /// A Gaussian bell whose centre is uncertain.
    ///
    /// Its inverse covariance is `BᵀB` for a square factor `B`. Along each row of `B` the centre may
    /// lie up to `uncertainty` to either side: the upper membership takes the nearest such centre and
    /// the lower the farthest. With no uncertainty it is an ordinary, type-1 Gaussian.
    #[derive(Clone, Debug, PartialEq)]
    pub struct IntervalGaussian {
        centre: Vec<f64>,
        factor: Vec<f64>,
        uncertainty: f64,
    }
    transient {
        half_widths: Vec<f64>,
    }
}

impl IntervalGaussian {
    /// `factor` is `B`, row by row. Fails unless it is square, and every number finite.
    pub fn new(centre: Vec<f64>, factor: Vec<f64>, uncertainty: f64) -> Result<Self> {
        let mut set = Self { centre, factor, uncertainty, half_widths: Vec::new() };
        set.restore().map(|()| set)
    }

    /// The heap bytes that a set of this width takes.
    pub fn bytes_for(width: usize) -> usize {
        width.saturating_mul(width + 2).saturating_mul(size_of::<f64>())
    }

    /// The scratch space that [`log_memberships`](Self::log_memberships) needs for any number of points.
    pub fn scratch_for(width: usize) -> usize {
        kernels::LANES * width
    }

    /// The centre.
    pub fn centre(&self) -> &[f64] {
        &self.centre
    }

    /// Moves the set and keeps its shape. Fails on a bad point.
    pub fn move_to(&mut self, centre: &[f64]) -> Result<()> {
        check_complete(centre, self.centre.len())?;
        self.centre.copy_from_slice(centre);
        Ok(())
    }

    /// Adds features up to this width, of which any value belongs to the set.
    pub fn widen(&mut self, width: usize) {
        let before = self.centre.len();
        if width > before {
            self.factor = widen_rows(&self.factor, before, width);
            grow_exactly(&mut self.factor, width * width, 0.0);
            grow_exactly(&mut self.centre, width, 0.0);
            self.measure();
        }
    }

    /// Replaces each entry of the factor, row by row, without allocating. Fails, and leaves the set
    /// unusable, on a number that is not finite.
    pub fn reshape(&mut self, entry: impl FnMut() -> f64) -> Result<()> {
        self.factor.fill_with(entry);
        self.restore()
    }

    /// The logarithms of a point's lower and upper membership. It allocates. Fails on a bad point.
    pub fn log_membership(&self, x: &[f64]) -> Result<[f64; 2]> {
        check_complete(x, self.centre.len())?;
        let mut bounds = [0.0; 2];
        self.log_memberships(x, &mut bounds, &mut vec![0.0; Self::scratch_for(x.len())]);
        Ok(bounds)
    }

    /// The same for many checked points, given feature by feature, to the same bits.
    ///
    /// `bounds` gets all the lower logarithms and then all the upper ones, so it is twice as long as
    /// there are points. Panics on other lengths, or on less [scratch space](Self::scratch_for).
    #[inline]
    pub fn log_memberships(&self, columns: &[f64], bounds: &mut [f64], scratch: &mut [f64]) {
        let (lower, upper) = bounds.split_at_mut(bounds.len() / 2);
        let set = [&self.centre[..], &self.factor, &self.half_widths];
        kernels::interval_distances(set, columns, [lower, upper], scratch);
        bounds.iter_mut().for_each(|bound| *bound *= -0.5);
    }

    /// The bytes held on the heap.
    pub fn heap_bytes(&self) -> usize {
        heap_bytes(&self.centre) + heap_bytes(&self.factor) + heap_bytes(&self.half_widths)
    }

    fn restore(&mut self) -> Result<()> {
        let width = self.centre.len();
        check_range("uncertainty", self.uncertainty, NON_NEGATIVE)?;
        check_complete(&self.centre, width)?;
        let sound = |entry: &f64| entry.abs() <= stream::MAX_MAGNITUDE;
        if self.factor.len() != width * width || !self.factor.iter().all(sound) {
            return Err(stream::Error::setting("factor", "square and finite", "another"));
        }
        self.measure();
        Ok(())
    }

    fn measure(&mut self) {
        let width = self.centre.len();
        let half_width = |row: &[f64]| self.uncertainty * kernels::dot(row, row).sqrt();
        self.half_widths.clear();
        self.half_widths.reserve_exact(width);
        self.half_widths.extend(self.factor.chunks(width.max(1)).map(half_width));
    }
}
