//! Whole evaluations.

use driftlearn::Schema;
use driftlearn::eval::{Answer, MultiStreamEvaluator, Protocol};
use driftlearn::metrics::Scorer;
use driftlearn::report::views;
use driftlearn::stream::likeliest;
use numpy::{PyArray1, PyArray2};
use pyo3::prelude::*;
use serde_json::{Value, json};

use crate::arrays::{Filling, Given, Labelled};
use crate::failure::Result;
use crate::model::Model;
use crate::pace::in_slices;

/// The scores as JSON, each row's class or -1, and its first probabilities.
type Outcome<'py> = (String, Bound<'py, PyArray1<i64>>, Bound<'py, PyArray2<f64>>);

struct Answers {
    classes: Vec<i64>,
    probabilities: Filling,
}

impl Answers {
    fn new(kept: usize) -> Self {
        Self { classes: Vec::new(), probabilities: Filling::new(kept) }
    }

    fn keep(&mut self, answer: Answer<'_>) {
        self.classes.push(likeliest(answer.probabilities).map_or(-1, |class| class as i64));
        self.probabilities.push(answer.probabilities);
    }

    fn beside(self, py: Python<'_>, scores: Value) -> Result<Outcome<'_>> {
        let classes = PyArray1::from_vec(py, self.classes);
        Ok((scores.to_string(), classes, self.probabilities.into_array(py)?))
    }
}

/// Takes the model through more rows. The session's scores cover all its rows, and those given back
/// only these, from whose first the warm-up counts.
#[pyfunction]
pub fn evaluate<'py>(
    py: Python<'py>,
    model: &Model,
    given: Given<'_>,
    protocol: &str,
    kept: usize,
) -> Result<Outcome<'py>> {
    let (given, mut protocol) =
        (Labelled::new(&given)?, serde_json::from_str::<Protocol>(protocol)?);
    let before = model.with(py, |state| {
        state.learner()?;
        let before = state.session.summary();
        if protocol.warmup > 0 {
            protocol.warmup = protocol.warmup.saturating_add(before.rows);
        }
        state.begin(&protocol).map(|()| before)
    })?;
    let (mut answers, mut scorer, mut recorded) = (Answers::new(kept), Scorer::default(), Ok(()));
    let mut hear = |answer: Answer<'_>| {
        answers.keep(answer);
        let outcome = answer.outcome.filter(|_| before.scored > 0 && recorded.is_ok());
        outcome.into_iter().for_each(|outcome| recorded = scorer.record(outcome));
    };
    let pushed = in_slices(py, given.rows.len(), |range| {
        Ok(model.lock().session.push(&given.batch(range)?, &mut hear)?)
    });
    model.with(py, |state| Ok(state.session.finish(&mut hear)?))?;
    pushed?;
    recorded?;
    let scores = model.with(py, |state| {
        let mut summary = state.session.summary();
        summary.rows -= before.rows;
        summary.scored -= before.scored;
        summary.model_time -= before.model_time;
        if before.scored > 0 {
            summary.scores = scorer.scores();
        }
        Ok(views::json(state.session.name(), state.session.schema(), &summary))
    })?;
    answers.beside(py, scores)
}

/// `schema` also names the classes that only the target has, which the model never hears of.
#[pyfunction]
pub fn adapt<'py>(
    py: Python<'py>,
    model: &Model,
    sources: Vec<Given<'_>>,
    given: Given<'_>,
    schema: &str,
    batch: std::num::NonZeroUsize,
    kept: usize,
) -> Result<Outcome<'py>> {
    let (target, schema) = (Labelled::new(&given)?, serde_json::from_str::<Schema>(schema)?);
    let sources = sources.iter().map(Labelled::new).collect::<Result<Vec<_>>>()?;
    let (mut evaluator, mut answers) = (MultiStreamEvaluator::default(), Answers::new(kept));
    in_slices(py, target.rows.len().div_ceil(batch.get()), |steps| {
        for step in steps {
            let rows = step * batch.get()..(step + 1).saturating_mul(batch.get());
            let labelled = sources.iter().map(|source| Ok(source.batch(rows.clone())?.labelled()));
            let (labelled, target) = (labelled.collect::<Result<Vec<_>>>()?, target.batch(rows)?);
            evaluator.step(model.lock().learner()?, &labelled, &target, |one| answers.keep(one))?;
        }
        Ok(())
    })?;
    let scores = model.with(py, |state| {
        let summary = evaluator.summary(state.session.model());
        let mut scores = views::json(state.session.name(), &schema, &summary);
        scores["source_weights"] = json!(evaluator.mean_source_weights());
        Ok(scores)
    })?;
    answers.beside(py, scores)
}
