//! What specs can name.

use driftlearn::columns::{Cell, TargetKind, TargetSurvey};
use driftlearn::{Description, ModelSpec, Source, StreamSpec, WatchSpec};
use numpy::PyArray2;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use serde_json::{Value, json};

use crate::arrays::Filling;
use crate::failure::{Result, guarded};

/// Every name by its kind, with its summary and keys, as JSON.
#[pyfunction]
pub fn catalogue() -> String {
    let entry = |Description { name, summary, keys, .. }: Description| {
        let keys =
            keys.iter().map(|key| (key.name, json!({ "default": key.value, "about": key.about })));
        (name, json!({ "about": summary, "keys": Value::from_iter(keys) }))
    };
    let kinds = [
        ("learners", ModelSpec::learners()),
        ("regressors", ModelSpec::regressors()),
        ("stages", ModelSpec::stages()),
        ("detectors", WatchSpec::all()),
        ("streams", StreamSpec::all()),
    ];
    Value::from_iter(kinds.map(|(kind, all)| (kind, Value::from_iter(all.into_iter().map(entry)))))
        .to_string()
}

/// Fails on a bad spec, and on one that cannot do the task.
#[pyfunction]
pub fn check_spec(spec: &str, task: &str) -> Result<()> {
    guarded(|| Ok(spec.parse::<ModelSpec>()?.check_task(task.parse()?)?))
}

/// What labels with these values are: `classes`, `quantities` or `unclear`.
#[pyfunction]
pub fn target_kind(values: Vec<f64>) -> &'static str {
    let mut survey = TargetSurvey::default();
    values.into_iter().for_each(|value| survey.add(Cell::Number(value)));
    match survey.kind() {
        TargetKind::Quantities => "quantities",
        TargetKind::Unclear => "unclear",
        _ => "classes",
    }
}

#[pyfunction]
pub fn parse_bytes(size: &str) -> Option<u64> {
    parse_size::parse_size(size).ok()
}

/// Rows of a synthetic stream with the label last, and whether that is a class.
#[pyfunction]
pub fn generate<'py>(
    py: Python<'py>,
    spec: &str,
    rows: usize,
    seed: u64,
) -> Result<(Bound<'py, PyArray2<f64>>, bool)> {
    const MOST_VALUES: usize = 1 << 28;
    let mut source = guarded(|| Ok(spec.parse::<StreamSpec>()?.generator(seed)?))?;
    let width = source.schema().width() + 1;
    if rows > MOST_VALUES / width {
        let cause = format!("rows must be at most {}, which fill 2 GiB", MOST_VALUES / width);
        return Err(PyValueError::new_err(cause).into());
    }
    let mut table = Filling::new(width);
    let mut values = Vec::new();
    guarded(|| {
        for number in 0..rows {
            let Some(row) = source.next_row()? else { break };
            row.x.clone_into(&mut values);
            values.push(row.number.unwrap_or(row.class.unwrap_or_default() as f64));
            table.push(&values);
            if number % 1024 == 0 {
                py.check_signals()?;
            }
        }
        Ok((table.into_array(py)?, !source.schema().classes.is_empty()))
    })
}
