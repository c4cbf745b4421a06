//! The default benchmark: every model on short streams, with no network and no files.

use anyhow::Result;
use driftlearn::eval::{Comparison, Protocol};
use driftlearn::report::{Block, views};
use driftlearn::stream::Table;
use driftlearn::{Build, Context, ModelSpec};

use super::cells::{fixed, percent};
use super::harness::{Bench, Run, generate, mean, run};
use crate::data::catalogue;

const ROWS: usize = 20_000;
const STREAMS_PER_TABLE: usize = 7;

const BUILT_IN: [(&str, &str); 7] = [
    ("sea", "sea:noise=0.1,to=(sea:threshold=12),at=5000,every=5000"),
    ("hyperplane", "hyperplane:noise=0.05,speed=0.0005,moving=5"),
    (
        "agrawal",
        "agrawal:function=1,perturbation=0.05,to=(agrawal:function=7,perturbation=0.05),at=9000,width=2000",
    ),
    ("stagger", "stagger:function=2,to=(stagger:function=3),at=2500,every=2500"),
    ("led", "led:to=(led:swapped=5),at=10000"),
    ("rbf", "rbf:classes=4,speed=0.0001"),
    ("circle", "circle:to=(circle:radius=0.4),at=8000,width=4000"),
];

/// Shown after the plain learners, for what the stages add.
const PIPELINES: [&str; 7] =
    ["scale+knn", "scale+sgd", "scale+softmax", "scale+mlp", "minmax+mnb", "grf+pa", "reset+gnb"];

const CHARTED: [&str; 3] = ["auto", "hat", "gnb"];

pub fn run_all(bench: &Bench) -> Result<()> {
    bench.say(&format!(
        "Accuracy in %, each row predicted and then learned, on the first {ROWS} rows; mean of {} seed(s). \
         The first two models are the baselines. Speed is the model's alone, over all of a table's streams.",
        bench.seeds()
    ))?;
    let names = BUILT_IN.map(|(name, _)| name);
    let streams = bench.each(&BUILT_IN, |(_, spec), seed| generate(spec, ROWS, seed))?;
    compare(bench, "Built-in drifting streams", &names, &streams)?;
    bench.add([Block::Facts(BUILT_IN.map(|(name, spec)| (name.into(), spec.into())).into())])?;
    recovery(bench, &streams[2][0])?;

    let cached: Vec<&str> = catalogue()
        .iter()
        .map(|set| set.name.as_str())
        .filter(|name| bench.cache.has(name) && bench.supplied.iter().all(|given| given.0 != *name))
        .chain(bench.supplied.iter().map(|given| given.0.as_str()))
        .collect();
    for names in cached.chunks(STREAMS_PER_TABLE) {
        let streams = names.iter().map(|name| Ok(Vec::from_iter(bench.load(name, ROWS)?)));
        compare(bench, "Real data sets", names, &streams.collect::<Result<Vec<_>>>()?)?;
    }
    if cached.is_empty() {
        bench.say(
            "No real data is cached. `cargo xtask fetch electricity weather` adds two sets to this benchmark.",
        )?;
    }
    Ok(())
}

/// Charts how some models come through a drift.
fn recovery(bench: &Bench, table: &Table) -> Result<()> {
    let build =
        |spec: &&str| Ok(vec![spec.parse::<ModelSpec>()?.build(&Context::new(&table.schema))?]);
    let models = CHARTED.iter().map(build).collect::<Result<_>>()?;
    let mut comparison = Comparison::new(models, &Protocol::default(), table.schema.width(), 1)?;
    comparison.push(&table.batch)?;
    let places = comparison.finish()?.places;
    let hits = Vec::from_iter(places.iter().map(|place| (CHARTED[place.model], place.hits())));
    let models = Vec::from_iter(hits.iter().map(|(name, hits)| (*name, hits.as_slice())));
    let charts = places[0].runs[0].chronicle.iter().map(|chronicle| {
        let mut chart = views::accuracy_chart(chronicle, &models);
        chart.title += ", as the rule changes near row 10,000";
        Block::Chart(chart)
    });
    Ok(bench.add(charts)?)
}

/// A stream has one table for each seed, or one for all.
fn compare(bench: &Bench, title: &str, names: &[&str], streams: &[Vec<Table>]) -> Result<()> {
    let mut rows = Vec::new();
    for spec in ModelSpec::learners().into_iter().map(|learner| learner.name).chain(PIPELINES) {
        let runs = bench.each(streams, |tables, seed| {
            run(spec, &tables[(seed as usize - 1) % tables.len()], &Protocol::default(), seed)
        })?;
        let mut row = vec![spec.to_owned()];
        row.extend(runs.iter().map(|runs| percent(mean(runs, Run::accuracy))));
        let all: Vec<Run> = runs.into_iter().flatten().collect();
        let speed = mean(&all, |run| Some(run.summary.rows as f64)) / mean(&all, Run::seconds);
        row.push(fixed(speed / 1e3, 0));
        rows.push(row);
    }
    Ok(bench.show(title, &[&["model"], names, &["1000 rows/s"]].concat(), rows)?)
}
