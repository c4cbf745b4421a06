//! `driftlearn predict`

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use driftlearn::session::{PredictionsWriter, Run, Session};
use driftlearn::stream::TaskKind;
use driftlearn::with_session;
use loader::Loadable;

use crate::bad_rows::BadRows;
use crate::checkpointing::{check_is_model, remark_on_log};
use crate::exit::{Usage, warn};
use crate::flagging::Flagging;
use crate::input::{self, Reading, is_pipe};
use crate::modelling::check_key;
use crate::predictions::Formatting;
use crate::standard::is_standard;
use crate::{keys, outputs};

/// Predict rows with a saved model, which learns nothing
#[derive(Args)]
#[command(
    after_help = "Example:\n  driftlearn predict new.csv --checkpoint model.ckpt --probabilities"
)]
pub struct Predict {
    /// A file with the model's features, in any order; `-` is standard input
    data: PathBuf,
    /// The saved model, from `driftlearn run --checkpoint`
    #[arg(long, value_name = "FILE")]
    checkpoint: PathBuf,
    /// Where the predictions go; `-` is standard output
    #[arg(long, value_name = "FILE", default_value = "-")]
    predictions: PathBuf,
    #[command(flatten)]
    formatting: Formatting,
    /// Add every class's probability
    #[arg(long)]
    probabilities: bool,
    /// Add up to N reasons for each row's answer to the predictions
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true, value_parser = clap::value_parser!(u8).range(..=20))]
    reasons: u8,
    /// Copy this column to the predictions
    #[arg(long, value_name = "COL")]
    id: Option<String>,
    /// The column by which the checkpoint has a model for each key; it remembers that
    #[arg(long, value_name = "COL")]
    key: Option<String>,
    /// Stop after this many rows
    #[arg(long, value_name = "N")]
    limit: Option<u64>,
    #[command(flatten)]
    flagging: Flagging,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    bad_rows: BadRows,
}

impl Predict {
    pub fn execute(self) -> Result<()> {
        let store = driftlearn::checkpoint::beside(&self.checkpoint, keystore::EXTENSION);
        outputs::check_paths(&[&self.predictions], &[&self.data, &self.checkpoint, &store])?;
        let stored = loader::load(&self.checkpoint)?;
        check_is_model(&stored)?;
        remark_on_log(&self.checkpoint);
        with_session!(stored, |session| self.predict(session))
    }

    fn predict<B: Loadable>(mut self, mut session: Session<B>) -> Result<()> {
        check_key(&self.checkpoint, &session, self.key.as_deref())?;
        keys::open_for_predicting(&mut session, &self.checkpoint)?;
        if self.probabilities && session.task() == TaskKind::Regress {
            bail!(Usage("--probabilities is for classes, and the model predicts a number".into()));
        }
        session.adopt(&self.flagging.policy())?;
        session.doubt_positive().iter().for_each(warn);
        let mut options = self.reading.options();
        options.id = self.id;
        options.skip_bad_rows = self.bad_rows.are_skipped();
        options.live = is_standard(&self.predictions) && is_pipe(&self.data);
        options.keep_empty_rows = true;
        options.is_final = true;
        let (mut input, bar) =
            input::open_until_signal(&self.data, options, Some(session.layout()), false)?;
        let intake = session.open_input(&input)?;

        let mut columns = self.formatting.columns_of(&self.predictions, &session, &intake);
        columns.reasons = self.reasons.into();
        if self.probabilities {
            columns.classes.clone_from(&session.schema().classes);
        }
        let mut run = Run::default();
        run.predictions =
            Some(PredictionsWriter::new(outputs::output(&self.predictions)?, columns)?);
        run.limit = self.limit;
        run.intake = Some(intake);
        let ending = run.predict(&mut session, &mut input, |event| self.bad_rows.hear(event, &bar));
        bar.finish_and_clear();
        ending?;
        self.bad_rows.conclude();
        Ok(())
    }
}
