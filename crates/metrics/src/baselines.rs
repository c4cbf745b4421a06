//! What can be guessed from earlier labels alone.

use serde::{Deserialize, Serialize};
use stream::{ClassCounts, Result, check_class, check_weight};

/// The two baselines' answers for one row. Before the first label they have no opinion.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Guesses {
    /// The last label.
    pub no_change: Option<usize>,
    /// The most frequent label, the lowest on a tie.
    pub majority: Option<usize>,
}

/// The no-change and majority baselines. Give them each label when the model gets it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Baselines {
    last: Option<usize>,
    /// The weight of each class, and its number of rows.
    counts: ClassCounts,
    #[serde(default)]
    rows: ClassCounts,
}

impl Baselines {
    /// Takes a label. Fails if it is not below [`stream::MAX_CLASSES`].
    #[inline]
    pub fn learn(&mut self, class: usize) -> Result<()> {
        self.learn_weighted(class, 1.0)
    }

    /// The same for a row that counts `weight` times. It also fails on an impossible weight.
    #[inline]
    pub fn learn_weighted(&mut self, class: usize, weight: f64) -> Result<()> {
        check_class(class)?;
        check_weight(weight)?;
        if weight > 0.0 {
            self.last = Some(class);
            self.counts.add(class, weight);
            self.rows.add(class, 1.0);
        }
        Ok(())
    }

    /// The class that has had fewer rows, the second on a tie; `None` among more than two.
    #[inline]
    pub fn rarer_of_two(&self) -> Option<usize> {
        match self.rows.weights() {
            [first, second] => Some(usize::from(second <= first)),
            [] | [_] => Some(1),
            _ => None,
        }
    }

    /// Their answers for the next row.
    #[inline]
    pub fn guesses(&self) -> Guesses {
        Guesses { no_change: self.last, majority: self.counts.majority() }
    }
}
