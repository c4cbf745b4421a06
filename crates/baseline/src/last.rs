//! The last target, repeated.

use stream::{
    BuildRegressor, Context, Example, Features, Prediction, Regression, Regressor, Result, Task,
    check_values,
};

stream::settings! {
    /// Settings for [`Last`].
    pub struct LastSettings {}
}

stream::stored! {
    /// Answers with the last target. It is hard to beat where a quantity changes slowly.
    #[derive(Clone, Debug)]
    #[serde(deny_unknown_fields)]
    pub struct Last {
        width: usize,
        target: Option<f64>,
    }
}

impl Last {
    fn restore(&mut self) -> Result<()> {
        self.target.map_or(Ok(()), Regression::check)
    }
}

impl BuildRegressor for LastSettings {
    type Regressor = Last;

    fn build_regressor(&self, context: &Context) -> Result<Last> {
        context.left_after(size_of::<Last>())?;
        Ok(Last { width: context.shape().width(), target: None })
    }
}

impl Regressor for Last {
    fn learn_example(&mut self, example: Example<'_, Regression>) -> Result<()> {
        if example.is_worth_learning(self)? {
            self.target = Some(example.target);
        }
        Ok(())
    }

    fn predict_into(&self, features: Features<'_>, out: &mut Prediction) -> Result<()> {
        self.check_row(features.x)?;
        out.set_number(self.target);
        Ok(())
    }

    fn check_row(&self, x: &[f64]) -> Result<()> {
        check_values(x, self.width)
    }

    fn memory_bytes(&self) -> usize {
        size_of::<Self>()
    }
}
