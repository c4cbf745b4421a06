//! `driftlearn compare`

mod league;
mod ranking;
mod trials;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::Args;
use driftlearn::eval::{Metric, ScoredTask, Standings, Summary};
use driftlearn::metrics::Measured;
use driftlearn::report::{Block, Table};
use driftlearn::session::{Ending, Policy};
use driftlearn::sources::ReadOptions;
use driftlearn::stream::{Regressing, TaskKind};
use driftlearn::{ModelSpec, SpecError, TaskSpec};

use self::league::League;
use self::ranking::Ranking;
use crate::bad_rows::BadRows;
use crate::exit::{Usage, tell, warn};
use crate::input::{self, Opened, Reading, is_pipe};
use crate::reports::{self, Reports};
use crate::scoring::Scoring;
use crate::standard::is_standard;
use crate::task::{Choice, Labels, Tasking};
use crate::{outputs, summary};

const SHORT_LIST: [&str; 6] = ["auto", "arf", "hat", "scale+knn", "scale+softmax", "gnb"];
const SHORT_LIST_FOR_NUMBERS: [&str; 6] = ["auto", "boost", "arf", "ht", "scale+knn", "linear"];

/// All of them are held in memory at once.
const MOST_RUNS: usize = 1000;

#[derive(Clone)]
struct Sweep(Vec<ModelSpec>);

fn sweep(text: &str) -> Result<Sweep, SpecError> {
    ModelSpec::sweep(text).map(Sweep)
}

/// Rank models on the same rows, and say which differences are significant
#[derive(Args)]
#[command(
    after_help = "Examples:\n  driftlearn compare sensors.csv --model auto --model hat --report out.html\n  \
    driftlearn compare sensors.csv --model 'grf:fields=3|5|11+pa' --seeds 3 --table sweep.csv"
)]
pub struct Compare {
    /// A CSV, Parquet, ARFF or JSON Lines file, plain, gzip or zstd; `-` is standard input. Over several, the models are
    /// ranked too
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// A model; give it once for each. Values joined by `|` are a sweep [default: auto, arf, hat, scale+knn,
    /// scale+softmax and gnb; for a number, auto, boost, arf, ht, scale+knn and linear]
    #[arg(long, value_name = "SPEC", value_parser = sweep)]
    model: Vec<Sweep>,
    #[command(flatten)]
    tasking: Tasking,
    /// The score to rank and test by: accuracy, average_precision, auc, log_loss, kappa,
    /// balanced_accuracy, g_mean or macro_f1; for a number, mae, rmse or r2 [default: average_precision for a
    /// rare class, mae for a number, or else accuracy]
    #[arg(long, value_name = "NAME")]
    metric: Option<Metric>,
    /// The first seed
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Run each model with this many seeds, counted up from the first
    #[arg(long, value_name = "N", default_value = "1")]
    seeds: NonZeroUsize,
    /// The most memory that each model may hold, such as 1MB [default: 1GiB]
    #[arg(long, value_name = "SIZE", value_parser = crate::size::parse)]
    max_memory: Option<usize>,
    /// Models that work at once; results do not depend on it [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Write a row of CSV for each model and seed
    #[arg(long, value_name = "FILE")]
    table: Option<PathBuf>,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reports: Reports,
    #[command(flatten)]
    scoring: Scoring,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    bad_rows: BadRows,
}

impl Compare {
    pub fn execute(mut self) -> Result<()> {
        let files = std::mem::take(&mut self.data);
        let outputs = Vec::from_iter(self.reports.paths().chain(self.table.as_deref()));
        outputs::check_paths(&outputs, &Vec::from_iter(files.iter().map(PathBuf::as_path)))?;
        outputs.into_iter().try_for_each(reports::check_writable)?;
        if files.iter().filter(|path| is_standard(path)).count() > 1 {
            bail!(Usage("only one input can be standard input".into()));
        }
        // A mistyped name must not show only after the files before it have been run.
        for path in files.iter().filter(|path| !path.exists()) {
            input::open(path)?;
        }
        let mut pipe = None;
        let choice = self.choose_task(&files[0], &mut pipe)?;
        match choice.task() {
            TaskKind::Classify => self.compare::<ModelSpec>(&files, (choice, pipe)),
            TaskKind::Regress => self.compare::<Regressing<ModelSpec>>(&files, (choice, pipe)),
        }
    }

    fn given_specs(&self) -> Vec<ModelSpec> {
        self.model.iter().flat_map(|sweep| sweep.0.clone()).collect()
    }

    /// A pipe has to be opened to see its labels, and is then put into `pipe`.
    fn choose_task(&self, path: &Path, pipe: &mut Option<Opened>) -> Result<Choice> {
        let mut tasking = self.tasking;
        if let Some(metric) = self.metric {
            if tasking.task.is_some_and(|task| task != metric.task()) {
                bail!(Usage(format!(
                    "--metric {} is for {}",
                    metric.key(),
                    metric.task().object()
                )));
            }
            tasking.task =
                tasking.task.or(Some(metric.task()).filter(|&own| own == TaskKind::Regress));
        }
        let Policy { positive, flag, .. } = self.scoring.policy();
        let seeks_classes = positive.is_some() || flag.is_some() || self.metric.is_some();
        let choice = tasking.choose(&self.given_specs(), seeks_classes, || {
            if !is_pipe(path) {
                return Ok(Labels::of_file(path, &self.read_options(), None));
            }
            Ok(Labels::of_pipe(&pipe.insert(self.open(path)?).0, None))
        })?;
        if let Some(metric) = self.metric.filter(|metric| metric.task() != choice.task()) {
            bail!(Usage(format!(
                "--metric {} is for a class, and the labels are numbers",
                metric.key()
            )));
        }
        Ok(choice)
    }

    fn read_options(&self) -> ReadOptions {
        let mut options = self.reading.options();
        options.weight.clone_from(&self.scoring.weight);
        options.skip_bad_rows = self.bad_rows.are_skipped();
        options
    }

    fn open(&self, path: &Path) -> Result<Opened> {
        input::open_until_signal(path, self.read_options(), None, false)
    }

    /// `first` is the task of the first file, and that file if it has been opened.
    fn compare<B: TaskSpec>(
        &mut self,
        files: &[PathBuf],
        first: (Choice, Option<Opened>),
    ) -> Result<()> {
        let task = first.0.task();
        let mut specs = self.given_specs();
        if specs.is_empty() {
            let usual = if task == TaskKind::Regress { SHORT_LIST_FOR_NUMBERS } else { SHORT_LIST };
            specs = usual.into_iter().map(str::parse).collect::<Result<_, _>>()?;
        }
        if specs.len().saturating_mul(self.seeds.get()) > MOST_RUNS {
            bail!(Usage(format!("models times seeds may be at most {MOST_RUNS}")));
        }
        let mut chosen = vec![first];
        for path in &files[1..] {
            let mut pipe = None;
            let choice = self.choose_task(path, &mut pipe)?;
            if choice.task() != task {
                bail!(Usage(format!(
                    "the label of {} is {}, and that of {} is {}; compare them apart, or give --task",
                    files[0].display(),
                    task.object(),
                    path.display(),
                    choice.task().object()
                )));
            }
            chosen.push((choice, pipe));
        }
        let mut rankings = Vec::new();
        let no_bad_rows = self.bad_rows;
        for (path, (choice, pipe)) in files.iter().zip(chosen) {
            self.bad_rows = no_bad_rows;
            let opened = pipe.map_or_else(|| self.open(path), Ok)?;
            let (ranking, ending) = self.rank_on::<B>(opened, choice, &specs)?;
            rankings.push(ranking);
            if ending == Ending::Interrupted {
                break;
            }
        }
        match &rankings[..] {
            [only] if files.len() == 1 => self.report(only, &specs),
            _ => self.report(&League::of(rankings), &specs),
        }
    }

    fn rank_on<B: TaskSpec>(
        &mut self,
        (mut input, bar): Opened,
        choice: Choice,
        specs: &[ModelSpec],
    ) -> Result<(Ranking<B::Task>, Ending)> {
        let mut trials = self.start::<B>(specs, choice, &input)?;
        let fed = self.feed(&mut trials, &mut input, &bar);
        bar.finish_and_clear();
        let skipped = self.bad_rows.conclude();
        let ending = fed?;
        trials[0].session.doubt_positive().iter().for_each(warn);

        choice.remark_on(trials[0].session.layout());
        let seeds = self.seeds.get();
        let summaries = |seeds: &[trials::Trial<B>]| -> Vec<Summary<B::Task>> {
            seeds.iter().map(|trial| trial.session.summary()).collect()
        };
        let runs = Vec::from_iter(trials.chunks(seeds).map(summaries));
        let standings = Standings::by(self.metric_for(&runs[0][0], input.name())?, runs);
        let winner = &trials[standings.places[0].model * seeds].session;
        let ranking = Ranking {
            input: input.name().to_owned(),
            rules: summary::rules(winner.explain()),
            standings,
            names: specs.iter().map(ToString::to_string).collect(),
            layouts: trials.iter().step_by(seeds).map(|one| one.session.layout().clone()).collect(),
            seed: self.seed,
            skipped,
        };
        Ok((ranking, ending))
    }

    /// Fails on one that the rows leave undefined.
    fn metric_for(&self, run: &Summary<impl ScoredTask>, input: &str) -> Result<Metric> {
        let metric = self.metric.unwrap_or(run.scores.usual_metric());
        if run.scored == 0 {
            tell("warning", summary::why_nothing_is_scored(run));
        } else if metric.needs_positive() && metric.of(&run.scores).is_none() {
            bail!(Usage(format!(
                "{input}: {} needs rows with and without the positive class; among more than two classes, name that with --positive",
                metric.name()
            )));
        }
        Ok(metric)
    }

    fn report(&self, result: &impl Verdict, specs: &[ModelSpec]) -> Result<()> {
        if let Some(path) = &self.table {
            reports::write_table(path, &result.by_seed())?;
        }
        let title = format!("{} model(s) on {}", specs.len(), result.subject());
        self.reports.write((title, self.seed), || result.blocks(), || result.curves())?;
        let text = if self.json { format!("{:#}\n", result.json()) } else { result.text() };
        summary::print(&text, None)
    }
}

/// A finished comparison, on one file or on several, in each of its forms.
trait Verdict {
    fn subject(&self) -> String;
    fn text(&self) -> String;
    fn json(&self) -> serde_json::Value;
    fn blocks(&self) -> Vec<Block>;
    /// A row for each model and seed.
    fn by_seed(&self) -> Table;
    fn curves(&self) -> Table;
}

/// Tables one below the other, each after its own first cells. A column that one lacks is empty there.
fn stacked(first: &[&str], tables: impl Iterator<Item = (Vec<String>, Table)>) -> Table {
    let mut all = Table::new(first, Vec::new());
    for (start, Table { header, rows, .. }) in tables {
        let new = header.iter().filter(|name| !all.header[first.len()..].contains(name));
        all.header.extend(Vec::from_iter(new.cloned()));
        let place = |name: &String| header.iter().position(|own| own == name);
        let places = Vec::from_iter(all.header[first.len()..].iter().map(place));
        for row in rows {
            let cell = |place: &Option<usize>| place.map_or(String::new(), |at| row[at].clone());
            all.rows.push(start.iter().cloned().chain(places.iter().map(cell)).collect());
        }
    }
    all.rows.iter_mut().for_each(|row| row.resize(all.header.len(), String::new()));
    all
}
