//! `driftlearn compare`

use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context as _, Result, bail};
use clap::Args;
use driftlearn::eval::{Protocol, Standings};
use driftlearn::session::{self, Ending, Event, Intake, Next, Sink, next_records};
use driftlearn::sources::{Input, Notice, ReadError};
use driftlearn::workers::Workers;
use driftlearn::{Classifier, Context, ModelSpec, Session, SpecError};
use indicatif::ProgressBar;

use crate::bad_rows::BadRows;
use crate::exit::{Usage, tell};
use crate::input::{self, Reading};
use crate::ranking::Ranking;
use crate::reports::{self, Reports};
use crate::scoring::Scoring;
use crate::{outputs, summary};

const SHORT_LIST: [&str; 6] = ["auto", "arf", "hat", "scale+knn", "scale+softmax", "gnb"];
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
    /// A CSV, ARFF or JSON Lines file, plain or gzip; `-` is standard input
    data: PathBuf,
    /// A model; give it once for each. Values joined by `|` are a sweep
    #[arg(long, value_name = "SPEC", value_parser = sweep, default_values = SHORT_LIST)]
    model: Vec<Sweep>,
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
        let specs = Vec::from_iter(self.model.iter().flat_map(|sweep| sweep.0.clone()));
        if specs.len().saturating_mul(self.seeds.get()) > MOST_RUNS {
            bail!(Usage(format!("models times seeds may be at most {MOST_RUNS}")));
        }
        let outputs = Vec::from_iter(self.reports.paths().chain(self.table.as_deref()));
        outputs::check_paths(&outputs, &[&self.data])?;
        outputs.into_iter().try_for_each(reports::check_writable)?;
        let mut options = self.reading.options();
        options.skip_bad_rows = self.bad_rows.are_skipped();
        let (mut input, bar) = input::open_until_signal(&self.data, options, None, false)?;
        let mut trials = self.start(&specs, &input)?;
        let fed = self.feed(&mut trials, &mut input, &bar);
        bar.finish_and_clear();
        let skipped = self.bad_rows.conclude();
        fed?;
        let runs = trials.chunks(self.seeds.get());
        let runs = runs.map(|seeds| seeds.iter().map(|trial| trial.session.summary()).collect());
        let standings = Standings::of(runs.collect());
        if standings.places.iter().all(|place| place.accuracy().weight() == 0.0) {
            tell("warning", summary::NOTHING_SCORED);
        }

        let winner = &trials[standings.places[0].model * self.seeds.get()].session;
        let layouts = trials.iter().step_by(self.seeds.get()).map(|trial| trial.session.layout());
        let ranking = Ranking {
            standings,
            names: specs.iter().map(ToString::to_string).collect(),
            layouts: layouts.collect(),
            seed: self.seed,
            skipped,
        };
        self.table.iter().try_for_each(|path| reports::write_table(path, &ranking.by_seed()))?;
        let title = format!("{} model(s) on {}", specs.len(), input.name());
        let blocks = || ranking.blocks(summary::rules(winner.explain()));
        self.reports.write((title, self.seed), blocks, || ranking.curves())?;
        summary::print(
            &if self.json { format!("{:#}\n", ranking.json()) } else { ranking.text() },
            None,
        )
    }

    /// Model after model, and seed after seed.
    fn start(&self, specs: &[ModelSpec], input: &Input<'_>) -> Result<Vec<Trial>> {
        let layout = input.new_layout()?;
        let budget = self.max_memory.unwrap_or(Context::DEFAULT_BUDGET);
        let mut protocol = self.scoring.protocol(&Protocol::default());
        let mut sessions = Vec::new();
        for spec in specs {
            for offset in 0..self.seeds.get() as u64 {
                let context = Context::numeric(0).with_budget(budget);
                let context = context.with_seed(self.seed.wrapping_add(offset));
                let session = Session::new(spec.clone(), &context, layout.clone(), &protocol);
                sessions.push(session.context(spec.to_string())?.named(spec.to_string()));
            }
        }
        let wanted = sessions.iter().filter_map(|session| session.model().observed_block()).max();
        if let Some(rows) = wanted.filter(|_| protocol.batch.is_none()) {
            protocol.batch = wanted;
            let why = format!("one model looks at {rows} rows before it predicts them");
            tell("warning", &format!("{why}, so all are scored with --batch {rows}"));
        }
        let trial = |mut session: Session| {
            session.begin_input(&protocol)?;
            session.keep_chronicle();
            let intake = session.open_input(input)?;
            Ok(Trial { session, intake, heard: Heard::default(), result: Ok(()) })
        };
        sessions.into_iter().map(trial).collect()
    }

    fn feed(
        &mut self,
        trials: &mut [Trial],
        input: &mut Input<'_>,
        bar: &ProgressBar,
    ) -> Result<()> {
        let threads = self.threads.or(std::thread::available_parallelism().ok());
        let workers = Workers::new(threads.map_or(1, usize::from).min(trials.len()));
        let mut told = HashSet::new();
        let mut done = 0;
        let ending = loop {
            for warning in input.take_warnings() {
                self.bad_rows.hear(Event::Warning(&warning), bar);
            }
            let wanted = trials.iter().map(|trial| trial.session.next_block_rows()).min();
            let left = self.scoring.limit.unwrap_or(u64::MAX) - done;
            let records = match next_records(input, wanted.unwrap_or(1), left)? {
                Next::Records(records) => records,
                Next::Paused => continue,
                Next::Ended(ending) => break ending,
            };
            workers.try_for_each(trials, |Trial { session, intake, heard, result }| {
                *result = session.process(intake, records, heard);
                anyhow::Ok(())
            })?;
            let count = records.count();
            input.consume(count);
            done += count as u64;
            self.pass_on(trials, &mut told, bar)?;
            self.bad_rows.hear(Event::Progress(done), bar);
        };
        if ending == Ending::Interrupted {
            tell("warning", &format!("interrupted after {done} rows"));
        }
        Ok(trials.iter_mut().try_for_each(|trial| trial.session.finish(&mut ()))?)
    }

    /// Tells once what all have heard. Fails if one has failed, or has skipped a row that others took.
    fn pass_on(
        &mut self,
        trials: &mut [Trial],
        told: &mut HashSet<String>,
        bar: &ProgressBar,
    ) -> Result<()> {
        let fewest = trials.iter().map(|trial| trial.heard.skipped.clone()).min_by_key(Vec::len);
        let skipped = fewest.unwrap_or_default();
        for trial in trials {
            let Heard { warnings, skipped: own } = std::mem::take(&mut trial.heard);
            for warning in warnings.iter().filter(|warning| told.insert(warning.to_string())) {
                self.bad_rows.hear(Event::Warning(warning), bar);
            }
            let name = trial.session.name().to_owned();
            match std::mem::replace(&mut trial.result, Ok(())) {
                Err(session::Error::Model(error)) => return Err(error).context(name),
                other => other?,
            }
            let is_own = |fault: &ReadError| skipped.iter().all(|all| all.notice != fault.notice);
            if let Some(fault) = own.into_iter().find(is_own) {
                return Err(fault).context(name);
            }
        }
        for fault in &skipped {
            self.bad_rows.hear(Event::Skipped(fault), bar);
        }
        Ok(())
    }
}

/// One model with one seed.
struct Trial {
    session: Session,
    intake: Intake,
    heard: Heard,
    /// That of its last block of rows.
    result: session::Result<()>,
}

/// What a session has had to tell of its last block of rows.
#[derive(Default)]
struct Heard {
    warnings: Vec<Notice>,
    skipped: Vec<ReadError>,
}

impl Sink for Heard {
    fn warn(&mut self, warning: Notice) {
        self.warnings.push(warning);
    }

    fn skip(&mut self, fault: &ReadError) {
        self.skipped.push(fault.clone());
    }
}
