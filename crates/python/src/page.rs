//! An evaluation as a web page, for notebooks.

use driftlearn::eval::{Chronicle, ScoredTask, Summary};
use driftlearn::metrics::{Measured, Scores};
use driftlearn::report::{Block, Report, views};
use pyo3::prelude::*;
use pyo3::types::{PyString, PyType};
use serde_json::Value;

/// The scores that it lists if they are there: each one's name, and its place in the JSON.
const SCORES: [(&str, &str); 12] = [
    ("average precision", "/average_precision"),
    ("AUC", "/auc"),
    ("accuracy", "/accuracy"),
    ("no-change baseline", "/baselines/no_change"),
    ("majority baseline", "/baselines/majority"),
    ("log loss", "/log_loss"),
    ("MAE", "/mae"),
    ("last baseline", "/baselines/last"),
    ("mean baseline", "/baselines/mean"),
    ("RMSE", "/rmse"),
    ("R²", "/r2"),
    ("share in the 90% interval", "/coverage"),
];

/// `str` gives its HTML. It is drawn only then, since most evaluations are never looked at.
#[pyclass(frozen, module = "driftlearn._core")]
pub struct Page {
    model: String,
    title: String,
    facts: Vec<(String, String)>,
    chronicle: Option<Chronicle>,
    is_positive_rare: bool,
}

impl Page {
    pub fn new(summary: Summary<impl ScoredTask>, scores: &Value) -> Self {
        let model = scores["model"].as_str().unwrap_or_default().to_owned();
        let fact = |&(name, place): &(&str, &str)| {
            Some((name.to_owned(), views::spell_number(scores.pointer(place)?.as_f64()?)))
        };
        Self {
            title: format!("{model} on {} rows, of which {} scored", summary.rows, summary.scored),
            model,
            facts: SCORES.iter().filter_map(fact).collect(),
            is_positive_rare: summary.scores.of_classes().is_some_and(Scores::is_positive_rare),
            chronicle: summary.chronicle,
        }
    }
}

#[pymethods]
impl Page {
    fn __str__(&self) -> String {
        let mut report = Report::new(&self.title);
        report.blocks.push(Block::Facts(self.facts.clone()));
        if let Some(chronicle) = &self.chronicle {
            let chart = if self.is_positive_rare { views::search } else { views::accuracy };
            report.blocks.extend(chart(&self.model, chronicle));
        }
        report.to_html()
    }

    /// A copy or a pickle has the text.
    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (String,)) {
        (py.get_type::<PyString>(), (self.__str__(),))
    }
}
