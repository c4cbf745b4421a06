//! The tables whose targets are numbers.

use anyhow::{Context as _, Result};
use driftlearn::ModelSpec;
use driftlearn::metrics::Metric;
use driftlearn::report::views::spell_number;
use driftlearn::stream::{Regressing, Regression};

use super::folder::{Entry, Folder, Labels, PeerScores};
use super::geometric_mean;
use super::measuring::{Measured, measure};
use crate::bench::cells::{fixed, line, percent};
use crate::bench::harness::{Bench, mean};
use crate::bench::targets::Origin;

/// For each table, the runs with each seed.
type Runs = Vec<Vec<Measured<Regression>>>;

pub fn run(bench: &Bench, spec: &ModelSpec, folder: &Folder, entries: &[Entry]) -> Result<()> {
    let full = spec.in_full();
    let squared = full.contains("loss=absolute").then(|| full.replace("=absolute", "=squared"));
    let squared = squared.map(|text| text.parse()).transpose()?;
    bench.say(&format!(
        "The tables with a number to predict are run in the same way. The MAE is that of `{spec}`, and the RMSE that of the same \
         with `loss=squared`, if it has a loss. The best peer is picked for each table and each of the two."
    ))?;
    for (labels, title) in
        [(Labels::Daily, "Numbers, labels daily"), (Labels::Now, "Numbers, labels at once")]
    {
        let runs_of = |spec: &ModelSpec| {
            bench.each(entries, |entry, seed| {
                let run = measure(&Regressing(spec.clone()), (folder, entry), labels, seed);
                run.with_context(|| entry.name.clone())
            })
        };
        let medians = runs_of(spec)?;
        let means = squared.as_ref().map(runs_of).transpose()?;
        let runs = [&medians, means.as_ref().unwrap_or(&medians)];
        show(bench, (folder, entries), (labels, title), runs)?;
    }
    Ok(())
}

fn peer_score(peer: &PeerScores, metric: Metric) -> Option<f64> {
    if metric == Metric::Mae { peer.mae } else { peer.rmse }
}

/// `runs` are those for the MAE and those for the RMSE.
fn show(
    bench: &Bench,
    (folder, entries): (&Folder, &[Entry]),
    (labels, title): (Labels, &str),
    runs: [&Runs; 2],
) -> Result<()> {
    const METRICS: [Metric; 2] = [Metric::Mae, Metric::Rmse];
    let mut rows = Vec::new();
    let mut ratios = [Vec::new(), Vec::new()];
    for (table, entry) in entries.iter().enumerate() {
        let claim = |what: String| format!("{what} on {}", entry.name);
        let mut cells = Vec::new();
        for ((metric, runs), ratios) in METRICS.into_iter().zip(runs).zip(&mut ratios) {
            let ours = mean(&runs[table], |run| metric.of(&run.summary.scores));
            let peers = folder.peers(entry, labels);
            let scored = peers.filter_map(|peer| Some((peer_score(peer, metric)?, &peer.peer)));
            cells.push(spell_number(ours));
            let Some((theirs, peer)) = scored.min_by(|a, b| a.0.total_cmp(&b.0)) else {
                cells.extend([String::new(), String::new()]);
                continue;
            };
            let what = claim(format!("{} at most 5% higher", metric.name()));
            let mark = bench.check(Origin::Peer, what, ours <= 1.05 * theirs);
            cells.extend([peer.clone(), fixed(ours / theirs, 3) + mark]);
            ratios.push(ours / theirs);
        }
        let coverages = runs.map(|runs| mean(&runs[table], |run| run.summary.scores.coverage()));
        let is_met = coverages.iter().all(|coverage| (0.87..=0.93).contains(coverage));
        let mark = bench.check(Origin::Own, claim("a coverage of 87% to 93%".into()), is_met);
        cells.push(coverages.map(percent).join(" / ") + mark);
        rows.push(line(&entry.name, cells));
    }
    let mut cells = Vec::new();
    for (metric, ratios) in METRICS.into_iter().zip(ratios).filter(|(_, own)| own.len() > 1) {
        let overall = geometric_mean(&ratios);
        let claim = format!("a geometric mean of at most 1 for the {}", metric.name());
        let mark = bench.check(Origin::Peer, claim, overall <= 1.0);
        cells.extend([String::new(), String::new(), fixed(overall, 3) + mark]);
    }
    rows.extend((!cells.is_empty()).then(|| line("geometric mean", cells)));
    let header = [
        "table",
        "MAE",
        "best peer",
        "over its",
        "RMSE",
        "best peer",
        "over its",
        "coverage of each, %",
    ];
    Ok(bench.show(title, &header, rows)?)
}
