//! The DSSCN paper: test-then-train, periodic hold-out, ablations and class imbalance.

use std::collections::HashMap;

use anyhow::Result;
use driftlearn::StreamSpec;
use driftlearn::eval::{Holdout, Protocol};
use driftlearn::generators::{Undersampled, Undersampling};
use driftlearn::stream::Table;
use serde::Deserialize;

use super::cells::{fixed, line, percent, percent_spread};
use super::harness::{Bench, Run, accuracy, generate, mean, reorder, run};
use super::targets::Origin;

/// A name, our floor for `dsscn`, whether the paper has the same file, and the hold-out's rows to train
/// and test on.
type Plan = (&'static str, Option<f64>, bool, (u64, u64));
const STREAMS: [Plan; 7] = [
    ("sea-pratama", Some(92.1), true, (500, 500)),
    ("hyperplane", Some(92.4), true, (1000, 200)),
    ("weather", Some(79.5), true, (400, 100)),
    ("electricity", Some(77.5), false, (400, 100)),
    ("electricity-moa", None, true, (400, 100)),
    ("susy-10k", None, false, (400, 100)),
    ("susy", None, true, (400, 100)),
];
const PAPER: &str = "dsscn:preset=paper";
const VARIANTS: [&str; 15] = [
    "dsscn",
    "dsscn:correction=false",
    "dsscn:recall=false",
    "dsscn:detector=none",
    "dsscn:detector=hoeffding",
    "dsscn:max_layers=1",
    "dsscn:max_nodes=1",
    "dsscn:weighting=false",
    "dsscn:uncertainty=0",
    "dsscn:shift=0.3",
    "dsscn:watch=inputs",
    "dsscn:inherit=true",
    PAPER,
    "dsscn:preset=paper,weighting=false",
    "dsscn:preset=paper,pruning=false",
];
/// Two rules that take turns every 2,000 rows.
const RECURRING: [&str; 3] = [
    "agrawal:function=1,to=(agrawal:function=7),at=2000,every=2000",
    "sineh:to=(sineh:phase=3.14159),at=2000,every=2000",
    "stagger:to=(stagger:function=2),at=2000,every=2000",
];
const MODELS: [&str; 4] = ["dsscn", "escn", "learn-nse", "learn-cds"];
/// Not implemented here.
const RIVALS: [&str; 3] = ["pENsemble", "pClass", "eT2Class"];
const IMBALANCED_SEA: &str = "sea:threshold=4,to=(sea:threshold=7),at=25000,every=25000";

#[derive(Deserialize)]
struct Paper {
    prequential: HashMap<String, Prequential>,
    holdout: HashMap<String, HashMap<String, f64>>,
}

#[derive(Clone, Deserialize)]
struct Prequential {
    dsscn: f64,
    network: f64,
    hidden: Vec<usize>,
    unweighted: f64,
    unpruned: f64,
}

struct Stream {
    name: &'static str,
    floor: Option<f64>,
    is_the_papers: bool,
    cycle: Holdout,
    table: Table,
}

/// The deep stacked stochastic configuration network (Pratama and Wang, 2019)
#[derive(clap::Args)]
pub struct Dsscn {}

fn chunked() -> Protocol {
    Protocol::default().batch(Some(500)).warmup(500)
}

fn figures(name: &str, runs: &[Vec<Run>], figure: impl Fn(&Run) -> Option<f64>) -> Vec<String> {
    line(name, runs.iter().map(|runs| percent_spread(runs, &figure)))
}

fn baselines(runs: &[Vec<Run>]) -> [Vec<String>; 2] {
    [
        figures("no-change", runs, |run| run.summary.scores.no_change_accuracy()),
        figures("majority", runs, |run| run.summary.scores.majority_accuracy()),
    ]
}

impl Dsscn {
    pub fn run(&self, bench: &Bench) -> Result<()> {
        let mut paper: Paper = toml::from_str(include_str!("../../paper/dsscn.toml"))?;
        for (other, name) in [("susy", "susy-10k"), ("electricity-moa", "electricity")] {
            paper.prequential.insert(other.into(), paper.prequential[name].clone());
            paper.holdout.insert(other.into(), paper.holdout[name].clone());
        }
        let mut streams = Vec::new();
        for (name, floor, is_the_papers, (train, test)) in STREAMS {
            streams.extend(bench.load(name, usize::MAX)?.map(|table| Stream {
                name,
                floor,
                is_the_papers,
                cycle: Holdout::new(train, test),
                table,
            }));
        }
        bench.say(&format!(
            "Accuracy in %, mean of {} seed(s). Rows marked `printed` are the paper's figures, not run here. The baselines get \
             labels when the model does. Our defaults were chosen on these streams. Half of the authors' SEA file has no noise. \
             The paper's Table 10 has the 8 features of electricity-moa, and its hold-out an undersampled file. susy-10k is a \
             sample with 8 of SUSY's 18 features, so it is not comparable. The hold-out's splits for weather and electricity are \
             ours. The paper's RFID data cannot be had.",
            bench.seeds()
        ))?;
        if !streams.is_empty() {
            let header = line("model", streams.iter().map(|stream| stream.name.to_owned()));
            bench.show(
                "Test-then-train in chunks of 500 (Table 10)",
                &header,
                prequential(bench, &streams, &paper)?,
            )?;
            bench.show(
                "Periodic hold-out (Tables 3 to 7)",
                &header,
                holdout(bench, &streams, &paper)?,
            )?;
            bench.show(
                "Ablations and options, with mean layers (Table 11)",
                &header,
                ablations(bench, &streams, &paper)?,
            )?;
        }
        recurrence(bench)?;
        imbalance(bench, streams.iter().find(|stream| stream.name == "electricity"))
    }
}

fn printed(name: &str, streams: &[Stream], figure: impl Fn(&str) -> Option<f64>) -> Vec<String> {
    line(
        &format!("{name}, printed"),
        streams
            .iter()
            .map(|stream| figure(stream.name).map_or("-".into(), |value| value.to_string())),
    )
}

fn prequential(bench: &Bench, streams: &[Stream], paper: &Paper) -> Result<Vec<Vec<String>>> {
    let ours = bench.each(streams, |stream, seed| run("dsscn", &stream.table, &chunked(), seed))?;
    let shallow =
        bench.each(streams, |stream, seed| run("escn", &stream.table, &chunked(), seed))?;
    let network = bench.each(streams, |stream, seed| {
        let hidden: Vec<String> =
            paper.prequential[stream.name].hidden.iter().map(usize::to_string).collect();
        run(&format!("scale+mlp:hidden=({})", hidden.join(",")), &stream.table, &chunked(), seed)
    })?;
    let by_row = bench.each(streams, |stream, seed| {
        run("no-change", &stream.table, &Protocol::default().warmup(500), seed)
    })?;
    let published =
        bench.each(streams, |stream, seed| run(PAPER, &stream.table, &chunked(), seed))?;
    let prompt = bench
        .each(streams, |stream, seed| run("dsscn", &stream.table, &Protocol::default(), seed))?;
    let floored = streams.iter().zip(&ours).map(|(stream, runs)| {
        let check = |floor| {
            bench.at_least(Origin::Own, &format!("dsscn on {}", stream.name), accuracy(runs), floor)
        };
        percent_spread(runs, Run::accuracy) + stream.floor.map_or("", check)
    });
    let compared = streams.iter().zip(&published).map(|(stream, runs)| {
        let printed = paper.prequential[stream.name].dsscn;
        let claim = format!("preset=paper on {} at least {printed}, to its rounding", stream.name);
        let mut cell = percent_spread(runs, Run::accuracy);
        if stream.is_the_papers {
            cell += bench.check(Origin::Paper, claim, accuracy(runs).round() >= printed);
        }
        cell
    });
    let by_rows = streams.iter().zip(&prompt).map(|(stream, runs)| {
        let mut cell = percent_spread(runs, Run::accuracy);
        if stream.name == "electricity" {
            cell += bench.at_least(
                Origin::Own,
                "with every label at once, on electricity",
                accuracy(runs),
                88.0,
            );
        }
        cell
    });
    let size = |runs: &Vec<Run>| {
        ["layers", "nodes"].map(|name| fixed(mean(runs, |run| run.gauge(name)), 1)).join(" / ")
    };
    let speed = |runs: &Vec<Run>| {
        fixed(mean(runs, |run| Some(run.summary.rows as f64 / run.seconds()?)) / 1e3, 0)
    };
    let mut rows = vec![
        line("dsscn", floored),
        line("  mean layers / nodes", ours.iter().map(size)),
        line("  1000 rows/s", ours.iter().map(speed)),
        line(PAPER, compared),
        printed("dsscn", streams, |name| Some(paper.prequential[name].dsscn)),
        figures("escn", &shallow, Run::accuracy),
        figures("deep network of Table 10's size", &network, Run::accuracy),
        printed("deep network", streams, |name| Some(paper.prequential[name].network)),
    ];
    rows.extend(baselines(&ours));
    rows.push(line("dsscn, with every label at once", by_rows));
    rows.push(figures("no-change, with every label at once", &by_row, Run::accuracy));
    Ok(rows)
}

fn holdout(bench: &Bench, streams: &[Stream], paper: &Paper) -> Result<Vec<Vec<String>>> {
    let mut rows = Vec::new();
    let mut runs = Vec::new();
    for spec in ["dsscn:", "dsscn:preset=paper,", "escn:preset=paper,", "learn-nse:", "learn-cds:"]
    {
        runs = bench.each(streams, |stream, seed| {
            // SEA's noisy first half trains, and its clean second half tests, block for block.
            let half = stream.table.batch.len() / 2;
            let paired = (0..half)
                .step_by(500)
                .flat_map(|first| (first..first + 500).chain(half + first..half + first + 500));
            let table = if stream.name == "sea-pratama" {
                &reorder(&stream.table, paired)
            } else {
                &stream.table
            };
            let protocol = Protocol::default()
                .holdout(Some(stream.cycle))
                .batch(Some(stream.cycle.train as usize));
            run(&format!("{spec}chunk={}", stream.cycle.train), table, &protocol, seed)
        })?;
        rows.push(figures(spec.trim_end_matches([':', ',']), &runs, Run::accuracy));
        let model = spec.split(':').next().unwrap_or(spec);
        if spec != "dsscn:" {
            rows.push(printed(model, streams, |name| paper.holdout[name].get(model).copied()));
        }
    }
    rows.extend(
        RIVALS.map(|rival| printed(rival, streams, |name| paper.holdout[name].get(rival).copied())),
    );
    rows.extend(baselines(&runs));
    rows.push(line(
        "rows to train : test",
        streams.iter().map(|stream| format!("{}:{}", stream.cycle.train, stream.cycle.test)),
    ));
    Ok(rows)
}

fn ablations(bench: &Bench, streams: &[Stream], paper: &Paper) -> Result<Vec<Vec<String>>> {
    let mut rows = Vec::new();
    for spec in VARIANTS {
        let runs =
            bench.each(streams, |stream, seed| run(spec, &stream.table, &chunked(), seed))?;
        let cell = |runs: &Vec<Run>| {
            format!(
                "{} ({})",
                percent(mean(runs, Run::accuracy)),
                fixed(mean(runs, |run| run.gauge("layers")), 1)
            )
        };
        rows.push(line(spec, runs.iter().map(cell)));
    }
    rows.push(printed("no weighting", streams, |name| Some(paper.prequential[name].unweighted)));
    rows.push(printed("no pruning", streams, |name| Some(paper.prequential[name].unpruned)));
    Ok(rows)
}

fn recurrence(bench: &Bench) -> Result<()> {
    let mut rows = Vec::new();
    for stream in RECURRING {
        let mut cells = Vec::new();
        for protocol in [chunked(), Protocol::default()] {
            let runs = bench.each(&["dsscn", "dsscn:max_layers=1", PAPER], |spec, seed| {
                run(spec, &generate(stream, 40_000, seed)?, &protocol, seed)
            })?;
            cells
                .push(Vec::from_iter(runs.iter().map(|runs| fixed(accuracy(runs), 1))).join(" / "));
            if stream == RECURRING[0] && protocol.batch.is_none() {
                let least = accuracy(&runs[1]) + 2.0;
                cells[1] += bench.at_least(
                    Origin::Own,
                    "on agrawal, 2 above one layer, which is",
                    accuracy(&runs[0]),
                    least,
                );
            }
        }
        rows.push(line(stream, cells));
    }
    let header = ["40,000 rows of", "labels in chunks", "labels at once"];
    bench.show("Concepts that recur: dsscn / one layer / preset=paper", &header, rows)?;

    let runs = bench.each(&["dsscn", PAPER], |spec, seed| {
        run(spec, &generate("sineh", 30_000, seed)?, &chunked(), seed)
    })?;
    let restarts =
        runs.iter().map(|runs| mean(runs, |run| run.last_gauge("drifts"))).collect::<Vec<_>>();
    let mark = bench.check(Origin::Own, "at most one restart".into(), restarts[0] <= 1.0);
    let row = line("sineh", [fixed(restarts[0], 1) + mark, fixed(restarts[1], 1)]);
    Ok(bench.show(
        "Restarts in 60 chunks without drift",
        &["stream", "dsscn", "preset=paper"],
        vec![row],
    )?)
}

fn imbalance(bench: &Bench, electricity: Option<&Stream>) -> Result<()> {
    let study = |title: &str, table: &(dyn Fn(u64) -> Result<Table> + Sync)| {
        let models = [&MODELS[..], &["no-change", "majority"]].concat();
        let runs =
            bench.each(&models, |model, seed| run(model, &table(seed)?, &chunked(), seed))?;
        let recall =
            |runs, class| mean(runs, |run: &Run| run.summary.scores.confusion().recall(class));
        let rows = models.iter().zip(&runs).map(|(model, runs)| {
            line(model, [mean(runs, Run::accuracy), recall(runs, 0), recall(runs, 1)].map(percent))
        });
        anyhow::Ok(bench.show(
            title,
            &["model", "accuracy", "recall, common class", "recall, rare class"],
            rows.collect(),
        )?)
    };
    study(
        "SEA with thresholds 4, 7, 4, 7, and a rare class that moves between 5% and 25%",
        &|seed| {
            let shares = Undersampling::default().share(0.05).to(Some(0.25)).period(25_000);
            Ok(Table::collect(
                Undersampled::new(
                    IMBALANCED_SEA.parse::<StreamSpec>()?.generator(seed)?,
                    "1",
                    shares,
                    seed,
                )?,
                100_000,
            )?)
        },
    )?;
    let Some(electricity) = electricity else { return Ok(()) };
    study("Electricity undersampled to 1:18", &|seed| {
        let shares = Undersampling::default().share(1.0 / 19.0);
        Ok(Table::collect(
            Undersampled::new(electricity.table.source(), "1", shares, seed)?,
            usize::MAX,
        )?)
    })
}
