//! Finding the leaves of complete binary trees, for many rows or for many trees at once.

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
    /// The threshold.
    pub threshold: f32,
}

impl Branch {
    /// One that sends every row left.
    pub const NONE: Self = Self { input: 0, threshold: f32::INFINITY };

    /// A branch on a feature.
    pub fn new(feature: usize, threshold: f32, missing_go_right: bool) -> Self {
        Self { input: 2 * feature as u32 + u32::from(missing_go_right), threshold }
    }

    /// The feature's number.
    #[inline]
    pub fn feature(self) -> usize {
        self.input as usize / 2
    }

    /// A value as the two inputs that branches read, so that a missing one needs no test of its own.
    #[inline]
    pub fn inputs(value: f32) -> [f32; 2] {
        if value.is_nan() { [f32::NEG_INFINITY, f32::INFINITY] } else { [value; 2] }
    }
}

/// One row's leaf in each of some trees, from its [inputs](Branch::inputs). The trees take each step
/// together, so that none waits for the last.
#[inline]
pub fn leaves_of_row<const N: usize>(
    trees: [&Branches; N],
    depth: usize,
    inputs: &[f32],
) -> [usize; N] {
    let mut nodes = [1; N];
    for _ in 0..depth {
        for (node, tree) in nodes.iter_mut().zip(trees) {
            let Branch { input, threshold } = tree[*node % tree.len()];
            *node = 2 * *node + usize::from(inputs[input as usize] > threshold);
        }
    }
    nodes.map(|node| node - (1 << depth))
}

/// Each row's leaf in one tree. `column` gives a feature's values, in which NaN is missing.
pub fn leaves_of_rows<'a>(
    (tree, depth): (&Branches, usize),
    column: &dyn Fn(usize) -> &'a [f32],
    leaves: &mut [u8],
) {
    const TILE: usize = 2048;
    vectorised!(_simd => for (start, nodes) in (0..).step_by(TILE).zip(leaves.chunks_mut(TILE)) {
        nodes.fill(1);
        for (number, &branch) in (1_u8..).zip(&tree[1..1 << depth]) {
            if branch == Branch::NONE {
                nodes.iter_mut().for_each(|node| *node += if *node == number { number } else { 0 });
                continue;
            }
            let missing_go_right = branch.input % 2 == 1;
            for (node, &value) in nodes.iter_mut().zip(&column(branch.feature())[start..]) {
                let goes_right = (value > branch.threshold) | (missing_go_right & value.is_nan());
                *node += if *node == number { number + u8::from(goes_right) } else { 0 };
            }
        }
        nodes.iter_mut().for_each(|node| *node -= 1 << depth);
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
        let found = at_every_level(|| {
            let mut leaves = [0; 2500];
            leaves_of_rows((&tree, 3), &|feature| &columns[feature], &mut leaves);
            leaves.map(f64::from).into()
        });
        for (row, leaf) in found.into_iter().enumerate() {
            let inputs = [0, 1].map(|feature| Branch::inputs(columns[feature][row]));
            assert_eq!(leaves_of_row([&tree], 3, inputs.as_flattened()), [leaf as usize]);
        }
    }
}
