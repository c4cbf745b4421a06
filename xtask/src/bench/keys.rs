//! A model for each key, beside one model that has the key as a column.

use std::fmt::Write as _;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use driftlearn::stream::seeded_rng;
use rand::RngExt;
use rand_distr::StandardNormal;
use serde_json::Value;

use super::cells::{fixed, line};
use super::harness::Bench;
use super::tables::folder::Folder;
use super::targets::Origin;
use crate::in_target;
use crate::programs::{built_command, megabytes, output};

/// Those of the published tables that have a column which one would think of as a key.
const KEYS_OF_TABLES: [(&str, &str); 5] = [
    ("flights_late", "origin"),
    ("flights_late", "carrier"),
    ("hotel_cancel", "hotel"),
    ("bank_marketing", "job"),
    ("it_incidents", "category"),
];
const DEVICE_ROWS: usize = 40_000;
const FEATURES: usize = 5;
const MANY_KEYS: usize = 100_000;
const MOST_MEGABYTES: f64 = 256.0;

/// A model for each key beside one for all, and the memory of 100,000 keys; needs Linux
#[derive(clap::Args)]
pub struct Keys {
    /// The folder of raw tables, as for `tables`
    folder: Option<PathBuf>,
}

/// A file whose label follows a linear rule. Each device has its own, or all share one.
fn devices(keys: usize, rows: usize, has_own_rules: bool) -> Result<PathBuf> {
    let mut rng = seeded_rng(1);
    let mut normals = || [(); FEATURES].map(|()| rng.sample::<f64, _>(StandardNormal));
    let rules = Vec::from_iter((0..if has_own_rules { keys } else { 1 }).map(|_| normals()));
    let mut text = String::from("device,a,b,c,d,e,fault\n");
    for row in 0..rows {
        let key = row % keys;
        let x = [(); FEATURES].map(|()| rng.sample::<f64, _>(StandardNormal));
        let score: f64 = rules[key % rules.len()].iter().zip(x).map(|(weight, x)| weight * x).sum();
        let fault = u8::from(rng.random_bool(1.0 / (1.0 + (-2.0 * score).exp())));
        writeln!(text, "d{key},{},{fault}", x.map(|x| format!("{x:.3}")).join(","))?;
    }
    let path = in_target("bench/devices.csv");
    fs::create_dir_all(in_target("bench"))?;
    fs::write(&path, text)?;
    Ok(path)
}

fn compare(
    command: &Path,
    name: &str,
    (file, rows): (&Path, u64),
    key: &str,
) -> Result<Vec<String>> {
    let run = |flags: &[&str]| -> Result<Value> {
        let mut run = Command::new(command);
        run.arg("run").arg(file).arg("--json").args(flags);
        Ok(serde_json::from_slice(&output(&mut run)?)?)
    };
    let one = run(&[])?;
    let each = run(&["--key", key])?;
    let [of_one, of_each] =
        [&one, &each].map(|result| result["log_loss"].as_f64().unwrap_or(f64::NAN));
    let keys = each["keys"].as_u64().unwrap_or(1);
    let counts = [format!("`{key}`"), keys.to_string(), (rows / keys).to_string()];
    Ok(line(
        name,
        counts.into_iter().chain([fixed(of_one, 4), fixed(of_each, 4), fixed(of_each / of_one, 2)]),
    ))
}

impl Keys {
    pub fn run(&self, bench: &Bench) -> Result<()> {
        let command = built_command()?;
        let mut rows = Vec::new();
        if let Some(folder) = self.folder.as_deref().map(Folder::open).transpose()? {
            for (name, key) in KEYS_OF_TABLES {
                let Some(entry) = folder.entries.iter().find(|entry| entry.name == name) else {
                    continue;
                };
                rows.push(compare(&command, name, (&folder.file(entry), entry.rows), key)?);
            }
        }
        for (name, has_own_rules) in
            [("devices with one rule", false), ("devices with a rule each", true)]
        {
            for keys in [4, 40, 400] {
                let file = devices(keys, DEVICE_ROWS, has_own_rules)?;
                rows.push(compare(&command, name, (&file, DEVICE_ROWS as u64), "device")?);
            }
        }
        bench.say(
            "The log loss of `auto`, with labels at once and one seed. Every row is scored but a model's first. The devices are made \
             up: five normal features, and a logistic rule.",
        )?;
        let header = ["table", "key", "keys", "rows a key", "one model", "a model each", "ratio"];
        bench.show("One model, or one for each key", &header, rows)?;
        many_keys(bench, &command)
    }
}

fn many_keys(bench: &Bench, command: &Path) -> Result<()> {
    let rows = 3 * MANY_KEYS;
    let file = devices(MANY_KEYS, rows, true)?;
    let mut lines = Vec::new();
    for model in ["auto", "ht"] {
        let folder = in_target("bench/keys");
        fs::create_dir_all(&folder)?;
        let mut run = Command::new(command);
        run.arg("run").arg(&file).args(["--key", "device", "--model", model, "--checkpoint"]);
        let started = Instant::now();
        let mut process = run.arg(folder.join("model")).stdout(Stdio::null()).spawn()?;
        let mut peak = f64::NAN;
        while process.try_wait()?.is_none() {
            peak = megabytes(&process, "VmHWM").unwrap_or(peak);
            std::thread::sleep(Duration::from_millis(10));
        }
        ensure!(process.wait()?.success(), "the run with {model} failed");
        let speed = rows as f64 / started.elapsed().as_secs_f64();
        let stored = folder.join("model.keys").metadata()?.len() as f64 / MANY_KEYS as f64 / 1e3;
        fs::remove_dir_all(&folder)?;
        let mark = bench.check(
            Origin::Own,
            format!("`{model}` in {MOST_MEGABYTES} MB"),
            peak <= MOST_MEGABYTES,
        );
        lines.push(line(
            &format!("`{model}`"),
            [fixed(peak, 0) + mark, fixed(speed, 0), fixed(stored, 1)],
        ));
    }
    bench.say("100,000 devices take turns, three times over, so that every row fetches its model from the disk. The budget is the default.")?;
    Ok(bench.show(
        "100,000 keys",
        &["model", "peak MB of the process", "rows a second", "kB a key on the disk"],
        lines,
    )?)
}
