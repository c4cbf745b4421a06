//! The paper's Algorithm 1: what happens to the layers when a chunk is full.

use drift::{Detector, Signal};
use prep::Varying;
use rand::RngExt;
use scn::Escn;
use serde::{Deserialize, Serialize};
use spread::{Covariance, Joint};
use stream::{Batch, Moments, Result, Rng};

use crate::layer::{Layer, View};
use crate::pass::{Outputs, run};
use crate::recall::{layer_to_recall, start_of_change};
use crate::{DsscnBlueprint, Watched};

/// A layer's record is of about so many rows.
const RECORD_ROWS: f64 = 2000.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Stack<D> {
    pub(crate) parts: DsscnBlueprint<D>,
    /// From the bottom up.
    pub(crate) layers: Vec<Layer>,
    pub(crate) varying: Varying,
    /// How the features in use go together, if they are weighted.
    pub(crate) features: Covariance,
    /// The rows of the chunks that came during a warning.
    pub(crate) held: Batch,
    pub(crate) rng: Rng,
    pub(crate) drifts: u64,
    pub(crate) warnings: u64,
    #[serde(default)]
    pub(crate) recalls: u64,
}

impl<D: Detector> Stack<D> {
    /// Learns a chunk, which leaves so many classes, within a budget.
    pub(crate) fn learn(&mut self, chunk: &Batch, classes: usize, budget: usize) -> Result<()> {
        let mut scratch = Vec::new();
        let outputs = run(&self.layers, (chunk.rows(), self.varying.positions()), &mut scratch);
        let width = self.varying.full_width();
        let has_room = |used| self.parts.bytes_for([width, used], classes, false) <= budget;
        chunk.iter().for_each(|(x, _)| self.varying.learn(x, f64::INFINITY, has_room));
        let view = self.view(chunk)?;
        if self.layers.is_empty() {
            self.add_layer(&view)?;
            return self.train_top(view, chunk);
        }

        let rows = self.react(chunk, outputs, &view)?;
        let used = self.varying.positions().len();
        if !self.parts.stack.recall || self.parts.bytes_for([width, used], classes, true) > budget {
            self.layers.iter_mut().rev().skip(1).for_each(|layer| layer.network.freeze());
        }
        if rows.is_empty() { Ok(()) } else { self.train_top(view, &rows) }
    }

    fn view(&mut self, chunk: &Batch) -> Result<View> {
        let moments = self.varying.moments();
        if !self.parts.stack.weighting {
            return Ok(View::new(moments, vec![1.0; moments.len()]));
        }
        for newcomer in moments.iter().skip(self.features.means().len()) {
            self.features.add_feature(newcomer.mean());
        }
        let rows = self.varying.select_all(chunk.rows(), chunk.labels().to_vec())?;
        self.features.add_rows(rows.rows().iter());
        Ok(View::new(moments, metrics::mici_weights(&self.features)))
    }

    /// Asks the detector, removes and adds layers, and gives the rows that the top one is to learn.
    fn react(&mut self, chunk: &Batch, outputs: Outputs<'_>, view: &View) -> Result<Batch> {
        let top = self.layers.len() - 1;
        let mistakes = outputs.mistakes(top, chunk.labels());
        let signal = self.signal(chunk, &mistakes, view)?;
        let recalls = self.parts.stack.recall && signal == Signal::RISE;
        let mut start = 0;
        if recalls && self.held.is_empty() {
            start = start_of_change(&mistakes, self.layers[top].record.mean());
        }
        let recalled = recalls
            .then(|| layer_to_recall(&self.layers, outputs, (chunk.labels(), start)))
            .flatten();
        if let Some(number) = recalled {
            self.recalls = self.recalls.saturating_add(1);
            self.layers[number..].rotate_left(1);
        } else {
            // A new layer has nothing but these rows.
            start = start.min(chunk.len() / 2);
            if let Some(redundant) = self.redundant_layer(outputs, chunk.len()) {
                self.layers.remove(redundant);
            }
        }

        let mut rows = std::mem::replace(&mut self.held, Batch::new(chunk.rows().width()));
        if signal != Signal::Warning && signal != Signal::RISE {
            rows.clear();
        }
        chunk.iter().skip(start).try_for_each(|(x, class)| rows.push(x, class))?;
        if signal == Signal::Warning {
            self.warnings = self.warnings.saturating_add(1);
            let most = self.parts.stack.held * self.parts.stack.chunk;
            rows.remove_first(rows.len().saturating_sub(most));
            std::mem::swap(&mut rows, &mut self.held);
        } else if signal == Signal::RISE {
            self.drifts = self.drifts.saturating_add(1);
            self.layers.iter_mut().for_each(|layer| layer.credit = 0.0);
            if recalled.is_none() {
                self.add_layer(view)?;
            }
        } else if let Some(top) = self.layers.last_mut() {
            mistakes.iter().for_each(|&mistake| top.record.add_within(mistake, RECORD_ROWS));
        }
        Ok(rows)
    }

    fn signal(&mut self, chunk: &Batch, mistakes: &[f64], view: &View) -> Result<Signal> {
        let Some(detector) = &mut self.parts.detector else { return Ok(Signal::Stable) };
        if self.parts.stack.watch == Watched::Errors {
            return detector.update_block(mistakes);
        }
        let mean_input = |x: &[f64]| {
            let values = self.varying.select(x).enumerate();
            let sum: f64 = values.map(|(feature, value)| view.scaled(feature, value)).sum();
            0.5 + 0.5 * sum / view.weights.len() as f64
        };
        detector.update_block(&Vec::from_iter(chunk.rows().iter().map(mean_input)))
    }

    /// The lowest layer whose outputs say no more than those of one above it.
    fn redundant_layer(&self, outputs: Outputs<'_>, rows: usize) -> Option<usize> {
        let settings = &self.parts.stack;
        let repeats = |(lower, upper): (&[f64], &[f64])| {
            // The index is blind to the sign, and a layer that says the opposite is worth recalling.
            let squares =
                lower.iter().zip(upper).map(|(lower, upper)| (lower - upper) * (lower - upper));
            match settings.recall {
                true => squares.sum::<f64>() / rows as f64 <= settings.merge,
                false => metrics::mici(Joint::of(lower, upper)) <= settings.merge,
            }
        };
        let classes = |layer: usize| outputs.of_layer(layer).chunks(rows);
        let is_redundant = |&lower: &usize| {
            (lower + 1..self.layers.len())
                .any(|upper| classes(lower).zip(classes(upper)).all(repeats))
        };
        (0..self.layers.len()).filter(|_| settings.pruning).find(is_redundant)
    }

    fn add_layer(&mut self, view: &View) -> Result<()> {
        let settings = &self.parts.stack;
        let mut network = match self.layers.last() {
            Some(top) if settings.inherit => top.network.clone(),
            _ => Escn::new(self.parts.layer.clone(), view.weights.len())?,
        };
        network.freeze();
        let classes_below =
            self.layers.iter().map(|layer| layer.network.n_classes()).max().unwrap_or(0);
        let shifts = 0..classes_below * network.width();
        let projection = shifts.map(|_| settings.shift * self.rng.random::<f64>()).collect();
        if self.layers.len() >= settings.max_layers {
            self.layers.remove(0);
        }
        let view = view.clone();
        let record = Moments::default();
        self.layers.push(Layer { network, view, projection, credit: 0.0, record });
        Ok(())
    }

    fn train_top(&mut self, view: View, rows: &Batch) -> Result<()> {
        let Some((top, lower)) = self.layers.split_last_mut() else { return Ok(()) };
        top.adopt(view);
        let positions = self.varying.positions();
        let mut scratch = Vec::new();
        let outputs = run(lower, (rows.rows(), positions), &mut scratch);
        let below = lower.len().checked_sub(1).map_or(&[][..], |layer| outputs.of_layer(layer));
        let columns = Vec::from_iter(positions.iter().flat_map(|&at| rows.rows().column(at)));
        let mut inputs = vec![0.0; columns.len()];
        top.present(&columns, below, &mut inputs);
        top.network.learn(&Batch::from_columns(&inputs, rows.labels())?, &mut self.rng)
    }
}
