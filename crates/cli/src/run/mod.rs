//! `driftlearn run`

mod predictions;
mod reporting;
mod task;

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use driftlearn::checkpoint::Writer;
use driftlearn::columns::{Binding, Layout, listed};
use driftlearn::eval::Protocol;
use driftlearn::session::{self, Admission, Ending, Event, Session, Start};
use driftlearn::sources::{Input, ReadOptions};
use driftlearn::stream::{Regressing, TaskKind};
use driftlearn::{ModelSpec, TaskSpec, with_session};
use indicatif::ProgressBar;
use loader::Loadable;

use crate::alarms::{self, Alarms};
use crate::bad_rows::BadRows;
use crate::checkpointing::{self, Checkpointing, check_is_model, check_target};
use crate::exit::{Unfinished, Usage, is_closed_pipe, tell, warn};
use crate::input::{self, Opened, Reading, is_pipe};
use crate::modelling::Modelling;
use crate::predictions::Formatting;
use crate::reports::Reports;
use crate::scoring::Scoring;
use crate::standard::is_standard;
use crate::task::{Choice, settled};
use crate::undersample::{self, Undersample};
use crate::{keys, outputs};

/// Further alarms are only counted.
const ALARMS_SHOWN: u64 = 10;

/// Score a model on a stream: each row is predicted, and then learned
#[derive(Args)]
#[command(after_help = "Examples:\n  driftlearn run sensors.csv --target fault --delay 100\n  \
    driftlearn run orders.csv --target fraud --time time --delay 2d --flag-top 1%\n  \
                        driftlearn run sales.csv --target units --task regress --predictions out.csv\n  \
    driftlearn run today.csv --checkpoint model.ckpt --predictions out.csv")]
pub struct Run {
    /// A CSV, Parquet, ARFF or JSON Lines file, plain, gzip or zstd; `-` is standard input
    data: PathBuf,
    #[command(flatten)]
    modelling: Modelling,
    /// Write each row's prediction, with its confidence or its 90% interval; `-` is standard output
    #[arg(long, value_name = "FILE")]
    predictions: Option<PathBuf>,
    #[command(flatten)]
    formatting: Formatting,
    /// Add every class's probability to the predictions
    #[arg(long, requires = "predictions")]
    probabilities: bool,
    /// Add up to N reasons for each row's answer to the predictions
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true, value_parser = clap::value_parser!(u8).range(..=20), requires = "predictions")]
    reasons: u8,
    #[arg(long, value_name = "CLASS=SHARE", help = undersample::HELP, conflicts_with_all = ["predictions", "checkpoint", "id", "on_error", "key"])]
    undersample: Option<Undersample>,
    /// Also show which columns matter, and the final model's rules or largest weights if it has any
    #[arg(long)]
    explain: bool,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reports: Reports,
    #[command(flatten)]
    checkpointing: Checkpointing,
    #[command(flatten)]
    scoring: Scoring,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    bad_rows: BadRows,
    /// The rows of the input that this run has put into the checkpoint, once it has saved.
    #[arg(skip)]
    saved_rows: Option<u64>,
    #[arg(skip)]
    has_begun_predictions: bool,
    #[arg(skip)]
    alarms: Alarms,
}

/// A session, and an input at its first new row.
type Begun<B> = (Session<B>, Input<'static>, ProgressBar, Admission);

impl Run {
    pub fn execute(mut self) -> Result<()> {
        let result = self.learn_and_report();
        let written =
            self.predictions.as_deref().filter(|path| self.has_begun_predictions && path.is_file());
        result.map_err(|error| self.checkpointing.explain(error, self.saved_rows, written))
    }

    fn learn_and_report(&mut self) -> Result<()> {
        self.check_outputs()?;
        let writer =
            self.checkpointing.checkpoint.as_deref().map(checkpointing::lock).transpose()?;
        let stored = writer.as_ref().map_or(Ok(None), loader::load_locked)?;
        stored.iter().try_for_each(check_is_model)?;
        let mut pipe = None;
        let choice = self.choose_task(stored.as_ref(), &mut pipe)?;
        match (stored, choice.task()) {
            (None, TaskKind::Classify) => {
                self.learn(self.start_afresh::<ModelSpec>(choice, pipe)?, choice, writer)
            }
            (None, TaskKind::Regress) => self.learn(
                self.start_afresh::<Regressing<ModelSpec>>(choice, pipe)?,
                choice,
                writer,
            ),
            (Some(stored), _) => with_session!(settled(stored, choice)?, |session| {
                self.learn(self.go_on(session, pipe)?, choice, writer)
            }),
        }
    }

    fn learn<B: TaskSpec>(
        &mut self,
        (mut session, mut input, bar, admission): Begun<B>,
        choice: Choice,
        writer: Option<Writer>,
    ) -> Result<()> {
        let had_classes = !session.schema().classes.is_empty();
        self.prepare(&mut session)?;
        if let Start::Learned(index) = admission.start {
            bar.finish_and_clear();
            return self.report_repeat(&session, index, input.name());
        }
        let rows_before = session.rows_of_input();
        let classes = self.rehearse(&session, input.options())?;
        let new_columns =
            listed(session.layout().unknown_fields(input.header(), &input.options().ignore));
        let mut intake = session.open_input(&input)?;
        if choice == Choice::Guess {
            intake.binding.doubt_task();
        }
        self.check_columns(&session, &intake.binding, &new_columns)?;

        let mut run = session::Run::default();
        run.predictions = self.predictions(&session, &intake, classes, admission.start)?;
        self.has_begun_predictions = true;
        run.filter =
            self.undersample.as_ref().map(|flag| flag.filter(session.seed())).transpose()?;
        run.intake = Some(intake);
        run.admission = Some(admission);
        run.checkpoint = writer;
        run.limit = self.scoring.limit;
        self.checkpointing.schedule_saves(&mut run);
        self.feed(run, &mut session, &mut input, &bar)?;
        if let Some(flag) = &self.undersample {
            flag.warn_unless_among(&session.schema().classes);
        }
        session.doubt_positive().iter().for_each(warn);
        if !had_classes {
            choice.remark_on(session.layout());
        }
        let new_rows = session.rows_of_input() - rows_before;
        self.report(&session, input.name(), session.current_input(), new_rows)
    }

    fn check_outputs(&self) -> Result<()> {
        let checkpoint = self.checkpointing.checkpoint.as_deref();
        if checkpoint.is_some_and(is_standard) {
            bail!(Usage("--checkpoint needs a file".into()));
        }
        let store =
            checkpoint.map(|path| driftlearn::checkpoint::beside(path, keystore::EXTENSION));
        let outputs = Vec::from_iter(
            checkpoint
                .into_iter()
                .chain(
                    store.as_deref().filter(|store| store.exists() || self.modelling.key.is_some()),
                )
                .chain(self.predictions.as_deref())
                .chain(self.reports.paths()),
        );
        outputs::check_paths(&outputs, &[&self.data])?;
        self.reports.check()
    }

    fn open(&self, known: Option<&Layout>) -> Result<Opened> {
        let has_checkpoint = self.checkpointing.checkpoint.is_some();
        input::open_until_signal(&self.data, self.read_options(), known, has_checkpoint)
    }

    fn start_afresh<B: Loadable>(&self, choice: Choice, pipe: Option<Opened>) -> Result<Begun<B>> {
        let (input, bar) = pipe.map_or_else(|| self.open(None), Ok)?;
        let columns = (choice.new_layout(&input)?, input.header());
        let mut session =
            self.modelling.new_session(columns, &self.protocol(None), &self.scoring.policy())?;
        keys::open_for_learning(&mut session, self.checkpointing.checkpoint.as_deref())?;
        Ok((session, input, bar, Admission::default()))
    }

    fn go_on<B: Loadable>(
        &self,
        mut session: Session<B>,
        pipe: Option<Opened>,
    ) -> Result<Begun<B>> {
        let protocol = self.protocol(Some(session.protocol()));
        self.check_against(&session, &protocol)?;
        session.adopt(&self.scoring.policy())?;
        keys::open_for_learning(&mut session, self.checkpointing.checkpoint.as_deref())?;
        let options = self.read_options();
        let terms = self.checkpointing.terms();
        let layout = Some(session.layout());
        let examine = |input: Input<'_>| session.examine(input, terms);
        let finding = (!terms.resume && !is_pipe(&self.data))
            .then(|| input::read_beforehand(&self.data, &options, layout, examine));
        // Its warnings come first, because they may explain a refusal.
        let (mut input, bar) = pipe.map_or_else(|| self.open(layout), Ok)?;
        let finding = finding.transpose()?;
        bar.suspend(|| self.review_last_input(&mut session, input.options()));
        let admission = session.admit(&mut input, finding, terms, &protocol)?;
        bar.suspend(|| admission.warnings.iter().for_each(warn));
        Ok((session, input, bar, admission))
    }

    /// The last input's file may still be there, and show that its last row was only half written.
    fn review_last_input<B: TaskSpec>(&self, session: &mut Session<B>, options: &ReadOptions) {
        let last = session.current_input().filter(|last| last.has_waiting_row());
        let Some(path) = last.map(|last| PathBuf::from(last.name())) else { return };
        if path != self.data
            && path.is_file()
            && let Ok(input) = Input::open(&path, options, Some(session.layout()))
            && session.review_waiting_row(input)
        {
            tell(
                "warning",
                &format!("{} has grown since it was learned; run it again", path.display()),
            );
        }
    }

    fn feed<B: TaskSpec>(
        &mut self,
        run: session::Run,
        session: &mut Session<B>,
        input: &mut Input<'_>,
        bar: &ProgressBar,
    ) -> Result<()> {
        let ending = run.feed(session, input, |event| match event {
            Event::Saved(rows) => self.saved_rows = Some(rows),
            Event::Alarm(alarm) => {
                self.alarms.add(alarm);
                if self.alarms.count <= ALARMS_SHOWN {
                    bar.suspend(|| tell("warning", &alarms::spell(alarm)));
                }
            }
            _ => self.bad_rows.hear(event, bar),
        });
        bar.finish_and_clear();
        self.bad_rows.conclude();
        let rows = session.rows_of_input();
        let saved = if self.saved_rows == Some(rows) { ", which are saved" } else { "" };
        match ending.map_err(anyhow::Error::from) {
            Ok(Ending::Interrupted) => {
                tell("warning", &format!("interrupted after {rows} rows{saved}"))
            }
            Ok(_) => {}
            Err(error) if self.checkpointing.checkpoint.is_some() && is_closed_pipe(&error) => {
                let place = format!("after {rows} rows of {}{saved}", input.name());
                bail!(Unfinished(format!(
                    "standard output closed {place}; the same command goes on from there"
                )));
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    fn protocol(&self, stored: Option<&Protocol>) -> Protocol {
        let usual = stored.cloned().unwrap_or_default();
        self.checkpointing.holding.protocol(self.scoring.protocol(&usual))
    }

    fn read_options(&self) -> ReadOptions {
        let mut options = self.reading.options();
        options.id.clone_from(&self.checkpointing.holding.id);
        options.weight.clone_from(&self.scoring.weight);
        options.is_final = self.checkpointing.checkpoint.is_none();
        options.labels_come_later = options.id.is_some() && self.checkpointing.checkpoint.is_some();
        options.live = self.predictions.as_deref().is_some_and(is_standard) && is_pipe(&self.data);
        options.skip_bad_rows = self.bad_rows.are_skipped();
        options
    }

    fn check_against<B: TaskSpec>(&self, stored: &Session<B>, protocol: &Protocol) -> Result<()> {
        let path = self.checkpointing.checkpoint.clone().unwrap_or_default();
        self.modelling.check_against(&path, stored)?;
        if self.checkpointing.resume && protocol != stored.protocol() {
            bail!(Usage("--resume needs the interrupted run's --warmup, --batch, --holdout, --delay and --max-pending; leave them out".into()));
        }
        check_target(&path, stored, self.reading.options().target)
    }

    /// Reads a file once beforehand, if a flag needs its classes or its size before the first row.
    fn rehearse<B: TaskSpec>(
        &self,
        session: &Session<B>,
        options: &ReadOptions,
    ) -> Result<Option<Vec<String>>> {
        let is_needed = self.probabilities || self.modelling.max_memory.is_some();
        if !is_needed || is_standard(&self.data) || is_pipe(&self.data) {
            return Ok(None);
        }
        let known = Some(session.layout()).filter(|layout| layout.all_names().next().is_some());
        let may_grow = self.checkpointing.checkpoint.is_some();
        Ok(Some(session.rehearse(Input::open(&self.data, options, known)?, may_grow)?))
    }

    fn prepare<B: TaskSpec>(&self, session: &mut Session<B>) -> Result<()> {
        session.set_threads(self.modelling.threads.get());
        if self.reports.are_wanted() {
            session.keep_chronicle();
            session.keep_values();
        }
        if self.explain && session.key_column().is_some() {
            bail!(Usage(
                "--explain is about one model; with --key, --reasons explains each row".into()
            ));
        }
        if self.explain || self.reports.wants_page() {
            session.keep_importance();
        }
        session.keep_watch(Vec::new());
        if session.task() == TaskKind::Regress && (self.probabilities || self.undersample.is_some())
        {
            bail!(Usage("--probabilities and --undersample are for classes, and the model predicts a number".into()));
        }
        Ok(())
    }

    fn check_columns<B: TaskSpec>(
        &self,
        session: &Session<B>,
        binding: &Binding,
        new_columns: &str,
    ) -> Result<()> {
        session.check_protocol(binding)?;
        if binding.has_label() {
            return Ok(());
        }
        let lacks =
            format!("{} lacks the label column `{}`", binding.input(), session.schema().target);
        match binding.has_id() {
            // A label under another name must not become a feature.
            false if !new_columns.is_empty() => bail!(
                "{lacks}, and has {new_columns} instead; rename that if it is the label, or else name it in --ignore"
            ),
            false if session.policy().assume.is_some() => {
                tell("warning", &format!("{lacks}, so all its rows get the assumed label"))
            }
            false => tell("warning", &format!("{lacks}, so nothing is learned")),
            // Until the first label has come, the name may be mistyped.
            true if session.schema().classes.is_empty()
                && session.late_labels().matched == 0
                && session.summary().scored == 0 =>
            {
                tell("warning", &format!("{lacks}, so its rows wait for their labels"))
            }
            true => {}
        }
        Ok(())
    }
}
