//! The watch on a table's columns, beside ADWIN and KSWIN on each.

use std::f64::consts::TAU;
use std::hint::black_box;

use anyhow::Result;
use driftlearn::WatchSpec;
use driftlearn::stream::{Rng, Row, seeded_rng};
use driftlearn::watch::{TableWatch, Value};
use rand::RngExt;
use rand_distr::StandardNormal;

use super::cells::{fixed, line, percent};
use super::harness::{Bench, mean};
use super::targets::Origin;
use super::timing::wall_seconds;

const WATCH: &str = "watch";
const METHODS: [&str; 3] = [WATCH, "adwin", "kswin"];
const COLUMNS: usize = 20;
const CALM_ROWS: usize = 100_000;
const LONGEST_CYCLE: usize = 1440;
const TRIALS: u64 = 20;
const CHANGE_AT: usize = 3000;
const PATIENCE: usize = 300;

type Rows = Vec<[Value; COLUMNS]>;

/// Gives a value from its row, its column, and the column's last number.
type Calm = fn(usize, usize, f64, &mut Rng) -> Value;

/// Each kind of table, with the false alarms that the watch may raise.
const CALM: [(&str, Calm, f64); 3] = [
    ("independent", |_, column, _, rng| independent(column, rng), 1.0),
    ("autocorrelation of 0.9", |_, _, last, rng| Value::Number(0.9 * last + normal(rng)), 5.0),
    ("cycles of 24 to 1,440 rows", |row, column, _, rng| cycling(row, column, rng), 5.0),
];

/// Each change, with its column and that column's new values.
type Changed = fn(&mut Rng) -> Value;
const CHANGES: [(&str, usize, Changed); 5] = [
    ("normal, shifted by one deviation", 0, |rng| Value::Number(normal(rng) + 1.0)),
    ("log-normal, doubled", 1, |rng| Value::Number(2.0 * normal(rng).exp())),
    ("normal, three times the spread", 0, |rng| Value::Number(3.0 * normal(rng))),
    ("a category from 5% to 30%", 5, |rng| {
        Value::Category(if rng.random_bool(0.3) { 0 } else { rng.random_range(1..20) })
    }),
    ("gaps from 0 to 50%", 0, |rng| if rng.random() { Value::Gap } else { independent(0, rng) }),
];

fn normal(rng: &mut Rng) -> f64 {
    rng.sample(StandardNormal)
}

fn independent(column: usize, rng: &mut Rng) -> Value {
    match column % 6 {
        0 => Value::Number(normal(rng)),
        1 => Value::Number(normal(rng).exp()),
        2 => Value::Number(normal(rng) / normal(rng)),
        3 => Value::Number((0..10).filter(|_| rng.random_bool(0.3)).count() as f64),
        4 => Value::Number(f64::from(rng.random_bool(0.1))),
        _ => Value::Category(rng.random_range(0..20)),
    }
}

fn cycling(row: usize, column: usize, rng: &mut Rng) -> Value {
    let period = [24, 100, 288, 700, LONGEST_CYCLE][column % 5];
    let phase = (row % period) as f64 / period as f64;
    let shapes = [(TAU * phase).sin(), f64::from(phase < 0.5), f64::from(phase < 0.05), phase];
    Value::Number(10.0 * shapes[column / 5] + normal(rng))
}

/// The named detectors get a category's code.
fn number_of(value: Value) -> f64 {
    match value {
        Value::Number(number) => number,
        Value::Category(code) => code as f64,
        _ => f64::NAN,
    }
}

fn table(rows: usize, draw: Calm, rng: &mut Rng) -> Rows {
    let mut last = [Value::Number(0.0); COLUMNS];
    let next = |row| {
        last = std::array::from_fn(|column| draw(row, column, number_of(last[column]), rng));
        last
    };
    (0..rows).map(next).collect()
}

/// Each alarm's row and column.
fn alarms(method: &str, rows: &Rows) -> Result<Vec<(usize, usize)>> {
    let mut watch = TableWatch::default();
    let mut found = Vec::new();
    let mut detectors = Vec::new();
    if method != WATCH {
        detectors = vec![method.parse::<WatchSpec>()?.build(1, 1)?; COLUMNS];
    }
    for (row, values) in rows.iter().enumerate() {
        for (column, &value) in values.iter().enumerate() {
            let is_alarm = match detectors.get_mut(column) {
                Some(detector) => detector.update(Row::new(&[number_of(value)], None))?,
                None => watch.update(column, value).is_some(),
            };
            found.extend(is_alarm.then_some((row, column)));
        }
    }
    Ok(found)
}

pub fn run(bench: &Bench) -> Result<()> {
    bench.say(&format!(
        "Tables of {COLUMNS} columns. `watch` is what `detect` does by default; `adwin` and `kswin` run on each column as \
         `--detector` would run them, with categories as their codes. Independent columns are normal, log-normal, Cauchy, \
         counts, ties and categories in turn. Cycles are sines, steps, short peaks and ramps, with noise. False alarms are \
         counted from row {} on. The watch's constants were chosen on tables of these kinds.",
        3 * LONGEST_CYCLE
    ))?;
    show_false_alarms(bench)?;
    show_delays(bench)?;
    let rows = table(CALM_ROWS, CALM[0].1, &mut seeded_rng(1));
    let mut costs = Vec::new();
    for method in METHODS {
        let seconds = wall_seconds(|| alarms(method, &rows).map(black_box))?;
        costs.push(fixed(1e9 * seconds / (CALM_ROWS * COLUMNS) as f64, 0));
    }
    Ok(bench.show("Nanoseconds a cell, without reading", &METHODS, vec![costs])?)
}

fn show_false_alarms(bench: &Bench) -> Result<()> {
    let mut lines = Vec::new();
    for (name, draw, most) in CALM {
        let counts = bench.each(&METHODS, |method, seed| {
            let rows = table(3 * LONGEST_CYCLE + CALM_ROWS, draw, &mut seeded_rng(seed));
            Ok(alarms(method, &rows)?.iter().filter(|alarm| alarm.0 >= 3 * LONGEST_CYCLE).count())
        })?;
        let means = Vec::from_iter(counts.iter().map(|seeds| mean(seeds, |&own| Some(own as f64))));
        let mut cells = Vec::from_iter(means.iter().map(|&count| fixed(count, 1)));
        let claim = format!("at most {most} false alarms: {name}");
        cells[0] += bench.check(Origin::Own, claim, means[0] <= most);
        lines.push(line(name, cells));
    }
    let header = line("columns", METHODS.map(String::from));
    Ok(bench.show("False alarms in 100,000 rows", &header, lines)?)
}

/// What came of one change.
#[derive(Clone, Copy)]
struct Trial {
    /// None if it was missed.
    delay: Option<f64>,
    further_alarms: usize,
}

fn trial(method: &str, (changed, draw): (usize, Changed), seed: u64) -> Result<Trial> {
    let mut rng = seeded_rng(seed);
    let mut rows = table(2 * CHANGE_AT, CALM[0].1, &mut rng);
    for row in &mut rows[CHANGE_AT..] {
        row[changed] = draw(&mut rng);
    }
    let mut found = alarms(method, &rows)?;
    found.retain(|alarm| alarm.0 >= CHANGE_AT);
    let hit = found.iter().find(|&&(row, column)| column == changed && row < CHANGE_AT + PATIENCE);
    let delay = hit.map(|&(row, _)| (row - CHANGE_AT) as f64);
    Ok(Trial { delay, further_alarms: found.len() - usize::from(delay.is_some()) })
}

fn show_delays(bench: &Bench) -> Result<()> {
    let mut lines = Vec::new();
    for (name, column, draw) in CHANGES {
        let runs = bench.each(&METHODS, |method, seed| {
            let seeds = seed * TRIALS..(seed + 1) * TRIALS;
            seeds.map(|seed| trial(method, (column, draw), seed)).collect::<Result<Vec<_>>>()
        })?;
        let spell = |seeds: &Vec<Vec<Trial>>| {
            let trials = seeds.concat();
            let delay = mean(&trials, |trial| trial.delay);
            let missed = mean(&trials, |trial| Some(f64::from(trial.delay.is_none())));
            let further = mean(&trials, |trial| Some(trial.further_alarms as f64));
            format!("{} / {} / {}", fixed(delay, 0), percent(missed), fixed(further, 2))
        };
        let mut cells = Vec::from_iter(runs.iter().map(spell));
        let is_always_seen = runs[0].concat().iter().all(|trial| trial.delay.is_some());
        cells[0] += bench.check(Origin::Own, format!("always seen: {name}"), is_always_seen);
        lines.push(line(name, cells));
    }
    bench.say(&format!(
        "One independent column changes at row {CHANGE_AT}, in {} tables for each case. The change is missed unless that \
         column raises an alarm within {PATIENCE} rows. Further alarms are those of any column in the next {CHANGE_AT} rows.",
        TRIALS * bench.seeds()
    ))?;
    let header = line("change", METHODS.map(String::from));
    Ok(bench.show("Mean delay in rows / % missed / further alarms", &header, lines)?)
}
