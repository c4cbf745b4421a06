//! Whether a model's memory and time level off, and how models do in little memory.

use anyhow::Result;
use driftlearn::eval::{Evaluator, Protocol};
use driftlearn::stream::Batch;
use driftlearn::{Build, Classifier, Context, ModelSpec, Source, StreamSpec};

use super::cells::{fixed, line, percent};
use super::harness::{Bench, run_model};
use super::targets::Origin;

const STREAM: &str = "agrawal:function=2,perturbation=0.05,noise=0.05,\
    to=(agrawal:function=7,perturbation=0.05,noise=0.05),at=50000,every=50000";
const MILLION: usize = 1_000_000;
const BLOCK: usize = 2000;
const SMALL_BUDGET: usize = 1_000_000;
const SHRINKING: [&str; 9] =
    ["ht", "hat", "knn", "sam-knn", "arf", "srp", "levbag", "boost", "auto"];

/// Ten million drifting rows through one model, and Covertype in 1 MB
#[derive(clap::Args)]
pub struct Endurance {
    /// The model for the long run
    #[arg(long, value_name = "SPEC", default_value = "auto")]
    model: ModelSpec,
}

impl Endurance {
    pub fn run(&self, bench: &Bench) -> Result<()> {
        small_budget(bench)?;
        let mut source = STREAM.parse::<StreamSpec>()?.generator(1)?;
        let mut model = self.model.build(&Context::new(source.schema()))?;
        let mut block = Batch::new(source.schema().width());
        let mut rows = Vec::new();
        let mut costs = Vec::new();
        for million in 1..=10 {
            let mut evaluator = Evaluator::new(&Protocol::default(), &model, block.rows().width())?;
            let mut most_bytes = 0;
            for _ in 0..MILLION / BLOCK {
                block.clear();
                source.read_into(&mut block, BLOCK)?;
                evaluator.push(&mut model, &block, |_| {})?;
                most_bytes = most_bytes.max(model.memory_bytes());
            }
            let summary = evaluator.finish(&mut model, |_| {})?;
            let cost = [most_bytes as f64 / 1e6, summary.model_time.as_secs_f64()];
            let accuracy = percent(summary.scores.accuracy().unwrap_or(f64::NAN));
            rows.push(line(&million.to_string(), [accuracy, fixed(cost[0], 3), fixed(cost[1], 2)]));
            costs.push(cost);
        }
        for (column, name) in ["memory", "time"].into_iter().enumerate() {
            let level = costs[9][column] <= 1.1 * costs[4][column];
            rows[9][2 + column] += bench.check(
                Origin::Own,
                format!("the tenth million's {name} at most 10% above the fifth's"),
                level,
            );
        }
        let header = ["million", "accuracy, %", "most MB", "µs a row"];
        bench.show(&format!("`{}` on ten million rows", self.model), &header, rows)?;
        Ok(bench.say(&format!("The stream is `{STREAM}`."))?)
    }
}

fn small_budget(bench: &Bench) -> Result<()> {
    let Some(table) = bench.load("covertype-100k", 100_000)? else { return Ok(()) };
    let mut rows = Vec::new();
    for spec in SHRINKING {
        let context = Context::new(&table.schema).with_budget(SMALL_BUDGET);
        let model = spec.parse::<ModelSpec>()?.build(&context)?;
        let summary = run_model(model, &table, &Protocol::default())?.summary;
        let [accuracy, majority] = [summary.scores.accuracy(), summary.scores.majority_accuracy()]
            .map(|share| share.unwrap_or(f64::NAN));
        let met = summary.memory_bytes <= SMALL_BUDGET && accuracy >= majority + 0.05;
        let cells = [
            percent(accuracy)
                + bench.check(
                    Origin::Own,
                    format!("{spec} within 1 MB and 5 points above the majority"),
                    met,
                ),
            percent(majority),
            fixed(summary.memory_bytes as f64 / 1e6, 2),
        ];
        rows.push(line(spec, cells));
    }
    let header = ["model", "accuracy, %", "majority", "MB at the end"];
    Ok(bench.show("The first 100,000 rows of Covertype, in a budget of 1 MB", &header, rows)?)
}
