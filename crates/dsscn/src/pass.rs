//! Running the layers on a block of rows. Blocks hold one feature or class after another.

use scn::Escn;
use stream::{Rows, likeliest};

use crate::layer::Layer;

/// Every layer's outputs for a block of rows. A class that a layer has not met has 0.
#[derive(Clone, Copy)]
pub(crate) struct Outputs<'a> {
    values: &'a [f64],
    classes: usize,
    rows: usize,
}

impl<'a> Outputs<'a> {
    /// One layer's, class after class.
    pub(crate) fn of_layer(self, layer: usize) -> &'a [f64] {
        let length = self.classes * self.rows;
        &self.values[layer * length..][..length]
    }

    /// One layer's for one row.
    #[inline]
    pub(crate) fn of_row(self, layer: usize, row: usize) -> impl Iterator<Item = f64> {
        self.of_layer(layer)[row..].iter().step_by(self.rows).copied()
    }

    /// For each row, 1 if the layer's answer is wrong and otherwise 0.
    pub(crate) fn mistakes(self, layer: usize, labels: &[usize]) -> Vec<f64> {
        let mut scores = Vec::new();
        let is_wrong = |(row, &class): (usize, &usize)| {
            scores.clear();
            scores.extend(self.of_row(layer, row));
            f64::from(likeliest(&scores) != Some(class))
        };
        labels.iter().enumerate().map(is_wrong).collect()
    }
}

/// The scratch space that [`run`] needs.
pub(crate) fn scratch_for(rows: usize, layers: usize, sizes: [usize; 3]) -> usize {
    let [width, classes, _] = sizes;
    rows.saturating_mul(2 * width + layers * classes).saturating_add(Escn::scratch_for(rows, sizes))
}

/// Runs layers from the bottom up, on the features at these positions.
pub(crate) fn run<'a>(
    layers: &[Layer],
    (rows, positions): (Rows<'_>, &[usize]),
    scratch: &'a mut Vec<f64>,
) -> Outputs<'a> {
    let most = |count: fn(&Escn) -> usize| {
        layers.iter().map(|layer| count(&layer.network)).max().unwrap_or(0)
    };
    let count = rows.len();
    let classes = most(Escn::n_classes);
    let sizes = [positions.len(), classes, most(Escn::n_nodes)];
    scratch.clear();
    for &position in positions {
        scratch.extend(rows.column(position));
    }
    scratch.resize(scratch_for(count, layers.len(), sizes), 0.0);
    let (columns, rest) = scratch.split_at_mut(positions.len() * count);
    let (inputs, rest) = rest.split_at_mut(columns.len());
    let (values, rest) = rest.split_at_mut(layers.len() * classes * count);
    let mut below = &[][..];
    for (layer, outputs) in layers.iter().zip(values.chunks_exact_mut((classes * count).max(1))) {
        let inputs = &mut inputs[..layer.network.width() * count];
        let outputs = &mut outputs[..layer.network.n_classes() * count];
        layer.present(columns, below, inputs);
        layer.network.outputs_into(inputs, outputs, rest);
        below = outputs;
    }
    Outputs { values, classes, rows: count }
}
