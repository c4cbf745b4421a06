//! Checks of the promises that every [`Classifier`] makes, for use in tests.
//!
//! Call `Conformance::new(settings).run()` with the settings of your model, or the same of
//! [`RegressorConformance`]. The promise of no I/O is not
//! a matter of behaviour on rows: the workspace's lints keep it.

mod edge_cases;
mod invariants;
mod regressors;
mod rows;

use serde::{Serialize, de::DeserializeOwned};

pub use self::regressors::RegressorConformance;
use crate::{Batch, Build, Classifier, Context, Prediction};

/// A broken promise.
#[derive(Debug, thiserror::Error)]
#[error("{check}: {detail}")]
#[non_exhaustive]
pub struct Failure {
    /// The promise.
    pub check: &'static str,
    /// What was seen instead.
    pub detail: String,
}

type Verdict<T = ()> = Result<T, Box<dyn std::error::Error>>;
/// A promise, and what checks it.
type Check<C> = (&'static str, fn(&C) -> Verdict);

fn run_checks<C>(suite: &C, checks: &[Check<C>]) -> Result<(), Failure> {
    checks.iter().try_for_each(|&(check, run)| {
        run(suite).map_err(|detail| Failure { check, detail: detail.to_string() })
    })
}

/// A model that can be checked: it can be copied, saved and loaded.
pub trait Storable: Classifier + Clone + Serialize + DeserializeOwned {}

impl<M: Classifier + Clone + Serialize + DeserializeOwned> Storable for M {}

/// The checks for the models that one set of settings builds.
#[derive(Clone, Debug)]
pub struct Conformance<B> {
    settings: B,
    first_chunk: usize,
    enough_accuracy: f64,
    needs_dense_rows: bool,
    endless_rows: usize,
    wide_features: usize,
}

impl<B: Build<Model: Storable>> Conformance<B> {
    /// All checks, for a model that learns from its first row and takes any input.
    pub fn new(settings: B) -> Self {
        Self {
            settings,
            first_chunk: 0,
            enough_accuracy: 1.0,
            needs_dense_rows: false,
            endless_rows: 200_000,
            wide_features: 1000,
        }
    }

    /// The model buffers this many rows before it learns, so it is given that many more.
    #[must_use]
    pub fn first_chunk(self, rows: usize) -> Self {
        Self { first_chunk: rows, ..self }
    }

    /// The model is a baseline that ignores the features, so its accuracy is not checked.
    #[must_use]
    pub fn baseline(self) -> Self {
        self.weak(0.0)
    }

    /// The model cannot master every easy problem, so this accuracy is enough where 0.9 is asked.
    #[must_use]
    pub fn weak(self, enough_accuracy: f64) -> Self {
        Self { enough_accuracy, ..self }
    }

    /// The model must refuse nominal features and missing values instead of using them.
    #[must_use]
    pub fn needs_dense_rows(self) -> Self {
        Self { needs_dense_rows: true, ..self }
    }

    /// Shortens the endless stream (200,000 rows) and narrows the wide one (1,000 features), for a
    /// model whose cost per row would make them take minutes.
    #[must_use]
    pub fn smaller(self, endless_rows: usize, wide_features: usize) -> Self {
        Self { endless_rows, wide_features, ..self }
    }

    /// Runs every check, and stops at the first broken promise.
    pub fn run(&self) -> Result<(), Failure> {
        let checks: [Check<Self>; 14] = [
            ("a new model has no opinion", Self::no_opinion_at_first),
            ("predicting changes nothing", Self::predicting_changes_nothing),
            ("the same seed gives the same bits", Self::deterministic),
            ("a saved model resumes exactly", Self::resumes_exactly),
            ("slicing does not matter", Self::slicing_does_not_matter),
            ("an error leaves the model as it was", Self::errors_change_nothing),
            ("a class may arrive late", Self::late_class),
            ("a category may arrive late", Self::late_category),
            ("NaN means missing", Self::missing_values),
            ("a constant feature does no harm", Self::constant_feature),
            ("extreme values leave no NaN", Self::extreme_values),
            ("many features do not underflow", Self::many_features),
            ("sorted values do not overflow the stack", Self::sorted_values),
            ("memory levels off within the budget", Self::bounded),
        ];
        run_checks(self, &checks)
    }

    fn trained(&self, context: &Context, rows: &Batch) -> Verdict<B::Model> {
        let mut model = self.settings.build(context)?;
        learn_all(&mut model, rows)?;
        Ok(model)
    }

    /// Enough rows for any learner to master an easy problem.
    fn lesson(&self) -> usize {
        1500 + self.first_chunk
    }

    fn expect_accuracy(&self, model: &B::Model, rows: &Batch, least: f64) -> Verdict {
        let mut right = 0;
        for (x, class) in rows.iter() {
            right += usize::from(sound_answer(model, x)?.class() == Some(class));
        }
        let accuracy = right as f64 / rows.len() as f64;
        let least = least.min(self.enough_accuracy);
        ensure(
            accuracy >= least,
            format!("accuracy is {accuracy} on an easy problem, not {least} or more"),
        )
    }
}

fn ensure(holds: bool, otherwise: impl Into<String>) -> Verdict {
    if holds { Ok(()) } else { Err(otherwise.into().into()) }
}

fn learn_all(model: &mut impl Classifier, rows: &Batch) -> Verdict {
    Ok(rows.iter().try_for_each(|(x, class)| model.learn_one(x, class))?)
}

fn save(model: &impl Serialize) -> Verdict<Vec<u8>> {
    let mut bytes = Vec::new();
    ciborium::into_writer(model, &mut bytes)?;
    Ok(bytes)
}

fn reload<M: Serialize + DeserializeOwned>(model: &M) -> Verdict<M> {
    Ok(ciborium::from_reader(save(model)?.as_slice())?)
}

/// A trained model's answer, which must be one probability a class, summing to 1.
fn sound_answer(model: &impl Classifier, x: &[f64]) -> Verdict<Prediction> {
    let mut answer = Prediction::new();
    model.predict_into(x, &mut answer)?;
    let probabilities = answer.probabilities();
    let sound = probabilities.len() == model.n_classes()
        && probabilities.iter().all(|p| (0.0..=1.0).contains(p))
        && (probabilities.iter().sum::<f64>() - 1.0).abs() < 1e-9;
    if sound {
        return Ok(answer);
    }
    Err(format!("{probabilities:?} is no distribution over {} classes", model.n_classes()).into())
}

/// The bits of every answer when each row is predicted and then learned.
fn trace(model: &mut impl Classifier, rows: &Batch) -> Verdict<Vec<Vec<u64>>> {
    let mut answer = Prediction::new();
    let step = |(x, class)| {
        model.predict_into(x, &mut answer)?;
        model.learn_one(x, class)?;
        Ok(bits(answer.probabilities()))
    };
    rows.iter().map(step).collect()
}

fn bits(values: &[f64]) -> Vec<u64> {
    values.iter().map(|value| value.to_bits()).collect()
}
