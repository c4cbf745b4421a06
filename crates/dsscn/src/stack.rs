//! The paper's Algorithm 1. Blocks of rows hold one feature or class after another.

use drift::{Detector, Signal};
use rand::RngExt;
use scn::Escn;
use serde::{Deserialize, Serialize};
use stream::{Batch, Covariance, Joint, Result, Rng, Rows};

use crate::layer::{Layer, View};
use crate::{DsscnBlueprint, Watched};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Stack<D> {
    pub(crate) parts: DsscnBlueprint<D>,
    /// From the bottom up.
    pub(crate) layers: Vec<Layer>,
    pub(crate) features: Covariance,
    /// The rows of the chunks that came during a warning.
    pub(crate) held: Batch,
    pub(crate) rng: Rng,
    pub(crate) drifts: u64,
    pub(crate) warnings: u64,
}

impl<D: Detector> Stack<D> {
    pub(crate) fn learn(&mut self, chunk: &Batch) -> Result<()> {
        let mut outputs = Vec::new();
        run(&self.layers, chunk.rows(), &mut Vec::new(), |layer| outputs.push(layer.to_vec()));
        self.features.add_rows(chunk.rows().iter());
        let view = View::new(&self.features, self.parts.stack.weighting);
        let Some(top) = outputs.last() else { return self.add_layer(view, chunk) };

        let watched = watched(self.parts.stack.watch, chunk, top, &view);
        let signal = self
            .parts
            .detector
            .as_mut()
            .map_or(Ok(Signal::Stable), |detector| detector.update_block(&watched))?;
        if let Some(redundant) = self.redundant_layer(&outputs, chunk.len()) {
            self.layers.remove(redundant);
        }
        match signal {
            Signal::Warning => {
                self.warnings = self.warnings.saturating_add(1);
                chunk.iter().try_for_each(|(x, class)| self.held.push(x, class))?;
                self.held.remove_first(
                    self.held.len().saturating_sub(self.parts.stack.held * chunk.len()),
                );
                Ok(())
            }
            Signal::RISE => {
                self.drifts = self.drifts.saturating_add(1);
                let mut rows = self.take_held();
                chunk.iter().try_for_each(|(x, class)| rows.push(x, class))?;
                self.add_layer(view, &rows)
            }
            _ => {
                self.take_held();
                self.train_top(view, chunk)
            }
        }
    }

    /// The lowest layer whose outputs say no more than those of one above it.
    fn redundant_layer(&self, outputs: &[Vec<f64>], rows: usize) -> Option<usize> {
        let repeats = |lower: &[f64], upper: &[f64]| {
            let mut classes = lower.chunks(rows).zip(upper.chunks(rows));
            classes.all(|(lower, upper)| {
                metrics::mici(Joint::of(lower, upper)) <= self.parts.stack.merge
            })
        };
        let is_redundant = |&lower: &usize| {
            outputs[lower + 1..].iter().any(|upper| repeats(&outputs[lower], upper))
        };
        (0..outputs.len()).filter(|_| self.parts.stack.pruning).find(is_redundant)
    }

    fn add_layer(&mut self, view: View, rows: &Batch) -> Result<()> {
        let (settings, width) = (&self.parts.stack, rows.rows().width());
        self.layers.last_mut().into_iter().for_each(|top| top.network.freeze());
        let network = match self.layers.last() {
            Some(top) if settings.inherit => top.network.clone(),
            _ => Escn::new(self.parts.layer.clone(), width)?,
        };
        let classes_below =
            self.layers.iter().map(|layer| layer.network.n_classes()).max().unwrap_or(0);
        let projection =
            (0..classes_below * width).map(|_| settings.shift * self.rng.random::<f64>()).collect();
        if self.layers.len() >= settings.max_layers {
            self.layers.remove(0);
        }
        self.layers.push(Layer { network, view: view.clone(), projection });
        self.train_top(view, rows)
    }

    fn train_top(&mut self, view: View, rows: &Batch) -> Result<()> {
        let Some((top, lower)) = self.layers.split_last_mut() else { return Ok(()) };
        top.view = view;
        let (mut scratch, mut columns) = (Vec::new(), Vec::new());
        rows.rows().columns_into(&mut columns);
        let mut inputs = vec![0.0; columns.len()];
        top.present(&columns, run(lower, rows.rows(), &mut scratch, |_| {}), &mut inputs);
        top.network.learn(&Batch::from_columns(&inputs, rows.labels())?, &mut self.rng)
    }

    fn take_held(&mut self) -> Batch {
        let empty = Batch::new(self.held.rows().width());
        std::mem::replace(&mut self.held, empty)
    }
}

/// Runs layers from the bottom up, shows `visit` the outputs of each, and gives the top one's.
pub(crate) fn run<'a>(
    layers: &[Layer],
    rows: Rows<'_>,
    scratch: &'a mut Vec<f64>,
    mut visit: impl FnMut(&[f64]),
) -> &'a [f64] {
    let most = |count: fn(&Escn) -> usize| layers.iter().map(|layer| count(&layer.network)).max();
    let Some((classes, nodes)) = most(Escn::n_classes).zip(most(Escn::n_nodes)) else { return &[] };
    let (width, values) = (rows.width(), rows.values().len());
    rows.columns_into(scratch);
    scratch.resize(
        rows.len() * (2 * width + classes) + Escn::scratch_for(rows.len(), [width, classes, nodes]),
        0.0,
    );
    let (columns, rest) = scratch.split_at_mut(values);
    let (inputs, rest) = rest.split_at_mut(values);
    let (outputs, rest) = rest.split_at_mut(classes * rows.len());
    let mut filled = 0;
    for layer in layers {
        layer.present(columns, &outputs[..filled], inputs);
        filled = layer.network.n_classes() * rows.len();
        layer.network.outputs_into(inputs, &mut outputs[..filled], rest);
        visit(&outputs[..filled]);
    }
    &outputs[..filled]
}

/// The values from 0 to 1 that the detector gets for a chunk, given the top layer's outputs.
fn watched(watch: Watched, chunk: &Batch, outputs: &[f64], view: &View) -> Vec<f64> {
    let value = |(row, (x, class)): (usize, (&[f64], usize))| match watch {
        Watched::Errors => {
            let scores = outputs[row..].iter().step_by(chunk.len()).enumerate();
            let best = scores.reduce(|best, next| if next.1 > best.1 { next } else { best });
            f64::from(best.is_none_or(|(guess, _)| guess != class))
        }
        Watched::Inputs => {
            let sum: f64 =
                x.iter().enumerate().map(|(feature, &value)| view.scaled(feature, value)).sum();
            0.5 + 0.5 * sum / x.len() as f64
        }
    };
    chunk.iter().enumerate().map(value).collect()
}
