//! `driftlearn compare`

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context as _, Result, bail};
use clap::Args;
use driftlearn::eval::{Comparison, Protocol, Standings};
use driftlearn::session::Event;
use driftlearn::sources::{Next, Reader};
use driftlearn::stream::{Batch, Row};
use driftlearn::{Build, Classifier, Context, Model, ModelSpec, Schema, Source, SpecError};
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
        let (mut reader, bar) = input::read_until_signal(&self.data, &options, None)?;
        let mut comparison = self.start(&specs, reader.schema())?;
        let standings = input::with_warnings(&mut reader, &bar, |reader| {
            self.feed(&mut comparison, reader, &bar)
        });
        let (skipped, standings) = (self.bad_rows.conclude(), standings?);
        if standings.places.iter().all(|place| place.accuracy().weight() == 0.0) {
            tell("warning", summary::NOTHING_SCORED);
        }

        let names = Vec::from_iter(specs.iter().map(ToString::to_string));
        let ranking =
            Ranking { standings, names, schema: reader.schema(), seed: self.seed, skipped };
        self.table.iter().try_for_each(|path| reports::write_table(path, &ranking.by_seed()))?;
        let title = format!("{} model(s) on {}", specs.len(), reader.name());
        let winner = comparison.models().nth(ranking.standings.places[0].model * self.seeds.get());
        let blocks = || {
            ranking.blocks(summary::rules(winner.and_then(|model| model.explain(reader.schema()))))
        };
        self.reports.write((title, self.seed), blocks, || ranking.curves())?;
        summary::print(
            &if self.json { format!("{:#}\n", ranking.json()) } else { ranking.text() },
            None,
        )
    }

    fn start(&self, specs: &[ModelSpec], schema: &Schema) -> Result<Comparison<Model>> {
        let context =
            Context::new(schema).with_budget(self.max_memory.unwrap_or(Context::DEFAULT_BUDGET));
        let seeded = |spec: &ModelSpec| {
            let seeds = (0..self.seeds.get() as u64).map(|offset| self.seed.wrapping_add(offset));
            seeds
                .map(|seed| spec.build(&context.clone().with_seed(seed)).context(spec.to_string()))
                .collect()
        };
        let threads =
            self.threads.or(std::thread::available_parallelism().ok()).map_or(1, usize::from);
        let (models, protocol) = (
            specs.iter().map(seeded).collect::<Result<_>>()?,
            self.scoring.protocol(&Protocol::default()),
        );
        let comparison = Comparison::new(models, &protocol, schema.width(), threads)?;
        let wanted = comparison.models().filter_map(Model::observed_block).max();
        if let Some(rows) = wanted.filter(|_| protocol.batch.is_none()) {
            tell(
                "warning",
                &format!(
                    "one model looks at {rows} rows before it predicts them, so all are scored with --batch {rows}"
                ),
            );
        }
        Ok(comparison)
    }

    fn feed(
        &mut self,
        comparison: &mut Comparison<Model>,
        reader: &mut Reader<'_>,
        bar: &ProgressBar,
    ) -> Result<Standings> {
        let (mut block, mut classes) = (Batch::new(reader.schema().width()), 0);
        let mut wanted = comparison.next_block_rows();
        for number in 0..self.scoring.limit.unwrap_or(u64::MAX) {
            // A new class may be one too many for a budget, which must show while the row's line is known.
            let fits = |Row { x, class, .. }: Row<'_>| match class.filter(|&class| class >= classes)
            {
                Some(class) => comparison
                    .models()
                    .try_for_each(|model| model.check_row(x, class))
                    .map(|()| classes = class + 1),
                None => Ok(()),
            };
            match reader.next_accepted(fits)? {
                Next::Row(row) => block.push(row.x, row.class)?,
                Next::Skipped(error) => {
                    comparison.pass_over();
                    self.bad_rows.hear(Event::Skipped(&error), bar);
                }
                Next::End => break,
                Next::Interrupted => {
                    tell("warning", &format!("interrupted after {number} rows"));
                    break;
                }
            }
            if block.len() >= wanted {
                comparison.push(&block)?;
                block.clear();
                wanted = comparison.next_block_rows();
                self.bad_rows.hear(Event::Progress(number + 1), bar);
            }
        }
        comparison.push(&block)?;
        Ok(comparison.finish()?)
    }
}
