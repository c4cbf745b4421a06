//! How many rows, trees and features a budget allows.

use kernels::{BINS, Drawn, Histogram, LANES};
use stream::{Error, Result};

use crate::BoostSettings;
use crate::trees::Tree;

/// However large the budget, it takes no more than this for every so many rows of its window.
const MOST_BYTES_A_ROW: usize = 640;
const LEAST_CEILING: usize = 40 << 20;
/// A tree looks at no more blocks of features than this, which limits its cost on wide rows.
const MOST_BLOCKS: usize = 16;
const FEWEST_ROWS: usize = 32;
const FEWEST_TREES: usize = 8;

/// The sizes for one budget, width and number of outputs.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Plan {
    pub(crate) rows: usize,
    pub(crate) trees: usize,
    /// The blocks of [`LANES`] features that one tree looks at.
    pub(crate) blocks: usize,
}

impl Plan {
    /// Fails if the budget does not hold the least that is of any use.
    pub(crate) fn new(
        settings: &BoostSettings,
        budget: usize,
        width: usize,
        outputs: usize,
    ) -> Result<Self> {
        let block_bytes = settings.depth * size_of::<Histogram>();
        let tree_bytes = Tree::bytes_for(settings.depth, outputs);
        let padded = width.next_multiple_of(LANES);
        let row_bytes = 5 * padded + 12 * outputs + 2 * size_of::<Drawn>() + 24;
        let fixed =
            1024 + 4 * (BINS + 24) * padded + (8 << settings.depth) * outputs + 64 * outputs;
        let fewest_trees = FEWEST_TREES.min(settings.trees);
        let needed = fixed + block_bytes + fewest_trees * tree_bytes + FEWEST_ROWS * row_bytes;
        if needed > budget {
            return Err(Error::OverBudget { needed, budget });
        }
        let ceiling = LEAST_CEILING.max(MOST_BYTES_A_ROW.saturating_mul(settings.window));
        let spare = (budget - needed).min(ceiling);
        let blocks = (1 + spare / 6 / block_bytes).min(padded / LANES).clamp(1, MOST_BLOCKS);
        let trees = (fewest_trees + spare / 4 / tree_bytes).min(settings.trees);
        let left = spare - (blocks - 1) * block_bytes - (trees - fewest_trees) * tree_bytes;
        Ok(Self { rows: (FEWEST_ROWS + left / row_bytes).min(settings.window), trees, blocks })
    }
}
