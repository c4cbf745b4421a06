//! Which columns have changed, and when.

use metrics::Timeline;
use serde_json::{Value, json};
use watch::{Alarm, Kind};

use super::course::chart_of_values;
use super::numbers::spell_number;
use super::periods::{place_of, spell_row};
use crate::document::shortened;
use crate::{Block, spell_time};

const MOST_LISTED: usize = 40;

/// What has changed, after the column's name: `rose from 2.1 to 4.3`.
pub fn spell_change(alarm: &Alarm) -> String {
    let before = alarm.before;
    let after = alarm.after;
    let way = if after > before { "rose" } else { "fell" };
    let shares = format!("{way} from {:.0}% to {:.0}%", 100.0 * before, 100.0 * after);
    let [before, after] = spell_apart([before, after]);
    match (alarm.kind, &alarm.category) {
        (Kind::Level, _) => format!("its level {way} from {before} to {after}"),
        (Kind::Spread, _) => format!("its spread {way} from {before} to {after}"),
        (Kind::Gaps, _) => format!("its gaps {shares}"),
        (_, Some(name)) => format!("the share of `{}` {shares}", shortened(name, 60)),
        (_, None) => format!("the share of a category {shares}"),
    }
}

/// With three digits, or as many as it takes to tell the two apart.
fn spell_apart(numbers: [f64; 2]) -> [String; 2] {
    let with_digits = |digits| numbers.map(|number| spell_rounded(number, digits));
    let apart = (3..=17).map(with_digits).find(|[before, after]| before != after);
    apart.unwrap_or_else(|| with_digits(3))
}

fn spell_rounded(number: f64, digits: usize) -> String {
    let decimals = digits - 1;
    match format!("{number:.decimals$e}").parse::<f64>() {
        Ok(rounded) if rounded == 0.0 || (1e-4..1e5).contains(&rounded.abs()) || digits > 3 => {
            rounded.to_string()
        }
        _ => spell_number(number),
    }
}

/// An alarm as `--json` has it.
pub fn alarm_json(alarm: &Alarm) -> Value {
    let mut json = json!(alarm);
    json["time"] = alarm.time.map(spell_time).into();
    json
}

/// The latest alarms of so many in all, and charts of up to `most_charts` of the numeric columns that have
/// `values`. Those with alarms come first; others are shown only if `charts_all`.
pub fn changes(
    (alarms, count): (&[Alarm], u64),
    values: &Timeline,
    most_charts: usize,
    charts_all: bool,
) -> Vec<Block> {
    let mut blocks = vec![Block::Heading("What changed".into())];
    let listed = &alarms[alarms.len().saturating_sub(MOST_LISTED)..];
    blocks.push(Block::Text(match count {
        0 => "No column has changed by enough to matter.".into(),
        _ if count == listed.len() as u64 => {
            "Each change is dated by the row at which it was seen, \
            which is up to a few hundred rows after it began."
                .into()
        }
        _ => format!("There were {count} changes. These are the last {}.", listed.len()),
    }));
    let fact = |alarm: &Alarm| {
        let change = format!("{}: {}", shortened(&alarm.column, 100), spell_change(alarm));
        (format!("row {}", spell_row(alarm.row, alarm.time)), change)
    };
    blocks.extend((!listed.is_empty()).then(|| Block::Facts(listed.iter().map(fact).collect())));

    let alarms_of = |name: &str| {
        let own = alarms.iter().filter(|alarm| alarm.column == name);
        Vec::from_iter(own.filter_map(|alarm| place_of(values, alarm.row, alarm.time)))
    };
    let charts = values.figures().map(|(name, tallies)| {
        let mut chart = chart_of_values(values, name, tallies);
        chart.alarms = alarms_of(name);
        chart
    });
    let mut charts = Vec::from_iter(charts.filter(|chart| charts_all || !chart.alarms.is_empty()));
    charts.sort_by_key(|chart| chart.alarms.is_empty());
    charts.truncate(most_charts);
    blocks.extend((!charts.is_empty()).then_some(Block::Charts(charts)));
    blocks
}

#[test]
fn a_small_change_gets_the_digits_that_show_it() {
    assert_eq!(spell_apart([2.1234, 4.3456]), ["2.12", "4.35"]);
    assert_eq!(spell_apart([4.8612, 4.8571]), ["4.861", "4.857"]);
}
