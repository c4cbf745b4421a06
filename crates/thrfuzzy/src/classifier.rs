//! The rules as a classifier that takes one row at a time.

use chunks::Chunker;
use drift::{ChunkDetector, RoughSet};
use fuzzy::{Clusterer, Clustering, RuleBase};
use stream::{
    Batch, Build, Classifier, Context, Explanation, Gauge, Moments, Prediction, Result, Schema,
    Settings, check_budget, check_class, check_state, heap_bytes, likeliest,
};

use crate::ThrFuzzyBlueprint;
use crate::learner::Learner;

stream::stored! {
    /// A THRFuzzy whose detector is a `D` and whose clusterer is a `C`. It answers with the majority
    /// until its first chunk is full.
    #[derive(Clone, Debug)]
    pub struct ThrFuzzy<D: ChunkDetector = RoughSet, C: Clusterer = Clustering> {
        chunker: Chunker,
        learner: Learner<D, C>,
        budget: usize,
    }
}

impl<D: ChunkDetector + Clone, C: Clusterer + Clone> Build for ThrFuzzyBlueprint<D, C> {
    type Model = ThrFuzzy<D, C>;

    fn build(&self, context: &Context) -> Result<ThrFuzzy<D, C>> {
        let settings = &self.settings;
        let width = context.shape().width();
        settings.validate()?;
        // A detector with a bad setting must fail now, and not half-way through a chunk.
        self.detector.clone().judge(&[])?;
        context.left_after(self.bytes_for(width, 2))?;
        let learner = Learner {
            parts: self.clone(),
            shape: context.shape().clone(),
            features: vec![Moments::default(); width],
            categories: vec![0; width],
            window: Batch::new(width),
            base: RuleBase::new(Vec::new(), Vec::new(), settings.connective, settings.aggregate)?,
            fallback: Vec::new(),
            met: Vec::new(),
            rng: context.rng(),
            drifts: 0,
        };
        let chunker = if settings.early_start {
            Chunker::growing(width, settings.chunk, 8)
        } else {
            Chunker::new(width, settings.chunk)
        };
        Ok(ThrFuzzy { chunker, learner, budget: context.budget() })
    }
}

impl<D: ChunkDetector, C: Clusterer> ThrFuzzy<D, C> {
    fn restore(&mut self) -> Result<()> {
        let Learner { parts, shape, features, categories, window, base, fallback, met, .. } =
            &self.learner;
        parts.settings.validate()?;
        self.chunker.check_waiting(|x| shape.check(x))?;
        window.rows().iter().try_for_each(|x| shape.check(x))?;
        let fits = [features.len(), categories.len(), window.rows().width(), self.chunker.width()]
            == [shape.width(); 4]
            && base.partitions().len() == if fallback.is_empty() { 0 } else { shape.width() }
            && (fallback.len()..=self.n_classes()).contains(&met.len())
            && fallback.iter().all(|share| (0.0..=1.0).contains(share))
            && base
                .rules()
                .iter()
                .map(|rule| &rule.class)
                .chain(window.labels())
                .all(|&class| class < met.len());
        check_state(fits, "the rules do not fit their rows")
    }
}

impl<D: ChunkDetector, C: Clusterer> Classifier for ThrFuzzy<D, C> {
    fn check_row(&self, x: &[f64], class: usize) -> Result<()> {
        self.learner.shape.check(x)?;
        if class >= self.n_classes() {
            check_class(class)?;
            check_budget(self.learner.parts.bytes_for(x.len(), class + 1), self.budget)?;
        }
        Ok(())
    }

    fn learn_one(&mut self, x: &[f64], class: usize) -> Result<()> {
        self.check_row(x, class)?;
        self.chunker.push(x, class, |chunk| self.learner.learn(chunk))
    }

    fn predict_into(&self, x: &[f64], out: &mut Prediction) -> Result<()> {
        self.learner.shape.check(x)?;
        if self.learner.fallback.is_empty() {
            out.set_proportional(self.chunker.counts().weights());
        } else {
            out.with_scratch(|positions, out| {
                self.learner.score(x, positions, out.begin(self.n_classes()))
            });
            out.normalise();
        }
        Ok(())
    }

    fn n_classes(&self) -> usize {
        self.chunker.counts().n_classes()
    }

    fn memory_bytes(&self) -> usize {
        let Learner { parts, shape, features, categories, window, base, fallback, met, .. } =
            &self.learner;
        let statistics =
            heap_bytes(features) + heap_bytes(categories) + heap_bytes(fallback) + heap_bytes(met);
        let rows = self.chunker.heap_bytes() + window.heap_bytes() + shape.heap_bytes();
        size_of::<Self>() - size_of::<D>()
            + parts.detector.chunk_memory_bytes()
            + statistics
            + rows
            + base.heap_bytes()
    }

    fn gauges(&self) -> Vec<Gauge> {
        let Learner { base, window, drifts, .. } = &self.learner;
        let rules = base.rules().iter().filter(|rule| rule.weight > 0.0).count();
        let counts =
            [("rules", rules as u64), ("rows_kept", window.len() as u64), ("drifts", *drifts)];
        counts.map(|(name, count)| Gauge::new(name, count as f64)).into()
    }

    fn explain(&self, schema: &Schema) -> Option<Explanation> {
        let Learner { parts, base, fallback, met, .. } = &self.learner;
        let mut otherwise = likeliest(fallback).or(self.chunker.counts().majority());
        if parts.settings.is_fitted() && !fallback.is_empty() {
            let one_always_fires =
                base.rules().iter().any(|rule| rule.conditions.is_empty() && rule.weight > 0.0);
            otherwise = met.iter().position(|&met| met).filter(|_| !one_always_fires);
        }
        Some(base.explain(schema, |feature| self.learner.stand_in(feature), otherwise))
    }
}
