//! Models beside each other.

use eval::{Standing, Standings};
use metrics::Friedman;

use super::course::{accuracy_chart, alarms};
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

fn percent(share: Option<f64>) -> String {
    share.map_or("-".into(), |share| format!("{:.2}", 100.0 * share))
}

/// The table of a comparison, with the baselines, and what its test says. `names` are the models' as given.
pub fn ranking(standings: &Standings, names: &[String]) -> (Table, String) {
    let rows = standings.places.iter().enumerate().map(|(place, standing)| {
        let (accuracy, kappa) =
            (standing.accuracy(), standing.over_seeds(|run| run.scores.kappa()));
        let spread = format!(" ± {:.2}", 100.0 * accuracy.sample_variance().sqrt());
        vec![
            format!("{}. {}", place + 1, names.get(standing.model).map_or("", String::as_str)),
            percent((accuracy.weight() > 0.0).then(|| accuracy.mean()))
                + if accuracy.weight() > 1.0 { &spread } else { "" },
            spans(standings.beaten_by(place)),
            if kappa.weight() > 0.0 { format!("{:.3}", kappa.mean()) } else { "-".into() },
            format!("{:.3}", standing.over_seeds(|run| Some(run.model_time.as_secs_f64())).mean()),
            format!(
                "{:.0}",
                (standing.over_seeds(|run| Some(run.memory_bytes as f64)).mean() / 1e3).ceil()
            ),
        ]
    });
    let baselines =
        standings.places.iter().flat_map(|standing| &standing.runs).take(1).flat_map(|run| {
            [
                ("no-change", run.scores.no_change_accuracy()),
                ("majority", run.scores.majority_accuracy()),
            ]
            .map(|(name, share)| vec![format!("{name} baseline"), percent(share)])
        });
    let table = Table::new(
        &["model", "accuracy, %", "beats", "kappa", "seconds", "kB"],
        rows.chain(baselines).collect(),
    );
    let (pairs, found) = (
        &standings.differences,
        standings.differences.iter().filter(|pair| pair.is_significant()).count(),
    );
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
pub fn comparison(standings: &Standings, names: &[String]) -> Vec<Block> {
    let (table, note) = ranking(standings, names);
    let labels = Vec::from_iter(table.rows.iter().map(|row| row[0].clone()));
    let mut blocks = vec![Block::Heading("Ranking".into()), Block::Table(table), Block::Text(note)];
    let hits = Vec::from_iter(standings.places.iter().map(Standing::hits));
    let models = Vec::from_iter(
        labels.iter().zip(&hits).map(|(label, hits)| (label.as_str(), hits.as_slice())),
    );
    let chronicles = Vec::from_iter(
        standings.places.iter().filter_map(|standing| standing.runs.first()?.chronicle.as_ref()),
    );
    let Some(first) = chronicles.first() else { return blocks };

    let all = accuracy_chart(first, &models);
    let heights = all.series.iter().flat_map(|series| &series.points).map(|point| point[1]);
    let reach = Vec::from_iter(
        [heights.clone().reduce(f64::min), heights.reduce(f64::max)].into_iter().flatten(),
    );
    let singles =
        chronicles.iter().zip(&models).take(MOST_CHARTS).map(|(chronicle, &(label, hits))| {
            let mut chart = accuracy_chart(chronicle, &[("model", hits)]);
            (chart.title, chart.alarms, chart.up.reach) =
                (label.into(), alarms(chronicle.timeline()), reach.clone());
            chart
        });
    let points = standings.places.iter().zip(&labels).map(|(standing, label)| {
        let speed = standing.over_seeds(|run| Some(run.rows as f64 / run.model_time.as_secs_f64()));
        (label.as_str(), [speed.mean(), 100.0 * standing.accuracy().mean()])
    });
    blocks.extend([
        Block::Heading("The leaders over time".into()),
        Block::Chart(accuracy_chart(first, &models[..LEADERS.min(models.len())])),
        Block::Heading("Each model over time".into()),
        Block::Text("An alarm is ADWIN seeing that model's error rise, in its first seed.".into()),
        Block::Charts(singles.collect()),
        Block::Heading("Speed".into()),
        Block::Chart(speed_chart(points)),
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
