//! The watch on one column.

use stream::{Result, check_state, packed};

use crate::block::{self, ROWS};
use crate::change::Change;
use crate::series::{MOST_REFERENCE, Nature, Series};

/// What a row has in one column.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// Nothing.
    Gap,
    /// A number. One that is not finite is a gap.
    Number(f64),
    /// A category, by its code.
    Category(usize),
    /// Anything else, such as a text or a time, of which only the presence is watched.
    Other,
}

stream::stored! {
    /// Its values and its gaps are watched apart, so that neither hides a change in the other.
    #[derive(Clone, Debug, Default)]
    #[serde(deny_unknown_fields)]
    pub(crate) struct ColumnWatch {
        values: Option<Series>,
        /// Those that do not fill a block yet.
        #[serde(with = "packed")]
        pending: Vec<f64>,
        /// None until a block has had a gap.
        gaps: Option<Series>,
        rows: u64,
        pending_gaps: usize,
    }
}

impl ColumnWatch {
    /// A row raises at most one alarm, so a full block of values may wait for the next row.
    #[inline]
    pub(crate) fn update(&mut self, value: Value, strictness: f64) -> Option<Change> {
        match value {
            Value::Number(number) if number.is_finite() => self.add(Nature::Numbers, number),
            Value::Category(code) => self.add(Nature::Categories, code as f64),
            Value::Other => {}
            Value::Gap | Value::Number(_) => self.pending_gaps += 1,
        }
        self.rows += 1;
        if self.rows.is_multiple_of(ROWS as u64)
            && let Some(change) = self.close_gaps(strictness)
        {
            return Some(change);
        }
        (self.pending.len() >= ROWS).then(|| self.close_values(strictness)).flatten()
    }

    /// A column's first values may show it to be of another kind than it seemed.
    #[inline]
    fn add(&mut self, nature: Nature, value: f64) {
        if self.values.as_ref().is_none_or(|series| series.nature != nature) {
            self.values = Some(Series::new(nature));
            self.pending.clear();
        }
        self.pending.push(value);
    }

    fn close_values(&mut self, strictness: f64) -> Option<Change> {
        let block = block::summarise(&self.pending[..ROWS]);
        self.pending.drain(..ROWS);
        self.values.as_mut()?.add(block, strictness)
    }

    fn close_gaps(&mut self, strictness: f64) -> Option<Change> {
        let gaps = std::mem::take(&mut self.pending_gaps);
        if gaps == 0 && self.gaps.is_none() {
            return None;
        }
        let series = self.gaps.get_or_insert_with(|| {
            let mut series = Series::new(Nature::Gaps);
            for _ in 1..(self.rows / ROWS as u64).min(MOST_REFERENCE as u64) {
                series.add(block::of_count(0), strictness);
            }
            series
        });
        series.add(block::of_count(gaps), strictness)
    }

    fn restore(&mut self) -> Result<()> {
        let is_sound = self.pending.len() <= ROWS
            && self.pending.iter().all(|value| value.is_finite())
            && self.pending_gaps < ROWS
            && self.rows < u64::MAX / 2;
        check_state(is_sound, "the watch on a column is impossible")
    }
}
