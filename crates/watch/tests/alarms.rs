//! False alarms on calm columns, and how soon a change is seen.

use std::f64::consts::TAU;

use rand::RngExt;
use rand_distr::StandardNormal;
use watch::stream::{Rng, seeded_rng};
use watch::{Change, Kind, TableWatch, Value};

const COLUMNS: usize = 20;
const CHANGE_AT: usize = 3000;

fn normal(rng: &mut Rng) -> f64 {
    rng.sample(StandardNormal)
}

/// Normal, log-normal, Cauchy, counts, ties and categories in turn.
fn calm(column: usize, rng: &mut Rng) -> Value {
    match column % 6 {
        0 => Value::Number(normal(rng)),
        1 => Value::Number(normal(rng).exp()),
        2 => Value::Number(normal(rng) / normal(rng)),
        3 => Value::Number((0..10).filter(|_| rng.random_bool(0.3)).count() as f64),
        4 => Value::Number(f64::from(rng.random_bool(0.1))),
        _ => Value::Category(rng.random_range(0..20)),
    }
}

/// Each alarm's row and column.
fn alarms(
    rows: usize,
    seed: u64,
    mut draw: impl FnMut(usize, usize, &mut Rng) -> Value,
) -> Vec<(usize, usize, Change)> {
    let mut watch = TableWatch::default();
    let mut rng = seeded_rng(seed);
    let mut found = Vec::new();
    for row in 0..rows {
        for column in 0..COLUMNS {
            let change = watch.update(column, draw(row, column, &mut rng));
            found.extend(change.map(|change| (row, column, change)));
        }
    }
    found
}

#[test]
fn calm_columns_raise_at_most_one_alarm_in_100_000_rows() {
    let found = alarms(300_000, 1, |_, column, rng| calm(column, rng));
    assert!(found.len() <= 3, "{found:?}");
}

#[test]
fn columns_that_wander_or_have_a_cycle_raise_few() {
    let mut levels = [0.0; COLUMNS];
    let wandering = alarms(100_000, 1, |_, column, rng| {
        levels[column] = 0.9 * levels[column] + normal(rng);
        Value::Number(levels[column])
    });
    assert!(wandering.len() <= 5, "{wandering:?}");
    let cycling = alarms(100_000, 1, |row, column, rng| {
        let period = [24, 100, 288, 700, 1440][column % 5];
        let phase = (row % period) as f64 / period as f64;
        let shapes = [(TAU * phase).sin(), f64::from(phase < 0.5), f64::from(phase < 0.05), phase];
        Value::Number(10.0 * shapes[column / 5] + normal(rng))
    });
    let late = Vec::from_iter(cycling.iter().filter(|alarm| alarm.0 > 3 * 1440));
    assert!(late.len() <= 5, "{late:?}");
}

#[test]
fn a_change_is_seen_once_and_soon_with_its_column_and_its_figures() {
    type Draw = fn(&mut Rng) -> Value;
    let cases: [(usize, Draw, Kind, [f64; 2]); 5] = [
        (0, |rng| Value::Number(normal(rng) + 1.0), Kind::Level, [0.0, 1.0]),
        (1, |rng| Value::Number(2.0 * normal(rng).exp()), Kind::Level, [1.0, 2.0]),
        (0, |rng| Value::Number(3.0 * normal(rng)), Kind::Spread, [2.56, 7.69]),
        (
            5,
            |rng| Value::Category(rng.random_range(0..27_usize).saturating_sub(7)),
            Kind::Category,
            [0.05, 0.3],
        ),
        (2, |rng| if rng.random() { Value::Gap } else { calm(2, rng) }, Kind::Gaps, [0.0, 0.5]),
    ];
    for (changed, draw, kind, [before, after]) in cases {
        for seed in 0..5 {
            let found = alarms(2 * CHANGE_AT, seed, |row, column, rng| {
                if column == changed && row >= CHANGE_AT { draw(rng) } else { calm(column, rng) }
            });
            let [(row, column, change)] = found[..] else { panic!("{kind:?}: {found:?}") };
            assert!((CHANGE_AT..CHANGE_AT + 300).contains(&row), "{found:?}");
            assert_eq!((column, change.kind), (changed, kind));
            let gaps = [change.before - before, change.after - after].map(f64::abs);
            assert!(gaps[0] < 0.15 * after && gaps[1] < 0.5 * after, "{change:?}");
        }
    }
}

#[test]
fn another_unit_changes_no_alarm() {
    let rows_in = |unit: f64| {
        let found = alarms(20_000, 1, |row, column, rng| {
            Value::Number(unit * (normal(rng) + (row * column / 40_000) as f64).exp())
        });
        Vec::from_iter(found.into_iter().map(|alarm| (alarm.0, alarm.1)))
    };
    assert!(rows_in(1.0).len() > 20);
    assert_eq!(rows_in(1.0), rows_in(1000.0));
}

#[test]
fn a_counter_is_no_change_and_a_hundredfold_is_one_even_in_a_cycle() {
    assert_eq!(alarms(30_000, 1, |row, _, _| Value::Number(row as f64)), []);
    let found = alarms(10_100, 1, |row, _, rng| {
        let value = 20.0 + 10.0 * (TAU * row as f64 / 1440.0).sin() + normal(rng);
        Value::Number(if row < 10_000 { value } else { 100.0 * value })
    });
    assert_eq!(found.iter().filter(|alarm| alarm.0 >= 10_000).count(), COLUMNS);
}

#[test]
fn a_calendar_soon_falls_silent_but_a_leap_in_it_is_told() {
    let found = alarms(70_000, 1, |row, column, _| {
        let month = 1 + row / 3000 % 12;
        match column {
            0 => Value::Number(month as f64 * if row < 68_000 { 1.0 } else { 100.0 }),
            1 => Value::Category(month),
            _ => Value::Other,
        }
    });
    let late = Vec::from_iter(found.iter().filter(|alarm| alarm.0 > 7000));
    assert!(matches!(late[..], [(68_000..68_100, 0, _)]), "{found:?}");
}
