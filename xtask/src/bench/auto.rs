//! `auto` and the standard learners beside the peers' recorded accuracy.

use std::collections::HashMap;

use anyhow::Result;
use driftlearn::eval::Protocol;
use driftlearn::stream::Table;
use serde::Deserialize;

use super::cells::{fixed, line, percent, spread};
use super::harness::{Bench, Run, accuracy, generate, mean, normal_or_attack, run};
use super::targets::Origin;

const DELAY: u64 = 500;
const SINGLE_LEARNERS: [&str; 3] = ["gnb", "ht", "hat"];
const ENSEMBLES: [&str; 4] = ["arf", "srp", "levbag", "sam-knn"];

#[derive(Deserialize)]
struct Record {
    stream: Vec<Figures>,
}

/// Accuracies in %.
#[derive(Deserialize)]
struct Figures {
    name: String,
    rows: Option<usize>,
    best_peer: Option<f64>,
    least: f64,
    delayed: Option<Delayed>,
    #[serde(default)]
    moa: HashMap<String, f64>,
}

#[derive(Clone, Copy, Deserialize)]
struct Delayed {
    best_peer: f64,
}

type Stream = (Figures, Table);

/// `auto`, the ensembles and the trees beside MOA
#[derive(clap::Args)]
pub struct Auto {}

impl Auto {
    pub fn run(&self, bench: &Bench) -> Result<()> {
        let mut streams = Vec::new();
        for figures in toml::from_str::<Record>(include_str!("../../paper/peers.toml"))?.stream {
            if let Some(table) = bench.load(&figures.name, figures.rows.unwrap_or(usize::MAX))? {
                let table = if figures.name == "kdd99" { normal_or_attack(table)? } else { table };
                streams.push((figures, table));
            }
        }
        bench.say(&format!(
            "Accuracy in %, each row predicted and then learned, mean of {} seed(s). The peers' figures are recorded, not run here.",
            bench.seeds()
        ))?;
        if !streams.is_empty() {
            prompt(bench, &streams)?;
            delayed(bench, &streams)?;
            streams.retain(|(figures, _)| !figures.moa.is_empty());
            beside_moa(bench, &streams)?;
        }
        long_memory(bench)
    }
}

fn long_memory(bench: &Bench) -> Result<()> {
    const MODELS: [&str; 5] = ["auto", "sam-knn", "boost", "arf", "knn"];
    let runs = bench.each(&MODELS, |spec, seed| {
        run(spec, &generate("regions", 50_000, seed)?, &Protocol::default(), seed)
    })?;
    let mut cells = Vec::from_iter(runs.iter().map(|runs| fixed(accuracy(runs), 2)));
    cells[0] +=
        bench.at_least(Origin::Own, "auto, like sam-knn,", accuracy(&runs[0]), accuracy(&runs[1]));
    let header = line("stream", MODELS.map(String::from));
    Ok(bench.show(
        "A fixed concept, shown one region at a time",
        &header,
        vec![line("regions, 50,000 rows", cells)],
    )?)
}

fn run_all(bench: &Bench, spec: &str, streams: &[Stream]) -> Result<Vec<Vec<Run>>> {
    bench.each(streams, |(_, table), seed| run(spec, table, &Protocol::default(), seed))
}

fn prompt(bench: &Bench, streams: &[Stream]) -> Result<()> {
    let full = run_all(bench, "auto", streams)?;
    let blind = run_all(bench, "auto:history=false", streams)?;
    let mut rows = Vec::new();
    for (((figures, _), full), blind) in streams.iter().zip(&full).zip(&blind) {
        let name = figures.name.as_str();
        let miscalibration = mean(full, |run| run.summary.scores.calibration().error());
        let megabytes = mean(full, |run| Some(run.summary.memory_bytes as f64)) / 1e6;
        let check = |what: &str, met| bench.check(Origin::Own, format!("{what} on {name}"), met);
        let cells = [
            spread(full, 2, |run| Some(100.0 * run.accuracy()?))
                + bench.at_least(Origin::Own, name, accuracy(full), figures.least),
            fixed(accuracy(blind), 2),
            fixed(figures.best_peer.unwrap_or(f64::NAN), 2)
                + figures.best_peer.map_or("", |best| {
                    bench.check(
                        Origin::Peer,
                        format!("{name} at most 0.1 under {best}"),
                        accuracy(full) >= best - 0.1,
                    )
                }),
            percent(mean(full, |run| run.summary.scores.no_change_accuracy())),
            percent(mean(full, |run| run.summary.scores.majority_accuracy())),
            fixed(miscalibration, 3)
                + check("a calibration error of at most 0.03", miscalibration <= 0.03),
            fixed(megabytes, 1)
                + if name == "electricity" { check("under 20 MB", megabytes < 20.0) } else { "" },
            fixed(mean(full, |run| Some(run.summary.rows as f64 / run.seconds()?)) / 1e3, 0),
        ];
        rows.push(line(name, cells));
    }
    let header = [
        "stream",
        "auto",
        "history=false",
        "best peer",
        "no-change",
        "majority",
        "calibration error",
        "MB",
        "1000 rows/s",
    ];
    Ok(bench.show("auto", &header, rows)?)
}

fn delayed(bench: &Bench, streams: &[Stream]) -> Result<()> {
    let mut rows = Vec::new();
    for (figures, table) in streams {
        let Some(Delayed { best_peer }) = figures.delayed else { continue };
        let protocol = Protocol::default().delay(DELAY);
        let runs = bench.each(&["auto", "auto:history=false"], |spec, seed| {
            run(spec, table, &protocol, seed)
        })?;
        let first = table.batch.labels().iter().take(DELAY as usize + 1);
        let lucky = first.filter(|&&class| class == Some(0)).count() as f64;
        let with_guesses = |runs: &[Run]| {
            let hits = |run: &Run| Some(run.accuracy()? * run.summary.scored as f64 + lucky);
            100.0 * mean(runs, hits) / table.batch.len() as f64
        };
        let guessing = with_guesses(&runs[0]);
        let cells = [
            fixed(accuracy(&runs[0]), 2),
            fixed(guessing, 2) + bench.at_least(Origin::Peer, &figures.name, guessing, best_peer),
            fixed(with_guesses(&runs[1]), 2),
            fixed(best_peer, 2),
            percent(mean(&runs[0], |run| run.summary.scores.no_change_accuracy())),
        ];
        rows.push(line(&figures.name, cells));
    }
    let header = [
        "stream",
        "auto",
        "auto, guessing",
        "history=false, guessing",
        "best peer, guessing",
        "no-change",
    ];
    bench.show(&format!("Labels {DELAY} rows late"), &header, rows)?;
    Ok(bench.say(
        "Until the first label comes, we have no opinion, and those rows are not scored. The peers guess the first class, \
            so the columns marked `guessing` do too.",
    )?)
}

fn beside_moa(bench: &Bench, streams: &[Stream]) -> Result<()> {
    let mut rows = Vec::new();
    for model in SINGLE_LEARNERS.into_iter().chain(ENSEMBLES) {
        let runs = run_all(bench, model, streams)?;
        let pairs = Vec::from_iter(
            runs.iter()
                .zip(streams)
                .map(|(runs, (figures, _))| (accuracy(runs), figures.moa[model])),
        );
        let lead = mean(&pairs, |(ours, theirs)| Some(ours - theirs));
        let close = lead >= -0.5 && pairs.iter().all(|(ours, theirs)| ours - theirs >= -2.0);
        let mark = if ENSEMBLES.contains(&model) {
            bench.check(
                Origin::Peer,
                format!("{model} at most 0.5 behind in the mean and 2 on any stream"),
                close,
            )
        } else {
            ""
        };
        let cells = pairs.iter().map(|(ours, theirs)| format!("{ours:.1} / {theirs:.1}"));
        rows.push(line(model, cells.chain([format!("{lead:+.2}{mark}")])));
    }
    let names = streams.iter().map(|(figures, _)| figures.name.clone());
    Ok(bench.show(
        "Ours / MOA's, both at their defaults",
        &line("model", names.chain(["mean lead".into()])),
        rows,
    )?)
}
