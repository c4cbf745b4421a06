//! The flag that chooses the predictions' format.

use std::path::Path;

use clap::{Args, ValueEnum};
use driftlearn::TaskSpec;
use driftlearn::session::{Intake, PredictionColumns, PredictionFormat, Session};

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Csv,
    Jsonl,
    Parquet,
}

#[derive(Args)]
pub struct Formatting {
    /// Write the predictions as `csv`, `jsonl` or `parquet` [default: by the file's ending, or else CSV]
    #[arg(long, value_name = "FORMAT", value_enum, hide_possible_values = true)]
    predictions_format: Option<Format>,
}

impl Formatting {
    /// The columns that all predictions have, in the format for this file.
    pub fn columns(&self, path: &Path) -> PredictionColumns {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let by_name = match extension.to_str() {
            Some("jsonl" | "ndjson" | "json") => Format::Jsonl,
            Some("parquet") => Format::Parquet,
            _ => Format::Csv,
        };
        let mut columns = PredictionColumns::default();
        columns.format = match self.predictions_format.unwrap_or(by_name) {
            Format::Csv => PredictionFormat::Csv,
            Format::Jsonl => PredictionFormat::JsonLines,
            Format::Parquet => PredictionFormat::Parquet,
        };
        columns
    }

    /// The same, with those that a session and its input call for.
    pub fn columns_of<B: TaskSpec>(
        &self,
        path: &Path,
        session: &Session<B>,
        intake: &Intake,
    ) -> PredictionColumns {
        let mut columns = self.columns(path);
        columns.task = session.task();
        columns.id = intake.binding.has_id();
        columns.flag = session.flagger().is_some();
        columns.error = columns.id && intake.skips_bad_rows;
        columns
    }
}
