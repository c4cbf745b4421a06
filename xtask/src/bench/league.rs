//! Every learner on every real stream, ranked.

use anyhow::Result;
use driftlearn::ModelSpec;
use driftlearn::eval::Protocol;
use driftlearn::metrics::Friedman;
use driftlearn::report::{Block, views};

use super::cells::{fixed, line, percent};
use super::harness::{Bench, mean, run};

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

/// Every learner on every real stream, with a critical-difference diagram and accuracy against speed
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
        let specs = Vec::from_iter(ModelSpec::learners().into_iter().map(|learner| {
            let stage = STAGED.iter().find(|staged| staged.0 == learner.name);
            stage.map_or(learner.name.to_owned(), |(name, stage)| format!("{stage}+{name}"))
        }));
        let (mut scores, mut points, mut rows) =
            (vec![Vec::new(); streams.len()], Vec::new(), Vec::new());
        for spec in specs.iter().filter(|_| !streams.is_empty()) {
            let runs = bench.each(&streams, |(_, table), seed| {
                Ok(run(spec, table, &Protocol::default(), seed)?.summary)
            })?;
            let accuracies =
                Vec::from_iter(runs.iter().map(|runs| mean(runs, |run| run.scores.accuracy())));
            scores
                .iter_mut()
                .zip(&accuracies)
                .for_each(|(scores, &accuracy)| scores.push(accuracy));
            let log_speed = |runs: &Vec<_>| {
                mean(runs, |run: &driftlearn::eval::Summary| {
                    Some((run.rows as f64 / run.model_time.as_secs_f64()).ln())
                })
            };
            let (speed, accuracy) = (
                mean(&runs, |runs| Some(log_speed(runs))).exp(),
                mean(&accuracies, |&one| Some(one)),
            );
            points.push((spec.as_str(), [speed, 100.0 * accuracy]));
            rows.push(line(
                spec,
                accuracies
                    .into_iter()
                    .chain([accuracy])
                    .map(percent)
                    .chain([fixed(speed / 1e3, 0)]),
            ));
        }
        let Some(friedman) = Friedman::of(&scores) else { return Ok(()) };
        bench.say(&format!(
            "Accuracy in %, each row predicted and then learned, on the first {ROWS} rows in file order; mean of {} seed(s). \
             Speed is the geometric mean over the streams. Several sets are sorted by class, as `no-change` shows, which flatters \
             whatever forgets fast and defeats whatever learns in chunks.",
            bench.seeds()
        ))?;
        let header = line(
            "model",
            streams.iter().map(|stream| stream.0).chain(["mean", "1000 rows/s"]).map(String::from),
        );
        bench.show("Every learner", &header, rows)?;
        bench.add(views::ranks(&friedman, &specs))?;
        Ok(bench.add([Block::Chart(views::speed_chart(points.into_iter()))])?)
    }
}
