//! `driftlearn run`

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::Args;
use driftlearn::checkpoint::Writer;
use driftlearn::eval::{Evaluator, Protocol, Summary};
use driftlearn::session::{self, Ending, PredictionColumns, PredictionsWriter};
use driftlearn::sources::{ReadOptions, Reader};
use driftlearn::{Classifier, Context, Model, ModelSpec, Session, Source};

use crate::bad_rows::BadRows;
use crate::exit::{Usage, tell};
use crate::input::{self, Reading, is_pipe, is_standard};
use crate::reports::Reports;
use crate::scoring::Scoring;
use crate::summary::Report;
use crate::undersample::{self, Undersample, with_rows};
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
    /// The most memory that the model may hold, such as 1MB [default: 1GiB]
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
        let stored: Option<Session> = writer.as_ref().map_or(Ok(None), Writer::load)?;
        let protocol = self.protocol(stored.as_ref());
        if let Some((stored, path)) = stored.as_ref().zip(checkpoint) {
            self.check_against(stored, path, &protocol)?;
        }
        let options = self.read_options();
        let (mut reader, bar) =
            input::read_until_signal(&self.data, &options, stored.as_ref().map(Session::layout))?;
        let classes = self.all_classes(&options, stored.as_ref())?;
        let mut session = self.start(stored, &mut reader, &protocol, classes.as_deref())?;
        if let Some(flag) = &self.undersample {
            return self.run_undersampled(flag, &session, &mut reader, &bar);
        }

        let mut run = session::Run::default();
        run.predictions = self.predictions(&session, &reader, classes)?;
        (run.checkpoint, run.checkpoint_every) = (writer, self.lasting.checkpoint_every);
        run.limit = self.scoring.limit;
        let ending = input::with_warnings(&mut reader, &bar, |reader| {
            run.feed(&mut session, reader, |event| self.bad_rows.hear(event, &bar))
        });
        self.bad_rows.conclude();
        if ending? == Ending::Interrupted {
            let saved = if self.lasting.checkpoint.is_some() { ", which are saved" } else { "" };
            tell("warning", &format!("interrupted after {} rows{saved}", session.rows_of_input()));
        }
        self.report(&session, session.model(), &reader, &session.summary())
    }

    /// Dropped rows have no place in a session's count, so this scores a copy of its model.
    fn run_undersampled(
        &self,
        flag: &Undersample,
        session: &Session,
        reader: &mut Reader<'_>,
        bar: &indicatif::ProgressBar,
    ) -> Result<()> {
        let mut model = session.model().clone();
        let mut evaluator = Evaluator::new(session.protocol(), &model, reader.schema().width())?;
        if self.reports.are_wanted() {
            evaluator.keep_chronicle(0);
        }
        let result = input::with_warnings(reader, bar, |reader| {
            with_rows(Some(flag), reader, session.seed(), |rows| {
                Ok(evaluator.run(
                    &mut model,
                    Source::limit(rows, self.scoring.limit.unwrap_or(u64::MAX)),
                    |_| {},
                )?)
            })
        })?;
        self.report(session, &model, reader, &result)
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

    /// A file's classes, from a first reading, if a flag needs them before the first row.
    fn all_classes(
        &self,
        options: &ReadOptions,
        stored: Option<&Session>,
    ) -> Result<Option<Vec<String>>> {
        if is_standard(&self.data)
            || is_pipe(&self.data)
            || !(self.probabilities || self.max_memory.is_some())
        {
            return Ok(None);
        }
        let reader = input::reader(input::open(&self.data)?, options, stored.map(Session::layout))?;
        Ok(Some(reader.into_classes()))
    }

    fn start(
        &self,
        stored: Option<Session>,
        reader: &mut Reader<'_>,
        protocol: &Protocol,
        classes: Option<&[String]>,
    ) -> Result<Session> {
        if reader.id().is_some() && protocol.holds_labels_back() {
            bail!(Usage("rows with an id cannot be scored with --holdout, or other than with --batch 1 and --delay 0".into()));
        }
        let mut session = match stored {
            Some(session) if self.lasting.resume => {
                session.resume_input(reader).map(|()| session)?
            }
            Some(mut session) => session.begin_input(protocol).map(|()| session)?,
            None => {
                let spec = self.model.clone().map_or_else(|| "auto".parse(), Ok)?;
                let context = Context::new(reader.schema())
                    .with_seed(self.seed.unwrap_or(1))
                    .with_budget(self.max_memory.unwrap_or(Context::DEFAULT_BUDGET));
                context.check_room(&spec, classes.map_or(0, <[_]>::len))?;
                Session::new(spec.clone(), &context, reader.layout().clone(), protocol)?
                    .named(spec.to_string())
            }
        };
        session.set_threads(self.threads.get());
        if self.reports.are_wanted() {
            session.keep_chronicle();
        }
        if self.explain && session.model().explain(reader.schema()).is_none() {
            bail!(Usage(format!(
                "`{}` has no rules or weights to show; try --explain with `thrfuzzy`, a tree or a linear model",
                session.name()
            )));
        }
        if !reader.has_label_column() {
            tell(
                "warning",
                &format!(
                    "{} lacks the label column `{}`, so nothing is learned",
                    reader.name(),
                    reader.schema().target
                ),
            );
        }
        Ok(session)
    }

    fn predictions(
        &self,
        session: &Session,
        reader: &Reader<'_>,
        classes: Option<Vec<String>>,
    ) -> Result<Option<PredictionsWriter>> {
        let Some(path) = &self.predictions else { return Ok(None) };
        let mut columns = PredictionColumns::default();
        columns.id = reader.id().is_some();
        if self.probabilities {
            columns.further_classes = classes.is_none();
            columns.classes = classes.unwrap_or_else(|| reader.schema().classes.clone());
        }
        if session.rows_of_input() > 0 && !session.has_predictions_file() && !is_standard(path) {
            tell(
                "warning",
                "the interrupted run wrote no predictions file, so this one has only the later rows",
            );
        }
        Ok(Some(session.predictions(outputs::output(path)?, columns)?))
    }

    fn report(
        &self,
        session: &Session,
        model: &Model,
        reader: &Reader<'_>,
        result: &Summary,
    ) -> Result<()> {
        if result.scored == 0 {
            tell("warning", summary::NOTHING_SCORED);
        }
        let mut report = Report::new(session.name(), reader.schema(), result);
        report.add_reading(reader.layout(), session.skipped(), result);
        if self.explain {
            report.add_explanation(model.explain(reader.schema()))?;
        }
        let blocks = || {
            [report.blocks(reader.schema(), result), summary::rules(model.explain(reader.schema()))]
                .concat()
        };
        let title = format!("{} on {}", session.name(), reader.name());
        let had_rows =
            result.chronicle.as_ref().is_some_and(|kept| kept.timeline().periods().len() > 0);
        // Resuming a finished run must not replace its charts with empty ones.
        if had_rows || !self.lasting.resume || !self.reports.paths().all(Path::exists) {
            self.reports.write((title, session.seed()), blocks, || summary::curve(result))?;
        }
        summary::print(&report.render(self.json), self.predictions.as_deref())
    }
}
