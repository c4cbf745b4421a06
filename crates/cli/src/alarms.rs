//! The changes that a command has heard of.

use driftlearn::columns::Layout;
use driftlearn::report::{spell_time, views};
use driftlearn::watch::Alarm;
use serde_json::Value;

/// A stream may never end, so only so many of the latest are kept, or up to twice as many.
pub const USUALLY_KEPT: usize = 1000;

pub struct Alarms {
    latest: Vec<Alarm>,
    most: usize,
    pub count: u64,
}

impl Default for Alarms {
    fn default() -> Self {
        Self::keeping(USUALLY_KEPT)
    }
}

impl Alarms {
    pub fn keeping(most: usize) -> Self {
        Self { latest: Vec::new(), most, count: 0 }
    }

    pub fn add(&mut self, alarm: &Alarm) {
        if self.latest.len() / 2 >= self.most {
            self.latest.drain(..self.most);
        }
        self.latest.push(alarm.clone());
        self.count += 1;
    }

    /// The latest, and the number of all.
    pub fn kept(&self) -> (&[Alarm], u64) {
        (&self.latest, self.count)
    }

    pub fn json(&self) -> Value {
        self.latest.iter().map(views::alarm_json).collect()
    }
}

pub fn spell(alarm: &Alarm) -> String {
    let place = views::spell_row(alarm.row, alarm.time);
    let change = views::spell_change(alarm);
    format!("drift at row {place} in {}: {change}", driftlearn::columns::quoted(&alarm.column))
}

/// Adds the rows of the alarms to a result as `drifts`, and if the rows have a clock, their `times`.
pub fn add_places(result: &mut Value, places: &[(u64, Option<i64>)], layout: &Layout) {
    result["drifts"] = places.iter().map(|&(row, _)| row).collect();
    if layout.clock().is_some() {
        result["times"] = places.iter().map(|(_, time)| time.map(spell_time)).collect();
    }
}
