//! How a number's answers and intervals went over time.

use eval::Chronicle;
use metrics::Period;

use super::course::{window, windowed};
use super::periods::{chart_over, points};
use crate::{Block, Series, Style};

/// Five digits of a number, in full unless it is very large or small.
pub fn spell_number(number: f64) -> String {
    let magnitude = if number == 0.0 { 0.0 } else { number.abs().log10().floor() };
    if (-4.0..12.0).contains(&magnitude) {
        format!("{number:.*}", (4.0 - magnitude).max(0.0) as usize)
    } else {
        format!("{number:.4e}")
    }
}

/// The answers beside the targets, and the share of those that the intervals held. Nothing if no number
/// was scored.
pub fn numbers(model: &str, target: &str, chronicle: &Chronicle) -> Vec<Block> {
    let timeline = chronicle.timeline();
    let periods = window(chronicle.timeline());
    let figures = |period: &Period| {
        let scores = period.number_scores();
        let answer = scores.mean_target().zip(scores.bias()).map(|(target, bias)| target + bias);
        [answer, scores.mean_target(), scores.coverage(), scores.coverage().map(|_| 0.9)]
    };
    let values = windowed(chronicle, periods, figures);
    let line = |name: &str, figure: usize, factor: f64| {
        Series::line(name, points(timeline, values.iter().map(|all| all[figure]), factor))
    };
    let rows = periods as u64 * timeline.span();
    let mut means = chart_over(&format!("Means of the last {rows} rows"), target, timeline);
    means.series = vec![line(model, 0, 1.0), line("target", 1, 1.0).styled(Style::Reference)];
    if means.series[0].points.is_empty() {
        return Vec::new();
    }
    let title = format!("Targets in their intervals, of the last {rows} rows");
    let mut coverage = chart_over(&title, "coverage, %", timeline);
    coverage.series = vec![line(model, 2, 100.0), line("aim", 3, 100.0).styled(Style::Reference)];
    let heading = Block::Heading("Answers and intervals over time".into());
    vec![heading, Block::Chart(means), Block::Chart(coverage)]
}

#[test]
fn numbers_of_any_size_keep_five_digits() {
    let numbers = [0.0, 35.251_7, -0.001_234_56, 131_520.4, 1.5e15, 2e-15];
    let spelled = ["0.0000", "35.252", "-0.0012346", "131520", "1.5000e15", "2.0000e-15"];
    assert_eq!(numbers.map(spell_number), spelled);
}
