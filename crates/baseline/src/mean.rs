//! The mean of the targets so far.

use serde::{Deserialize, Serialize};
use stream::{
    BuildRegressor, Context, Example, Features, Moments, Prediction, Prior, Regression, Regressor,
    Result, check_values,
};

stream::settings! {
    /// Settings for [`Mean`].
    pub struct MeanSettings {}
}

/// Answers with the weighted mean of all targets so far.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mean {
    width: usize,
    targets: Moments,
}

impl BuildRegressor for MeanSettings {
    type Regressor = Mean;

    fn build_regressor(&self, context: &Context) -> Result<Mean> {
        context.left_after(size_of::<Mean>())?;
        Ok(Mean { width: context.shape().width(), targets: Moments::default() })
    }
}

impl Regressor for Mean {
    fn learn_example(&mut self, example: Example<'_, Regression>) -> Result<()> {
        if example.is_worth_learning(self)? {
            self.targets.add_label(example.target, example.weight);
        }
        Ok(())
    }

    fn predict_into(&self, features: Features<'_>, out: &mut Prediction) -> Result<()> {
        self.check_row(features.x)?;
        self.targets.write_answer(out);
        Ok(())
    }

    fn check_row(&self, x: &[f64]) -> Result<()> {
        check_values(x, self.width)
    }

    fn memory_bytes(&self) -> usize {
        size_of::<Self>()
    }
}
