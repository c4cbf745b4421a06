//! Finding the leaves of complete binary trees, for one row or for many at once.

use fearless_simd::{f32x16, mask32x16, prelude::*, u32x16};

use crate::level::vectorised;

/// A tree has at most so many levels of branches.
pub const MOST_DEPTH: usize = 6;

/// The branches of a tree. The root is 1, and the children of `n` are `2n` and `2n + 1`.
pub type Branches = [Branch; 1 << MOST_DEPTH];

/// Sends a row right if a feature is above a threshold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Branch {
    /// Twice the feature's number, and one more if a missing value goes right.
    pub input: u32,
    /// The threshold's [rank](rank_of).
    rank: u32,
}

const SIGN: u32 = 1 << 31;

/// A float as a whole number of the same order, which compares twice as fast.
#[inline(always)]
const fn rank_of(value: f32) -> u32 {
    // Adding 0 turns -0 into 0, so that they have one rank.
    let bits = (value + 0.0).to_bits();
    if bits < SIGN { bits | SIGN } else { !bits }
}

impl Branch {
    /// One that sends every row left.
    pub const NONE: Self = Self::on_input(0, f32::INFINITY);

    /// A branch on a feature.
    pub fn new(feature: usize, threshold: f32, missing_go_right: bool) -> Self {
        Self::on_input(2 * feature as u32 + u32::from(missing_go_right), threshold)
    }

    /// A branch on an [input](field@Self::input).
    pub const fn on_input(input: u32, threshold: f32) -> Self {
        Self { input, rank: rank_of(threshold) }
    }

    /// The feature's number.
    #[inline]
    pub fn feature(self) -> usize {
        self.input as usize / 2
    }

    /// The threshold.
    #[inline]
    pub fn threshold(self) -> f32 {
        f32::from_bits(if self.rank < SIGN { !self.rank } else { self.rank ^ SIGN })
    }

    /// A value as the two inputs that branches read, so that a missing one needs no test of its own.
    #[inline]
    pub fn inputs(value: f32) -> [u32; 2] {
        let values = if value.is_nan() { [f32::NEG_INFINITY, f32::INFINITY] } else { [value; 2] };
        values.map(rank_of)
    }
}

/// One row's leaf in each of some trees, from its [inputs](Branch::inputs). The trees take each step
/// together, so that none waits for the last.
#[inline(always)]
pub fn leaves_of_row<const N: usize>(
    trees: [&Branches; N],
    depth: usize,
    inputs: &[u32],
) -> [usize; N] {
    let mut nodes = [1; N];
    for _ in 0..depth {
        for (node, tree) in nodes.iter_mut().zip(trees) {
            let Branch { input, rank } = tree[*node % tree.len()];
            *node = 2 * *node + usize::from(inputs[input as usize] > rank);
        }
    }
    nodes.map(|node| node - (1 << depth))
}

/// So many rows go through a tree together.
pub const ROWS_ABREAST: usize = 64;

/// A branch that splits, with its feature's values.
#[derive(Clone, Copy, Default)]
struct Fork<'a> {
    values: &'a [f32],
    threshold: f32,
    missing_go_right: bool,
    /// The first leaf below it, and the first on its right.
    left: u32,
    right: u32,
}

impl Fork<'_> {
    #[inline(always)]
    fn goes_right(&self, row: usize) -> bool {
        let value = self.values[row];
        value > self.threshold || (self.missing_go_right && value.is_nan())
    }
}

/// Each row's leaf in one tree. `column` gives a feature's values, in which NaN is missing.
///
/// A row starts at the first leaf. From the root down, each branch moves those of its rows that go right
/// to the first leaf on that side.
pub fn leaves_of_rows<'a>(
    (tree, depth): (&Branches, usize),
    column: &dyn Fn(usize) -> &'a [f32],
    leaves: &mut [u8],
) {
    let mut forks = [Fork::default(); 1 << MOST_DEPTH];
    let mut count = 0;
    for node in (1..1 << depth).filter(|&node| tree[node] != Branch::NONE) {
        let levels_below = depth as u32 - node.ilog2();
        let left = ((node as u32) << levels_below) - (1 << depth);
        forks[count] = Fork {
            values: column(tree[node].feature()),
            threshold: tree[node].threshold(),
            missing_go_right: tree[node].input % 2 == 1,
            left,
            right: left + (1 << (levels_below - 1)),
        };
        count += 1;
    }
    let forks = &forks[..count];
    if leaves.len() >= ROWS_ABREAST {
        return walk_abreast(forks, leaves);
    }
    for (row, leaf) in leaves.iter_mut().enumerate() {
        *leaf = 0;
        for fork in forks {
            if u32::from(*leaf) == fork.left && fork.goes_right(row) {
                *leaf = fork.right as u8;
            }
        }
    }
}

/// Takes the rows from `start` through some branches.
#[inline(always)]
fn pass<S: Simd>(
    simd: S,
    forks: &[Fork<'_>],
    start: usize,
    found: &mut [u32x16<S>; ROWS_ABREAST / 16],
    goes_right: impl Fn(f32x16<S>, f32) -> mask32x16<S>,
) {
    for fork in forks {
        let values = fork.values[start..start + ROWS_ABREAST].as_chunks().0;
        let right = u32x16::splat(simd, fork.right);
        for (found, values) in found.iter_mut().zip(values) {
            let moves = goes_right(f32x16::load_array_ref(simd, values), fork.threshold);
            *found = (found.simd_eq(fork.left) & moves).select(right, *found);
        }
    }
}

fn walk_abreast(forks: &[Fork<'_>], leaves: &mut [u8]) {
    vectorised!(simd => for start in (0..leaves.len()).step_by(ROWS_ABREAST) {
        // The last group overlaps the one before it.
        let start = start.min(leaves.len() - ROWS_ABREAST);
        let mut found = [u32x16::splat(simd, 0); ROWS_ABREAST / 16];
        // Each kind of branch has a loop of its own, or the comparisons would not fit the registers.
        for alike in forks.chunk_by(|a, b| a.missing_go_right == b.missing_go_right) {
            // A comparison with NaN is false, so which one is made settles the side of missing values.
            if alike[0].missing_go_right {
                pass(simd, alike, start, &mut found, |values, threshold| !values.simd_le(threshold));
            } else {
                pass(simd, alike, start, &mut found, |values, threshold| values.simd_gt(threshold));
            }
        }
        let leaves = leaves[start..start + ROWS_ABREAST].as_chunks_mut::<16>().0;
        for (leaves, found) in leaves.iter_mut().zip(found) {
            *leaves = found.to_array().map(|leaf| leaf as u8);
        }
    });
}

/// The sum of the gradients and of the Hessians in each leaf.
pub fn sums_by_leaf(
    leaves: &[u8],
    gradients: &[f32],
    hessians: &[f32],
) -> [[f32; 2]; 1 << MOST_DEPTH] {
    // Rows that follow each other often share a leaf, and would wait for each other in one table.
    let mut tables = [[[0.0_f32; 2]; 1 << MOST_DEPTH]; 4];
    for (row, ((&leaf, gradient), hessian)) in
        leaves.iter().zip(gradients).zip(hessians).enumerate()
    {
        let sums = &mut tables[row % 4][usize::from(leaf) % (1 << MOST_DEPTH)];
        *sums = [sums[0] + gradient, sums[1] + hessian];
    }
    std::array::from_fn(|leaf| {
        [0, 1].map(|part| tables.iter().map(|table| table[leaf][part]).sum())
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::level::tests::{at_every_level, random};

    #[test]
    fn ranks_keep_the_order_of_floats_and_give_them_back() {
        let values = [f32::NEG_INFINITY, -3.5, -1e-40, 0.0, 1e-40, 2.0, f32::MAX, f32::INFINITY];
        assert!(values.map(rank_of).is_sorted_by(|a, b| a < b));
        assert_eq!(values.map(|value| Branch::on_input(0, value).threshold()), values);
        assert_eq!(rank_of(-0.0), rank_of(0.0));
    }

    #[test]
    fn rows_together_reach_the_leaves_that_they_reach_alone() {
        let column = |seed| {
            let values = random(2500, 1.0, seed).into_iter();
            Vec::from_iter(values.map(|value| if value > 0.9 { f32::NAN } else { value as f32 }))
        };
        let columns = [column(1), column(2)];
        let mut tree = [Branch::NONE; 64];
        for (node, threshold) in random(8, 0.8, 3).into_iter().enumerate().filter(|one| one.0 != 5)
        {
            tree[node] = Branch::new(node % 2, threshold as f32, node % 3 == 0);
        }
        for rows in [40, 64, 2500] {
            let found = at_every_level(|| {
                let mut leaves = vec![0; rows];
                leaves_of_rows((&tree, 3), &|feature| &columns[feature], &mut leaves);
                leaves.into_iter().map(f64::from).collect()
            });
            for (row, leaf) in found.into_iter().enumerate() {
                let inputs = [0, 1].map(|feature| Branch::inputs(columns[feature][row]));
                assert_eq!(leaves_of_row([&tree], 3, inputs.as_flattened()), [leaf as usize]);
            }
        }
    }
}
