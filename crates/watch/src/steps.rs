//! Columns that stand still between steps, such as a month or a batch's number.

use serde::{Deserialize, Serialize};

use crate::block::{Block, SAMPLES};
use crate::change::{Change, Kind};

/// After so many steps, a column is known to move in steps.
const TOLD_STEPS: u8 = 2;

/// A step is still told if it ends so many of the spans so far beyond them.
const FAR_SPANS: f64 = 10.0;

/// The steps that a column has taken.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Steps {
    count: u8,
    /// The lowest and the highest level.
    extent: Option<[f64; 2]>,
}

impl Steps {
    /// Notes a change from the `reference` to the `latest` blocks, and says whether it is just one more step.
    pub(crate) fn is_routine(
        &mut self,
        change: &Change,
        reference: &[Block],
        latest: &[Block],
    ) -> bool {
        if change.kind == Kind::Gaps || !stands_still(reference) {
            return false;
        }
        let mut is_far = false;
        if change.kind == Kind::Level {
            let [lowest, highest] = self.extent.unwrap_or([change.before; 2]);
            let reach = FAR_SPANS * (highest - lowest);
            is_far = !(lowest - reach..=highest + reach).contains(&change.after);
            self.extent = Some([lowest.min(change.after), highest.max(change.after)]);
        }
        self.count = self.count.saturating_add(1);
        self.count > TOLD_STEPS && !is_far && latest.iter().any(is_level)
    }
}

fn is_level(block: &Block) -> bool {
    block[0] == block[SAMPLES - 1]
}

fn stands_still(blocks: &[Block]) -> bool {
    2 * blocks.iter().filter(|block| is_level(block)).count() > blocks.len()
}
