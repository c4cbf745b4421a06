//! What happened over time.

use eval::Chronicle;
use metrics::{Tally, Timeline};

use crate::document::shortened;
use crate::{Block, Chart, Series, Style, Table};

/// An accuracy over fewer rows than this would be mostly noise.
const LEAST_WINDOW: u64 = 200;
const LINES_IN_CHART: usize = 6;
const MOST_CHARTS: usize = 24;

/// The periods that a windowed score looks back over.
fn window(timeline: &Timeline) -> usize {
    LEAST_WINDOW
        .min(timeline.span() * timeline.periods().len() as u64 / 10)
        .div_ceil(timeline.span())
        .max(4) as usize
}

/// For each period that has values, their mean with those of the periods before it.
fn means(tallies: &[Tally], window: usize) -> impl Iterator<Item = Option<f64>> {
    (1..=tallies.len()).map(move |end| {
        tallies[end - 1].mean()?;
        tallies[end.saturating_sub(window)..end].iter().copied().sum::<Tally>().mean()
    })
}

fn points(
    timeline: &Timeline,
    means: impl Iterator<Item = Option<f64>>,
    factor: f64,
) -> Vec<[f64; 2]> {
    let ends = timeline.periods().map(|rows| (rows.end - 1) as f64);
    ends.zip(means).filter_map(|(row, mean)| Some([row, factor * mean?])).collect()
}

fn over_rows(title: &str, up: &str, timeline: &Timeline) -> Chart {
    let mut chart = Chart::new(title, "row", up);
    let ends = timeline.periods().take(1).chain(timeline.periods().last());
    chart.across.reach = ends.flat_map(|rows| [rows.start as f64, (rows.end - 1) as f64]).collect();
    chart
}

pub(super) fn alarms(timeline: &Timeline) -> Vec<f64> {
    timeline.alarm_rows().map(|row| row as f64).collect()
}

/// The windowed accuracy of some models, from each one's hits in the periods of `chronicle`, beside that
/// chronicle's baselines.
pub fn accuracy_chart(chronicle: &Chronicle, models: &[(&str, &[Tally])]) -> Chart {
    let timeline = chronicle.timeline();
    let title =
        format!("Accuracy over the last {} rows", window(timeline) as u64 * timeline.span());
    let line =
        |name, hits| Series::line(name, points(timeline, means(hits, window(timeline)), 100.0));
    let mut chart = over_rows(&title, "accuracy, %", timeline);
    chart.series.extend(models.iter().map(|&(name, hits)| line(name, hits)));
    let baselines = [
        line("no-change baseline", chronicle.no_change_hits()),
        line("majority baseline", chronicle.majority_hits()),
    ];
    chart.series.extend(baselines.map(|series| series.styled(Style::Reference)));
    chart
}

/// One model's windowed accuracy, with the baselines and the alarms. Nothing if no row was scored.
pub fn accuracy(model: &str, chronicle: &Chronicle) -> Vec<Block> {
    let mut chart = accuracy_chart(chronicle, &[(model, chronicle.hits())]);
    if chart.series[0].points.is_empty() {
        return Vec::new();
    }
    chart.alarms = alarms(chronicle.timeline());
    let count: u64 = chronicle.timeline().alarms().sum();
    let note = format!(
        "ADWIN saw the error rise {count} time(s). The model is not told; the drifts that it finds itself are among its gauges."
    );
    vec![Block::Heading("Accuracy over time".into()), Block::Chart(chart), Block::Text(note)]
}

/// The model's gauges over time. Those of a family, such as the trust in each expert, share charts.
pub fn structure(chronicle: &Chronicle) -> Vec<Block> {
    let family = |name: &str| {
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit()).trim_end_matches('_');
        if stem.starts_with("trust_") { "trust".into() } else { stem.replace('_', " ") }
    };
    let (timeline, mut gauges) = (chronicle.timeline(), Vec::from_iter(chronicle.gauges()));
    let order = Vec::from_iter(gauges.iter().map(|gauge| family(gauge.0)));
    gauges.sort_by_key(|gauge| order.iter().position(|first| *first == family(gauge.0)));
    let groups = gauges
        .chunk_by(|a, b| family(a.0) == family(b.0))
        .flat_map(|all| all.chunks(LINES_IN_CHART));
    let charts = Vec::from_iter(groups.take(MOST_CHARTS).map(|gauges| {
        let name = |gauge: &str| gauge.trim_start_matches("trust_").replace('_', " ");
        let title =
            if let [(only, _)] = gauges { only.replace('_', " ") } else { family(gauges[0].0) };
        let mut chart = over_rows(&title, &family(gauges[0].0), timeline);
        chart.up.reach = vec![0.0];
        let line = |&(gauge, readings): &(&str, &[Tally])| {
            Series::line(name(gauge), points(timeline, means(readings, 1), 1.0))
        };
        chart.series = gauges.iter().map(line).collect();
        chart
    }));
    if charts.is_empty() {
        Vec::new()
    } else {
        vec![Block::Heading("Structure over time".into()), Block::Charts(charts)]
    }
}

/// The first figures of a timeline, each with its alarms.
pub fn values(timeline: &Timeline) -> Vec<Block> {
    let chart = |(name, values): (&str, &[Tally])| {
        let mut chart = over_rows(
            &format!("{}, mean of {} rows", shortened(name, 100), timeline.span()),
            name,
            timeline,
        );
        chart.series.push(Series::line(name, points(timeline, means(values, 1), 1.0)));
        chart.alarms = alarms(timeline);
        Block::Chart(chart)
    };
    let cut_short = format!("Only the first {MOST_CHARTS} are shown.");
    let note = (timeline.figures().len() > MOST_CHARTS).then_some(Block::Text(cut_short));
    let charts = timeline.figures().take(MOST_CHARTS).map(chart);
    [Block::Heading("Values over time".into())].into_iter().chain(note).chain(charts).collect()
}

/// The charts' series as data: each period's last row, its alarms, and every figure. The first `scores`
/// figures are windowed as accuracies are.
pub fn curve(timeline: &Timeline, scores: usize) -> Table {
    let header = ["row", "alarms"].into_iter().chain(timeline.figures().map(|figure| figure.0));
    let periods = timeline.periods().zip(timeline.alarms());
    let mut rows = Vec::from_iter(
        periods.map(|(rows, alarms)| vec![(rows.end - 1).to_string(), alarms.to_string()]),
    );
    for (figure, (_, tallies)) in timeline.figures().enumerate() {
        let means = means(tallies, if figure < scores { window(timeline) } else { 1 });
        rows.iter_mut().zip(means).for_each(|(row, mean)| {
            row.push(mean.map_or(String::new(), |mean| format!("{mean:?}")))
        });
    }
    Table::new(&Vec::from_iter(header), rows)
}
