//! The whole command by the clock: a second thread, a large file, and start-up.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::Path;

use anyhow::{Context, Result};
use driftlearn::Source;
use driftlearn::sources::{ReadOptions, Reader};
use driftlearn::stream::Batch;

use super::programs::Programs;
use crate::bench::cells::{fixed, line};
use crate::bench::harness::Bench;
use crate::bench::targets::Origin;
use crate::bench::timing::{fastest, wall_seconds};

const LARGE_BYTES: usize = 1_000_000_000;
const BLOCK_ROWS: usize = 1024;
const SMALL_ROWS: usize = 100;

pub fn run(bench: &Bench, programs: &Programs) -> Result<()> {
    let Some(data) = bench.path("electricity") else { return Ok(()) };
    let forest = |threads| {
        let run = || programs.ours(&data, &["--model", "arf:trees=100", "--threads", threads]);
        fastest(run, |timing| timing.model_seconds).map(|timing| timing.model_seconds)
    };
    let threads = [forest("2")?, forest("1")?];
    let beside_another = || {
        let (first, second) = rayon::join(|| forest("1"), || forest("1"));
        anyhow::Ok(first?.midpoint(second?) / 2.0)
    };
    let at_best = [beside_another()?, threads[1]];

    let text = fs::read_to_string(&data)?;
    let scratch = programs.folder.join("scratch.csv");
    let (header, body) = text.split_once('\n').context("the data has no rows")?;
    let mut file = File::create(&scratch)?;
    writeln!(file, "{header}")?;
    (0..LARGE_BYTES.div_ceil(body.len())).try_for_each(|_| file.write_all(body.as_bytes()))?;
    file.sync_all()?;
    let mut large = [f64::INFINITY; 3];
    // In turn, because whichever reads the file first also pays for bringing it into memory.
    for _ in 0..3 {
        large[0] =
            large[0].min(wall_seconds(|| programs.ours(&scratch, &["--model", "no-change"]))?);
        large[1] = large[1].min(wall_seconds(|| count_rows(&scratch))?);
        large[2] = large[2].min(wall_seconds(|| sum_of_numbers(&scratch))?);
    }
    let [command, reader, bare] = large;

    fs::write(&scratch, String::from_iter(text.split_inclusive('\n').take(SMALL_ROWS + 1)))?;
    let task = format!("EvaluatePrequential -l bayes.NaiveBayes -i {SMALL_ROWS}");
    let small = [
        wall_seconds(|| programs.ours(&scratch, &[]))?,
        wall_seconds(|| programs.moa_task(&task))?,
    ];

    let contests = [
        ("`arf:trees=100` on two threads, beside one", threads, 1.0 / 1.6),
        (
            "`sources::Reader` on 1 GB of CSV, beside a bare loop that parses it",
            [reader, bare],
            1.5,
        ),
        ("`no-change` on the same, which also scores and watches", [command, bare], 1.5),
        ("`auto` on 100 rows, beside MOA's naive Bayes", small, 0.1),
    ];
    let row = |name, [ours, other]: [f64; 2], mark| {
        line(name, [fixed(ours, 3), fixed(other, 3), fixed(ours / other, 3) + mark])
    };
    let mut rows = Vec::from(contests.map(|(name, seconds @ [ours, other], most)| {
        let mark =
            bench.check(Origin::Own, format!("{name}, at most {most:.3}"), ours <= most * other);
        row(name, seconds, mark)
    }));
    rows.insert(1, row("half of one thread's time while a second such run goes on", at_best, ""));
    Ok(bench.show("The command", &["case", "seconds", "beside", "ratio"], rows)?)
}

fn count_rows(path: &Path) -> Result<usize> {
    let mut reader = Reader::open(path, &ReadOptions::default())?;
    let mut block = Batch::new(reader.schema().width());
    let mut rows = 0;
    while reader.read_into(&mut block, BLOCK_ROWS)? > 0 {
        rows += block.len();
        block.clear();
    }
    Ok(rows)
}

/// The least that any reader of the file does.
fn sum_of_numbers(path: &Path) -> Result<f64> {
    let mut input = BufReader::with_capacity(1 << 16, File::open(path)?);
    let mut line = String::new();
    let mut sum = 0.0;
    while input.read_line(&mut line)? > 0 {
        sum += line.trim_end().split(',').filter_map(|cell| cell.parse::<f64>().ok()).sum::<f64>();
        line.clear();
    }
    Ok(std::hint::black_box(sum))
}
