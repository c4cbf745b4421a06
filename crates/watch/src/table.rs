//! The watch on all the columns of a stream.

use stream::Result;

use crate::change::Change;
use crate::column::{ColumnWatch, Value};

/// A column on its own raises an alarm at a chance of about one in so many at each look.
const ODDS: f64 = 30_000.0;

/// Fewer columns than these keep part of the budget unspent, since a large change is hardly seen later for it.
const FEWEST_COLUMNS: usize = 16;

stream::stored! {
    /// Watches any number of columns, each on its own. The more there are, the more it takes to raise an alarm,
    /// so that false ones stay as rare. It keeps about 13 kB for each column, and as much again if that has gaps.
    #[derive(Clone, Debug, Default)]
    #[serde(deny_unknown_fields)]
    pub struct TableWatch {
        columns: Vec<ColumnWatch>,
    }
    transient {
        strictness: f64,
    }
}

impl TableWatch {
    /// Takes a row's value in the column with this number, and gives the change that it shows, if any.
    #[inline]
    pub fn update(&mut self, column: usize, value: Value) -> Option<Change> {
        if column >= self.columns.len() {
            self.columns.resize_with(column + 1, ColumnWatch::default);
            self.share_budget();
        }
        self.columns[column].update(value, self.strictness)
    }

    /// A normal value lies beyond `sqrt(2 ln odds)` deviations at less than those odds.
    fn share_budget(&mut self) {
        self.strictness =
            (2.0 * libm::log(ODDS * self.columns.len().max(FEWEST_COLUMNS) as f64)).sqrt();
    }

    fn restore(&mut self) -> Result<()> {
        self.share_budget();
        Ok(())
    }
}
