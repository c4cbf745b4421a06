//! Timing by the fastest of some runs.

use std::time::Instant;

use anyhow::Result;

/// A run is repeated for this long. The peers' script does the same.
const LEAST_SECONDS: f64 = 3.0;
const TURNS: usize = 4;

pub fn fastest<T>(mut run: impl FnMut() -> Result<T>, seconds: impl Fn(&T) -> f64) -> Result<T> {
    let started = Instant::now();
    let mut best = run()?;
    while started.elapsed().as_secs_f64() < LEAST_SECONDS {
        best = std::cmp::min_by(best, run()?, |a, b| seconds(a).total_cmp(&seconds(b)));
    }
    Ok(best)
}

/// The least seconds by the clock that some work takes.
pub fn wall_seconds<T>(mut work: impl FnMut() -> Result<T>) -> Result<f64> {
    let timed = || {
        let started = Instant::now();
        work().map(|_| started.elapsed().as_secs_f64())
    };
    fastest(timed, |&seconds| seconds)
}

/// The least seconds of two rivals that take turns, so that a slow spell of the machine hits both.
pub fn in_turns(
    mut first: impl FnMut() -> Result<f64>,
    mut second: impl FnMut() -> Result<f64>,
) -> Result<(f64, f64)> {
    (0..TURNS).try_fold((f64::INFINITY, f64::INFINITY), |least, _| {
        Ok((least.0.min(first()?), least.1.min(second()?)))
    })
}
