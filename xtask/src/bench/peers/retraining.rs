//! `auto` from a raw table to its predictions, beside a LightGBM that is retrained every day.

use std::fs;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use driftlearn::stream::TaskKind;

use super::programs::Programs;
use crate::bench::cells::{fixed, line};
use crate::bench::harness::Bench;
use crate::bench::tables::folder::{Entry, Folder};
use crate::bench::tables::measuring::DAYS;
use crate::bench::targets::Origin;

const LEAST_MEDIAN_GAIN: f64 = 15.0;
const LEAST_GAIN_OF_TWO_THREADS: f64 = 1.6;
/// Ours runs so many times before LightGBM, and as often after it, so that both meet the same machine.
const TURNS: usize = 2;

struct Seconds {
    one_thread: f64,
    two_threads: f64,
    lightgbm: f64,
}

impl Seconds {
    fn gain(&self) -> f64 {
        self.lightgbm / self.one_thread
    }

    fn gain_of_two_threads(&self) -> f64 {
        self.one_thread / self.two_threads
    }
}

pub fn run(bench: &Bench, programs: &Programs, folder: &Folder) -> Result<()> {
    let mut rows = Vec::new();
    let mut all = Vec::new();
    for (task, name) in [(TaskKind::Classify, "classes"), (TaskKind::Regress, "numbers")] {
        let first = all.len();
        for entry in folder.entries_for(task) {
            eprintln!("Timing auto and LightGBM on {}.", entry.name);
            let seconds = time(programs, folder, &entry).with_context(|| entry.name.clone())?;
            let claim = format!("faster than LightGBM on {}", entry.name);
            let cells = [
                fixed(seconds.one_thread, 2),
                fixed(seconds.lightgbm, 1),
                fixed(seconds.gain(), 1) + bench.check(Origin::Peer, claim, seconds.gain() > 1.0),
                fixed(seconds.gain_of_two_threads(), 2),
            ];
            rows.push(line(&entry.name, cells));
            all.push(seconds);
        }
        if all.len() > first {
            rows.push(line_of_medians(&format!("median for {name}"), &all[first..], ["", ""]));
        }
    }
    if all.is_empty() {
        return Ok(());
    }
    let marks = [
        bench.check(
            Origin::Peer,
            format!("{LEAST_MEDIAN_GAIN} times as fast in the median"),
            median(&all, Seconds::gain) >= LEAST_MEDIAN_GAIN,
        ),
        bench.check(
            Origin::Own,
            format!("{LEAST_GAIN_OF_TWO_THREADS} times as fast on two threads in the median"),
            median(&all, Seconds::gain_of_two_threads) >= LEAST_GAIN_OF_TWO_THREADS,
        ),
    ];
    rows.push(line_of_medians("median of all", &all, marks));
    let header = ["table", "`auto`", "LightGBM", "times as fast", "gain of a second thread"];
    bench.show("Raw tables, in seconds", &header, rows)?;
    Ok(bench.say(&format!(
        "Both go from the file to the predictions, on one thread, with the labels in {DAYS} blocks. LightGBM is \
         `lightgbm-careful` of the suite `tables`: it is trained afresh before each of the last 45 blocks, and \
         this is its CPU time. Ours is the whole command by the clock, in the mean of {} runs. On two threads \
         it wrote the same bytes.",
        2 * TURNS
    ))?)
}

fn line_of_medians(name: &str, seconds: &[Seconds], marks: [&str; 2]) -> Vec<String> {
    let gain = fixed(median(seconds, Seconds::gain), 1) + marks[0];
    let of_threads = fixed(median(seconds, Seconds::gain_of_two_threads), 2) + marks[1];
    line(name, [String::new(), String::new(), gain, of_threads])
}

fn median(seconds: &[Seconds], figure: fn(&Seconds) -> f64) -> f64 {
    let mut figures = Vec::from_iter(seconds.iter().map(figure));
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2].midpoint(figures[(figures.len() - 1) / 2])
}

fn time(programs: &Programs, folder: &Folder, entry: &Entry) -> Result<Seconds> {
    let file = folder.file(entry);
    let batch = (entry.rows / DAYS).to_string();
    let predictions = programs.folder.join("predictions.csv");
    let path = predictions.to_str().context("the build folder's name is not UTF-8")?;
    let run = |threads: &str| -> Result<(f64, Vec<u8>)> {
        let task = ["--target", &entry.target, "--task", &entry.task];
        let flags = ["--batch", &batch, "--threads", threads, "--predictions", path];
        let started = Instant::now();
        programs.ours(&file, &[&task[..], &flags].concat())?;
        let seconds = started.elapsed().as_secs_f64();
        let written = fs::read(&predictions)?;
        fs::remove_file(&predictions)?;
        Ok((seconds, written))
    };
    let mut seconds = Seconds { one_thread: 0.0, two_threads: 0.0, lightgbm: 0.0 };
    for turn in 0..2 * TURNS {
        if turn == TURNS {
            seconds.lightgbm =
                programs.lightgbm("retrain", &file, &serde_json::to_string(entry)?)?;
        }
        let (one, expected) = run("1")?;
        let (two, found) = run("2")?;
        ensure!(found == expected, "two threads gave other predictions than one");
        seconds.one_thread += one / (2 * TURNS) as f64;
        seconds.two_threads += two / (2 * TURNS) as f64;
    }
    Ok(seconds)
}
