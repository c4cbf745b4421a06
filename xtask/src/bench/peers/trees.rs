//! The time for one of `boost`'s trees, beside one of LightGBM's.

use std::time::{Duration, Instant};

use anyhow::Result;
use driftlearn::boost::{BoostSettings, Booster, LogLoss};
use driftlearn::stream::Table;
use driftlearn::{Context, Prediction};

use super::programs::Programs;
use crate::bench::cells::{fixed, line};
use crate::bench::harness::Bench;
use crate::bench::targets::Origin;
use crate::bench::timing::fastest;

const STREAMS: [&str; 3] = ["electricity", "weather", "susy-10k"];

pub fn run(bench: &Bench, programs: &Programs) -> Result<()> {
    let depth = BoostSettings::default().depth;
    let mut rows = Vec::new();
    for name in STREAMS {
        let Some((path, table)) = bench.path(name).zip(bench.load(name, usize::MAX)?) else {
            continue;
        };
        eprintln!("Timing a tree on {name}.");
        let ours = fastest(|| seconds_a_tree(&table), |&seconds| seconds)?;
        let theirs @ [plain, sampled]: [f64; 2] =
            programs.lightgbm("tree", &path, &depth.to_string())?;
        let ratio = plain.min(sampled) / ours;
        let mark = bench.check(Origin::Peer, format!("a tree as fast on {name}"), ratio >= 1.0);
        let times = [ours].into_iter().chain(theirs).map(|seconds| fixed(1e3 * seconds, 2));
        rows.push(line(name, times.chain([fixed(ratio, 1) + mark])));
    }
    let header = ["stream", "`boost`", "LightGBM", "LightGBM on a sample", "times as fast"];
    bench.show("One boosted tree, in milliseconds", &header, rows)?;
    Ok(bench.say(&format!(
        "Each tree is fitted to all the stream's rows, with {depth} levels and 63 bins. `boost` chooses its splits \
         on a quarter of the rows and 70% of the features, and the second LightGBM does the same. Our time \
         includes binning and dropping old trees; LightGBM's rows are binned beforehand."
    ))?)
}

/// The rows fill the window, and then come again. A tree has been grown whenever a row's score has changed.
fn seconds_a_tree(table: &Table) -> Result<f64> {
    // A full window drops an eighth of its rows, and must then still have as many as LightGBM.
    let settings = BoostSettings::default().window(table.batch.len() * 8 / 7 + 1);
    let mut booster = Booster::new(&settings, LogLoss::default(), &Context::new(&table.schema))?;
    let rows = || table.batch.iter().filter_map(|(x, class)| Some((x, class? as f64)));
    for (x, class) in rows() {
        booster.learn(x, class, 1.0)?;
    }
    let mut scratch = Prediction::new();
    let mut score_of_first = |booster: &Booster<LogLoss>| {
        let mut score = [0.0];
        booster.score(table.batch.rows().row(0), &mut score, &mut scratch);
        score[0]
    };
    let mut last_score = score_of_first(&booster);
    let mut time = Duration::ZERO;
    let mut trees = 0;
    for (x, class) in rows() {
        let started = Instant::now();
        booster.learn(x, class, 1.0)?;
        time += started.elapsed();
        let score = score_of_first(&booster);
        trees += u32::from(score != last_score);
        last_score = score;
    }
    Ok(time.as_secs_f64() / f64::from(trees))
}
