//! `driftlearn run`

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::Args;
use driftlearn::checkpoint::Writer;
use driftlearn::columns::Binding;
use driftlearn::eval::Protocol;
use driftlearn::session::{self, Ending, PredictionColumns, PredictionsWriter};
use driftlearn::sources::{Input, ReadOptions};
use driftlearn::{Context, ModelSpec, Session};

use crate::bad_rows::BadRows;
use crate::exit::{Usage, tell};
use crate::input::{self, Reading, is_pipe, is_standard};
use crate::reports::Reports;
use crate::scoring::Scoring;
use crate::summary::Report;
use crate::undersample::{self, Undersample};
use crate::{outputs, summary};

/// Score a model on a stream: each row is predicted, and then learned
#[derive(Args)]
#[command(after_help = "Examples:\n  driftlearn run sensors.csv --target fault --delay 100\n  \
    driftlearn run today.csv --checkpoint model.ckpt --predictions out.csv")]
pub struct Run {
    /// A CSV, ARFF or JSON Lines file, plain or gzip; `-` is standard input
    data: PathBuf,
    /// The model, such as `ht` or `grf:fields=5+pa`; `driftlearn models` lists them [default: auto]
    #[arg(long, value_name = "SPEC")]
    model: Option<ModelSpec>,
    /// The seed of the model's random choices [default: 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The most memory that the model and its columns may hold, such as 1MB [default: 1GiB]
    #[arg(long, value_name = "SIZE", value_parser = crate::size::parse)]
    max_memory: Option<usize>,
    /// The most threads that the model may use; results do not depend on it
    #[arg(long, value_name = "N", default_value = "1")]
    threads: NonZeroUsize,
    /// Write each row's prediction and confidence as CSV; `-` is standard output
    #[arg(long, value_name = "FILE")]
    predictions: Option<PathBuf>,
    /// Add every class's probability to the predictions
    #[arg(long, requires = "predictions")]
    probabilities: bool,
    #[arg(long, value_name = "CLASS=SHARE", help = undersample::HELP, conflicts_with_all = ["predictions", "checkpoint", "id", "on_error"])]
    undersample: Option<Undersample>,
    /// Also show the final model's rules or largest weights
    #[arg(long)]
    explain: bool,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reports: Reports,
    #[command(flatten)]
    lasting: Lasting,
    #[command(flatten)]
    scoring: Scoring,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    bad_rows: BadRows,
}

#[derive(Args)]
#[command(next_help_heading = "Running for long")]
struct Lasting {
    /// Go on from FILE if it exists, with DATA as new rows; save at the end, and on SIGINT or SIGTERM
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// Also save after every N rows
    #[arg(long, value_name = "N", requires = "checkpoint")]
    checkpoint_every: Option<NonZeroU64>,
    /// DATA is the input that was interrupted: go on where the checkpoint left it
    #[arg(long, requires = "checkpoint")]
    resume: bool,
    /// Hold a row without a label until a later row with the same value in COL brings one
    #[arg(long, value_name = "COL")]
    id: Option<String>,
    /// The most rows held for their labels; beyond it the oldest expires [default: 100000]
    #[arg(long, value_name = "N")]
    max_pending: Option<usize>,
}

impl Run {
    pub fn execute(mut self) -> Result<()> {
        let checkpoint = self.lasting.checkpoint.as_deref();
        if checkpoint.is_some_and(is_standard) {
            bail!(Usage("--checkpoint needs a file".into()));
        }
        let outputs = Vec::from_iter(
            checkpoint.into_iter().chain(self.predictions.as_deref()).chain(self.reports.paths()),
        );
        outputs::check_paths(&outputs, &[&self.data])?;
        self.reports.check()?;
        let writer = checkpoint.map(Writer::new).transpose()?;
        let stored = writer.as_ref().map_or(Ok(None), loader::load_locked)?;
        let protocol = self.protocol(stored.as_ref());
        if let Some((stored, path)) = stored.as_ref().zip(checkpoint) {
            self.check_against(stored, path, &protocol)?;
        }
        let known = stored.as_ref().map(Session::layout);
        let (mut input, bar) = input::open_until_signal(&self.data, self.read_options(), known)?;
        let is_new = stored.is_none();
        let mut session = self.start(stored, &mut input, &protocol)?;
        let classes = self.rehearse(&session, input.options(), is_new)?;
        let intake = session.open_input(&input)?;
        self.check_columns(&session, &intake.binding)?;

        let mut run = session::Run::default();
        run.predictions = self.predictions(&session, &intake.binding, classes)?;
        run.filter =
            self.undersample.as_ref().map(|flag| flag.filter(session.seed())).transpose()?;
        run.intake = Some(intake);
        run.checkpoint = writer;
        run.checkpoint_every = self.lasting.checkpoint_every;
        run.limit = self.scoring.limit;
        let ending = run.feed(&mut session, &mut input, |event| self.bad_rows.hear(event, &bar));
        bar.finish_and_clear();
        self.bad_rows.conclude();
        if ending? == Ending::Interrupted {
            let saved = if self.lasting.checkpoint.is_some() { ", which are saved" } else { "" };
            tell("warning", &format!("interrupted after {} rows{saved}", session.rows_of_input()));
        }
        if let Some(flag) = &self.undersample {
            flag.warn_unless_among(&session.schema().classes);
        }
        self.report(&session, input.name())
    }

    fn protocol(&self, stored: Option<&Session>) -> Protocol {
        let usual = stored.map_or_else(Protocol::default, |stored| stored.protocol().clone());
        self.scoring
            .protocol(&usual)
            .max_pending(self.lasting.max_pending.unwrap_or(usual.max_pending))
    }

    fn read_options(&self) -> ReadOptions {
        let mut options = self.reading.options();
        options.id.clone_from(&self.lasting.id);
        options.live = self.predictions.as_deref().is_some_and(is_standard) && is_pipe(&self.data);
        options.skip_bad_rows = self.bad_rows.are_skipped();
        options
    }

    fn check_against(&self, stored: &Session, path: &Path, protocol: &Protocol) -> Result<()> {
        let refuse = |flag: &str, own: String| {
            bail!(Usage(format!(
                "{} was made with {flag} {own}, which cannot change; leave {flag} out, or start another checkpoint",
                path.display()
            )))
        };
        // The same words stand for the same model even if a later release has other defaults.
        if self.model.as_ref().is_some_and(|spec| {
            spec.to_string() != stored.name() && spec.in_full() != stored.spec().in_full()
        }) {
            return refuse("--model", stored.name().into());
        }
        if self.seed.is_some_and(|seed| seed != stored.seed()) {
            return refuse("--seed", stored.seed().to_string());
        }
        if self.max_memory.is_some_and(|bytes| bytes != stored.budget()) {
            return refuse("--max-memory", stored.budget().to_string());
        }
        if self.lasting.resume && protocol != stored.protocol() {
            bail!(Usage("--resume needs the interrupted run's --warmup, --batch, --holdout, --delay and --max-pending; leave them out".into()));
        }
        let (options, target) = (self.reading.options(), &stored.schema().target);
        if options.target.is_some_and(|given| {
            given.to_lowercase() != target.to_lowercase() && given.parse::<usize>().is_err()
        }) {
            tell("warning", &format!("--target is not used: the checkpoint's label is `{target}`"));
        }
        Ok(())
    }

    /// Reads a file once beforehand, if a flag needs its classes or its size before the first row.
    fn rehearse(
        &self,
        session: &Session,
        options: &ReadOptions,
        is_new: bool,
    ) -> Result<Option<Vec<String>>> {
        let is_needed = self.probabilities || self.max_memory.is_some();
        if !is_needed || is_standard(&self.data) || is_pipe(&self.data) {
            return Ok(None);
        }
        let known = (!is_new).then(|| session.layout());
        Ok(Some(session.rehearse(Input::open(&self.data, options, known)?)?))
    }

    fn start(
        &self,
        stored: Option<Session>,
        input: &mut Input<'_>,
        protocol: &Protocol,
    ) -> Result<Session> {
        let mut session = match stored {
            Some(session) if self.lasting.resume => {
                session.resume_input(input).map(|()| session)?
            }
            Some(mut session) => session.begin_input(protocol).map(|()| session)?,
            None => {
                let spec = self.model.clone().map_or_else(|| "auto".parse(), Ok)?;
                let context = Context::numeric(0)
                    .with_seed(self.seed.unwrap_or(1))
                    .with_budget(self.max_memory.unwrap_or(Context::DEFAULT_BUDGET));
                let name = spec.to_string();
                Session::new(spec, &context, input.new_layout()?, protocol)?.named(name)
            }
        };
        session.set_threads(self.threads.get());
        if self.reports.are_wanted() {
            session.keep_chronicle();
        }
        if self.explain && session.explain().is_none() {
            bail!(Usage(format!(
                "`{}` has no rules or weights to show; try --explain with `thrfuzzy`, a tree or a linear model",
                session.name()
            )));
        }
        Ok(session)
    }

    fn check_columns(&self, session: &Session, binding: &Binding) -> Result<()> {
        if binding.has_id() && session.protocol().holds_labels_back() {
            bail!(Usage("rows with an id cannot be scored with --holdout, or other than with --batch 1 and --delay 0".into()));
        }
        if !binding.has_label() {
            let lacks =
                format!("{} lacks the label column `{}`", binding.input(), session.schema().target);
            tell("warning", &format!("{lacks}, so nothing is learned"));
        }
        Ok(())
    }

    fn predictions(
        &self,
        session: &Session,
        binding: &Binding,
        classes: Option<Vec<String>>,
    ) -> Result<Option<PredictionsWriter>> {
        let Some(path) = &self.predictions else { return Ok(None) };
        let mut columns = PredictionColumns::default();
        columns.id = binding.has_id();
        if self.probabilities {
            columns.further_classes = classes.is_none();
            columns.classes = classes.unwrap_or_else(|| session.schema().classes.clone());
        }
        if session.rows_of_input() > 0 && !session.has_predictions_file() && !is_standard(path) {
            tell(
                "warning",
                "the interrupted run wrote no predictions file, so this one has only the later rows",
            );
        }
        Ok(Some(session.predictions(outputs::output(path)?, columns)?))
    }

    fn report(&self, session: &Session, input: &str) -> Result<()> {
        let result = &session.summary();
        if result.scored == 0 {
            tell("warning", summary::NOTHING_SCORED);
        }
        let mut report = Report::of_session(session, result);
        if self.explain {
            report.add_explanation(session.explain())?;
        }
        let blocks = || {
            [report.blocks(session.schema(), result), summary::rules(session.explain())].concat()
        };
        let title = format!("{} on {input}", session.name());
        let had_rows =
            result.chronicle.as_ref().is_some_and(|kept| kept.timeline().periods().len() > 0);
        // Resuming a finished run must not replace its charts with empty ones.
        if had_rows || !self.lasting.resume || !self.reports.paths().all(Path::exists) {
            self.reports.write((title, session.seed()), blocks, || summary::curve(result))?;
        }
        summary::print(&report.render(self.json), self.predictions.as_deref())
    }
}
