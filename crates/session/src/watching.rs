//! The watch on a session's columns.

use columns::{Content, Layout, Row};
use metrics::Timeline;
use serde::{Deserialize, Serialize};
use watch::{Alarm, TableWatch, Value};

/// Beside a model, no more columns than these are watched, and wider rows are sampled: one more is passed over
/// for every so many columns, up to three in four.
const MOST_COLUMNS: usize = 1000;
const COLUMNS_A_STEP: usize = 12;
const LONGEST_STEP: usize = 4;

/// A column of dates is the rows' clock while no more than one in so many is out of order.
const ROWS_A_STRAGGLER: u64 = 10;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Watching {
    watch: TableWatch,
    /// If any columns are named, the others are not watched.
    pub(crate) only: Vec<String>,
    pub(crate) rows: u64,
    /// The latest of the first column of dates, and the rows that were earlier than one before them.
    latest: Option<i64>,
    stragglers: u64,
}

/// The numeric columns' values over time.
#[derive(Clone, Debug)]
pub(crate) struct ValuesKept {
    pub(crate) timeline: Timeline,
    /// The figure of each column, once that has had a number. One too many has none.
    figures: Vec<Option<Option<usize>>>,
}

impl ValuesKept {
    pub(crate) fn starting_at(row: u64) -> Self {
        Self { timeline: Timeline::starting_at(row), figures: Vec::new() }
    }

    fn add(&mut self, layout: &Layout, column: usize, number: f64) {
        self.figures.resize(layout.n_columns(), None);
        let figure = self.figures[column];
        let figure = figure.unwrap_or_else(|| self.timeline.figure(layout.name_of(column)));
        self.figures[column] = Some(figure);
        if let Some(figure) = figure {
            self.timeline.add(figure, number);
        }
    }
}

impl Watching {
    pub(crate) fn of(only: Vec<String>) -> Self {
        Self { only, ..Self::default() }
    }

    #[inline]
    fn time_of(&mut self, layout: &Layout, row: &Row) -> Option<i64> {
        let date = row.time().or_else(|| layout.first_date(row));
        self.stragglers =
            self.stragglers.saturating_add((date.is_some() && date < self.latest).into());
        self.latest = self.latest.max(date);
        let is_clock = layout.clock().is_some() || self.stragglers <= self.rows / ROWS_A_STRAGGLER;
        date.or(self.latest).filter(|_| is_clock)
    }

    /// Takes the row with this number.
    #[inline]
    pub(crate) fn update(
        &mut self,
        layout: &Layout,
        (row, number): (&Row, u64),
        mut values: Option<&mut ValuesKept>,
        mut raise: impl FnMut(Alarm),
    ) {
        self.rows = self.rows.wrapping_add(1);
        let time = self.time_of(layout, row);
        if let Some(ValuesKept { timeline, .. }) = &mut values {
            while timeline.end() <= number {
                timeline.next_row();
            }
            if let Some(time) = time {
                timeline.set_time(time);
            }
        }
        let mut columns = layout.n_columns();
        let mut step = 1;
        if !layout.schema().target.is_empty() {
            columns = columns.min(MOST_COLUMNS);
            step = (1 + columns / COLUMNS_A_STEP).min(LONGEST_STEP);
        }
        if !self.rows.is_multiple_of(step as u64) {
            return;
        }
        let mut watched = 0;
        for column in 0..columns {
            let name = || layout.name_of(column);
            if !self.only.is_empty() && !self.only.iter().any(|own| own == name()) {
                continue;
            }
            watched += 1;
            let value = match layout.content(row, column) {
                Content::Unread => continue,
                Content::Gap => Value::Gap,
                Content::Number(number) => Value::Number(number),
                Content::Category(code) => Value::Category(code),
                Content::Other => Value::Other,
            };
            if let (Some(values), Value::Number(number)) = (&mut values, value) {
                values.add(layout, column, number);
            }
            let Some(change) = self.watch.update(watched - 1, value) else { continue };
            if let Some(values) = &mut values {
                values.timeline.alarm();
            }
            let category = change.category.and_then(|code| layout.category(column, code));
            raise(change.at(number, time, name(), category));
        }
    }
}
