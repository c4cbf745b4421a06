//! Whole blocks through a model, without the GIL.
//!
//! In each, `new` names the classes that the model does not have yet, and `kept` is the number of
//! classes whose probabilities are given back, or 3 for a number and its interval.

use std::num::NonZeroUsize;
use std::time::Duration;

use driftlearn::eval::{MultiStreamEvaluator, ScoredTask, Summary, Totals};
use driftlearn::report::views;
use driftlearn::session::{Intake, Session};
use driftlearn::{AnySession, TaskSpec, with_session};
use numpy::{PyArray1, PyArray2};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use serde_json::{Value, json};

use crate::admission::admit;
use crate::block::{Block, Table};
use crate::failure::Result;
use crate::model::{Model, facts};
use crate::notices::warn;
use crate::pace::{in_slices, in_slices_telling};
use crate::page::Page;
use crate::policy::Scoring;
use crate::replies::Replies;
use crate::state::State;

/// Each row's class or -1, its first probabilities, and whether it is flagged.
type Answers<'py> =
    (Bound<'py, PyArray1<i64>>, Bound<'py, PyArray2<f64>>, Bound<'py, PyArray1<bool>>);

/// The scores as JSON, their page, and the answers.
type Outcome<'py> = (String, Page, Answers<'py>);

fn answers(py: Python<'_>, mut replies: Replies) -> Result<Answers<'_>> {
    warn(py, replies.warnings)?;
    replies.flags.resize(replies.classes.len(), false);
    let classes = PyArray1::from_vec(py, replies.classes);
    let flags = PyArray1::from_vec(py, replies.flags);
    Ok((classes, replies.probabilities.into_array(py)?, flags))
}

fn admit_one(py: Python<'_>, model: &Model, block: &Block<'_>, new: &[String]) -> Result<Intake> {
    Ok(admit(py, model, std::slice::from_ref(block), new)?.remove(0))
}

/// `progress` is called now and then with the number of rows that are done.
fn process(
    py: Python<'_>,
    model: &Model,
    (block, mut intake): (&Block<'_>, Intake),
    replies: &mut Replies,
    progress: Option<&Bound<'_, PyAny>>,
) -> Result<()> {
    let tell = |done| progress.map_or(Ok(()), |progress| progress.call1((done,)).map(drop));
    in_slices_telling(py, block.len(), tell, |range| {
        with_session!(&mut model.lock().session, |session| {
            Ok(block
                .with_records(range, |records| session.process(&mut intake, records, replies))?)
        })
    })
}

/// Learns the labelled rows, without predicting them.
#[pyfunction]
pub fn learn(py: Python<'_>, model: &Model, table: Table<'_>, new: Vec<String>) -> Result<()> {
    let mut block = Block::new(&table)?;
    let mut intake = admit_one(py, model, &block, &new)?;
    // Such a model would take the order for a drift.
    let minds_age = |state: &mut State| Ok(with_session!(&state.session, |own| own.minds_age()));
    if !table.are_dicts && model.with(py, minds_age)? {
        block.interleave_sorted_classes();
    }
    intake.only_teaches = true;
    let mut replies = Replies::new(0);
    process(py, model, (&block, intake), &mut replies, None)?;
    Ok(warn(py, replies.warnings)?)
}

/// Takes the rows through a watch, and gives its alarms as JSON.
#[pyfunction]
pub fn watch(py: Python<'_>, model: &Model, table: Table<'_>) -> Result<String> {
    let block = Block::new(&table)?;
    let intake = admit_one(py, model, &block, &[])?;
    let mut replies = Replies::new(0);
    process(py, model, (&block, intake), &mut replies, None)?;
    warn(py, replies.warnings)?;
    model.with(py, |state| state.spell_alarms(replies.alarms))
}

/// Answers the rows, and learns nothing.
#[pyfunction]
pub fn predict<'py>(
    py: Python<'py>,
    model: &Model,
    table: Table<'_>,
    kept: usize,
) -> Result<Answers<'py>> {
    let block = Block::new(&table)?;
    let mut intake = model.with(py, |state| {
        Ok(with_session!(&state.session, |session| session.bind(&block.header, &state.options))?)
    })?;
    let mut replies = Replies::new(kept);
    let are_next = table.are_dicts;
    in_slices(py, block.len(), |range| {
        with_session!(&mut model.lock().session, |session| {
            Ok(block.with_records(range, |rows| match are_next {
                true => session.predict_next(&mut intake, rows, &mut replies),
                false => session.predict(&mut intake, rows, &mut replies),
            })?)
        })
    })?;
    answers(py, replies)
}

/// What a session had counted before an evaluation.
struct Before {
    rows: u64,
    out_of_order: u64,
    model_time: Duration,
}

impl Before {
    fn of(summary: &Summary<impl ScoredTask>) -> Self {
        let Summary { rows, out_of_order, model_time, .. } = *summary;
        Self { rows, out_of_order, model_time }
    }

    /// `totals` are those of the rows since, if there were any before.
    fn facts_since<B: TaskSpec>(
        &self,
        session: &mut Session<B>,
        totals: Option<Totals<B::Task>>,
    ) -> (Value, Page) {
        let mut summary = session.summary();
        summary.model_time -= self.model_time;
        summary.out_of_order -= self.out_of_order;
        if let Some(totals) = &totals {
            let rows = summary.rows - self.rows;
            summary = summary.narrowed_to(rows, totals);
        }
        summary.chronicle = session.take_chronicle();
        let mut scores = facts(session, &summary);
        if let Some(importance) = session.take_importance() {
            views::add_importance(&mut scores, &importance, session.layout());
        }
        let page = Page::new(summary, &scores);
        (scores, page)
    }
}

fn classifying(state: &mut State) -> Result<&mut driftlearn::Session> {
    match &mut state.session {
        AnySession::Classes(session) => Ok(session),
        AnySession::Numbers(_) => Err(PyTypeError::new_err("the model predicts a number").into()),
    }
}

/// Takes the model through more rows. The session's scores cover all its rows, and those given back
/// only these, from whose first the warm-up counts.
#[pyfunction]
pub fn evaluate<'py>(
    py: Python<'py>,
    model: &Model,
    table: Table<'_>,
    new: Vec<String>,
    protocol: &str,
    kept: usize,
    progress: Option<&Bound<'py, PyAny>>,
) -> Result<Outcome<'py>> {
    let scoring: Scoring = serde_json::from_str(protocol)?;
    let explains = scoring.explain;
    let mut protocol = scoring.protocol()?;
    model.with(py, |state| {
        Ok(with_session!(&state.session, |session| session.check_clock(&protocol))?)
    })?;
    let block = Block::new(&table)?;
    let intake = admit_one(py, model, &block, &new)?;
    let before = model.with(py, |state| {
        let before = with_session!(&state.session, |session| Before::of(&session.summary()));
        if protocol.warmup > 0 {
            protocol.warmup = protocol.warmup.saturating_add(before.rows);
        }
        state.begin(&protocol)?;
        with_session!(&mut state.session, |session| session.keep_chronicle());
        if explains {
            with_session!(&mut state.session, |session| session.keep_importance());
        }
        Ok(before)
    })?;
    let mut replies = Replies::new(kept);
    replies.totals = (before.rows > 0).then(Default::default);
    let processed = process(py, model, (&block, intake), &mut replies, progress);
    // Also after Ctrl-C, so that no row is left waiting for its batch.
    model.with(py, |state| {
        let finished = with_session!(&mut state.session, |session| session.finish(&mut replies));
        state.wait_for_threads();
        Ok(finished?)
    })?;
    processed?;
    if let Some(doubt) = model
        .with(py, |state| Ok(with_session!(&state.session, |session| session.doubt_positive())))?
    {
        replies.warnings.push(doubt);
    }
    let (of_classes, of_numbers) = replies.totals.take().unzip();
    let (scores, page) = model.with(py, |state| match &mut state.session {
        AnySession::Classes(session) => Ok(before.facts_since(session, of_classes)),
        AnySession::Numbers(session) => Ok(before.facts_since(session, of_numbers)),
    })?;
    Ok((scores.to_string(), page, answers(py, replies)?))
}

/// The last table is the target, and the others are the sources. `unheard` names the classes that only
/// the target has, which the model never hears of.
#[pyfunction]
pub fn adapt<'py>(
    py: Python<'py>,
    model: &Model,
    tables: Vec<Table<'_>>,
    new: Vec<String>,
    unheard: Vec<String>,
    batch: NonZeroUsize,
    kept: usize,
) -> Result<Outcome<'py>> {
    let blocks = tables.iter().map(Block::new).collect::<Result<Vec<_>>>()?;
    let mut intakes = admit(py, model, &blocks, &new)?;
    let mut evaluator = MultiStreamEvaluator::default();
    evaluator.keep_chronicle();
    let mut replies = Replies::new(kept);
    let batch = batch.get();
    let longest = blocks.iter().map(Block::len).max().unwrap_or(0);
    in_slices(py, longest.div_ceil(batch), |steps| {
        let mut state = model.lock();
        let session = classifying(&mut state)?;
        for step in steps {
            let range = step * batch..(step + 1).saturating_mul(batch);
            let mut batches = Vec::new();
            for (block, intake) in blocks.iter().zip(&mut intakes) {
                batches.push(block.with_records(range.clone(), |records| {
                    session.encode_stream(intake, records, &mut replies)
                })?);
            }
            if let Some((target, sources)) = batches.split_last() {
                session.step_streams(&mut evaluator, (sources, target), |answer| {
                    replies.keep(answer.probabilities);
                })?;
            }
        }
        Ok(())
    })?;
    let (scores, page) = model.with(py, |state| {
        let session = classifying(state)?;
        let mut layout = session.layout().clone();
        layout.add_classes(&unheard, |_| Ok(()))?;
        let summary = evaluator.summary(session.model());
        let mut scores = views::json(session.name(), &layout, &summary);
        scores["source_weights"] = json!(evaluator.mean_source_weights());
        let page = Page::new(summary, &scores);
        Ok((scores, page))
    })?;
    Ok((scores.to_string(), page, answers(py, replies)?))
}
