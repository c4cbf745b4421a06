//! The contract of every learner of numbers.

use serde::{Deserialize, Serialize};

use crate::{
    BuildLearner, Context, Example, Features, Gauge, LateLabel, Learner, Prediction, Predictions,
    Regression, Result, Rows, Task, TokenRows, check_tokens,
};

/// A model that learns to predict a number, one row at a time.
///
/// It keeps the promises of a [`Classifier`](crate::Classifier), and refuses the same rows. A target
/// must lie within [`MAX_MAGNITUDE`](crate::MAX_MAGNITUDE) of 0.
pub trait Regressor: Send + Sync {
    /// Learns a row with all that is known of it. Start with [`Example::is_worth_learning`].
    fn learn_example(&mut self, example: Example<'_, Regression>) -> Result<()>;

    /// Writes a row's [number](Prediction::number), or no opinion if nothing has been learned. Fails on a
    /// bad row.
    fn predict_into(&self, features: Features<'_>, out: &mut Prediction) -> Result<()>;

    /// Refuses a bad row, and changes nothing.
    fn check_row(&self, x: &[f64]) -> Result<()>;

    /// The bytes that the model holds, itself and its heap.
    fn memory_bytes(&self) -> usize;

    /// Figures about the model's structure, for reports.
    fn gauges(&self) -> Vec<Gauge> {
        Vec::new()
    }

    /// Whether it makes use of [tokens](crate::Token).
    fn reads_tokens(&self) -> bool {
        false
    }

    /// Whether its answers depend on a row's [age](Features::age).
    fn minds_age(&self) -> bool {
        false
    }

    /// Whether a row can count for more or less than one.
    fn takes_weights(&self) -> bool {
        true
    }

    /// Sets the most threads that the model may use, which is not stored with it. Results never
    /// depend on it.
    fn set_threads(&mut self, _threads: usize) {}

    /// Learns that `x` has this target, which has come at once.
    fn learn_one(&mut self, x: &[f64], target: f64) -> Result<()> {
        self.learn_example(Example::new(x.into(), target, None))
    }

    /// The number for the stream's next row, or `None` for no opinion. It allocates.
    fn predict_one(&self, x: &[f64]) -> Result<Option<f64>> {
        let mut answer = Prediction::new();
        self.predict_into(x.into(), &mut answer)?;
        Ok(answer.number())
    }
}

impl Example<'_, Regression> {
    /// Whether it has a weight above 0. Fails on a row, a target or a weight that the model must refuse.
    #[inline]
    pub fn is_worth_learning(&self, model: &(impl Regressor + ?Sized)) -> Result<bool> {
        model.check_row(self.features.x)?;
        check_tokens(self.features.tokens)?;
        Regression::check(self.target)?;
        self.counts_for(model)
    }
}

impl<R: Regressor + ?Sized> Learner<Regression> for R {
    #[inline]
    fn answer(&self, features: Features<'_>, out: &mut Prediction) -> Result<()> {
        self.predict_into(features, out)
    }

    #[inline]
    fn teach(&mut self, example: Example<'_, Regression>) -> Result<()> {
        self.learn_example(example)
    }

    /// Each row comes with its memo, which spares the model a second answer.
    fn answer_then_teach(
        &mut self,
        rows: Rows<'_>,
        tokens: TokenRows<'_>,
        targets: &[f64],
        out: &mut Predictions,
    ) -> Result<()> {
        rows.with_labels(targets)?.enumerate().try_for_each(|(index, (x, target))| {
            let features = Features::new(x, tokens.row(index));
            out.push_with(|answer| {
                self.predict_into(features, answer)?;
                let at_once = LateLabel::new(answer.memo(), 0);
                self.learn_example(Example::new(features, target, Some(at_once)))
            })
        })
    }

    fn check_example(&self, x: &[f64], target: f64) -> Result<()> {
        self.check_row(x)?;
        Regression::check(target)
    }

    fn size_in_bytes(&self) -> usize {
        self.memory_bytes()
    }

    fn read_gauges(&self) -> Vec<Gauge> {
        self.gauges()
    }

    fn takes_tokens(&self) -> bool {
        self.reads_tokens()
    }

    fn uses_age(&self) -> bool {
        self.minds_age()
    }

    fn weighs_rows(&self) -> bool {
        self.takes_weights()
    }

    fn allow_threads(&mut self, threads: usize) {
        self.set_threads(threads);
    }
}

/// Settings from which any number of fresh [`Regressor`]s can be made. Many can also
/// [`Build`](crate::Build) a classifier.
pub trait BuildRegressor {
    /// The model that these settings describe.
    type Regressor: Regressor;

    /// Makes one that has learned nothing. Fails on a bad setting or too small a budget.
    fn build_regressor(&self, context: &Context) -> Result<Self::Regressor>;
}

/// Settings as those of their regressor, where a learner of any task will do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Regressing<B>(pub B);

impl<B: BuildRegressor> BuildLearner for Regressing<B> {
    type Task = Regression;
    type Learner = B::Regressor;

    fn build_learner(&self, context: &Context) -> Result<B::Regressor> {
        self.0.build_regressor(context)
    }
}

impl Context {
    /// [`build_inner`](Self::build_inner) for a regressor.
    pub fn build_inner_regressor<B: BuildRegressor>(
        &self,
        settings: &B,
        own_bytes: usize,
    ) -> Result<B::Regressor> {
        self.build_within(own_bytes, |inner| settings.build_regressor(inner))
    }
}
