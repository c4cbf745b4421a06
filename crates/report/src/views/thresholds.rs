//! What flagging the likeliest rows would find.

use metrics::{Curve, Threshold};

use crate::{Block, Chart, Series, Table};

/// The shares of the rows that the table flags.
const SHARES: [f64; 8] = [0.001, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5];
const MOST_POINTS: usize = 200;

/// Above the threshold that flags this share of the positive rows, the precision is mostly chance.
const LEAST_RECALL: f64 = 0.01;

/// Precision and recall by threshold, for the positive class with this name. Nothing without a row of it.
pub fn thresholds(curve: &Curve, class: &str) -> Vec<Block> {
    let all = curve.thresholds();
    let telling = Vec::from_iter(all.iter().filter(|one| one.recall >= LEAST_RECALL));
    if telling.len() < 2 {
        return Vec::new();
    }
    let line = |name: &str, score: fn(&Threshold) -> f64| {
        let drawn = telling.iter().step_by(telling.len().div_ceil(MOST_POINTS));
        Series::line(name, drawn.rev().map(|one| [one.probability, 100.0 * score(one)]).collect())
    };
    let mut chart = Chart::new(format!("Flagging `{class}` by its probability"), "threshold", "%");
    chart.series = vec![line("precision", |one| one.precision), line("recall", |one| one.recall)];
    chart.up.reach = vec![0.0, 100.0];

    let reaching = |share: &f64| all.iter().find(|one| one.share >= *share);
    let mut listed = Vec::from_iter(SHARES.iter().filter_map(reaching));
    listed.dedup();
    let row = |one: &Threshold| {
        let shares =
            [one.share, one.precision, one.recall].map(|own| format!("{:.1}%", 100.0 * own));
        [format!("{:.4}", one.probability)].into_iter().chain(shares).collect()
    };
    let header = ["threshold", "flagged", "precision", "recall"];
    let table = Table::new(&header, listed.into_iter().map(row).collect());
    vec![Block::Heading("Precision and recall".into()), Block::Chart(chart), Block::Table(table)]
}
