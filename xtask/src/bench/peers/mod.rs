//! Our speed beside MOA's, River's and LightGBM's, on the same rows in one run.

mod command;
pub(super) mod programs;
mod retraining;
mod trees;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Result;
use driftlearn::DetectorSpec;
use driftlearn::drift::Detector;
use rand::RngExt;

use super::cells::{fixed, percent};
use super::harness::Bench;
use super::tables::folder::Folder;
use super::targets::Origin;
use super::timing::fastest;
use programs::Peer::{Moa, River};
use programs::{Peer, Programs, Timing};

const STREAMS: &[&str] = &["electricity", "weather"];
const VALUES: &str = "a million values";
const FOREST: &str = "arf";
const IN_RIVER: [&str; 6] = ["gnb", "sgd", "ht", "hat", "arf", "adwin"];
/// Our model, the peers' learner, the streams, and how many times as fast ours is to be.
const CONTESTS: [(&str, &str, &[&str], f64); 17] = [
    ("gnb", "gnb", STREAMS, 3.0),
    ("sgd", "sgd", STREAMS, 2.0),
    ("ht", "ht", STREAMS, 3.0),
    ("hat", "hat", STREAMS, 4.0),
    ("adwin", "adwin", &[VALUES], 5.0),
    ("levbag", "levbag", STREAMS, 8.0),
    ("sam-knn", "sam-knn", STREAMS, 10.0),
    ("arf", "arf", STREAMS, 15.0),
    ("srp", "srp", STREAMS, 15.0),
    ("knn", "knn", STREAMS, 20.0),
    ("auto", FOREST, STREAMS, 5.0),
    ("auto", FOREST, &["covertype-100k"], 2.0),
    ("auto", "sgbt", STREAMS, 100.0),
    ("dsscn", FOREST, STREAMS, 15.0),
    ("aomsda", FOREST, STREAMS, 30.0),
    ("thrfuzzy", FOREST, STREAMS, 10.0),
    ("neve", FOREST, STREAMS, 3.0),
];

/// Speed beside MOA, River and LightGBM, which it installs under target/peers; needs Python and Java
#[derive(clap::Args)]
pub struct Peers {
    /// A folder of raw tables, as for `tables` [default: the built-in `orders`]
    pub folder: Option<PathBuf>,
    /// Time only these of our models; `tables` is `auto` beside LightGBM, and `command` the whole command
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    only: Vec<String>,
    /// Time this driftlearn command, and not a fresh release build
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
}

impl Peers {
    pub fn run(&self, bench: &Bench) -> Result<()> {
        let programs = Programs::prepare(self.binary.clone())?;
        let chosen = |name: &str| self.only.is_empty() || self.only.iter().any(|only| only == name);
        if chosen("tables") {
            retraining::run(bench, &programs, &Folder::open_or_make(self.folder.as_deref())?)?;
        }
        if chosen("boost") {
            trees::run(bench, &programs)?;
        }
        let values = switching_values(&programs.folder.join("values.csv"))?;
        let mut rows = Vec::new();
        let mut timed = HashMap::new();
        for (model, learner, streams, least) in CONTESTS.into_iter().filter(|one| chosen(one.0)) {
            for &stream in streams {
                let path = match stream {
                    VALUES => Some(programs.folder.join("values.csv")),
                    _ => bench.path(stream),
                };
                let Some(path) = path else { continue };
                eprintln!("Timing {model} on {stream}.");
                let mut theirs = Vec::<(Peer, Timing)>::new();
                for peer in [Moa].into_iter().chain(IN_RIVER.contains(&learner).then_some(River)) {
                    let known = timed.get(&(peer, learner, stream)).copied();
                    let timing = known.map_or_else(|| programs.theirs(peer, learner, &path), Ok)?;
                    timed.insert((peer, learner, stream), timing);
                    theirs.push((peer, timing));
                }
                let ours = || match stream {
                    VALUES => detect(model, &values),
                    _ => programs.ours(&path, &["--model", model]),
                };
                let ours = fastest(ours, |timing| timing.model_seconds)?;
                let ratio =
                    ours.speed() / theirs.iter().map(|one| one.1.speed()).fold(0.0, f64::max);
                let of = |peer| theirs.iter().find(|one| one.0 == peer).map(|one| one.1);
                let mark = bench.check(
                    Origin::Peer,
                    format!("{model} on {stream} {least} times as fast as their {learner}"),
                    ratio >= least,
                );
                let name = match learner {
                    _ if model == learner => format!("`{model}`"),
                    FOREST => format!("`{model}` / forest"),
                    _ => format!("`{model}` / {}", learner.to_uppercase()),
                };
                let mut row = vec![name, stream.to_owned()];
                row.extend([Some(ours), of(Moa), of(River)].map(cell));
                row.push(fixed(ratio, 1) + mark);
                rows.push(row);
            }
        }
        bench.say(&format!(
            "Thousand rows a second on one thread, without parsing and start-up, and the accuracy in %. \
             The ratio is to the faster peer. A forest has ten trees, and SGBT is MOA's boosted trees. Our kernels use {}.",
            driftlearn::kernels::simd_level()
        ))?;
        bench.show("Learners", &["model", "stream", "ours", "MOA", "River", "ratio"], rows)?;
        if chosen("command") { command::run(bench, &programs) } else { Ok(()) }
    }
}

fn cell(timing: Option<Timing>) -> String {
    timing.map_or(String::new(), |timing| {
        let thousands = timing.speed() / 1e3;
        let accuracy = timing.accuracy.map(|share| format!(" ({})", percent(share)));
        fixed(thousands, usize::from(thousands < 100.0)) + &accuracy.unwrap_or_default()
    })
}

/// Values of 0 and 1 whose mean switches between 0.2 and 0.4, also written for the peers.
fn switching_values(path: &Path) -> Result<Vec<f64>> {
    let mut rng = driftlearn::stream::seeded_rng(1);
    let draw = |index: usize| f64::from(rng.random_bool([0.2, 0.4][index / 50_000 % 2]));
    let values = Vec::from_iter((0..1_000_000).map(draw));
    let lines = values.iter().map(|value| format!("{value}\n"));
    std::fs::write(path, format!("value\n{}", String::from_iter(lines)))?;
    Ok(values)
}

fn detect(spec: &str, values: &[f64]) -> Result<Timing> {
    let mut detector = spec.parse::<DetectorSpec>()?.build(1)?;
    let started = Instant::now();
    for &value in values {
        std::hint::black_box(detector.update(value)?);
    }
    let model_seconds = started.elapsed().as_secs_f64();
    Ok(Timing { rows: values.len() as u64, accuracy: None, mae: None, model_seconds })
}
