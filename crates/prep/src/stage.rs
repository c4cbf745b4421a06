//! A transformer and the learner behind it, as one classifier.

use serde::{Deserialize, Serialize};
use stream::{
    Batch, Build, BuildTransformer, ClassCounts, Classification, Classifier, Context, Example,
    Explanation, Features, Gauge, LateLabel, MultiSourceClassifier, Prediction, Predictions,
    Result, Rows, Schema, Transformer, check_class, check_state, check_tokens, heap_bytes,
};

use crate::stragglers::Stragglers;

/// Transformed values that are gathered before the learner gets them.
const BLOCK_VALUES: usize = 8192;

/// Settings for a [`Stage`]: those of its transformer and of the learner behind it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StageSettings<S, B> {
    transformer: S,
    learner: B,
    calibrate: usize,
    #[serde(default)]
    late: bool,
}

impl<S: BuildTransformer, B: Build> StageSettings<S, B> {
    /// A stage whose transformer adapts to each row before the learner gets it.
    pub fn new(transformer: S, learner: B) -> Self {
        Self { transformer, learner, calibrate: 0, late: false }
    }

    /// Fixes the transformer on the first `rows` rows, which the learner then gets in order, so that
    /// its inputs never change their meaning. Until then the stage answers with the majority.
    /// With 0, the transformer adapts for ever.
    #[must_use]
    pub fn calibrate(self, rows: usize) -> Self {
        Self { calibrate: rows, ..self }
    }

    /// Whether a feature that is constant in those rows is calibrated on as many, once it varies. The
    /// transformer must then take missing values.
    #[must_use]
    pub fn late(self, late: bool) -> Self {
        Self { late, ..self }
    }
}

impl<S: BuildTransformer, B: Build> Build for StageSettings<S, B> {
    type Model = Stage<S::Transformer, B::Model>;

    fn build(&self, context: &Context) -> Result<Self::Model> {
        let transformer = self.transformer.build(context)?;
        let (width, shape) = (context.shape().width(), transformer.output_shape());
        let row = Vec::with_capacity(shape.width());
        let own_bytes =
            Batch::<usize>::bytes_for(width + 2, self.calibrate.max(3 * usize::from(self.late)))
                .saturating_add(
                    size_of::<Self::Model>() + transformer.memory_bytes() + heap_bytes(&row),
                );
        let inner = context.clone().with_shape(shape);
        let inner = inner.with_more_spare_features(transformer.spare_features());
        let learner = inner.build_inner(&self.learner, own_bytes)?;
        let phase = match self.calibrate {
            0 => Phase::Adapting,
            rows => Phase::Calibrating {
                rows,
                held: Batch::with_capacity(width, rows),
                weights: Vec::new(),
                counts: ClassCounts::default(),
            },
        };
        let stragglers = Stragglers::new(if self.late { self.calibrate } else { 0 });
        Ok(Stage { transformer, learner, phase, stragglers, row })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Phase {
    Adapting,
    Calibrating {
        rows: usize,
        held: Batch,
        /// Those of the held rows, up to the last that has one.
        #[serde(default)]
        weights: Vec<f64>,
        counts: ClassCounts,
    },
    Fixed,
}

stream::stored! {
    /// A classifier that passes each row through a transformer to a learner.
    #[derive(Clone, Debug)]
    pub struct Stage<T: Transformer, C: Classifier> {
        transformer: T,
        learner: C,
        phase: Phase,
        #[serde(default)]
        stragglers: Stragglers,
    }
    transient {
        row: Vec<f64>,
    }
}

impl<T: Transformer, C: Classifier> Stage<T, C> {
    /// The transformer.
    pub fn transformer(&self) -> &T {
        &self.transformer
    }

    /// The learner behind it.
    pub fn learner(&self) -> &C {
        &self.learner
    }

    fn inner_schema(&self, outer: &Schema) -> Schema {
        let mut inner = outer.clone();
        inner.features = self.transformer.output_features(outer);
        inner
    }

    #[inline]
    fn learn_with(
        &mut self,
        x: &[f64],
        (class, weight): (usize, f64),
        learn: impl FnOnce(&mut C, &[f64]) -> Result<()>,
    ) -> Result<()> {
        // Only a new class can make the learner refuse a row that the transformer has taken.
        if class >= self.n_classes() {
            self.check_row(x, class)?;
        }
        match &mut self.phase {
            Phase::Fixed if self.stragglers.learn_from(x) => {
                self.stragglers.teach(&mut self.transformer, x, &mut self.row)?
            }
            Phase::Fixed => {}
            Phase::Adapting => self.transformer.learn_one(x)?,
            Phase::Calibrating { rows, held, weights, counts } => {
                self.transformer.transform_into(x, &mut self.row)?;
                held.push(x, class)?;
                self.transformer.learn_one(x)?;
                if weight != 1.0 {
                    weights.resize(held.len() - 1, 1.0);
                    weights.push(weight);
                }
                counts.add(class, weight);
                return if held.len() < *rows { Ok(()) } else { self.replay() };
            }
        }
        self.transformer.transform_into(x, &mut self.row)?;
        learn(&mut self.learner, &self.row)
    }

    /// Transforms a row into `self.row` and lets the transformer learn it, if the learner is sure to
    /// take it and would get the same values to predict and to learn. Says whether it did.
    #[inline]
    fn prepare_ahead(&mut self, x: &[f64], class: usize) -> bool {
        let adapts = matches!(self.phase, Phase::Adapting);
        let is_fixed = matches!(self.phase, Phase::Fixed) && !self.stragglers.learn_from(x);
        (is_fixed || (adapts && self.transformer.is_settled_for(x)))
            && class < self.learner.n_classes()
            && self.transformer.transform_into(x, &mut self.row).is_ok()
            && !self.row.is_empty()
            && (!adapts || self.transformer.learn_one(x).is_ok())
    }

    #[inline]
    fn pass_on(
        &mut self,
        block: &mut Vec<f64>,
        labels: &[usize],
        out: &mut Predictions,
    ) -> Result<()> {
        if !labels.is_empty() {
            self.learner.test_then_train(
                Rows::new(block, block.len() / labels.len())?,
                labels,
                out,
            )?;
            block.clear();
        }
        Ok(())
    }

    #[cold]
    fn replay(&mut self) -> Result<()> {
        let phase = std::mem::replace(&mut self.phase, Phase::Fixed);
        let Phase::Calibrating { held, weights, .. } = phase else { return Ok(()) };
        self.stragglers.find(&held);
        let weights = weights.into_iter().chain(std::iter::repeat(1.0));
        for ((x, class), weight) in held.iter().zip(weights) {
            self.transformer.transform_into(x, &mut self.row)?;
            let example = Example::new(self.row[..].into(), class, None);
            self.learner.learn_example(example.weighted(weight))?;
        }
        Ok(())
    }

    fn restore(&mut self) -> Result<()> {
        self.stragglers.check()?;
        let Phase::Calibrating { rows, held, .. } = &mut self.phase else { return Ok(()) };
        check_state(held.len() < *rows, "a stage holds more rows than it calibrates on")?;
        for (x, class) in held.iter() {
            self.transformer.transform_into(x, &mut self.row)?;
            self.learner.check_row(&self.row, class)?;
        }
        held.try_reserve_total(*rows)
    }
}

impl<T: Transformer, C: Classifier> Classifier for Stage<T, C> {
    fn check_row(&self, x: &[f64], class: usize) -> Result<()> {
        check_class(class)?;
        self.learner.check_row(&self.transformer.transform_one(x)?, class)
    }

    #[inline]
    fn learn_one(&mut self, x: &[f64], class: usize) -> Result<()> {
        self.learn_with(x, (class, 1.0), |learner, row| learner.learn_one(row, class))
    }

    fn learn_late(&mut self, x: &[f64], class: usize, memo: &[f64], age: u64) -> Result<()> {
        self.learn_example(Example::new(x.into(), class, Some(LateLabel::new(memo, age))))
    }

    #[inline]
    fn predict_into(&self, x: &[f64], out: &mut Prediction) -> Result<()> {
        self.predict_with_tokens(x.into(), out)
    }

    fn reads_tokens(&self) -> bool {
        self.learner.reads_tokens()
    }

    fn minds_age(&self) -> bool {
        self.learner.minds_age()
    }

    fn takes_weights(&self) -> bool {
        self.learner.takes_weights()
    }

    #[inline]
    fn learn_example(&mut self, example: Example<'_, Classification>) -> Result<()> {
        let (x, class) = (example.features.x, example.target);
        check_tokens(example.features.tokens)?;
        if !example.counts_for(self)? {
            return self.check_row(x, class);
        }
        self.learn_with(x, (class, example.weight), |learner, row| {
            learner.learn_example(example.with_x(row))
        })
    }

    #[inline]
    fn predict_with_tokens(&self, features: Features<'_>, out: &mut Prediction) -> Result<()> {
        out.with_scratch(|row, out| {
            self.transformer.transform_into(features.x, row)?;
            let Phase::Calibrating { counts, .. } = &self.phase else {
                return self.learner.predict_with_tokens(features.with_x(row), out);
            };
            out.set_proportional(counts.weights());
            Ok(())
        })
    }

    /// Where learning a row leaves its transformed values as they were, the learner gets the rows as a
    /// block, and can share work across them.
    fn test_then_train(
        &mut self,
        rows: Rows<'_>,
        labels: &[usize],
        out: &mut Predictions,
    ) -> Result<()> {
        let (known, labelled) = (self.learner.n_classes(), rows.with_labels(labels)?);
        let mut start = 0;
        if matches!(self.phase, Phase::Adapting) {
            let usual = labels.iter().take_while(|&&class| class < known).count();
            start = self.transformer.learn_unchanged(rows.slice(0..usual));
        }
        if start > 0 {
            self.learner.test_then_train(rows.slice(0..start), &labels[..start], out)?;
        }
        out.with_scratch(|block, out| {
            for (index, (x, class)) in labelled.enumerate().skip(start) {
                if self.prepare_ahead(x, class) {
                    block.extend_from_slice(&self.row);
                    if block.len() < BLOCK_VALUES {
                        continue;
                    }
                    self.pass_on(block, &labels[start..=index], out)?;
                } else {
                    self.pass_on(block, &labels[start..index], out)?;
                    out.push_with(|answer| {
                        self.predict_into(x, answer).and_then(|()| self.learn_one(x, class))
                    })?;
                }
                start = index + 1;
            }
            self.pass_on(block, &labels[start..], out)
        })
    }

    fn explain(&self, schema: &Schema) -> Option<Explanation> {
        self.learner.explain(&self.inner_schema(schema))
    }

    fn explain_row(&self, schema: &Schema, x: &[f64]) -> Result<Option<Explanation>> {
        self.learner.explain_row(&self.inner_schema(schema), &self.transformer.transform_one(x)?)
    }

    fn set_threads(&mut self, threads: usize) {
        self.learner.set_threads(threads);
    }

    fn observed_block(&self) -> Option<usize> {
        self.learner.observed_block()
    }

    fn observe(&mut self, rows: Rows<'_>) -> Result<()> {
        if rows.is_empty()
            || self.observed_block().is_none()
            || matches!(self.phase, Phase::Calibrating { .. })
        {
            return Ok(());
        }
        self.learner.observe(self.transformer.transform_all(rows.iter().map(|x| (x, ())))?.rows())
    }

    #[inline]
    fn n_classes(&self) -> usize {
        match &self.phase {
            Phase::Calibrating { counts, .. } => counts.n_classes(),
            Phase::Adapting | Phase::Fixed => self.learner.n_classes(),
        }
    }

    fn memory_bytes(&self) -> usize {
        let held = match &self.phase {
            Phase::Calibrating { held, weights, counts, .. } => {
                held.heap_bytes() + size_of_val(&weights[..]) + counts.heap_bytes()
            }
            Phase::Adapting | Phase::Fixed => self.stragglers.heap_bytes(),
        };
        let parts = self.transformer.memory_bytes() + self.learner.memory_bytes();
        size_of::<Self>() - size_of::<T>() - size_of::<C>() + parts + held + heap_bytes(&self.row)
    }

    fn gauges(&self) -> Vec<Gauge> {
        self.learner.gauges()
    }
}

/// The transformer adapts to the rows of all streams, and then the learner gets them.
impl<T: Transformer, C: MultiSourceClassifier> MultiSourceClassifier for Stage<T, C> {
    fn learn_streams(&mut self, sources: &[Batch], target: Rows<'_>) -> Result<()> {
        let all = || sources.iter().map(Batch::rows).chain([target]).flat_map(Rows::iter);
        all().try_for_each(|x| self.transformer.transform_into(x, &mut self.row))?;
        if matches!(self.phase, Phase::Calibrating { .. }) {
            return stream::learn_pooled(self, sources);
        }
        let highest = sources.iter().flat_map(Batch::iter).max_by_key(|&(_, class)| class);
        highest.map_or(Ok(()), |(x, class)| self.check_row(x, class))?;
        for x in all() {
            if matches!(self.phase, Phase::Adapting) {
                self.transformer.learn_one(x)?;
            } else if self.stragglers.learn_from(x) {
                self.stragglers.teach(&mut self.transformer, x, &mut self.row)?;
            }
        }
        let sources = sources.iter().map(|source| self.transformer.transform_all(source.iter()));
        let target = self.transformer.transform_all(target.iter().map(|x| (x, ())))?;
        self.learner.learn_streams(&sources.collect::<Result<Vec<_>>>()?, target.rows())
    }

    fn source_weights(&self) -> &[f64] {
        self.learner.source_weights()
    }
}
