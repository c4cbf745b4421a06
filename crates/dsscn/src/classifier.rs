//! The stack as a classifier that takes one row at a time.

use drift::{Detector, Hoeffding};
use stream::settings::check_range;
use stream::{
    Batch, Build, Chunker, Classifier, Context, Covariance, Gauge, Prediction, Predictions, Result,
    Rows, Settings, check_budget, check_class, check_complete, check_state, heap_bytes,
};

use crate::DsscnBlueprint;
use crate::layer::Layer;
use crate::stack::{Stack, run};

/// Rows predicted together: enough to fill the vector lanes, few enough to stay in cache.
const TILE: usize = 64;
/// Scores are made positive by a curve that bends within about this distance of 0.
const SOFTNESS: f64 = 0.05;

stream::stored! {
    /// A DSSCN, whose drift detector is a `D`. It answers with the majority until its first chunk is
    /// full.
    #[derive(Clone, Debug)]
    pub struct Dsscn<D: Detector = Hoeffding> {
        chunker: Chunker,
        stack: Stack<D>,
        budget: usize,
    }
}

impl<D: Detector + Clone> Build for DsscnBlueprint<D> {
    type Model = Dsscn<D>;

    fn build(&self, context: &Context) -> Result<Dsscn<D>> {
        self.stack.validate().and(self.layer.validate())?;
        let width = context.numeric_width()?;
        check_range("features", width, 1..)?;
        context.left_after(self.bytes_for(width, 2))?;
        let stack = Stack {
            parts: self.clone(),
            layers: Vec::new(),
            features: Covariance::new(width),
            held: Batch::new(width),
            rng: context.rng(),
            drifts: 0,
            warnings: 0,
        };
        Ok(Dsscn {
            chunker: Chunker::new(width, self.stack.chunk),
            stack,
            budget: context.budget(),
        })
    }
}

impl<D: Detector> Dsscn<D> {
    /// Writes the answer for one row of a block from the top layer's outputs for it. Least squares
    /// aims those at the probabilities, but they can fall below 0.
    fn answer(&self, outputs: &[f64], row: usize, rows: usize, out: &mut Prediction) {
        let counts = self.chunker.counts().weights();
        if outputs.is_empty() {
            return out.set_proportional(counts);
        }
        let scores =
            outputs[row..].iter().step_by(rows).chain(std::iter::repeat(&f64::NEG_INFINITY));
        for ((share, score), &count) in out.begin(counts.len()).iter_mut().zip(scores).zip(counts) {
            let reach = (score * score + SOFTNESS * SOFTNESS).sqrt() + score.abs();
            let positive = if *score > 0.0 { reach } else { SOFTNESS * SOFTNESS / reach };
            *share = if count > 0.0 { positive } else { 0.0 };
        }
        out.normalise();
    }

    fn restore(&mut self) -> Result<()> {
        let (Stack { parts, layers, features, held, .. }, width) =
            (&self.stack, self.chunker.width());
        parts.stack.validate().and(parts.layer.validate())?;
        self.chunker.check_waiting(|x| check_complete(x, width))?;
        layers.iter().try_for_each(|layer| layer.check(width, self.n_classes()))?;
        let known = held.labels().iter().all(|&class| class < self.n_classes());
        let fits = width > 0 && features.means().len() == width && held.rows().width() == width;
        check_state(known && fits, "a stack's statistics do not fit its rows")
    }
}

impl<D: Detector> Classifier for Dsscn<D> {
    fn check_row(&self, x: &[f64], class: usize) -> Result<()> {
        check_complete(x, self.chunker.width())?;
        if class >= self.n_classes() {
            check_class(class)?;
            check_budget(self.stack.parts.bytes_for(x.len(), class + 1), self.budget)?;
        }
        Ok(())
    }

    fn learn_one(&mut self, x: &[f64], class: usize) -> Result<()> {
        self.check_row(x, class)?;
        self.chunker.push(x, class, |chunk| self.stack.learn(chunk))
    }

    fn predict_into(&self, x: &[f64], out: &mut Prediction) -> Result<()> {
        check_complete(x, self.chunker.width())?;
        let row = Rows::new(x, x.len())?;
        out.with_scratch(|scratch, out| {
            self.answer(run(&self.stack.layers, row, scratch, |_| {}), 0, 1, out)
        });
        Ok(())
    }

    /// The layers change only when a chunk fills, so the rows up to there are run together.
    fn test_then_train(
        &mut self,
        rows: Rows<'_>,
        labels: &[usize],
        out: &mut Predictions,
    ) -> Result<()> {
        let (mut labelled, mut start) = (rows.with_labels(labels)?, 0);
        while let Some((first, _)) = labelled.clone().next() {
            check_complete(first, self.chunker.width())?;
            let tile = rows.slice(start..rows.len().min(start + TILE.min(self.chunker.room())));
            out.with_scratch(|scratch, out| {
                let outputs = run(&self.stack.layers, tile, scratch, |_| {});
                labelled.by_ref().take(tile.len()).enumerate().try_for_each(|(row, (x, class))| {
                    out.push_with(|answer| {
                        self.answer(outputs, row, tile.len(), answer);
                        self.learn_one(x, class)
                    })
                })
            })?;
            start += tile.len();
        }
        Ok(())
    }

    fn n_classes(&self) -> usize {
        self.chunker.counts().n_classes()
    }

    fn memory_bytes(&self) -> usize {
        let Stack { parts, layers, features, held, .. } = &self.stack;
        let detector =
            parts.detector.as_ref().map_or(0, |detector| detector.memory_bytes() - size_of::<D>());
        let layers = heap_bytes(layers) + layers.iter().map(Layer::heap_bytes).sum::<usize>();
        size_of::<Self>()
            + self.chunker.heap_bytes()
            + detector
            + layers
            + features.heap_bytes()
            + held.heap_bytes()
    }

    fn gauges(&self) -> Vec<Gauge> {
        let Stack { parts, layers, drifts, warnings, .. } = &self.stack;
        let scopes: Vec<f64> = layers.iter().flat_map(|layer| layer.network.scopes()).collect();
        let counts = [
            ("layers", layers.len() as u64),
            ("nodes", scopes.len() as u64),
            ("drifts", *drifts),
            ("warnings", *warnings),
        ];
        let mut gauges: Vec<Gauge> =
            counts.map(|(name, count)| Gauge::new(name, count as f64)).into();
        for scope in &parts.layer.scopes {
            gauges.push(Gauge::new(
                format!("nodes_in_scope_{scope}"),
                scopes.iter().filter(|&chosen| chosen == scope).count() as f64,
            ));
        }
        let weights = layers
            .last()
            .into_iter()
            .filter(|_| parts.stack.weighting)
            .flat_map(|top| &top.view.weights);
        gauges.extend(
            weights
                .zip(1..)
                .map(|(&weight, feature)| Gauge::new(format!("feature_weight_{feature}"), weight)),
        );
        gauges
    }
}
