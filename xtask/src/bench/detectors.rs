//! Each detector's delay, misses and false alarms on errors whose rate is known.

use anyhow::Result;
use driftlearn::DetectorSpec;
use driftlearn::drift::{Detector, Signal};
use driftlearn::stream::seeded_rng;
use rand::RngExt;

use super::cells::{fixed, line, percent};
use super::harness::{Bench, mean};

const TRIALS: u64 = 100;
const CHANGE_AT: usize = 3000;
/// An alarm that has not come this long after the change is a miss.
const PATIENCE: usize = 3000;
/// The error rate before and after, and the values that the change takes.
const DRIFTS: [(&str, [f64; 2], usize); 4] = [
    ("abrupt, 20% to 50%", [0.2, 0.5], 1),
    ("abrupt, 20% to 30%", [0.2, 0.3], 1),
    ("abrupt, 2% to 7%", [0.02, 0.07], 1),
    ("gradual, 20% to 50% over 2,000", [0.2, 0.5], 2000),
];
const STEADY_RATES: [f64; 3] = [0.02, 0.2, 0.4];

/// Delay, misses and false alarms: of the watch on columns, and of the detectors on errors
#[derive(clap::Args)]
pub struct Detectors {}

/// The positions of the alarms in one stream.
fn alarms(
    spec: &DetectorSpec,
    [before, after]: [f64; 2],
    width: usize,
    seed: u64,
) -> Result<Vec<(usize, Signal)>> {
    let mut detector = spec.build(seed)?;
    let mut rng = seeded_rng(seed);
    let mut found = Vec::new();
    for position in 0..CHANGE_AT + PATIENCE {
        let progress = ((position + 1).saturating_sub(CHANGE_AT) as f64 / width as f64).min(1.0);
        let signal =
            detector.update(f64::from(rng.random_bool(before + progress * (after - before))))?;
        found.extend(signal.is_drift().then_some((position, signal)));
    }
    Ok(found)
}

impl Detectors {
    pub fn run(&self, bench: &Bench) -> Result<()> {
        super::column_changes::run(bench)?;
        let mut delays = Vec::new();
        let mut false_alarms = Vec::new();
        for name in DetectorSpec::all().into_iter().map(|detector| detector.name) {
            let spec: DetectorSpec = name.parse()?;
            let trials = |rates, width, seed| {
                (0..TRIALS)
                    .map(|trial| alarms(&spec, rates, width, seed * TRIALS + trial))
                    .collect::<Result<Vec<_>>>()
            };
            let drifting =
                bench.each(&DRIFTS, |&(_, rates, width), seed| trials(rates, width, seed))?;
            delays.push(line(
                name,
                drifting.iter().map(|seeds| {
                    let delay = |alarms: &Vec<(usize, Signal)>| {
                        let rises = alarms.iter().filter(|alarm| alarm.1 == Signal::RISE);
                        rises
                            .filter_map(|alarm| alarm.0.checked_sub(CHANGE_AT))
                            .next()
                            .map(|delay| delay as f64)
                    };
                    let missed =
                        mean(&seeds.concat(), |alarms| Some(f64::from(delay(alarms).is_none())));
                    format!("{} / {}", fixed(mean(&seeds.concat(), delay), 0), percent(missed))
                }),
            ));
            let steady = bench.each(&STEADY_RATES, |&rate, seed| trials([rate; 2], 1, seed))?;
            let per_value =
                |alarms: &Vec<_>| Some(alarms.len() as f64 / (CHANGE_AT + PATIENCE) as f64);
            false_alarms.push(line(
                name,
                steady.iter().map(|seeds| fixed(1e5 * mean(&seeds.concat(), per_value), 1)),
            ));
        }
        bench.say(&format!(
            "The tables below are about a model's errors. Each detector runs at its defaults, on {} streams of independent errors for each case. A change starts at value {CHANGE_AT}, \
             and is missed if no rise is reported within {PATIENCE}. A detector with many false alarms looks quick by chance.",
            TRIALS * bench.seeds()
        ))?;
        bench.show(
            "Mean delay in values / % missed",
            &line("detector", DRIFTS.map(|drift| drift.0.to_owned())),
            delays,
        )?;
        let header =
            line("detector", STEADY_RATES.map(|rate| format!("errors at {:.0}%", 100.0 * rate)));
        Ok(bench.show("False alarms in 100,000 values with no drift", &header, false_alarms)?)
    }
}
