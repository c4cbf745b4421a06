//! Least squares on the latest rows, solved afresh now and then.

use nalgebra::{DMatrix, DMatrixViewMut};
use stream::settings::check_range;
use stream::{MAX_CLASSES, Result, check_parameters, check_state, grow_exactly, heap_bytes};

/// Fewest rows between two solutions; wider rows wait longer, so that a row's cost stays quadratic.
const LEAST_PERIOD: usize = 32;
const PENALTY: f64 = 1.0;

stream::stored! {
    /// Ridge regression of each class's indicator on standardised inputs, with a fading memory.
    ///
    /// Unlike gradient descent, it is not slowed by inputs that are correlated. It is a building block:
    /// it has no bias, and panics on a row of another width.
    #[derive(Clone, Debug)]
    pub struct Ridge {
        width: usize,
        memory: u32,
        /// The sum of each row's outer product with itself.
        products: Vec<f64>,
        /// The sum of each class's rows, class by class.
        sums: Vec<f64>,
        weights: Vec<f64>,
        unsolved: usize,
    }
    transient {
        factor: Vec<f64>,
    }
}

impl Ridge {
    /// A model for rows of `width` values that remembers about `memory` of them. Fails on a size that
    /// is 0 or absurd.
    pub fn new(width: usize, memory: u32) -> Result<Self> {
        check_sizes(width, memory)?;
        let products = vec![0.0; width * width];
        let sums = Vec::new();
        let weights = Vec::new();
        let factor = Vec::new();
        Ok(Self { width, memory, products, sums, weights, unsolved: 0, factor })
    }

    /// Makes it as it was when new.
    pub fn forget(&mut self) {
        self.products.fill(0.0);
        self.sums.clear();
        self.weights.clear();
        self.unsolved = 0;
    }

    /// The most heap bytes that it takes.
    pub fn bytes_for(width: usize, classes: usize) -> usize {
        2 * width * (width + classes) * size_of::<f64>()
    }

    /// The number of values in a row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// One more than the highest class learned.
    pub fn n_classes(&self) -> usize {
        self.sums.len() / self.width
    }

    /// Each output's weights; none before the first row.
    #[inline]
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// Writes a score for each class so far: near 1 for the right class, and near 0 for the others.
    #[inline]
    pub fn scores(&self, x: &[f64], out: &mut [f64]) {
        kernels::dot_rows(&self.weights, x, out);
    }

    /// Learns a row of moderate values.
    #[inline]
    pub fn learn(&mut self, x: &[f64], class: usize) {
        if class >= self.n_classes() {
            grow_exactly(&mut self.sums, (class + 1) * self.width, 0.0);
            grow_exactly(&mut self.weights, self.sums.len(), 0.0);
        }
        kernels::add_outer(&mut self.products, x, x);
        kernels::add_scaled(&mut self.sums[class * self.width..][..self.width], 1.0, x);
        self.count_row();
    }

    /// Learns a row whose one output is a number. To weigh it, multiply both by the root of the weight.
    #[inline]
    pub fn learn_number(&mut self, x: &[f64], target: f64) {
        grow_exactly(&mut self.sums, self.width, 0.0);
        grow_exactly(&mut self.weights, self.width, 0.0);
        kernels::add_outer(&mut self.products, x, x);
        kernels::add_scaled(&mut self.sums[..self.width], target, x);
        self.count_row();
    }

    #[inline]
    fn count_row(&mut self) {
        self.unsolved += 1;
        if self.unsolved >= LEAST_PERIOD.max(2 * self.width) {
            self.solve();
        }
    }

    fn solve(&mut self) {
        self.factor.clone_from(&self.products);
        solve_penalised((&mut self.factor, self.width), PENALTY, &self.sums, &mut self.weights);
        let kept =
            kernels::exp(-(std::mem::take(&mut self.unsolved) as f64) / f64::from(self.memory));
        // A sum is dropped before it becomes subnormal, which would be slow.
        let fade = |sum: &mut f64| *sum = if sum.abs() > 1e-100 { *sum * kept } else { 0.0 };
        self.products.iter_mut().chain(&mut self.sums).for_each(fade);
    }

    /// The bytes held on the heap.
    pub fn heap_bytes(&self) -> usize {
        [&self.products, &self.sums, &self.weights, &self.factor].map(heap_bytes).iter().sum()
    }

    fn restore(&mut self) -> Result<()> {
        check_sizes(self.width, self.memory)?;
        check_state(
            self.n_classes() <= MAX_CLASSES && self.unsolved < 1 << 20,
            "a ridge regression is miscounted",
        )?;
        check_parameters(&self.products, self.width * self.width)?;
        check_parameters(&self.sums, self.n_classes() * self.width)?;
        check_parameters(&self.weights, self.sums.len())
    }
}

/// Solves the normal equations for each output's `sums`, and uses up the `products`. If rounding has made
/// them unsolvable, the weights stay as they are.
pub(crate) fn solve_penalised(
    (products, width): (&mut Vec<f64>, usize),
    penalty: f64,
    sums: &[f64],
    weights: &mut [f64],
) {
    products.iter_mut().step_by(width + 1).for_each(|square| *square += penalty);
    if let Some(factor) = DMatrix::from_vec(width, width, std::mem::take(products)).cholesky() {
        weights.copy_from_slice(sums);
        factor.solve_mut(&mut DMatrixViewMut::from_slice(weights, width, sums.len() / width));
        *products = factor.unpack_dirty().data.into();
    }
}

fn check_sizes(width: usize, memory: u32) -> Result<()> {
    check_range("width", width, 1..=4096).and(check_range("memory", memory, 1..))
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn it_solves_the_penalised_normal_equations() {
        let mut ridge = Ridge::new(2, 1000).unwrap();
        (0..32).for_each(|row| ridge.learn(&[1.0, (row % 2) as f64], row % 2));
        // The matrix is [[33, 16], [16, 17]], and the classes' sums are (16, 0) and (16, 16).
        let mut scores = [0.0; 2];
        ridge.scores(&[1.0, 1.0], &mut scores);
        assert_abs_diff_eq!(scores[..], [16.0 / 305.0, 288.0 / 305.0], epsilon = 1e-12);
    }

    #[test]
    fn it_forgets_a_concept_that_has_ended() {
        let mut ridge = Ridge::new(2, 50).unwrap();
        (0..2200).for_each(|row| ridge.learn(&[1.0, (row % 2) as f64], (row + row / 2000) % 2));
        let mut scores = [0.0; 2];
        ridge.scores(&[1.0, 1.0], &mut scores);
        assert!(scores[0] > 0.8, "{scores:?}");
    }
}
