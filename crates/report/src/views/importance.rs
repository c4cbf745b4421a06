//! Which columns matter, and how that has moved.

use explain::columns::Layout;
use explain::{Importance, Shares};
use metrics::Timeline;
use serde_json::{Value, json};

use super::periods::{chart_over, place_of};
use crate::document::shortened;
use crate::{Block, Series, Style, Table};

const MOST_LISTED: usize = 12;
const MOST_LINES: usize = 6;

/// Adds `importance` and `importance_over_time` to a result.
pub fn add_importance(result: &mut Value, importance: &Importance, layout: &Layout) {
    let period =
        |(row, shares)| json!({ "row": row, "importance": Value::from_iter::<Shares<'_>>(shares) });
    result["importance"] = importance.shares(layout).into_iter().collect();
    result["importance_over_time"] = importance.periods(layout).into_iter().map(period).collect();
}

fn share_of(shares: &Shares<'_>, name: &str) -> f64 {
    100.0 * shares.iter().find(|share| share.0 == name).map_or(0.0, |share| share.1)
}

/// The leading columns with their shares: over all rows, and in the last period.
pub fn importance_table(importance: &Importance, layout: &Layout) -> Table {
    let lately = importance.periods(layout).pop().map(|(_, shares)| shares).unwrap_or_default();
    let row = |(name, share): (&str, f64)| {
        let shares = [100.0 * share, share_of(&lately, name)].map(|share| format!("{share:.1}%"));
        [shortened(name, 100)].into_iter().chain(shares).collect()
    };
    let rows = importance.shares(layout).into_iter().take(MOST_LISTED).map(row);
    Table::new(&["column", "importance", "lately"], rows.collect())
}

/// That table, and a chart over the rows of the timeline. Nothing if no answer has depended on a column.
pub fn importance(importance: &Importance, layout: &Layout, timeline: &Timeline) -> Vec<Block> {
    let shares = importance.shares(layout);
    let periods = importance.periods(layout);
    if shares.is_empty() {
        return Vec::new();
    }
    let mut chart = chart_over("Importance over time", "share, %", timeline);
    chart.up.reach = vec![0.0];
    for (name, _) in shares.into_iter().take(MOST_LINES) {
        let point = |(row, shares): &(u64, Shares<'_>)| {
            Some([place_of(timeline, *row, timeline.time_at(*row))?, share_of(shares, name)])
        };
        let points = periods.iter().filter_map(point).collect();
        chart.series.push(Series::line(name, points).styled(Style::Marked));
    }
    let note = "A column's importance is its share of how far the model's answers move when one column at a \
        time is swapped for that of another recent row. It shows what the model relies on, and not what causes the label.";
    let mut blocks = vec![
        Block::Heading("Which columns matter".into()),
        Block::Text(note.into()),
        Block::Table(importance_table(importance, layout)),
    ];
    blocks.extend((periods.len() > 1).then_some(Block::Chart(chart)));
    blocks
}
