//! A timeline's periods as places across a chart: their dates if the rows have times, or else their rows.

use metrics::{Moment, Timeline};

use crate::Chart;
use crate::dates::{spell_date, spell_time};

/// The first and the last time, if there are any and they differ.
fn time_range(timeline: &Timeline) -> Option<[i64; 2]> {
    let mut times = timeline.ends().filter_map(|end| end.time);
    Some([times.next()?, times.last()?]).filter(|[first, last]| first < last)
}

fn places(timeline: &Timeline, moments: impl Iterator<Item = Moment>) -> Vec<Option<f64>> {
    moments.map(|moment| place_of(timeline, moment.row, moment.time)).collect()
}

/// Where a row with this time lies across a chart of the timeline.
pub(super) fn place_of(timeline: &Timeline, row: u64, time: Option<i64>) -> Option<f64> {
    if time_range(timeline).is_some() { time.map(|time| time as f64) } else { Some(row as f64) }
}

/// A point for each period that has a value, which is multiplied by `factor`.
pub(super) fn points(
    timeline: &Timeline,
    values: impl IntoIterator<Item = Option<f64>>,
    factor: f64,
) -> Vec<[f64; 2]> {
    let pairs = places(timeline, timeline.ends()).into_iter().zip(values);
    pairs.filter_map(|(place, value)| Some([place?, factor * value?])).collect()
}

/// An empty chart that spans the timeline.
pub(super) fn chart_over(title: &str, up: &str, timeline: &Timeline) -> Chart {
    let mut chart = Chart::new(title, "row", up);
    if let Some([first, last]) = time_range(timeline) {
        chart.dated = true;
        chart.across.label = format!("{} to {}", spell_date(first), spell_date(last));
        chart.across.reach = vec![first as f64, last as f64];
    } else {
        let ends = timeline.periods().take(1).chain(timeline.periods().last());
        chart.across.reach =
            ends.flat_map(|rows| [rows.start as f64, (rows.end - 1) as f64]).collect();
    }
    chart
}

pub(super) fn alarms(timeline: &Timeline) -> Vec<f64> {
    places(timeline, timeline.first_alarms()).into_iter().flatten().collect()
}

/// A row's number, and its time if it has one.
pub fn spell_row(row: u64, time: Option<i64>) -> String {
    time.map_or_else(|| row.to_string(), |time| format!("{row} ({})", spell_time(time)))
}
