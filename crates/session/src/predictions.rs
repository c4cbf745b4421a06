//! Predictions as CSV.

use serde::{Deserialize, Serialize};
use sources::spreadsheet_safe;
use stream::likeliest;

use crate::error::{Error, Result};
use crate::output::{Output, Written};

/// What follows `row`, `prediction` and `confidence`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PredictionColumns {
    /// Whether `id` does.
    pub id: bool,
    /// The first classes, by name, each of which gets a column `p_NAME` for its probability.
    pub classes: Vec<String>,
    /// Whether a last column, `probabilities`, has those of all further classes as a JSON object.
    pub further_classes: bool,
}

/// A predictions file as it stood at a checkpoint.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Mark {
    columns: PredictionColumns,
    written: Written,
}

/// Writes a header and a line for each row.
pub struct PredictionsWriter {
    out: csv::Writer<Output>,
    columns: PredictionColumns,
    /// The class of each column of probabilities, among the first `classes_matched`.
    class_of_column: Vec<Option<usize>>,
    classes_matched: usize,
    /// The first failure, kept because answers arrive where none can be returned.
    status: csv::Result<()>,
}

impl PredictionsWriter {
    /// Empties the output, and writes the header.
    ///
    /// Fails if the output cannot be written.
    pub fn new(mut output: Output, columns: PredictionColumns) -> Result<Self> {
        output.rewind(Written::default())?;
        let mut names = Vec::from(["row", "prediction", "confidence"].map(String::from));
        names.extend(columns.id.then(|| "id".into()));
        names.extend(columns.classes.iter().map(|class| format!("p_{class}")));
        names.extend(columns.further_classes.then(|| "probabilities".into()));
        let mut writer = Self::over(output, columns);
        writer.status = writer.out.write_record(names);
        writer.flush().map(|()| writer)
    }

    pub(crate) fn resume(
        mut output: Output,
        wanted: PredictionColumns,
        mark: &Mark,
    ) -> Result<Self> {
        let Mark { columns, written } = mark.clone();
        // A pipe's classes get no columns of their own, even those that have appeared since.
        let alike = if columns.further_classes {
            wanted.id == columns.id && (wanted.further_classes || !wanted.classes.is_empty())
        } else {
            wanted == columns
        };
        if !alike {
            return Err(Error::OtherPredictions {
                name: output.name,
                reason: "they had other columns",
            });
        }
        output.rewind(written)?;
        Ok(Self::over(output, columns))
    }

    fn over(output: Output, columns: PredictionColumns) -> Self {
        let out = csv::WriterBuilder::new().has_headers(false).from_writer(output);
        let class_of_column = vec![None; columns.classes.len()];
        Self { out, columns, class_of_column, classes_matched: 0, status: Ok(()) }
    }

    /// The columns were named beforehand, by rows of which some may never be learned.
    fn match_classes(&mut self, classes: &[String]) {
        for (class, name) in classes.iter().enumerate().skip(self.classes_matched) {
            let names = &self.columns.classes;
            let alike = || names.iter().position(|own| own.eq_ignore_ascii_case(name));
            if let Some(column) = names.iter().position(|own| own == name).or_else(alike) {
                self.class_of_column[column].get_or_insert(class);
            }
            self.classes_matched = class + 1;
        }
    }

    /// Writes one row's answer, which is empty for no opinion. A failure is told by the next
    /// [`flush`](Self::flush). Panics if a class of the answer has no name.
    pub fn write(&mut self, row: u64, id: &str, answer: &[f64], classes: &[String]) {
        if self.status.is_err() {
            return;
        }
        self.match_classes(classes);
        let (best, PredictionColumns { classes: named, further_classes, .. }) =
            (likeliest(answer), &self.columns);
        let label = best.map(|class| spreadsheet_safe(&classes[class]));
        let id = self.columns.id.then(|| spreadsheet_safe(id));
        let share =
            |class: Option<usize>| class.and_then(|class| answer.get(class)).unwrap_or(&0.0);
        let shares = self.class_of_column.iter().map(|&class| best.map(|_| share(class)));
        let further = further_classes.then(|| {
            let pairs = classes
                .iter()
                .cloned()
                .zip(answer.iter().map(|&share| share.into()))
                .skip(named.len());
            serde_json::Value::Object(pairs.collect()).to_string()
        });
        let confidence = best.map(|class| answer[class]);
        self.status = self.out.serialize((
            row,
            label,
            confidence,
            id.as_slice(),
            Cells(shares),
            further.as_slice(),
        ));
    }

    /// Passes on what has been written, and reports any failure so far.
    pub fn flush(&mut self) -> Result<()> {
        let status = std::mem::replace(&mut self.status, Ok(())).map_err(sources::io_error);
        status.and_then(|()| self.out.flush()).map_err(|cause| self.out.get_ref().failed(cause))
    }

    pub(crate) fn mark(&mut self) -> Result<Option<Mark>> {
        self.flush()?;
        Ok(self
            .out
            .get_ref()
            .sync()?
            .map(|written| Mark { columns: self.columns.clone(), written }))
    }
}

/// A cell for each item.
struct Cells<I>(I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for Cells<I> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}

impl std::fmt::Debug for PredictionsWriter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("PredictionsWriter").finish_non_exhaustive()
    }
}
