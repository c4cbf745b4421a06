//! Bagging as a classifier.

use drift::Detector;
use stream::{
    Build, Classification, Classifier, Context, Example, Gauge, Prediction, Predictions, Result,
    Rows, WeightedClassifier,
};
use workers::Workers;

use super::{Bagging, BaggingBlueprint, REVIEW_PERIOD, Replace, VOTES_HELD};

impl<B, D> Build for BaggingBlueprint<B, D>
where
    B: Build<Model: WeightedClassifier> + Clone + Send + Sync,
    D: Detector + Clone,
{
    type Model = Bagging<B, D>;

    fn build(&self, context: &Context) -> Result<Bagging<B, D>> {
        Bagging::new(self.clone(), context)
    }
}

impl<B: Build<Model: WeightedClassifier> + Send + Sync, D: Detector + Clone> Bagging<B, D> {
    /// How many rows the members can take before they must meet again.
    fn rows_until_sync(&self) -> usize {
        let until_review = match self.recipe.settings.replace {
            Replace::Alarmed => usize::MAX,
            Replace::Worst => (REVIEW_PERIOD - self.rows % REVIEW_PERIOD) as usize,
        };
        (VOTES_HELD / self.n_classes().max(1)).clamp(1, until_review)
    }
}

impl<B: Build<Model: WeightedClassifier> + Send + Sync, D: Detector + Clone> WeightedClassifier
    for Bagging<B, D>
{
    fn learn_weighted(&mut self, x: &[f64], class: usize, weight: f64) -> Result<()> {
        self.step(x, class, weight, None)
    }

    fn test_then_train_weighted(
        &mut self,
        x: &[f64],
        class: usize,
        weight: f64,
        out: &mut Prediction,
    ) -> Result<()> {
        self.step(x, class, weight, Some(out))
    }
}

impl<B: Build<Model: WeightedClassifier> + Send + Sync, D: Detector + Clone> Classifier
    for Bagging<B, D>
{
    #[inline]
    fn check_row(&self, x: &[f64], class: usize) -> Result<()> {
        self.recipe.factory.check_row(x, class, &self.counts)
    }

    fn learn_one(&mut self, x: &[f64], class: usize) -> Result<()> {
        self.step(x, class, 1.0, None)
    }

    fn takes_weights(&self) -> bool {
        self.members_take_weights()
    }

    fn learn_example(&mut self, example: Example<'_, Classification>) -> Result<()> {
        example.counts_for(self)?;
        self.step(example.features.x, example.target, example.weight, None)
    }

    fn predict_into(&self, x: &[f64], out: &mut Prediction) -> Result<()> {
        self.vote(x, out, |_| {})
    }

    fn test_then_train(
        &mut self,
        rows: Rows<'_>,
        labels: &[usize],
        out: &mut Predictions,
    ) -> Result<()> {
        let mut labelled = rows.with_labels(labels)?;
        let mut start = 0;
        while let Some((x, class)) = labelled.clone().next() {
            self.check_row(x, class)?;
            let is_usual = |&(x, class): &(&[f64], usize)| {
                class < self.n_classes() && self.check_row(x, class).is_ok()
            };
            let end = start
                + labelled.clone().take(self.rows_until_sync()).take_while(is_usual).count().max(1);
            self.teach(rows.slice(start..end), &labels[start..end], 1.0)?;
            for (row, (_, class)) in labelled.by_ref().take(end - start).enumerate() {
                out.push_with(|answer| self.close(row, (class, 1.0), Some(answer)))?;
            }
            start = end;
        }
        Ok(())
    }

    fn set_threads(&mut self, threads: usize) {
        self.workers = Workers::new(threads);
    }

    #[inline]
    fn n_classes(&self) -> usize {
        self.counts.n_classes()
    }

    fn memory_bytes(&self) -> usize {
        self.total_bytes()
    }

    fn gauges(&self) -> Vec<Gauge> {
        self.sums_of_gauges()
    }
}
