//! The AOMSDA paper: adaptation beside a plain network, ablations, source counts and cost.

use anyhow::Result;
use driftlearn::eval::{Protocol, Summary};
use driftlearn::metrics::paired_t;
use driftlearn::stream::Table;

use super::cells::{fixed, line, percent, percent_spread};
use super::harness::{Bench, generate, mean, normal_or_attack, run};
use super::multi_stream::Streams;
use super::targets::Origin;

/// The classifier alone, with 16 nodes, on the pooled sources.
const MLP: &str = "aomsda:generative=false,min_nodes=16,max_nodes=16,selectivity=0,agreement=false,pooling=false,alignment=0,smoothing=0";
const MAIN: [(&str, &str); 5] = [
    ("aomsda", "aomsda"),
    ("preset=paper", "aomsda:preset=paper"),
    ("plain MLP", MLP),
    ("softmax", "scale:clamp=5+softmax:step=constant,rate=0.01"),
    ("majority", "majority"),
];
const ABLATIONS: [(&str, &str); 10] = [
    ("no agreement", "aomsda:agreement=false"),
    ("no weights by distance", "aomsda:selectivity=0"),
    ("no pooling", "aomsda:pooling=false"),
    ("no CMD step", "aomsda:alignment=0"),
    ("no smoothing", "aomsda:smoothing=0"),
    ("no generative step", "aomsda:generative=false"),
    ("fixed 8 nodes", "aomsda:max_nodes=8"),
    ("start at 1 node", "aomsda:min_nodes=1"),
    ("AGMM", "aomsda:components=8"),
    ("CMD-scaled decay", "aomsda:penalty=decay"),
];
/// The accuracy expected with three sources, its tolerance, and the one expected on a single stream.
const PROBLEMS: [(&str, f64, f64, f64); 12] = [
    ("weather", 75.2, 1.5, 77.5),
    ("electricity", 89.2, 1.5, 82.8),
    ("sea", 88.6, 1.5, 88.4),
    ("sea-stream", 87.2, 1.5, 87.9),
    ("turning", 92.0, 1.5, 93.5),
    ("blobs", 93.0, 1.5, 92.3),
    ("far-flip", 93.5, 1.5, 0.0),
    ("shift", 81.6, 1.5, 0.0),
    ("offset", 70.2, 1.5, 0.0),
    ("moons", 84.1, 3.6, 0.0),
    ("async", 89.7, 1.5, 0.0),
    ("hidden-flip", 91.5, 1.5, 0.0),
];
/// The least that the default must gain over an ablation.
const GAINS: [(&str, &str, f64); 3] = [
    ("hidden-flip", "no agreement", 5.0),
    ("async", "no weights by distance", 3.0),
    ("offset", "no CMD step", 3.0),
];
/// With the mean of the five runs that the authors logged.
const LOGGED: [(&str, &str); 3] =
    [("weather", "75.8"), ("sea-pratama", "90.2"), ("hyperplane", "88.4")];
/// With the rows of each stream in a batch, and the authors' logged accuracy on their version.
const FURTHER: [(&str, usize, &str); 7] = [
    ("kdd99", 500, "99.8"),
    ("covertype-100k", 500, "-"),
    ("oqc", 100, "-"),
    ("susy-10k", 250, "79.1"),
    ("kitti", 500, "67.3"),
    ("susy", 500, "79.1"),
    ("hepmass", 500, "-"),
];

/// Online multi-source domain adaptation (Xie and Pratama, 2021)
#[derive(clap::Args)]
pub struct Aomsda {}

/// A problem: a real table, or else something generated anew for each seed.
struct Problem(&'static str, Option<Table>, [f64; 3]);

impl Problem {
    fn is_one_stream(&self) -> bool {
        self.2[2] > 0.0
    }

    fn table(&self, seed: u64) -> Result<Table> {
        let keys =
            if self.0 == "turning" { "noise=0.05".into() } else { format!("concept_seed={seed}") };
        self.1.clone().map_or_else(|| generate(&format!("{}:{keys}", self.0), 60_000, seed), Ok)
    }

    fn streams(&self, sources: usize, seed: u64) -> Result<Streams> {
        if self.is_one_stream() {
            Streams::split(&self.table(seed)?, sources, 500)
        } else {
            Streams::scenario(self.0, sources, 15_000, seed)
        }
    }
}

fn accuracy(runs: &[Summary]) -> f64 {
    100.0 * mean(runs, |run| run.scores.accuracy())
}

fn nodes(runs: &[Summary]) -> String {
    fixed(
        mean(runs, |run| {
            run.gauges.iter().find(|gauge| gauge.name == "nodes").map(|gauge| gauge.value)
        }),
        0,
    )
}

fn header(first: &str, problems: &[Problem]) -> Vec<String> {
    line(first, problems.iter().map(|problem| problem.0.to_owned()))
}

impl Aomsda {
    pub fn run(&self, bench: &Bench) -> Result<()> {
        bench.say(&format!(
            "Accuracy on all the target's rows but the first batch, in %; mean of {} seed(s). The plain MLP is the same classifier with 16 nodes and no adaptation. \
             No copy of the paper's tables could be had: `authors` are the runs logged with their program. \
             Our defaults were chosen on these streams. The paper's rivals, ATL, Melanie and MDAN, are not implemented.",
            bench.seeds()
        ))?;
        let mut problems = Vec::new();
        for (index, (name, expected, tolerance, alone)) in PROBLEMS.into_iter().enumerate() {
            let table = if index < 4 { bench.load(name, usize::MAX)? } else { None };
            problems.extend((index >= 4 || table.is_some()).then_some(Problem(
                name,
                table,
                [expected, tolerance, alone],
            )));
        }
        against_the_authors(bench)?;
        three_sources(bench, &problems)?;
        problems.retain(Problem::is_one_stream);
        source_counts(bench, &problems)?;
        single_stream(bench, &problems)?;
        further_data(bench)?;
        cost(bench)
    }
}

fn near_pooling(bench: &Bench, name: &str, ours: f64, pooled: f64) -> &'static str {
    bench.check(
        Origin::Own,
        format!("at most a point under softmax on {name}"),
        ours >= pooled - 1.0,
    )
}

fn against_the_authors(bench: &Bench) -> Result<()> {
    let mut rows = Vec::new();
    for (name, logged) in LOGGED {
        let Some(streams) = bench.load(name, usize::MAX)?.map(|table| Streams::ranked_once(&table))
        else {
            continue;
        };
        let runs = bench.each(&MAIN, |(_, spec), seed| streams.accuracy_by_batch(spec, seed))?;
        let cells = runs.iter().map(|runs| percent_spread(runs, |&accuracy| Some(accuracy)));
        rows.push(line(name, [logged.to_owned()].into_iter().chain(cells)));
    }
    Ok(bench.show(
        "By the authors' program, which ranks the whole file once and so looks ahead; the mean over batches, as there",
        &[&["data", "authors"], &MAIN.map(|model| model.0)[..]].concat(),
        rows,
    )?)
}

fn three_sources(bench: &Bench, problems: &[Problem]) -> Result<()> {
    let mut rows = Vec::new();
    let mut default = Vec::new();
    let each_seed = |runs: &[Summary]| Vec::from_iter(runs.chunks(1).map(accuracy));
    for (name, spec) in MAIN.into_iter().chain([("no-change", "no-change")]).chain(ABLATIONS) {
        let runs =
            bench.each(problems, |problem, seed| problem.streams(3, seed)?.run(spec, seed))?;
        if name == "aomsda" {
            default = runs.iter().map(|runs| (accuracy(runs), each_seed(runs))).collect();
        }
        let cells = problems.iter().zip(&runs).zip(&default).map(
            |((Problem(problem, table, [expected, tolerance, _]), runs), (default, seeds))| {
                let found = accuracy(runs);
                let gaps = Vec::from_iter(
                    each_seed(runs).iter().zip(seeds).map(|(own, other)| own - other),
                );
                percent_spread(runs, |run| run.scores.accuracy())
                    + if paired_t(&gaps).is_some_and(|test| test.p_value < 0.05) {
                        " *"
                    } else {
                        ""
                    }
                    + match GAINS.iter().find(|gain| (gain.0, gain.1) == (problem, name)) {
                        Some(&(.., gain)) => bench.check(
                            Origin::Own,
                            format!("{name} costs {gain} on {problem}"),
                            default - found >= gain,
                        ),
                        None if name == "softmax" && table.is_some() => {
                            near_pooling(bench, problem, *default, found)
                        }
                        None if name == "aomsda" => {
                            bench.at_least(Origin::Own, problem, found, expected - tolerance)
                        }
                        None => "",
                    }
            },
        );
        rows.push(line(name, cells));
        rows.extend(
            (name == "aomsda").then(|| line("  final nodes", runs.iter().map(|runs| nodes(runs)))),
        );
    }
    Ok(bench.show(
        "Three sources: six streams split by density, then six scenarios; * differs from aomsda at 5% by a t-test on the seeds",
        &header("model", problems),
        rows,
    )?)
}

fn source_counts(bench: &Bench, problems: &[Problem]) -> Result<()> {
    let mut rows = Vec::new();
    for sources in [1, 3, 5, 7] {
        let [ours, plain] = ["aomsda", MLP].map(|spec| {
            bench.each(problems, |problem, seed| problem.streams(sources, seed)?.run(spec, seed))
        });
        rows.push(line(
            &sources.to_string(),
            ours?
                .iter()
                .zip(&plain?)
                .map(|(ours, plain)| format!("{:.1} / {:.1}", accuracy(ours), accuracy(plain))),
        ));
    }
    Ok(bench.show(
        "Number of sources, aomsda / plain MLP; the target changes with it",
        &header("sources", problems),
        rows,
    )?)
}

fn single_stream(bench: &Bench, problems: &[Problem]) -> Result<()> {
    let mut rows = Vec::new();
    for (name, spec) in MAIN.into_iter().chain([("no-change", "no-change")]) {
        let runs = bench.each(problems, |problem, seed| {
            Ok(run(spec, &problem.table(seed)?, &Protocol::default(), seed)?.summary)
        })?;
        let cells =
            problems.iter().zip(&runs).map(|(Problem(problem, _, [.., expected]), runs)| {
                percent_spread(runs, |run| run.scores.accuracy())
                    + if name == "aomsda" {
                        bench.at_least(Origin::Own, problem, accuracy(runs), expected - 1.5)
                    } else {
                        ""
                    }
            });
        rows.push(line(name, cells));
    }
    Ok(bench.show("One labelled stream, test-then-train", &header("model", problems), rows)?)
}

fn further_data(bench: &Bench) -> Result<()> {
    let mut rows = Vec::new();
    for (name, batch, logged) in FURTHER {
        let Some(table) = bench.load(name, usize::MAX)? else { continue };
        let streams = Streams::split(
            &if name == "kdd99" { normal_or_attack(table)? } else { table },
            3,
            batch,
        )?;
        let all = bench.each(&MAIN, |(_, spec), seed| streams.run(spec, seed))?;
        for ((model, _), runs) in MAIN.iter().zip(&all) {
            let mark = if *model == "softmax" {
                near_pooling(bench, name, accuracy(&all[0]), accuracy(runs))
            } else {
                ""
            };
            let scores = [
                mean(runs, |run| run.scores.confusion().macro_precision()),
                mean(runs, |run| run.scores.confusion().macro_recall()),
            ];
            let seconds = fixed(mean(runs, |run| Some(run.model_time.as_secs_f64())), 2);
            let logged = if *model == "aomsda" { logged } else { "" };
            rows.push(line(
                &format!("{name}, {model}"),
                [
                    percent_spread(runs, |run| run.scores.accuracy()) + mark,
                    percent(scores[0]),
                    percent(scores[1]),
                    seconds,
                    nodes(runs),
                    logged.into(),
                ],
            ));
        }
    }
    Ok(bench.show(
        "Further data, three sources",
        &[
            "data",
            "accuracy",
            "macro precision",
            "macro recall",
            "seconds",
            "final nodes",
            "authors, on another file",
        ],
        rows,
    )?)
}

/// One run at a time, so that the times can be compared.
fn cost(bench: &Bench) -> Result<()> {
    let mut rows = Vec::new();
    for (sources, length) in [(3, 15_000), (3, 150_000), (30, 15_000)] {
        let runs = [Streams::scenario("far-flip", sources, length, 1)?.run("aomsda", 1)?];
        let seconds = runs[0].model_time.as_secs_f64();
        let cells = [
            fixed(seconds, 2),
            fixed(1e6 * seconds / ((sources + 1) * length) as f64, 2),
            nodes(&runs),
            runs[0].memory_bytes.to_string(),
        ];
        rows.push(line(&format!("{sources} sources of {length} rows"), cells));
    }
    Ok(bench.show(
        "Cost at ten times the rows and the sources",
        &["size", "seconds", "µs a row", "final nodes", "bytes"],
        rows,
    )?)
}
