//! What happened over time.

use eval::Chronicle;
use metrics::{Metric, Period, Tally, Timeline};
use stream::TaskKind;

use super::periods::{alarms, chart_over, points, spell_row};
use crate::document::shortened;
use crate::{Block, Chart, Series, Style, Table, spell_time};

/// An accuracy over fewer rows than this would be mostly noise.
const LEAST_WINDOW: u64 = 200;
/// So would an average precision over fewer positive rows than this.
const LEAST_POSITIVES: f64 = 50.0;
const ALARMS_LISTED: usize = 20;
const LINES_IN_CHART: usize = 6;
const MOST_CHARTS: usize = 24;

/// The periods that a windowed score looks back over.
pub(super) fn window(timeline: &Timeline) -> usize {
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

/// The same for the other scores, which need enough positive rows too.
fn long_window(chronicle: &Chronicle) -> usize {
    let periods = chronicle.periods();
    let all = Period::joined(periods);
    let rate = all.scores().search().curve().positive_rate().unwrap_or(1.0);
    let wanted = LEAST_POSITIVES * periods.len() as f64 / (rate * all.rows() as f64);
    window(chronicle.timeline()).max((wanted.ceil() as usize).min(periods.len() / 4))
}

/// For each period that has outcomes, some figures of those and of the periods before it.
pub(super) fn windowed<const N: usize>(
    chronicle: &Chronicle,
    window: usize,
    figures: impl Fn(&Period) -> [Option<f64>; N],
) -> Vec<[Option<f64>; N]> {
    let periods = chronicle.periods();
    let up_to = |end: usize| match periods[end - 1].rows() {
        0 => [None; N],
        _ => figures(&Period::joined(&periods[end.saturating_sub(window)..end])),
    };
    (1..=periods.len()).map(up_to).collect()
}

/// A metric of some models over time, with what guessing would give where that is known.
pub(super) fn metric_chart(metric: Metric, models: &[(&str, &Chronicle)]) -> Chart {
    let Some(&(_, first)) = models.first() else { return Chart::default() };
    let timeline = first.timeline();
    let window = long_window(first);
    let title = format!("{} over the last {} rows", metric.name(), window as u64 * timeline.span());
    let mut chart = chart_over(&capitalised(&title), metric.name(), timeline);
    let mut guessing = Vec::new();
    for &(name, chronicle) in models {
        let figures = |period: &Period| {
            let scores = period.measured();
            let references = scores.references(metric);
            [scores.measure(metric), references.first().and_then(|reference| reference.1)]
        };
        let values = windowed(chronicle, window, figures);
        let line = |figure: usize| points(timeline, values.iter().map(|both| both[figure]), 1.0);
        chart.series.push(Series::line(name, line(0)));
        guessing = line(1);
    }
    if !guessing.is_empty() {
        chart.series.push(Series::line("guessing", guessing).styled(Style::Reference));
    }
    chart
}

fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// One model's windowed average precision and AUC. Nothing without a positive class that has had rows.
pub fn search(model: &str, chronicle: &Chronicle) -> Vec<Block> {
    let mut charts = [Metric::AveragePrecision, Metric::Auc]
        .map(|metric| metric_chart(metric, &[(model, chronicle)]));
    if charts[0].series[0].points.is_empty() {
        return Vec::new();
    }
    for chart in &mut charts {
        chart.alarms = alarms(chronicle.timeline());
    }
    let heading = Block::Heading("Finding the positive class over time".into());
    [heading].into_iter().chain(charts.map(Block::Chart)).collect()
}

/// The score that a chronicle has for the baselines too: the accuracy, or the mean absolute error.
pub(super) fn main_metric(chronicle: &Chronicle) -> Metric {
    match chronicle.task() {
        TaskKind::Classify => Metric::Accuracy,
        TaskKind::Regress => Metric::Mae,
    }
}

/// The windowed accuracy or absolute error of some models, from each one's hits in the periods of
/// `chronicle`, beside that chronicle's baselines.
pub fn accuracy_chart(chronicle: &Chronicle, models: &[(&str, &[Tally])]) -> Chart {
    let (up, factor, [repeating, usual]) = match chronicle.task() {
        TaskKind::Classify => ("accuracy, %", 100.0, ["no-change baseline", "majority baseline"]),
        TaskKind::Regress => ("MAE", 1.0, ["last baseline", "mean baseline"]),
    };
    let timeline = chronicle.timeline();
    let name = main_metric(chronicle).name();
    let rows = window(timeline) as u64 * timeline.span();
    let title = format!("{} over the last {rows} rows", capitalised(name));
    let line =
        |name, hits| Series::line(name, points(timeline, means(hits, window(timeline)), factor));
    let mut chart = chart_over(&title, up, timeline);
    chart.series.extend(models.iter().map(|&(name, hits)| line(name, hits)));
    let baselines =
        [line(repeating, chronicle.no_change_hits()), line(usual, chronicle.majority_hits())];
    chart.series.extend(baselines.map(|series| series.styled(Style::Reference)));
    chart
}

/// One model's windowed accuracy or absolute error, with the baselines and the alarms. Nothing if no row was scored.
pub fn accuracy(model: &str, chronicle: &Chronicle) -> Vec<Block> {
    let mut chart = accuracy_chart(chronicle, &[(model, chronicle.hits())]);
    if chart.series[0].points.is_empty() {
        return Vec::new();
    }
    chart.alarms = alarms(chronicle.timeline());
    let count: u64 = chronicle.timeline().alarms().sum();
    let listed = chronicle.timeline().first_alarms().take(ALARMS_LISTED);
    let listed = Vec::from_iter(listed.map(|alarm| spell_row(alarm.row, alarm.time)));
    let places = match listed.len() as u64 {
        0 => String::new(),
        all if all == count => format!(", at row {}", listed.join(", ")),
        _ => format!(", among them at row {}", listed.join(", ")),
    };
    let note = format!("The error rose markedly {count} time(s){places}.");
    let heading = format!("{} over time", capitalised(main_metric(chronicle).name()));
    vec![Block::Heading(heading), Block::Chart(chart), Block::Text(note)]
}

/// The model's gauges over time. Those of a family, such as the trust in each expert, share charts.
pub fn structure(chronicle: &Chronicle) -> Vec<Block> {
    let family = |name: &str| {
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit()).trim_end_matches('_');
        if stem.starts_with("trust_") { "trust".into() } else { stem.replace('_', " ") }
    };
    let timeline = chronicle.timeline();
    let mut gauges = Vec::from_iter(chronicle.gauges());
    let order = Vec::from_iter(gauges.iter().map(|gauge| family(gauge.0)));
    gauges.sort_by_key(|gauge| order.iter().position(|first| *first == family(gauge.0)));
    let groups = gauges
        .chunk_by(|a, b| family(a.0) == family(b.0))
        .flat_map(|all| all.chunks(LINES_IN_CHART));
    let charts = Vec::from_iter(groups.take(MOST_CHARTS).map(|gauges| {
        let name = |gauge: &str| gauge.trim_start_matches("trust_").replace('_', " ");
        let title =
            if let [(only, _)] = gauges { only.replace('_', " ") } else { family(gauges[0].0) };
        let mut chart = chart_over(&title, &family(gauges[0].0), timeline);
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
        vec![Block::Folded("The model's inner gauges".into(), vec![Block::Charts(charts)])]
    }
}

/// One figure of a timeline.
pub(super) fn chart_of_values(timeline: &Timeline, name: &str, values: &[Tally]) -> Chart {
    let title = format!("{}, mean of {} rows", shortened(name, 100), timeline.span());
    let mut chart = chart_over(&title, name, timeline);
    chart.series.push(Series::line(name, points(timeline, means(values, 1), 1.0)));
    chart
}

/// The first figures of a timeline, each with its alarms.
pub fn values(timeline: &Timeline) -> Vec<Block> {
    let chart = |(name, values): (&str, &[Tally])| {
        let mut chart = chart_of_values(timeline, name, values);
        chart.alarms = alarms(timeline);
        Block::Chart(chart)
    };
    let cut_short = format!("Only the first {MOST_CHARTS} are shown.");
    let note = (timeline.figures().len() > MOST_CHARTS).then_some(Block::Text(cut_short));
    let charts = timeline.figures().take(MOST_CHARTS).map(chart);
    [Block::Heading("Values over time".into())].into_iter().chain(note).chain(charts).collect()
}

fn cell(value: Option<f64>) -> String {
    value.map_or(String::new(), |value| format!("{value:?}"))
}

fn add_column(table: &mut Table, name: &str, cells: impl Iterator<Item = String>) {
    table.header.push(name.into());
    table.rows.iter_mut().zip(cells).for_each(|(row, cell)| row.push(cell));
}

/// The charts' series as data: each period's last row and time, its alarms, and every figure. The first
/// `scores` figures are windowed as accuracies are.
pub fn curve(timeline: &Timeline, scores: usize) -> Table {
    let rows = timeline.ends().map(|end| vec![end.row.to_string()]);
    let mut table = Table::new(&["row"], rows.collect());
    if timeline.ends().any(|end| end.time.is_some()) {
        let times = timeline.ends().map(|end| end.time.map(spell_time).unwrap_or_default());
        add_column(&mut table, "time", times);
    }
    add_column(&mut table, "alarms", timeline.alarms().map(|count| count.to_string()));
    for (figure, (name, tallies)) in timeline.figures().enumerate() {
        let means = means(tallies, if figure < scores { window(timeline) } else { 1 });
        add_column(&mut table, name, means.map(cell));
    }
    table
}

/// The [`curve`] of an evaluation. It ends in the log loss, AUC and average precision; or for a number in
/// the RMSE, the coverage and the width of the intervals.
pub fn scores_curve(chronicle: &Chronicle) -> Table {
    const METRICS: [Metric; 3] = [Metric::LogLoss, Metric::Auc, Metric::AveragePrecision];
    let timeline = chronicle.timeline();
    let mut table = curve(timeline, timeline.figures().len() - chronicle.gauges().count());
    let (names, figures): (_, fn(&Period) -> _) = match chronicle.task() {
        TaskKind::Classify => (METRICS.map(Metric::key), |period| {
            let scores = period.scores();
            METRICS.map(|metric| metric.of(&scores))
        }),
        TaskKind::Regress => (["rmse", "coverage", "interval_width"], |period| {
            let scores = period.number_scores();
            [scores.rmse(), scores.coverage(), scores.interval_width()]
        }),
    };
    let values = windowed(chronicle, long_window(chronicle), figures);
    for (figure, name) in names.into_iter().enumerate() {
        add_column(&mut table, name, values.iter().map(|all| cell(all[figure])));
    }
    table
}
