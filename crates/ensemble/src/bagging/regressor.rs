//! Bagging as a regressor, which answers with the weighted mean of its members' numbers.

use drift::Detector;
use stream::{
    BuildRegressor, Context, Example, Features, Gauge, MAX_MAGNITUDE, Prediction, Regressing,
    Regression, Regressor, Result,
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
        if !example.is_worth_learning(self)? {
            return Ok(());
        }
        let Example { features: Features { x, .. }, target, weight, late, .. } = example;
        let is_whole = |numbers: &&[f64]| {
            numbers.len() == self.members.len()
                && numbers.iter().all(|number| number.abs() <= MAX_MAGNITUDE)
        };
        let just_said = late.filter(|late| late.age == 0).map(|late| late.memo).filter(is_whole);
        let Some(numbers) = just_said else { return self.step(x, target, weight, None) };
        for (member, &number) in self.members.iter_mut().zip(numbers) {
            member.teach_answered(&self.recipe, (x, number), (target, weight), &self.counts)?;
        }
        self.close(0, (target, weight), None)
    }

    /// The memo has the members' numbers, so that a label that comes at once need not ask them again.
    fn predict_into(&self, features: Features<'_>, out: &mut Prediction) -> Result<()> {
        out.with_scratch(|numbers, out| {
            self.vote(features.x, out, |answer| numbers.extend(answer.number()))?;
            out.memo_mut().extend_from_slice(numbers);
            Ok(())
        })
    }

    fn check_row(&self, x: &[f64]) -> Result<()> {
        self.recipe.factory.check_row(x, 0.0, &self.counts)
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
