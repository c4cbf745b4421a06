//! From rows to outputs. Blocks hold one feature, node or class after another, so that the arithmetic
//! runs across rows; a single row is a block of one, and gives the same bits.

use fuzzy::IntervalGaussian;
use ndarray::{Array2, ArrayView2};
use stream::{Error, Result, check_complete};

use super::{Escn, terms_for};

/// Writes the local models' terms for a block of `rows` rows.
#[inline]
pub(super) fn expand(columns: &[f64], rows: usize, terms: &mut [f64]) {
    let (ones, pairs) = terms.split_at_mut(rows);
    ones.fill(1.0);
    for (pair, column) in pairs.chunks_exact_mut(2 * rows).zip(columns.chunks_exact(rows)) {
        let (first, second) = pair.split_at_mut(rows);
        for ((first, second), &value) in first.iter_mut().zip(second).zip(column) {
            (*first, *second) = (value, 2.0 * value * value - 1.0);
        }
    }
}

impl Escn {
    /// The scratch space that [`outputs_into`](Self::outputs_into) needs for so many rows.
    pub fn scratch_for(rows: usize, [width, classes, nodes]: [usize; 3]) -> usize {
        rows.saturating_mul(3 * nodes + terms_for(width) + classes)
            .saturating_add(IntervalGaussian::scratch_for(width))
    }

    pub(super) fn check_input(&self, x: &[f64]) -> Result<()> {
        check_complete(x, self.width())?;
        let Some(&value) = x.iter().find(|value| value.abs() > Self::MAX_INPUT) else {
            return Ok(());
        };
        Err(Error::InvalidValue {
            what: "an input of eSCN",
            expected: "scaled to about ±1, and within ±100",
            value,
        })
    }

    /// A score for each class and row of `x`, near 1 for the row's class and near 0 for the others.
    /// Fails on a wrong width, or a missing or unscaled value.
    pub fn outputs(&self, x: ArrayView2<'_, f64>) -> Result<Array2<f64>> {
        x.outer_iter().try_for_each(|row| self.check_input(&row.to_vec()))?;
        let rows = x.nrows();
        let columns = x.t().iter().copied().collect::<Vec<_>>();
        let mut outputs = vec![0.0; self.classes * rows];
        let mut scratch =
            vec![0.0; Self::scratch_for(rows, [self.width(), self.classes, self.n_nodes()])];
        self.outputs_into(&columns, &mut outputs, &mut scratch);
        Ok(Array2::from_shape_fn((rows, self.classes), |(row, class)| outputs[class * rows + row]))
    }

    /// The same without checks or allocation: `columns` holds the rows feature by feature, and
    /// `outputs` gets them class by class. Panics on wrong lengths or too little scratch space.
    pub fn outputs_into(&self, columns: &[f64], outputs: &mut [f64], scratch: &mut [f64]) {
        let rows = columns.len() / self.width();
        assert_eq!(outputs.len(), self.classes * rows);
        outputs.fill(0.0);
        if rows == 0 {
            return;
        }
        let (shares, scratch) = scratch.split_at_mut(self.nodes.len() * rows);
        self.shares_into(columns, rows, shares, scratch);
        let (terms, scratch) = scratch.split_at_mut(terms_for(self.width()) * rows);
        expand(columns, rows, terms);
        let local = &mut scratch[..outputs.len()];
        for (node, shares) in self.nodes.iter().zip(shares.chunks_exact(rows)) {
            kernels::multiply(node.model.weights(), terms, rows, local);
            for (outputs, local) in outputs.chunks_exact_mut(rows).zip(local.chunks_exact(rows)) {
                outputs
                    .iter_mut()
                    .zip(local)
                    .zip(shares)
                    .for_each(|((output, local), share)| *output += share * local);
            }
        }
    }

    /// Each node's share of each row.
    #[inline]
    pub(super) fn shares_into(
        &self,
        columns: &[f64],
        rows: usize,
        shares: &mut [f64],
        scratch: &mut [f64],
    ) {
        if self.nodes.len() == 1 {
            return shares.fill(1.0);
        }
        let (bounds, scratch) = scratch.split_at_mut(2 * shares.len());
        for (node, bounds) in self.nodes.iter().zip(bounds.chunks_exact_mut(2 * rows)) {
            node.region.log_memberships(columns, bounds, scratch);
        }
        self.reduction().shares(bounds, rows, shares);
    }
}
