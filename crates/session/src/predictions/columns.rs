//! What a line of predictions holds.

use serde::{Deserialize, Serialize};
use stream::TaskKind;

/// How predictions are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum PredictionFormat {
    /// A table, in which text that a spreadsheet would run gets a leading apostrophe.
    #[default]
    Csv,
    /// An object on each line, with the columns as its keys and all text as it is.
    JsonLines,
    /// The same columns in a Parquet file, which is written when the run ends. It needs the feature `parquet`.
    Parquet,
}

/// What follows `row`, `prediction` and `confidence`; or for a number, `row`, `prediction`, `low` and `high`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct PredictionColumns {
    /// How they are written.
    pub format: PredictionFormat,
    /// Whether the answers are classes or numbers.
    pub task: TaskKind,
    /// Whether `id` follows.
    pub id: bool,
    /// Whether `flag` does, which is 1 or 0.
    pub flag: bool,
    /// The number of columns `reason_1`, `reason_2` and so on that follow.
    pub reasons: usize,
    /// The first classes, by name, each of which gets a column `p_NAME` for its probability.
    pub classes: Vec<String>,
    /// Whether a column `probabilities` has those of all further classes as a JSON object. In JSON Lines,
    /// each class that the model knows has its `p_NAME`.
    pub further_classes: bool,
    /// Whether a last column, `error`, says why a row was skipped. In JSON Lines such a row always has it.
    pub error: bool,
}

/// The names of a number's columns.
pub(super) const OF_NUMBER: [&str; 3] = ["prediction", "low", "high"];

impl PredictionColumns {
    /// The names of those before the probabilities.
    pub(super) fn first_names(&self) -> Vec<String> {
        let mut names = vec!["row"];
        match self.task {
            TaskKind::Classify => names.extend(["prediction", "confidence"]),
            TaskKind::Regress => names.extend(OF_NUMBER),
        }
        names.extend(self.id.then_some("id"));
        names.extend(self.flag.then_some("flag"));
        let reasons = (1..=self.reasons).map(|number| format!("reason_{number}"));
        names.into_iter().map(String::from).chain(reasons).collect()
    }

    pub(super) fn has_probabilities(&self) -> bool {
        self.further_classes || !self.classes.is_empty()
    }

    /// Whether a file that has these can go on where the `wanted` ones are asked for.
    pub(super) fn will_do_for(&self, wanted: &Self) -> bool {
        self.format == wanted.format
            && self.task == wanted.task
            && self.id == wanted.id
            && self.flag == wanted.flag
            && self.reasons == wanted.reasons
            && self.has_probabilities() == wanted.has_probabilities()
    }
}
