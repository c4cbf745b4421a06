//! The fitted network.

use kernels::{multiply, sigmoid_all};
use ndarray::{Array2, ArrayView2};
use spread::Extent;
use stream::settings::check_range;
use stream::{Error, Result, Settings, check_complete, check_parameters, seeded_rng};

use super::ScnSettings;
use super::construction::Construction;

stream::stored! {
    /// One layer of sigmoid nodes with linear outputs. It maps each feature's training range onto 0
    /// to 1 by itself.
    #[derive(Clone, Debug, PartialEq)]
    pub struct ScnRegressor {
        extents: Vec<Extent>,
        /// Node by node: a weight for each feature, and a bias.
        hidden: Vec<f64>,
        outputs: usize,
        /// Output by output: a weight for each node.
        output: Vec<f64>,
        errors: Vec<f64>,
    }
}

fn check_table(table: ArrayView2<'_, f64>, width: usize) -> Result<()> {
    table.outer_iter().try_for_each(|row| check_complete(&row.to_vec(), width))
}

/// The scaled features one after another, and then a column of ones.
fn columns(x: ArrayView2<'_, f64>, extents: &[Extent]) -> Vec<f64> {
    let mut columns = Vec::with_capacity(x.len() + x.nrows());
    for (column, extent) in x.columns().into_iter().zip(extents) {
        columns.extend(column.iter().map(|&value| extent.locate(value)));
    }
    columns.resize(x.len() + x.nrows(), 1.0);
    columns
}

impl ScnRegressor {
    /// Fits `targets`, which has a row for each row of `x`. It stops at the tolerance, at the most
    /// nodes, or when no random node helps.
    ///
    /// Fails on a bad setting, on no rows, and on a missing or too large value.
    pub fn fit(
        x: ArrayView2<'_, f64>,
        targets: ArrayView2<'_, f64>,
        settings: &ScnSettings,
        seed: u64,
    ) -> Result<Self> {
        settings.validate()?;
        check_range("rows", x.nrows(), 1..)?;
        if x.nrows() != targets.nrows() {
            return Err(Error::LengthMismatch { rows: x.nrows(), labels: targets.nrows() });
        }
        [x.view(), targets.view()]
            .into_iter()
            .try_for_each(|table| check_table(table, table.ncols()))?;
        let extents: Vec<Extent> =
            x.columns().into_iter().map(|column| column.iter().copied().collect()).collect();
        let columns = columns(x, &extents);
        let goal = targets.t().iter().copied().collect();
        let Construction { hidden, output, errors, .. } =
            Construction::run(settings, &columns, goal, x.nrows(), &mut seeded_rng(seed));
        let by_output =
            (0..targets.ncols()).flat_map(|index| output.iter().map(move |node| node[index]));
        Ok(Self { extents, hidden, outputs: targets.ncols(), output: by_output.collect(), errors })
    }

    /// A row of outputs for each row of `x`. Fails on a wrong width, or a missing or too large value.
    pub fn predict(&self, x: ArrayView2<'_, f64>) -> Result<Array2<f64>> {
        check_table(x, self.extents.len())?;
        let rows = x.nrows();
        let mut activations = vec![0.0; self.n_nodes() * rows];
        let mut outputs = vec![0.0; self.outputs * rows];
        multiply(&self.hidden, &columns(x, &self.extents), rows, &mut activations);
        sigmoid_all(&mut activations);
        multiply(&self.output, &activations, rows, &mut outputs);
        Ok(Array2::from_shape_fn((rows, self.outputs), |(row, output)| {
            outputs[output * rows + row]
        }))
    }

    /// The number of hidden nodes.
    pub fn n_nodes(&self) -> usize {
        self.errors.len()
    }

    /// The training error after each node was added, as a root mean square over rows. It never rises.
    pub fn training_errors(&self) -> &[f64] {
        &self.errors
    }

    fn restore(&mut self) -> Result<()> {
        check_parameters(&self.hidden, self.n_nodes() * (self.extents.len() + 1))?;
        check_parameters(&self.output, self.n_nodes().saturating_mul(self.outputs))
    }
}
