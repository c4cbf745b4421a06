//! What the Python package and Spark cost.

use std::ffi::OsStr;

use anyhow::Result;
use driftlearn::eval::{Protocol, evaluate};
use driftlearn::{Build, Context, ModelSpec};
use serde::de::DeserializeOwned;

use super::harness::Bench;
use super::tables::{fixed, line};
use super::timing::wall_seconds;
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
        install_wheel(&venv, "release")?;
        in_one_process(bench, &venv)?;
        on_spark(bench, &venv)
    }
}

fn measure<T: DeserializeOwned>(venv: &Venv, arguments: [&OsStr; 3]) -> Result<T> {
    let mut python = venv.python();
    python.env("PYTHONPATH", in_repository("crates/python/examples"));
    python.arg(in_repository("xtask/peers/from_python.py")).args(arguments);
    Ok(serde_json::from_slice(&output(&mut python)?)?)
}

fn in_one_process(bench: &Bench, venv: &Venv) -> Result<()> {
    let (mut by_row, mut whole) = (Vec::new(), Vec::new());
    for stream in STREAMS {
        let (Some(path), Some(table)) = (bench.path(stream), bench.load(stream, usize::MAX)?)
        else {
            continue;
        };
        eprintln!("Timing on {stream}.");
        let speed = |seconds: f64| fixed(table.batch.len() as f64 / seconds / 1e3, 1);
        let seconds = |how: &str, spec: &str| -> Result<f64> {
            measure(venv, [how.as_ref(), spec.as_ref(), path.as_ref()])
        };
        let (ours, river) = (seconds("rows", "arf")?, seconds("river", "arf")?);
        let gain = river / ours;
        let mark = bench.check(|| format!("row by row on {stream}"), gain >= LEAST_GAIN_OVER_RIVER);
        let cells = [speed(ours), speed(river), fixed(gain, 1) + mark];
        by_row.push(line(stream, cells.into_iter().chain([fixed(LEAST_GAIN_OVER_RIVER, 0)])));

        for name in ["arf", "auto", "ht"] {
            let (spec, context) = (name.parse::<ModelSpec>()?, Context::new(&table.schema));
            let native = wall_seconds(|| {
                Ok(evaluate(&mut spec.build(&context)?, table.source(), &Protocol::default())?)
            })?;
            let ours = seconds("evaluate", name)?;
            let met = ours <= MOST_COST_OF_EVALUATE * native;
            let mark = bench.check(|| format!("evaluating {name} on {stream}"), met);
            let cells = [speed(ours), speed(native), fixed(ours / native, 2) + mark];
            let cells = cells.into_iter().chain([fixed(MOST_COST_OF_EVALUATE, 1)]);
            whole.push(line(&format!("`{name}` on {stream}"), cells));
        }
    }
    bench.say(
        "Thousand rows a second on one thread, in the fastest of three seconds of runs, with the rows \
         in memory. Row by row is `predict_one` and `learn_one` on dicts, with ten trees on both \
         sides. `evaluate` is timed with its checks of the arrays, beside `eval::evaluate` in Rust.",
    )?;
    bench.show("`arf` row by row", &["stream", "ours", "River", "ratio", "at least"], by_row)?;
    Ok(bench.show("`evaluate`", &["case", "Python", "Rust", "time ratio", "at most"], whole)?)
}

fn on_spark(bench: &Bench, venv: &Venv) -> Result<()> {
    let mut rows = Vec::new();
    for spec in ["auto", "arf", "ht"] {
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
        "Local Spark on two cores, from Parquet files to Parquet files, with a row of eight features. \
         There are five micro-batches of 100,000 rows, and the first, in which Spark warms up, is not \
         timed. The state is the size of a key's checkpoint at the end.",
    )?;
    Ok(bench.show("Spark", &["model", "keys", "rows a second", "kB a key"], rows)?)
}
