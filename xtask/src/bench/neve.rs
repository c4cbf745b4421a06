//! After the NEVE paper: its variants, voting rules and ensemble sizes.

use std::sync::OnceLock;

use anyhow::Result;
use driftlearn::eval::Protocol;
use driftlearn::metrics::{Tail, wilcoxon};
use driftlearn::stream::Table;

use super::cells::{fixed, line, percent, percent_spread};
use super::harness::{Bench, Run, accuracy, generate, mean, reorder, run};
use super::targets::Origin;

const VARIANTS: [&str; 4] = ["nd", "rd", "pdgl", "pdpms"];
/// Parts of a stream that are paired in a test; single blocks would be far from independent.
const STRETCHES: usize = 20;
const JUMPS: &str = "jumps";
const LED: &str = "led";
/// Name, rows used, rows in a block, tolerance, and each variant's expected accuracy.
type Plan = (&'static str, usize, usize, f64, Option<[f64; 4]>);
const STREAMS: [Plan; 8] = [
    ("sea", 50_000, 125, 1.5, Some([89.5, 88.3, 88.2, 88.6])),
    ("weather", 20_000, 30, 1.5, Some([78.3, 77.4, 77.2, 77.3])),
    ("electricity", 50_000, 48, 1.5, Some([81.6, 81.1, 80.2, 79.6])),
    ("moving-squares", 40_000, 100, 4.0, Some([67.8, 65.8, 64.5, 66.6])),
    (JUMPS, 12_000, 200, 1.5, Some([94.0, 94.2, 98.6, 97.4])),
    (LED, 20_000, 100, 1.5, Some([72.4, 71.8, 71.8, 71.9])),
    ("poker", 25_000, 250, 4.0, Some([75.2, 64.2, 64.2, 64.2])),
    ("covertype-100k", 25_000, 250, 0.0, None),
];
const OPTIONS: [&str; 8] = [
    "voting=weighted",
    "voting=simple",
    "members=5",
    "hidden=5",
    "evaluations=10",
    "rehearsal=0",
    "warm_start=false",
    "passes=0,evaluations=1000",
];

/// The paper's rivals, each over networks of NEVE's size.
const RIVALS: [(&str, &str); 5] = [
    ("DWM", "dwm:members=10"),
    ("Learn++.NSE", "learn-nse:chunk={block},members=10,passes=20"),
    ("RCD with DDM", "rcd:detector=ddm"),
    ("RCD with EDDM", "rcd:detector=eddm"),
    ("RCD with ECDD", "rcd:detector=ecdd"),
];
const RIVAL_MEMBER: &str = "scale+mlp:hidden=10,rate=0.01";

/// The neuroevolutionary ensemble (Escovedo and others, 2020)
#[derive(clap::Args)]
pub struct Neve {
    /// Run the paper's grid of 72 configurations instead, which takes a quarter of an hour a seed
    #[arg(long)]
    pub full: bool,
    /// Use at most this many blocks of each stream; figures are then not checked
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(2..))]
    blocks: Option<u32>,
}

struct Stream {
    name: &'static str,
    /// One for each seed, or one for all.
    tables: Vec<Table>,
    block: usize,
    least: Option<[f64; 4]>,
    /// The accuracy in each stretch of the first model that was scored on it.
    yardstick: OnceLock<Vec<f64>>,
}

impl Stream {
    /// In a spec, `{block}` stands for the rows in a block and `{blocks}` for their number.
    fn run(&self, spec: &str, seed: u64) -> Result<Run> {
        let table = &self.tables[(seed as usize - 1) % self.tables.len()];
        let spec = spec
            .replace("{block}", &self.block.to_string())
            .replace("{blocks}", &(table.batch.len() / self.block).to_string());
        run(
            &spec,
            table,
            &Protocol::default().batch(Some(self.block)).warmup(self.block as u64),
            seed,
        )
    }
}

fn neve(keys: &str) -> String {
    format!("neve:block={{block}},{keys}")
}

fn scored(stream: &Stream, runs: &[Run]) -> String {
    let stretch = |index: usize| {
        mean(runs, |Run { hits, .. }| {
            let hits = &hits[index * hits.len() / STRETCHES..(index + 1) * hits.len() / STRETCHES];
            Some(mean(hits, |&hit| Some(f64::from(hit))))
        })
    };
    let own = Vec::from_iter((0..STRETCHES).map(stretch));
    let gaps = Vec::from_iter(
        own.iter()
            .zip(stream.yardstick.get_or_init(|| own.clone()))
            .map(|(own, other)| own - other),
    );
    let mark = if wilcoxon(&gaps, Tail::Exact).p_value < 0.05 { " *" } else { "" };
    format!("{}{mark} ({:.2} s)", percent_spread(runs, Run::accuracy), mean(runs, Run::seconds))
}

fn table(
    bench: &Bench,
    title: &str,
    streams: &[Stream],
    models: Vec<(String, String)>,
) -> Result<()> {
    let mut rows = Vec::new();
    for (name, spec) in models {
        let runs = bench.each(streams, |stream, seed| stream.run(&spec, seed))?;
        rows.push(line(
            &name,
            streams.iter().zip(&runs).map(|(stream, runs)| scored(stream, runs)),
        ));
    }
    Ok(bench.show(title, &header(streams), rows)?)
}

fn header(streams: &[Stream]) -> Vec<String> {
    line("model", streams.iter().map(|stream| format!("{} / {}", stream.name, stream.block)))
}

impl Neve {
    fn introduce(bench: &Bench) -> Result<()> {
        Ok(bench.say(&format!(
            "After the paper, whose own tables could not be had. Accuracy in % and the model's time, mean of {} seed(s). \
             Each block, of the size beside the stream's name, is predicted and then learned; the first is not scored. \
             Poker and covertype are cut to their first 25,000 rows. The paper gives no constants for its search, so \
             `preset=paper` has ours. \
             * differs from the first line at 5% by Wilcoxon's test on {STRETCHES} stretches of the stream.",
            bench.seeds()
        ))?)
    }

    pub fn run_grid(&self, bench: &Bench) -> Result<()> {
        Self::introduce(bench)?;
        let mut streams = self.streams(bench)?;
        streams.retain(|stream| ![JUMPS, LED, "moving-squares"].contains(&stream.name));
        let published = grid()
            .map(|keys| (keys.replace("{blocks}", "all"), neve(&format!("preset=paper,{keys}"))));
        let models = [("our default".into(), neve("variant=nd"))].into_iter().chain(published);
        table(bench, "The paper's grid, with preset=paper", &streams, models.collect())
    }

    pub fn run(&self, bench: &Bench) -> Result<()> {
        Self::introduce(bench)?;
        let streams = self.streams(bench)?;
        variants(bench, &streams)?;
        let rivals =
            RIVALS.map(|(name, spec)| (name.to_owned(), format!("{spec},base=({RIVAL_MEMBER})")));
        table(bench, &format!("Rivals, of `{RIVAL_MEMBER}` members"), &streams, rivals.into())?;
        let keyed = |keys: String| (keys.clone(), neve(&keys));
        let published = VARIANTS.map(|variant| keyed(format!("variant={variant},preset=paper")));
        table(bench, "The paper's algorithm, with our constants", &streams, published.into())?;
        table(bench, "Options of nd", &streams, OPTIONS.map(|keys| keyed(keys.into())).into())
    }

    fn streams(&self, bench: &Bench) -> Result<Vec<Stream>> {
        let mut streams = Vec::new();
        for (name, rows, block, tolerance, expected) in STREAMS {
            let rows = self.blocks.map_or(rows, |blocks| rows.min(blocks as usize * block));
            let whole_blocks = |table: Table| reorder(&table, 0..table.batch.len() / block * block);
            let tables = match name {
                JUMPS | LED => {
                    bench.each(&[name], |name, seed| generate(name, rows, seed))?.remove(0)
                }
                _ => Vec::from_iter(bench.load(name, rows)?.map(whole_blocks)),
            };
            let least = expected
                .filter(|_| self.blocks.is_none())
                .map(|all| all.map(|one| one - tolerance));
            streams.extend((!tables.is_empty()).then_some(Stream {
                name,
                tables,
                block,
                least,
                yardstick: OnceLock::new(),
            }));
        }
        Ok(streams)
    }
}

/// The unlimited ensemble is one with room for a network from every block.
fn grid() -> impl Iterator<Item = String> {
    let sizes = ["5", "10", "{blocks}"]
        .into_iter()
        .flat_map(|members| [5, 10].map(|hidden| (members, hidden)));
    let rules = VARIANTS
        .into_iter()
        .flat_map(|variant| ["linear", "weighted", "simple"].map(|voting| (variant, voting)));
    rules.flat_map(move |(variant, voting)| {
        sizes.clone().map(move |(members, hidden)| {
            format!("variant={variant},voting={voting},members={members},hidden={hidden}")
        })
    })
}

fn variants(bench: &Bench, streams: &[Stream]) -> Result<()> {
    let mut rows = Vec::new();
    let mut jumps = Vec::new();
    let mut last = Vec::new();
    for (index, variant) in VARIANTS.into_iter().enumerate() {
        last = bench
            .each(streams, |stream, seed| stream.run(&neve(&format!("variant={variant}")), seed))?;
        let cells = streams.iter().zip(&last).map(|(stream, runs)| {
            if stream.name == JUMPS && stream.least.is_some() {
                jumps.push([accuracy(runs), 100.0 * mean(runs, |run| on_jumps(run, stream.block))]);
            }
            let what = format!("{variant} on {}", stream.name);
            let check =
                |least: [f64; 4]| bench.at_least(Origin::Own, &what, accuracy(runs), least[index]);
            scored(stream, runs) + stream.least.map_or("", check)
        });
        rows.push(line(variant, cells));
        if variant == "rd" {
            let alarms = |run: &Run, block: usize| {
                Some(run.last_gauge("drifts")? / (run.summary.rows / block as u64) as f64)
            };
            let cells = streams
                .iter()
                .zip(&last)
                .map(|(stream, runs)| percent(mean(runs, |run| alarms(run, stream.block))));
            rows.push(line("  % of blocks with an alarm", cells));
        }
    }
    let baseline = |runs: &Vec<Run>, pick: fn(&Run) -> Option<f64>| percent(mean(runs, pick));
    rows.push(line(
        "majority",
        last.iter().map(|runs| baseline(runs, |run| run.summary.scores.majority_accuracy())),
    ));
    rows.push(line(
        "no-change, a block late",
        last.iter().map(|runs| baseline(runs, |run| run.summary.scores.no_change_accuracy())),
    ));
    let prompt = bench.each(streams, |stream, seed| {
        run("no-change", &stream.tables[0], &Protocol::default(), seed)
    })?;
    rows.push(line(
        "no-change, every label at once",
        prompt.iter().map(|runs| baseline(runs, Run::accuracy)),
    ));
    bench.show("Variants", &header(streams), rows)?;

    let [nd, rd, ..] = jumps[..] else { return Ok(()) };
    let rows = VARIANTS.iter().zip(&jumps).enumerate().map(|(index, (variant, found))| {
        let cells = [(0, 3.0), (1, 15.0)].map(|(measure, gain)| {
            let ahead = found[measure] >= nd[measure].max(rd[measure]) + gain;
            let mark = if index < 2 {
                ""
            } else {
                bench.check(Origin::Own, format!("{variant} {gain} points above nd and rd"), ahead)
            };
            fixed(found[measure], 1) + mark
        });
        line(variant, cells)
    });
    Ok(bench.show(
        "Clusters that jump",
        &["variant", "all blocks", "the blocks that jump"],
        rows.collect(),
    )?)
}

/// The accuracy on every fifth block; the hits start with the second.
fn on_jumps(run: &Run, block: usize) -> Option<f64> {
    let hits = Vec::from_iter(run.hits.chunks(block).skip(4).step_by(5).flatten());
    Some(mean(&hits, |hit| Some(f64::from(**hit))))
}
