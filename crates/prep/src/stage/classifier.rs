//! A stage before a classifier.

use stream::{
    Batch, Build, BuildTransformer, Classification, Classifier, Context, Example, Explanation,
    Features, Gauge, LateLabel, MultiSourceClassifier, Prediction, Predictions, Result, Rows,
    Schema, Transformer, WeightedClassifier, check_tokens,
};

use super::{Phase, Stage, StageSettings};

/// Transformed values that are gathered before the learner gets them.
const BLOCK_VALUES: usize = 8192;

impl<S: BuildTransformer, B: Build> Build for StageSettings<S, B> {
    type Model = Stage<S::Transformer, B::Model>;

    fn build(&self, context: &Context) -> Result<Self::Model> {
        self.assemble(context, B::build)
    }
}

impl<T: Transformer, C: Classifier> Stage<T, C> {
    fn inner_schema(&self, outer: &Schema) -> Schema {
        let mut inner = outer.clone();
        inner.features = self.transformer.output_features(outer);
        inner
    }

    /// Only a new class can make the learner refuse a row that the transformer has taken.
    #[inline]
    fn check_if_new(&self, x: &[f64], class: usize) -> Result<()> {
        if class < self.n_classes() { Ok(()) } else { self.check_both(x, class) }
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
}

impl<T: Transformer, C: Classifier> Classifier for Stage<T, C> {
    fn check_row(&self, x: &[f64], class: usize) -> Result<()> {
        self.check_both(x, class)
    }

    #[inline]
    fn learn_one(&mut self, x: &[f64], class: usize) -> Result<()> {
        self.check_if_new(x, class)?;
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
        let x = example.features.x;
        let class = example.target;
        check_tokens(example.features.tokens)?;
        if !example.counts_for(self)? {
            return self.check_row(x, class);
        }
        self.check_if_new(x, class)?;
        self.learn_with(x, (class, example.weight), |learner, row| {
            learner.learn_example(example.with_x(row))
        })
    }

    #[inline]
    fn predict_with_tokens(&self, features: Features<'_>, out: &mut Prediction) -> Result<()> {
        self.answer_through(features, out)
    }

    /// Where learning a row leaves its transformed values as they were, the learner gets the rows as a
    /// block, and can share work across them.
    fn test_then_train(
        &mut self,
        rows: Rows<'_>,
        labels: &[usize],
        out: &mut Predictions,
    ) -> Result<()> {
        let known = self.learner.n_classes();
        let labelled = rows.with_labels(labels)?;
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
        self.total_bytes()
    }

    fn gauges(&self) -> Vec<Gauge> {
        self.learner.gauges()
    }
}

/// If the learner [takes no weights](Classifier::takes_weights), any but 0 and 1 is refused. Bagging then repeats the row.
impl<T: Transformer, C: Classifier> WeightedClassifier for Stage<T, C> {
    fn learn_weighted(&mut self, x: &[f64], class: usize, weight: f64) -> Result<()> {
        self.learn_example(Example::new(x.into(), class, None).weighted(weight))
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
