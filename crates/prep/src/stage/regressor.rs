//! A stage before a regressor.

use stream::{
    BuildRegressor, BuildTransformer, Context, Example, Features, Gauge, Prediction, Regression,
    Regressor, Result, Task, Transformer, check_tokens,
};

use super::{Stage, StageSettings};

impl<S: BuildTransformer, B: BuildRegressor> BuildRegressor for StageSettings<S, B> {
    type Regressor = Stage<S::Transformer, B::Regressor, Regression>;

    fn build_regressor(&self, context: &Context) -> Result<Self::Regressor> {
        self.assemble(context, B::build_regressor)
    }
}

impl<T: Transformer, R: Regressor> Regressor for Stage<T, R, Regression> {
    #[inline]
    fn learn_example(&mut self, example: Example<'_, Regression>) -> Result<()> {
        let x = example.features.x;
        check_tokens(example.features.tokens)?;
        Regression::check(example.target)?;
        if !example.counts_for(self)? {
            return self.check_row(x);
        }
        self.learn_with(x, (example.target, example.weight), |learner, row| {
            learner.learn_example(example.with_x(row))
        })
    }

    #[inline]
    fn predict_into(&self, features: Features<'_>, out: &mut Prediction) -> Result<()> {
        self.answer_through(features, out)
    }

    fn check_row(&self, x: &[f64]) -> Result<()> {
        self.check_both(x, 0.0)
    }

    fn memory_bytes(&self) -> usize {
        self.total_bytes()
    }

    fn gauges(&self) -> Vec<Gauge> {
        self.learner.gauges()
    }

    fn reads_tokens(&self) -> bool {
        self.learner.reads_tokens()
    }

    fn set_threads(&mut self, threads: usize) {
        self.learner.set_threads(threads);
    }

    fn minds_age(&self) -> bool {
        self.learner.minds_age()
    }

    fn takes_weights(&self) -> bool {
        self.learner.takes_weights()
    }
}
