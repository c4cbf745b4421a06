//! Models beside each other.

use eval::{ScoredTask, Standing, Standings};
use metrics::{Friedman, Measured, Metric};
use stream::Moments;

use super::course::{accuracy_chart, main_metric, metric_chart};
use super::numbers::spell_number;
use super::periods::alarms;
use crate::{Block, Chart, Ranks, Series, Style, Table};

/// More lines than this in one chart are a tangle, so each model also gets its own.
const LEADERS: usize = 4;
const MOST_CHARTS: usize = 24;

/// Places from 0 as ranks from 1, with runs joined: `2, 4-7`.
fn spans(places: impl Iterator<Item = usize>) -> String {
    let ranks = Vec::from_iter(places.map(|place| place + 1));
    let span = |run: &[usize]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    Vec::from_iter(ranks.chunk_by(|a, b| a + 1 == *b).map(span)).join(", ")
}

/// What a metric is multiplied by, its decimals, and its heading.
fn style(metric: Metric) -> (f64, usize, String) {
    match metric {
        Metric::Accuracy | Metric::BalancedAccuracy | Metric::GMean => {
            (100.0, 2, format!("{}, %", metric.name()))
        }
        Metric::LogLoss => (1.0, 4, metric.name().into()),
        _ => (1.0, 3, metric.name().into()),
    }
}

fn spelled(metric: Metric, value: Option<f64>) -> String {
    let (factor, decimals, _) = style(metric);
    match value {
        None => "-".into(),
        Some(value) if matches!(metric, Metric::Mae | Metric::Rmse) => spell_number(value),
        Some(value) => format!("{:.decimals$}", factor * value),
    }
}

fn mean(seeds: Moments) -> Option<f64> {
    (seeds.weight() > 0.0).then(|| seeds.mean())
}

/// The metrics that stand beside the one that ranks.
fn companions(metric: Metric) -> Vec<Metric> {
    let usual: &[Metric] = match metric {
        Metric::Accuracy => &[Metric::Kappa],
        Metric::AveragePrecision => &[Metric::Auc, Metric::LogLoss],
        Metric::Auc => &[Metric::AveragePrecision, Metric::LogLoss],
        Metric::Mae => &[Metric::Rmse, Metric::R2],
        Metric::Rmse | Metric::R2 => &[Metric::Mae],
        _ => &[Metric::Accuracy],
    };
    usual.into()
}

fn baseline_rows<T: ScoredTask>(standings: &Standings<T>) -> Vec<Vec<String>> {
    let Some(run) = standings.places.iter().flat_map(|standing| &standing.runs).next() else {
        return Vec::new();
    };
    let row = |(name, value): (&str, _)| vec![name.into(), spelled(standings.metric, value)];
    run.scores.references(standings.metric).into_iter().map(row).collect()
}

fn ranking_table<T: ScoredTask>(standings: &Standings<T>, names: &[String]) -> Table {
    let metric = standings.metric;
    let others = companions(metric);
    let row = |(place, standing): (usize, &Standing<T>)| {
        let name = names.get(standing.model).map_or("", String::as_str);
        let score = standing.score(metric);
        let mut figure = spelled(metric, mean(score));
        if score.weight() > 1.0 {
            figure += &format!(" ± {}", spelled(metric, Some(score.sample_variance().sqrt())));
        }
        let seconds = standing.over_seeds(|run| Some(run.model_time.as_secs_f64())).mean();
        let bytes = standing.over_seeds(|run| Some(run.memory_bytes as f64)).mean();
        let mut row = vec![format!("{}. {name}", place + 1), figure];
        row.push(spans(standings.beaten_by(place)));
        row.extend(others.iter().map(|&other| spelled(other, mean(standing.score(other)))));
        row.extend([format!("{seconds:.3}"), format!("{:.0}", (bytes / 1e3).ceil())]);
        row
    };
    let mut header = vec!["model".into(), style(metric).2, "beats".into()];
    header.extend(others.iter().map(|&other| style(other).2));
    header.extend(["seconds", "kB"].map(String::from));
    let rows = standings.places.iter().enumerate().map(row);
    Table::new(&header, rows.chain(baseline_rows(standings)).collect())
}

/// The table of a comparison, with the baselines, and what its test says. `names` are the models' as given.
pub fn ranking<T: ScoredTask>(standings: &Standings<T>, names: &[String]) -> (Table, String) {
    let table = ranking_table(standings, names);
    let pairs = &standings.differences;
    let found = standings.differences.iter().filter(|pair| pair.is_significant()).count();
    let note = match pairs.first() {
        None => "There is nothing to test.".into(),
        Some(pair) if pair.p_value.is_none() => {
            "Too few rows were scored to test the differences.".into()
        }
        Some(_) => format!(
            "{found} of {} difference(s) are significant at 5%; `beats` lists those places. \
             The test is on blocks of the stream, and is corrected for the number of pairs.",
            pairs.len()
        ),
    };
    (table, note)
}

/// Each model's accuracy in % against its rows a second.
pub fn speed_chart<'a>(models: impl Iterator<Item = (&'a str, [f64; 2])>) -> Chart {
    let mut chart = Chart::new(
        "Accuracy against speed; the names are of models that none beats on both",
        "rows a second",
        "accuracy, %",
    );
    chart.logarithmic = true;
    chart.series =
        models.map(|(name, point)| Series::line(name, vec![point]).styled(Style::Dots)).collect();
    chart
}

/// The ranking, the leaders over time, accuracy against speed, and each of the first 24 over time.
pub fn comparison<T: ScoredTask>(standings: &Standings<T>, names: &[String]) -> Vec<Block> {
    let (table, note) = ranking(standings, names);
    let labels = Vec::from_iter(table.rows.iter().map(|row| row[0].clone()));
    let mut blocks = vec![Block::Heading("Ranking".into()), Block::Table(table), Block::Text(note)];
    let chronicles = Vec::from_iter(
        standings.places.iter().filter_map(|standing| standing.runs.first()?.chronicle.as_ref()),
    );
    if chronicles.len() < standings.places.len().max(1) {
        return blocks;
    }
    let metric = standings.metric;
    let chart_of = |places: std::ops::Range<usize>, name: Option<&str>| {
        let name = |place: usize| name.unwrap_or(&labels[place]).to_owned();
        let names = Vec::from_iter(places.clone().map(name));
        let names = names.iter().map(String::as_str);
        if metric != main_metric(chronicles[0]) {
            return metric_chart(metric, &Vec::from_iter(names.zip(chronicles[places].to_vec())));
        }
        let hits = Vec::from_iter(standings.places[places].iter().map(Standing::hits));
        accuracy_chart(chronicles[0], &Vec::from_iter(names.zip(hits.iter().map(Vec::as_slice))))
    };

    let mut singles = Vec::new();
    for (place, chronicle) in chronicles.iter().enumerate().take(MOST_CHARTS) {
        let mut chart = chart_of(place..place + 1, Some("model"));
        chart.title.clone_from(&labels[place]);
        chart.alarms = alarms(chronicle.timeline());
        singles.push(chart);
    }
    let series = singles.iter().flat_map(|chart| &chart.series);
    let heights = series.flat_map(|series| &series.points).map(|point| point[1]);
    let reach = [heights.clone().reduce(f64::min), heights.reduce(f64::max)];
    singles.iter_mut().for_each(|chart| chart.up.reach = reach.into_iter().flatten().collect());

    let (factor, _, heading) = style(metric);
    let points = standings.places.iter().zip(&labels).map(|(standing, label)| {
        let speed = standing.over_seeds(|run| Some(run.rows as f64 / run.model_time.as_secs_f64()));
        (label.as_str(), [speed.mean(), factor * standing.merit(metric)])
    });
    let mut speeds = speed_chart(points);
    if metric != Metric::Accuracy {
        speeds.title = speeds.title.replace("Accuracy", "The score");
    }
    speeds.up.label = if metric.merit(1.0) < 0.0 { format!("minus {heading}") } else { heading };
    blocks.extend([
        Block::Heading("The leaders over time".into()),
        Block::Chart(chart_of(0..LEADERS.min(chronicles.len()), None)),
        Block::Heading("Each model over time".into()),
        Block::Text("An alarm is ADWIN seeing that model's error rise, in its first seed.".into()),
        Block::Charts(singles),
        Block::Heading("Speed".into()),
        Block::Chart(speeds),
    ]);
    blocks
}

/// The critical-difference diagram at 5%. `names` are in the order of the test's models.
pub fn ranks(friedman: &Friedman, names: &[String]) -> Vec<Block> {
    let critical_difference = friedman.critical_difference(0.05).expect("0.05 is a level");
    let mut models = Vec::from_iter(names.iter().cloned().zip(friedman.mean_ranks.iter().copied()));
    models.sort_by(|a, b| a.1.total_cmp(&b.1));
    let note = format!(
        "Friedman's test gives p = {:.1e}. By Nemenyi's, two models differ at 5% if their mean ranks are more than \
         {critical_difference:.1} apart, which is the length of each bar: their bars then do not overlap.",
        friedman.test.p_value
    );
    vec![
        Block::Heading("Critical difference".into()),
        Block::Text(note),
        Block::Ranks(Ranks { models, critical_difference }),
    ]
}
