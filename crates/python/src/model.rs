//! A session, as the command's checkpoints hold it.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use driftlearn::checkpoint::{self, Writer};
use driftlearn::columns::Kind;
use driftlearn::eval::{Arrival, Protocol, Summary};
use driftlearn::report::views;
use driftlearn::session::Session;
use driftlearn::stream::likeliest;
use driftlearn::{AnySession, Context, TaskSpec, with_session};
use pyo3::prelude::*;
use pyo3::sync::MutexExt;
use serde_json::{Value, json};

use crate::dict_row::{DictRow, Label};
use crate::failure::{Result, guarded};
use crate::notices::warn;
use crate::settings::Settings;
use crate::state::State;

/// The note that holds what only Python needs: the types of the labels.
const NOTE: &str = "python";

#[pyclass(frozen, module = "driftlearn._core")]
pub struct Model(Mutex<State>);

impl Model {
    fn of(session: AnySession) -> Result<Self> {
        Ok(Self(State::new(session)?.into()))
    }

    /// For a caller that has let go of the GIL.
    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn with<T>(&self, py: Python<'_>, work: impl FnOnce(&mut State) -> Result<T>) -> Result<T> {
        let mut state = self.0.lock_py_attached(py).unwrap_or_else(PoisonError::into_inner);
        guarded(|| work(&mut state))
    }

    fn read<'a>(&self, x: &Bound<'_, PyAny>) -> Result<DictRow<'a>> {
        DictRow::read(x, |key| self.with(x.py(), |state| Ok(state.reads(key))))
    }
}

#[pymethods]
impl Model {
    #[new]
    fn new(settings: &str) -> Result<Self> {
        guarded(|| Self::of(serde_json::from_str::<Settings>(settings)?.session()?))
    }

    #[staticmethod]
    fn from_bytes(bytes: &[u8]) -> Result<Self> {
        guarded(|| Self::of(loader::from_bytes(bytes)?))
    }

    #[staticmethod]
    fn load(path: PathBuf) -> Result<Self> {
        guarded(|| Self::of(loader::load(&path)?))
    }

    #[pyo3(name = "to_bytes")]
    fn bytes(&self, py: Python<'_>) -> Result<Vec<u8>> {
        self.with(py, |state| Ok(checkpoint::to_bytes(&state.session)?))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> Result<()> {
        self.with(py, |state| Ok(Writer::new(path)?.save(&state.session)?))
    }

    /// The arguments of its Python class that a checkpoint keeps, but for `features` and `ignore`, as JSON.
    fn arguments(&self, py: Python<'_>) -> Result<String> {
        self.with(py, |State { session, .. }| {
            let layout = session.layout();
            let given = |kind| Vec::from_iter(layout.names_given_as(kind));
            let unless_empty = |names: Vec<_>| Some(names).filter(|names| !names.is_empty());
            let (spec, seed, budget) =
                with_session!(&*session, |own| (own.name(), own.seed(), own.budget()));
            let budget = Some(budget).filter(|&bytes| bytes != Context::DEFAULT_BUDGET);
            let arguments = json!({
                "spec": spec,
                "seed": seed,
                "max_memory": budget,
                "max_pending": session.protocol().max_pending,
                "target": layout.schema().target,
                "absent": if layout.absent_is_zero() { "zero" } else { "missing" },
                "nominal": unless_empty(given(Kind::Nominal)),
                "text": unless_empty(given(Kind::Text)),
                "time": layout.clock(),
                "missing": unless_empty(layout.missing_marks().iter().map(|mark| &**mark).collect()),
            });
            Ok(arguments.to_string())
        })
    }

    fn task(&self, py: Python<'_>) -> Result<&'static str> {
        self.with(py, |state| Ok(state.session.task().name()))
    }

    /// The columns that are read.
    fn names(&self, py: Python<'_>) -> Result<Vec<String>> {
        self.with(py, |state| Ok(state.session.layout().names().map(String::from).collect()))
    }

    /// The same with the ignored ones.
    fn all_names(&self, py: Python<'_>) -> Result<Vec<String>> {
        self.with(py, |state| Ok(state.session.layout().all_names().map(String::from).collect()))
    }

    /// Whether any other column is passed over.
    fn is_closed(&self, py: Python<'_>) -> Result<bool> {
        self.with(py, |state| Ok(state.session.layout().is_closed()))
    }

    fn classes(&self, py: Python<'_>) -> Result<Vec<String>> {
        self.with(py, |state| Ok(state.session.layout().schema().classes.clone()))
    }

    /// The class that the command would take this label for.
    fn find_class(&self, py: Python<'_>, label: &str) -> Result<Option<usize>> {
        self.with(py, |state| Ok(state.session.layout().find_class(label)))
    }

    fn note(&self, py: Python<'_>) -> Result<Option<String>> {
        self.with(py, |state| {
            Ok(with_session!(&state.session, |session| session.note(NOTE)).map(String::from))
        })
    }

    fn set_note(&self, py: Python<'_>, note: &str) -> Result<()> {
        self.with(py, |state| {
            with_session!(&mut state.session, |session| session.set_note(NOTE, note));
            Ok(())
        })
    }

    fn configure(&self, py: Python<'_>, usage: &str) -> Result<()> {
        self.with(py, |state| state.configure(&serde_json::from_str(usage)?))
    }

    fn aim(&self, py: Python<'_>, aims: &str) -> Result<()> {
        self.with(py, |state| state.aim(serde_json::from_str(aims)?))
    }

    fn aims(&self, py: Python<'_>) -> Result<String> {
        self.with(py, |state| Ok(state.aims().to_string()))
    }

    fn ignore(&self, py: Python<'_>, names: Vec<String>) -> Result<()> {
        self.with(py, |state| state.ignore(names))
    }

    /// `new` names the class, if the model does not have it yet.
    fn learn_one(
        &self,
        x: &Bound<'_, PyAny>,
        label: Label,
        new: Option<String>,
        weight: Option<f64>,
    ) -> Result<()> {
        let mut row = self.read(x)?;
        row.weight = weight;
        row.label = Some(label);
        let reply = self.with(x.py(), |state| state.learn(row, new.as_slice()))?;
        Ok(warn(x.py(), reply.warnings)?)
    }

    fn predict_one(&self, x: &Bound<'_, PyAny>) -> Result<Option<usize>> {
        Ok(likeliest(&self.answer_one(x)?))
    }

    /// The probabilities, or the number and the ends of its interval.
    fn answer_one(&self, x: &Bound<'_, PyAny>) -> Result<Vec<f64>> {
        let row = self.read(x)?;
        let reply = self.with(x.py(), |state| state.predict(row))?;
        warn(x.py(), reply.warnings)?;
        Ok(reply.answer)
    }

    fn flag_one(&self, x: &Bound<'_, PyAny>) -> Result<bool> {
        let row = self.read(x)?;
        let reply = self.with(x.py(), |state| state.predict(row))?;
        warn(x.py(), reply.warnings)?;
        Ok(reply.is_flagged)
    }

    /// The answer, and what became of the label if it came late.
    fn process_one(
        &self,
        x: &Bound<'_, PyAny>,
        label: Option<Label>,
        new: Option<String>,
        id: &str,
        weight: Option<f64>,
        max_pending: usize,
    ) -> Result<(Vec<f64>, &'static str)> {
        let mut row = self.read(x)?;
        row.label = label;
        row.id = id;
        row.weight = weight;
        let protocol = Protocol::default().max_pending(max_pending);
        let reply = self.with(x.py(), |state| state.process(row, new.as_slice(), &protocol))?;
        warn(x.py(), reply.warnings)?;
        let label = match reply.arrival {
            Some(Arrival::Matched) => "matched",
            Some(Arrival::Unknown) => "unknown",
            Some(Arrival::Repeated) => "repeated",
            Some(Arrival::TooLate) => "too_late",
            _ => "",
        };
        Ok((reply.answer, label))
    }

    /// The rules or weights as text and as JSON, or those that bear on one row.
    fn explain(
        &self,
        py: Python<'_>,
        x: Option<&Bound<'_, PyAny>>,
    ) -> Result<Option<(String, String)>> {
        let row = x.map(|x| self.read(x)).transpose()?;
        let found = self.with(py, |state| match &row {
            Some(row) => state.explain(row),
            None => Ok(with_session!(&state.session, |session| session.explain())),
        })?;
        found.map(|found| Ok((found.to_string(), serde_json::to_string(&found)?))).transpose()
    }

    /// Why the row gets its answer, as JSON: each reason with its text.
    fn reasons_one(&self, x: &Bound<'_, PyAny>, count: usize) -> Result<String> {
        let row = self.read(x)?;
        let reasons = self.with(x.py(), |state| state.reasons(&row, count))?;
        let spelled = reasons.iter().map(|reason| (reason, reason.to_string()));
        Ok(serde_json::to_string(&Vec::from_iter(spelled))?)
    }

    fn only_watches(&self, py: Python<'_>) -> Result<bool> {
        self.with(py, |state| Ok(with_session!(&state.session, |own| own.only_watches())))
    }

    /// The alarms that the row raises, as JSON.
    fn watch_one(&self, x: &Bound<'_, PyAny>) -> Result<String> {
        let row = self.read(x)?;
        let reply = self.with(x.py(), |state| state.watch(row))?;
        warn(x.py(), reply.warnings)?;
        self.with(x.py(), |state| state.spell_alarms(reply.alarms))
    }

    fn summary(&self, py: Python<'_>) -> Result<String> {
        self.with(py, |State { session, .. }| {
            Ok(with_session!(session, |session| facts(session, &session.summary())).to_string())
        })
    }
}

/// A session's summary, as `driftlearn run --json` gives it.
pub fn facts<B: TaskSpec>(session: &Session<B>, summary: &Summary<B::Task>) -> Value {
    let mut facts = views::json(session.name(), session.layout(), summary);
    facts["columns"]["left_out"] = session.left_out().into();
    let is_assumed = session.policy().assume.is_some();
    facts["late_labels"] =
        views::late_labels(summary.late_labels, is_assumed).into_iter().collect();
    facts
}
