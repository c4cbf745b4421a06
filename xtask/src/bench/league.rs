//! Every learner on every real stream, ranked.

use anyhow::Result;
use driftlearn::ModelSpec;
use driftlearn::eval::Protocol;
use driftlearn::metrics::Friedman;
use driftlearn::report::{Block, views};
use driftlearn::stream::Table;

use super::cells::{fixed, line};
use super::harness::{Bench, Run, accuracy, mean, run};
use super::targets::Origin;

const ROWS: usize = 100_000;
/// Measured data, each set once.
const STREAMS: [&str; 11] = [
    "electricity",
    "weather",
    "covertype-100k",
    "poker",
    "kdd99",
    "airlines-6k",
    "susy-10k",
    "oqc",
    "skin",
    "localization",
    "breast-cancer",
];
/// Learners that leave scaling to the user, as each would be used.
const STAGED: [(&str, &str); 8] = [
    ("knn", "scale"),
    ("sam-knn", "scale"),
    ("sgd", "scale"),
    ("perceptron", "scale"),
    ("pa", "scale"),
    ("softmax", "scale"),
    ("mlp", "scale"),
    ("mnb", "minmax"),
];

/// Labels that come together in the second league, which is what the papers' systems were made for.
const BATCH: usize = 500;

/// Every learner on every real stream, with labels at once and in batches
#[derive(clap::Args)]
pub struct League {}

impl League {
    pub fn run(&self, bench: &Bench) -> Result<()> {
        let supplied = bench
            .supplied
            .iter()
            .map(|given| given.0.as_str())
            .filter(|name| !STREAMS.contains(name));
        let mut streams = Vec::new();
        for name in STREAMS.into_iter().chain(supplied) {
            streams.extend(bench.load(name, ROWS)?.map(|table| (name, table)));
        }
        bench.say(&format!(
            "Accuracy in %, on the first {ROWS} rows in file order; mean of {} seed(s). Speed is the geometric mean over the \
             streams. Several sets are sorted by class, as `no-change` shows, which flatters whatever forgets fast. Our defaults \
             were chosen with these streams in view.",
            bench.seeds()
        ))?;
        league(bench, "Each row predicted and then learned", &streams, &Protocol::default())?;
        streams.retain(|(_, table)| table.batch.len() >= 2 * BATCH);
        let batched = Protocol::default().batch(Some(BATCH)).warmup(BATCH as u64);
        league(
            bench,
            &format!("Labels in batches of {BATCH}, the first not scored"),
            &streams,
            &batched,
        )
    }
}

fn league(
    bench: &Bench,
    title: &str,
    streams: &[(&str, Table)],
    protocol: &Protocol,
) -> Result<()> {
    let specs = Vec::from_iter(ModelSpec::learners().into_iter().map(|learner| {
        let stage = STAGED.iter().find(|staged| staged.0 == learner.name);
        stage.map_or(learner.name.to_owned(), |(name, stage)| format!("{stage}+{name}"))
    }));
    let mut scores = vec![Vec::new(); streams.len()];
    let mut points = Vec::new();
    let mut rows = Vec::new();
    for spec in specs.iter().filter(|_| !streams.is_empty()) {
        let runs = bench.each(streams, |(_, table), seed| run(spec, table, protocol, seed))?;
        let accuracies = Vec::from_iter(runs.iter().map(|runs| accuracy(runs)));
        scores.iter_mut().zip(&accuracies).for_each(|(scores, &accuracy)| scores.push(accuracy));
        let log_speed = |run: &Run| Some((run.summary.rows as f64 / run.seconds()?).ln());
        let speed = mean(&runs, |runs| Some(mean(runs, log_speed))).exp();
        let overall = mean(&accuracies, |&one| Some(one));
        points.push((spec.as_str(), [speed, overall]));
        let cells = accuracies.into_iter().chain([overall]).map(|one| fixed(one, 1));
        rows.push(line(spec, cells.chain([fixed(speed / 1e3, 0)])));
    }
    let Some(friedman) = Friedman::of(&scores) else { return Ok(()) };
    let ranks = &friedman.mean_ranks;
    for ((row, spec), rank) in rows.iter_mut().zip(&specs).zip(ranks) {
        let place = 1 + ranks.iter().filter(|&other| other < rank).count();
        let mut cell = place.to_string();
        if protocol.batch.is_some()
            && streams.len() >= STREAMS.len() - 1
            && ["dsscn", "neve"].contains(&spec.as_str())
        {
            cell += bench.check(
                Origin::Own,
                format!("{spec} in the top third"),
                3 * place <= specs.len(),
            );
        }
        row.push(cell);
    }
    let names =
        streams.iter().map(|stream| stream.0).chain(["mean", "1000 rows/s", "place by mean rank"]);
    bench.show(title, &line("model", names.map(String::from)), rows)?;
    bench.add(views::ranks(&friedman, &specs))?;
    Ok(bench.add([Block::Chart(views::speed_chart(points.into_iter()))])?)
}
