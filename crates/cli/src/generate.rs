//! `driftlearn generate`

use std::io;

use anyhow::Result;
use clap::Args;
use driftlearn::sources::write_spelled_csv;
use driftlearn::{Source, StreamSpec};

use crate::undersample::{self, Undersample};

/// Write a synthetic stream as CSV on standard output
#[derive(Args)]
#[command(
    after_help = "Examples:\n  driftlearn generate orders --rows 50000\n  driftlearn generate 'sea:noise=0.1,to=(sea:threshold=12),at=5000' --rows 10000"
)]
pub struct Generate {
    /// The stream, as NAME[:key=value,...]; `driftlearn models` lists them
    stream: StreamSpec,
    /// The number of rows
    #[arg(long, value_name = "N")]
    rows: u64,
    /// The seed of the rows
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    #[arg(long, value_name = "CLASS=SHARE", help = undersample::HELP)]
    undersample: Option<Undersample>,
}

impl Generate {
    pub fn execute(self) -> Result<()> {
        let mut rows: Box<dyn Source> = Box::new(self.stream.generator(self.seed)?);
        if let Some(undersample) = &self.undersample {
            undersample.warn_unless_among(&rows.schema().classes);
            rows = Box::new(undersample.apply(rows, self.seed)?);
        }
        write_spelled_csv(rows.limit(self.rows), io::stdout().lock(), self.stream.spelling())?;
        Ok(())
    }
}
