//! The trees as a regressor.

use serde::{Deserialize, Serialize};
use stream::{
    BuildRegressor, Context, Example, Features, Gauge, Prediction, Regression, Regressor, Result,
    Shape,
};

use crate::{BoostSettings, NumberLoss, NumberTrees};

/// All that a [`BoostRegressor`] is built from; see [`BoostSettings::with_loss`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BoostBlueprint {
    settings: BoostSettings,
    loss: NumberLoss,
}

impl BoostSettings {
    /// The same trees for a number.
    pub fn with_loss(self, loss: NumberLoss) -> BoostBlueprint {
        BoostBlueprint { settings: self, loss }
    }
}

/// Boosted trees for the median or the mean of a number. It takes missing values as they are, and a
/// category as its code. It keeps targets in single precision, so they should lie round 0, as
/// `prep::ScaledTarget` makes them.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BoostRegressor {
    shape: Shape,
    trees: NumberTrees,
}

impl BuildRegressor for BoostBlueprint {
    type Regressor = BoostRegressor;

    fn build_regressor(&self, context: &Context) -> Result<BoostRegressor> {
        let shape = context.shape().clone();
        let own = size_of::<BoostRegressor>() + shape.heap_bytes();
        let build = |inner: &Context| NumberTrees::new(&self.settings, self.loss, inner);
        Ok(BoostRegressor { shape, trees: context.build_within(own, build)? })
    }
}

impl Regressor for BoostRegressor {
    fn learn_example(&mut self, example: Example<'_, Regression>) -> Result<()> {
        if example.is_worth_learning(self)? {
            self.trees.learn(example.features.x, example.target, example.weight)?;
        }
        Ok(())
    }

    fn predict_into(&self, features: Features<'_>, out: &mut Prediction) -> Result<()> {
        self.check_row(features.x)?;
        let number = self.trees.predict(features.x, out);
        out.set_number(number);
        Ok(())
    }

    fn check_row(&self, x: &[f64]) -> Result<()> {
        self.shape.check(x)
    }

    fn memory_bytes(&self) -> usize {
        size_of::<Self>() + self.shape.heap_bytes() + self.trees.heap_bytes()
    }

    fn gauges(&self) -> Vec<Gauge> {
        self.trees.gauges()
    }
}
