//! A session, as the command's checkpoints hold it.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use driftlearn::checkpoint::{self, Writer};
use driftlearn::eval::Protocol;
use driftlearn::report::views;
use driftlearn::sources::Layout;
use driftlearn::stream::Row;
use driftlearn::{Classifier, Context, ModelSpec, Prediction, Schema, Session};
use numpy::PyArray2;
use pyo3::prelude::*;
use pyo3::sync::MutexExt;
use serde_json::json;

use crate::arrays::{Filling, Given, Labelled, Matrix, padded, rows};
use crate::failure::{Result, guarded};
use crate::keys::{Keys, row};
use crate::pace::in_slices;

/// The note that holds what only Python needs, such as the types of the labels.
const NOTE: &str = "python";

#[pyclass(frozen, module = "driftlearn._core")]
pub struct Model {
    state: Mutex<State>,
    width: usize,
}

pub struct State {
    pub session: Session,
    answer: Prediction,
    /// Whether it still stands where the command left it, perhaps in the middle of an input.
    untouched: bool,
}

impl State {
    pub fn begin(&mut self, protocol: &Protocol) -> Result<()> {
        self.session.begin_input(protocol)?;
        self.untouched = false;
        Ok(())
    }

    pub fn learner(&mut self) -> Result<&mut driftlearn::Model> {
        if self.untouched {
            self.begin(&self.session.protocol().clone())?;
        }
        Ok(self.session.model_mut())
    }

    fn predict(&mut self, x: &[f64]) -> Result<&Prediction> {
        self.session.model().predict_into(x, &mut self.answer)?;
        Ok(&self.answer)
    }
}

impl From<Session> for Model {
    fn from(session: Session) -> Self {
        let width = session.schema().width();
        Self { state: State { session, answer: Prediction::new(), untouched: true }.into(), width }
    }
}

impl Model {
    /// For a caller that has let go of the GIL.
    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn with<T>(&self, py: Python<'_>, work: impl FnOnce(&mut State) -> Result<T>) -> Result<T> {
        let mut state = self.state.lock_py_attached(py).unwrap_or_else(PoisonError::into_inner);
        guarded(|| work(&mut state))
    }
}

#[pymethods]
impl Model {
    #[new]
    fn new(
        spec: &str,
        schema: &str,
        spare: usize,
        seed: u64,
        budget: Option<usize>,
        max_pending: usize,
    ) -> Result<Self> {
        guarded(|| {
            let (spec, schema): (ModelSpec, Schema) =
                (spec.parse()?, serde_json::from_str(schema)?);
            let layout = Layout::from(schema.clone()).with_names(schema, spare)?;
            let context = Context::new(layout.schema())
                .with_seed(seed)
                .with_budget(budget.unwrap_or(Context::DEFAULT_BUDGET));
            context.check_room(&spec, 0)?;
            let name = spec.to_string();
            Ok(Session::new(spec, &context, layout, &Protocol::default().max_pending(max_pending))?
                .named(name)
                .into())
        })
    }

    #[staticmethod]
    fn from_bytes(bytes: &[u8]) -> Result<Self> {
        guarded(|| Ok(checkpoint::from_bytes::<Session>(bytes)?.into()))
    }

    #[staticmethod]
    fn load(path: PathBuf) -> Result<Self> {
        guarded(|| Ok(checkpoint::load::<Session>(path)?.into()))
    }

    #[pyo3(name = "to_bytes")]
    fn bytes(&self, py: Python<'_>) -> Result<Vec<u8>> {
        self.with(py, |state| Ok(checkpoint::to_bytes(&state.session)?))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> Result<()> {
        self.with(py, |state| Ok(Writer::new(path)?.save(&state.session)?))
    }

    fn describe(&self, py: Python<'_>) -> Result<String> {
        self.with(py, |State { session, .. }| {
            let facts = json!({
                "spec": session.name(),
                "seed": session.seed(),
                "max_memory": Some(session.budget()).filter(|&bytes| bytes != Context::DEFAULT_BUDGET),
                "max_pending": session.protocol().max_pending,
                "schema": session.schema(),
                "spare": session.layout().spare(),
                "unused": session.layout().unused(),
                "id": session.layout().id(),
                "note": session.note(NOTE),
            });
            Ok(facts.to_string())
        })
    }

    fn set_names(&self, py: Python<'_>, schema: &str, spare: usize, note: &str) -> Result<()> {
        self.with(py, |State { session, .. }| {
            let layout = session.layout().clone();
            session.set_layout(layout.with_names(serde_json::from_str(schema)?, spare)?)?;
            session.set_note(NOTE, note);
            Ok(())
        })
    }

    fn set_threads(&self, py: Python<'_>, threads: usize) -> Result<()> {
        self.with(py, |state| {
            state.session.set_threads(threads);
            Ok(())
        })
    }

    /// Fails unless the budget holds this many classes.
    fn check_classes(&self, py: Python<'_>, classes: usize) -> Result<()> {
        let (x, last) = (vec![0.0; self.width], classes.saturating_sub(1));
        self.with(py, |state| Ok(state.session.model().check_row(&x, last)?))
    }

    fn learn_one(&self, x: &Bound<'_, PyAny>, keys: Option<&Keys>, class: usize) -> Result<()> {
        let values = row(x, keys, self.width)?;
        self.with(x.py(), |state| Ok(state.learner()?.learn_one(&values, class)?))
    }

    fn predict_one(&self, x: &Bound<'_, PyAny>, keys: Option<&Keys>) -> Result<Option<usize>> {
        let values = row(x, keys, self.width)?;
        self.with(x.py(), |state| Ok(state.predict(&values)?.class()))
    }

    fn predict_proba_one(&self, x: &Bound<'_, PyAny>, keys: Option<&Keys>) -> Result<Vec<f64>> {
        let values = row(x, keys, self.width)?;
        self.with(x.py(), |state| Ok(state.predict(&values)?.probabilities().to_vec()))
    }

    /// The answer, and what became of the label if it came late.
    fn process_one(
        &self,
        x: &Bound<'_, PyAny>,
        keys: Option<&Keys>,
        class: Option<usize>,
        id: &str,
        max_pending: usize,
    ) -> Result<(Vec<f64>, &'static str)> {
        let (py, x) = (x.py(), row(x, keys, self.width)?);
        self.with(py, |state| {
            // A held row leaves its place before it is learned, so a refusal must come first.
            state.session.model().check_row(&x, class.unwrap_or(0))?;
            let protocol = Protocol::default().max_pending(max_pending);
            if state.untouched || state.session.protocol() != &protocol {
                state.begin(&protocol)?;
            }
            let before = state.session.late_labels();
            let answer = state.session.push_identified(id, Row::new(&x, class))?.to_vec();
            let label = match state.session.late_labels() {
                after if after.matched > before.matched => "matched",
                after if after.unknown > before.unknown => "unknown",
                after if after.repeated > before.repeated && class.is_some() => "repeated",
                _ => "",
            };
            Ok((answer, label))
        })
    }

    fn learn(&self, py: Python<'_>, given: Given<'_>) -> Result<()> {
        let given = Labelled::new(&given)?;
        in_slices(py, given.rows.len(), |range| {
            let mut state = self.lock();
            let model = state.learner()?;
            let mut labelled = range.filter_map(|row| Some((row, given.class(row)?)));
            Ok(labelled.try_for_each(|(row, class)| model.learn_one(given.rows.row(row), class))?)
        })
    }

    /// A row of `classes` probabilities for each row; all zero for no opinion.
    fn predict_proba<'py>(
        &self,
        py: Python<'py>,
        x: Matrix<'_>,
        classes: usize,
    ) -> Result<Bound<'py, PyArray2<f64>>> {
        let (rows, mut table) = (rows(&x)?, Filling::new(classes));
        in_slices(py, rows.len(), |range| {
            let mut state = self.lock();
            for x in rows.slice(range).iter() {
                table.push(state.predict(x)?.probabilities());
            }
            Ok(())
        })?;
        table.into_array(py)
    }

    /// The rules or weights as text and as JSON, or those that bear on one row.
    fn explain(
        &self,
        py: Python<'_>,
        x: Option<Vec<Option<f64>>>,
    ) -> Result<Option<(String, String)>> {
        self.with(py, |State { session, .. }| {
            let (model, schema) = (session.model(), session.schema());
            let found = match x {
                Some(x) => model.explain_row(schema, &padded(x, self.width))?,
                None => model.explain(schema),
            };
            found.map(|found| Ok((found.to_string(), serde_json::to_string(&found)?))).transpose()
        })
    }

    fn summary(&self, py: Python<'_>) -> Result<String> {
        self.with(py, |State { session, .. }| {
            let summary = session.summary();
            let mut facts = views::json(session.name(), session.schema(), &summary);
            facts["late_labels"] = json!(summary.late_labels);
            Ok(facts.to_string())
        })
    }
}
