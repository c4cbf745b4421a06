//! What can be guessed from earlier labels alone.

use serde::{Deserialize, Serialize};
use stream::{ClassCounts, Result, check_class};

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
    counts: ClassCounts,
}

impl Baselines {
    /// Takes a label. Fails if it is not below [`stream::MAX_CLASSES`].
    #[inline]
    pub fn learn(&mut self, class: usize) -> Result<()> {
        check_class(class)?;
        self.last = Some(class);
        self.counts.add(class, 1.0);
        Ok(())
    }

    /// Their answers for the next row.
    #[inline]
    pub fn guesses(&self) -> Guesses {
        Guesses { no_change: self.last, majority: self.counts.majority() }
    }
}
