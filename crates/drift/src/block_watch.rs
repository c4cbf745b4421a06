//! DetectA on a stream of rows.

use stream::settings::check_range;
use stream::{Batch, Result, Settings, check_budget, check_class, check_values};

use crate::{DetectA, Verdict};

/// The most that the two blocks and the tests' matrices may take: 1 GiB.
const MOST_BYTES: usize = 1 << 30;

/// Cuts rows into blocks, and has [`DetectA`] compare each with the one before.
#[derive(Clone, Debug)]
pub struct BlockWatch {
    detector: DetectA,
    rows: usize,
    last: Batch,
    current: Batch,
}

impl BlockWatch {
    /// Watches blocks of `rows` rows of `width` numbers. Fails on a bad setting, or on blocks that are
    /// too short for the tests or would take over 1 GiB.
    pub fn new(detector: DetectA, rows: usize, width: usize) -> Result<Self> {
        detector.validate()?;
        check_range("block", rows, width + 2..)?;
        check_budget(
            Batch::<usize>::bytes_for(width, rows.saturating_add(4 * width).saturating_mul(2)),
            MOST_BYTES,
        )?;
        Ok(Self { detector, rows, last: Batch::new(width), current: Batch::new(width) })
    }

    /// Takes a row, and gives a verdict if it ends a block other than the first. Rows without classes
    /// all take class 0. One with a missing value is passed over.
    ///
    /// Fails on a bad row or class.
    pub fn update(&mut self, x: &[f64], class: usize) -> Result<Option<Verdict>> {
        check_values(x, self.last.rows().width()).and(check_class(class))?;
        if !x.iter().any(|value| value.is_nan()) {
            self.current.push(x, class)?;
        }
        if self.current.len() < self.rows {
            return Ok(None);
        }
        let verdict =
            (!self.last.is_empty()).then(|| self.detector.reactive(&self.last, &self.current));
        std::mem::swap(&mut self.last, &mut self.current);
        self.current.clear();
        verdict.transpose()
    }
}
