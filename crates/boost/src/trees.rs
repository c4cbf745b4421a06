//! The trees, and their sum for a row.

use std::collections::VecDeque;

use kernels::{Branch, Branches};
use serde::{Deserialize, Serialize};
use stream::{heap_bytes, packed};

/// So many trees are walked side by side. More would not fit the registers.
const ABREAST: usize = 4;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "StoredTree", into = "StoredTree")]
pub(crate) struct Tree {
    pub(crate) branches: Box<Branches>,
    /// Leaf after leaf, a value for each output.
    pub(crate) leaves: Vec<f32>,
    /// The share of them that has not faded yet.
    pub(crate) weight: f32,
}

impl Default for Tree {
    fn default() -> Self {
        Self { branches: Box::new([Branch::NONE; _]), leaves: Vec::new(), weight: 1.0 }
    }
}

impl Tree {
    pub(crate) fn bytes_for(depth: usize, outputs: usize) -> usize {
        2 * size_of::<Self>() + size_of::<Branches>() + (outputs << depth) * size_of::<f32>()
    }
}

/// The branches up to the last that splits.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredTree {
    #[serde(with = "packed")]
    inputs: Vec<u32>,
    #[serde(with = "packed")]
    thresholds: Vec<f32>,
    #[serde(with = "packed")]
    leaves: Vec<f32>,
    weight: f32,
}

impl From<Tree> for StoredTree {
    fn from(Tree { branches, leaves, weight }: Tree) -> Self {
        let last = branches.iter().rposition(|&branch| branch != Branch::NONE);
        let used = branches[..last.map_or(0, |last| last + 1)].iter();
        let (inputs, thresholds) = used.map(|branch| (branch.input, branch.threshold())).unzip();
        Self { inputs, thresholds, leaves, weight }
    }
}

impl From<StoredTree> for Tree {
    fn from(StoredTree { inputs, thresholds, leaves, weight }: StoredTree) -> Self {
        let mut tree = Self { leaves, weight, ..Self::default() };
        for ((branch, input), threshold) in tree.branches.iter_mut().zip(inputs).zip(thresholds) {
            *branch = Branch::on_input(input, threshold);
        }
        tree
    }
}

/// From the oldest.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Trees(pub(crate) VecDeque<Tree>);

impl Trees {
    /// Writes each output's sum for a row with these values. `inputs` is scratch space.
    #[inline]
    pub(crate) fn sum(
        &self,
        depth: usize,
        values: impl Iterator<Item = f32>,
        inputs: &mut Vec<u32>,
        sums: &mut [f32],
    ) {
        inputs.clear();
        inputs.extend(values.flat_map(Branch::inputs));
        self.sum_of_inputs(depth, inputs, sums);
    }

    fn sum_of_inputs(&self, depth: usize, inputs: &[u32], sums: &mut [f32]) {
        // The usual depths are spelled out, so that each gets a walk without a loop.
        match depth {
            4 => self.sum_at(4, inputs, sums),
            5 => self.sum_at(5, inputs, sums),
            _ => self.sum_at(depth, inputs, sums),
        }
    }

    #[inline(always)]
    fn sum_at(&self, depth: usize, inputs: &[u32], sums: &mut [f32]) {
        sums.fill(0.0);
        let (older, newer) = self.0.as_slices();
        for trees in [older, newer] {
            let (groups, rest) = trees.as_chunks::<ABREAST>();
            for group in groups {
                add_leaves(group, depth, inputs, sums);
            }
            for tree in rest {
                add_leaves(std::array::from_ref(tree), depth, inputs, sums);
            }
        }
    }

    /// Adds outputs at 0. A single one becomes the second.
    pub(crate) fn add_outputs(&mut self, before: usize, outputs: usize) {
        let first = usize::from(before == 1);
        for tree in &mut self.0 {
            let mut leaves = vec![0.0; tree.leaves.len() / before * outputs];
            for (wide, narrow) in leaves.chunks_mut(outputs).zip(tree.leaves.chunks(before)) {
                wide[first..][..before].copy_from_slice(narrow);
            }
            tree.leaves = leaves;
        }
    }

    pub(crate) fn fit(&self, depth: usize, width: usize, outputs: usize) -> bool {
        self.0.iter().all(|tree| {
            tree.branches.iter().all(|branch| branch.feature() < width)
                && tree.leaves.len() == outputs << depth
                && tree.leaves.iter().all(|leaf| leaf.abs() < 1e30)
                && (0.0..=1.0).contains(&tree.weight)
        })
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        let own = self.0.iter().map(|tree| size_of::<Branches>() + heap_bytes(&tree.leaves));
        self.0.capacity() * size_of::<Tree>() + own.sum::<usize>()
    }
}

#[inline(always)]
fn add_leaves<const N: usize>(trees: &[Tree; N], depth: usize, inputs: &[u32], sums: &mut [f32]) {
    let leaves =
        kernels::leaves_of_row(trees.each_ref().map(|tree| &*tree.branches), depth, inputs);
    if let [sum] = sums {
        *sum = trees
            .iter()
            .zip(leaves)
            .fold(*sum, |sum, (tree, leaf)| sum + tree.weight * tree.leaves[leaf]);
        return;
    }
    for (tree, leaf) in trees.iter().zip(leaves) {
        let values = &tree.leaves[leaf * sums.len()..];
        sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += tree.weight * value);
    }
}
