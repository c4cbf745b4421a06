//! `driftlearn detect`

mod columns;
mod named;

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use driftlearn::WatchSpec;
use driftlearn::sources::ReadOptions;

use crate::bad_rows::BadRows;
use crate::exit::{Changed, Usage};
use crate::input::{Reading, is_pipe};
use crate::outputs;
use crate::reports::Reports;
use crate::standard::is_standard;

/// Say which columns change, when, and from what to what
#[derive(Args)]
#[command(after_help = "Examples:\n  driftlearn detect sensors.csv --report changes.html\n  \
    driftlearn detect today.csv --checkpoint watch.ckpt --exit-code\n  \
    driftlearn detect sensors.csv --column load --detector kswin")]
pub struct Detect {
    /// A CSV, Parquet, ARFF or JSON Lines file, plain, gzip or zstd; `-` is standard input
    data: PathBuf,
    /// The columns to watch, separated by commas [default: all]
    #[arg(long, value_name = "COLS", value_delimiter = ',', alias = "columns")]
    column: Vec<String>,
    /// Use this detector on the numeric --column instead; `driftlearn models` lists them. With --target,
    /// `detect-a` watches each class
    #[arg(long, value_name = "SPEC", requires = "column", conflicts_with = "checkpoint")]
    detector: Option<WatchSpec>,
    /// Go on from FILE if it exists, with the rows of DATA that it has not seen, and save it
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// Watch all of DATA, even rows that the checkpoint has seen
    #[arg(long, requires = "checkpoint")]
    again: bool,
    /// Exit with 3 if anything has changed
    #[arg(long)]
    exit_code: bool,
    /// Stop after this many rows
    #[arg(long, value_name = "N")]
    limit: Option<u64>,
    /// The seed of the detector's random choices
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Print the result as one JSON object, at the end
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reports: Reports,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    bad_rows: BadRows,
}

impl Detect {
    pub fn execute(mut self) -> Result<()> {
        if self.checkpoint.as_deref().is_some_and(is_standard) {
            bail!(Usage("--checkpoint needs a file".into()));
        }
        let written = self.reports.paths().chain(self.checkpoint.as_deref());
        outputs::check_paths(&Vec::from_iter(written), &[&self.data])?;
        self.reports.check()?;
        let alarms = match self.detector.clone() {
            Some(spec) => self.run_detector(&spec)?,
            None => self.watch_columns()?,
        };
        if self.exit_code && alarms > 0 {
            bail!(Changed);
        }
        Ok(())
    }

    fn read_options(&self) -> ReadOptions {
        let mut options = self.reading.options();
        options.live = !self.json && is_pipe(&self.data);
        options.skip_bad_rows = self.bad_rows.are_skipped();
        options.is_final = self.checkpoint.is_none();
        options
    }
}
