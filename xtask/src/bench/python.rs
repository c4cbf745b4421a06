//! What the Python package and Spark cost.

use std::ffi::OsStr;
use std::path::PathBuf;

use anyhow::Result;
use driftlearn::eval::{Protocol, evaluate};
use driftlearn::stream::Table;
use driftlearn::{Build, Context, ModelSpec};
use serde::de::DeserializeOwned;

use super::cells::{fixed, line};
use super::harness::Bench;
use super::targets::Origin;
use super::timing::{in_turns, wall_seconds};
use crate::in_repository;
use crate::programs::{Venv, output};
use crate::python::{environment, install_wheel};

const STREAMS: [&str; 2] = ["electricity", "weather"];
const LEAST_GAIN_OVER_RIVER: f64 = 8.0;
const MOST_COST_OF_EVALUATE: f64 = 1.2;

/// Speed from Python and on Spark, and state for each key; needs Python and Java
#[derive(clap::Args)]
pub struct Python {}

impl Python {
    pub fn run(&self, bench: &Bench) -> Result<()> {
        let venv = environment()?;
        install_wheel(&venv, "dist")?;
        let mut cases = Vec::new();
        for name in STREAMS {
            let found = bench.path(name).zip(bench.load(name, usize::MAX)?);
            cases.extend(found.map(|(path, table)| Case { name, path, table, venv: &venv }));
        }
        bench.say(
            "Thousand rows a second on one thread, with the rows in memory. The two sides take four turns \
             each of three seconds or more, and each side's fastest run counts. \
             Row by row is `predict_one` and `learn_one` on dicts, with ten trees and the \
             defaults on both sides. `evaluate` is timed with its checks of the arrays, beside \
             `eval::evaluate` in Rust.",
        )?;
        row_by_row(bench, &cases)?;
        whole_runs(bench, &cases)?;
        on_spark(bench, &venv)
    }
}

fn measure<T: DeserializeOwned>(venv: &Venv, arguments: [&OsStr; 3]) -> Result<T> {
    let mut python = venv.python();
    python.env("PYTHONPATH", in_repository("crates/python/examples"));
    python.arg(in_repository("xtask/peers/from_python.py")).args(arguments);
    Ok(serde_json::from_slice(&output(&mut python)?)?)
}

/// A stream, and a way to time work on it from Python.
struct Case<'a> {
    name: &'static str,
    path: PathBuf,
    table: Table,
    venv: &'a Venv,
}

impl Case<'_> {
    fn seconds(&self, how: &str, spec: &str) -> Result<f64> {
        measure(self.venv, [how.as_ref(), spec.as_ref(), self.path.as_ref()])
    }

    fn speed(&self, seconds: f64) -> String {
        fixed(self.table.batch.len() as f64 / seconds / 1e3, 1)
    }
}

fn row_by_row(bench: &Bench, cases: &[Case]) -> Result<()> {
    let mut rows = Vec::new();
    for case in cases {
        let (ours, river) =
            in_turns(|| case.seconds("rows", "arf"), || case.seconds("river", "arf"))?;
        let gain = river / ours;
        let least = LEAST_GAIN_OVER_RIVER;
        let mark = bench.check(
            Origin::Peer,
            format!("{least} times as fast on {}", case.name),
            gain >= least,
        );
        let cells = [case.speed(ours), case.speed(river), fixed(gain, 1) + mark];
        rows.push(line(case.name, cells));
    }
    Ok(bench.show("`arf` row by row", &["stream", "ours", "River", "ratio"], rows)?)
}

fn whole_runs(bench: &Bench, cases: &[Case]) -> Result<()> {
    let mut rows = Vec::new();
    for (case, model) in cases.iter().flat_map(|case| ["arf", "auto", "ht"].map(|one| (case, one)))
    {
        let spec = model.parse::<ModelSpec>()?;
        let context = Context::new(&case.table.schema);
        let run =
            || Ok(evaluate(&mut spec.build(&context)?, case.table.source(), &Protocol::default())?);
        let (ours, native) = in_turns(|| case.seconds("evaluate", model), || wall_seconds(run))?;
        let most = MOST_COST_OF_EVALUATE;
        let name = format!("`{model}` on {}", case.name);
        let ratio = fixed(ours / native, 2)
            + bench.check(Origin::Own, format!("{name} at most {most}"), ours <= most * native);
        rows.push(line(&name, [case.speed(ours), case.speed(native), ratio]));
    }
    Ok(bench.show("`evaluate`", &["case", "Python", "Rust", "time ratio"], rows)?)
}

fn on_spark(bench: &Bench, venv: &Venv) -> Result<()> {
    let mut rows = Vec::new();
    for spec in ["auto", "ht"] {
        for keys in ["100", "1000"] {
            eprintln!("Timing {spec} with {keys} keys on Spark.");
            let [speed, bytes]: [f64; 2] = measure(venv, ["spark", spec, keys].map(OsStr::new))?;
            rows.push(line(
                &format!("`{spec}`"),
                [keys.into(), fixed(speed, 0), fixed(bytes / 1e3, 0)],
            ));
        }
    }
    bench.say(
        "Local Spark on two cores and a heap of 4 GB, from Parquet files to Parquet files, with a row of eight features. \
         There are five micro-batches of 100,000 rows, and the first, in which Spark warms up, is not \
         timed. The state is the size of a key's checkpoint at the end.",
    )?;
    Ok(bench.show("Spark", &["model", "keys", "rows a second", "kB a key"], rows)?)
}
