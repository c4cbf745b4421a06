//! Bagging as a regressor, which answers with the weighted mean of its members' numbers.

use drift::Detector;
use stream::{
    BuildRegressor, Context, Example, Features, Gauge, Prediction, Regressing, Regression,
    Regressor, Result,
};

use super::{Bagging, BaggingBlueprint};

impl<B, D> BuildRegressor for BaggingBlueprint<B, D>
where
    B: BuildRegressor + Clone + Send + Sync,
    D: Detector + Clone,
{
    type Regressor = Bagging<Regressing<B>, D>;

    fn build_regressor(&self, context: &Context) -> Result<Self::Regressor> {
        let Self { settings, base, detector, warning } = self.clone();
        Bagging::new(settings.with_parts(Regressing(base), detector, warning), context)
    }
}

impl<B: BuildRegressor + Send + Sync, D: Detector + Clone> Regressor for Bagging<Regressing<B>, D> {
    fn learn_example(&mut self, example: Example<'_, Regression>) -> Result<()> {
        example.is_worth_learning(self)?;
        self.step(example.features.x, example.target, example.weight, None)
    }

    fn predict_into(&self, features: Features<'_>, out: &mut Prediction) -> Result<()> {
        self.vote(features.x, out)
    }

    fn check_row(&self, x: &[f64]) -> Result<()> {
        self.recipe.nursery.check_row(x, 0.0, &self.counts)
    }

    fn memory_bytes(&self) -> usize {
        self.total_bytes()
    }

    fn gauges(&self) -> Vec<Gauge> {
        self.sums_of_gauges()
    }

    fn takes_weights(&self) -> bool {
        self.members_take_weights()
    }
}
