//! Choosing the branches of one tree, from histograms of a sample.

use std::ops::Range;

use kernels::{Branch, Branches, Drawn, Histogram, LANES};
use rand::RngExt;
use serde::{Deserialize, Serialize};
use stream::{Rng, grow_exactly, heap_bytes, packed};

use crate::binning::Binning;

/// Each tree may split on this share of the features, but on no fewer than so many.
const SHARE_OF_FEATURES: f64 = 0.7;
const FEWEST_FEATURES: f64 = 4.0;
/// A split that gains less than this is taken for noise.
const LEAST_GAIN: f32 = 3.0;
/// The share of a block's gains that is remembered at each tree.
const KEPT_GAIN: f32 = 0.98;

/// What a tree is grown from.
pub(crate) struct TreeSetup<'a> {
    pub(crate) binning: &'a Binning,
    pub(crate) depth: usize,
    /// A node with fewer is not split.
    pub(crate) split_rows: usize,
    pub(crate) penalty: f32,
}

/// A block of features that a tree looks at, and those of them that it may split on.
#[derive(Clone, Copy, Debug)]
struct Chosen {
    block: usize,
    is_allowed: [bool; LANES],
}

#[derive(Clone, Copy)]
struct Split {
    gain: f32,
    feature: usize,
    bin: u8,
    missing_go_right: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Grower {
    /// What the splits on each block of features have lately gained.
    #[serde(with = "packed")]
    gains: Vec<f32>,
    #[serde(skip)]
    chosen: Vec<Chosen>,
    /// For each level of the tree, one for each chosen block.
    #[serde(skip)]
    histograms: Vec<Histogram>,
    #[serde(skip)]
    right_side: Vec<Drawn>,
}

impl Grower {
    /// Picks the features for the next tree. If there are too many, half of the blocks are those that
    /// have gained most, and the others are drawn.
    pub(crate) fn choose_features(&mut self, width: usize, most_blocks: usize, rng: &mut Rng) {
        let blocks = width.div_ceil(LANES);
        self.gains.resize(blocks, 0.0);
        self.gains.iter_mut().for_each(|gain| *gain = (*gain * KEPT_GAIN).max(1e-20));
        self.chosen.clear();
        self.chosen.extend((0..blocks).map(|block| Chosen { block, is_allowed: [false; LANES] }));
        if blocks > most_blocks {
            let gain = |one: &Chosen| self.gains[one.block];
            self.chosen
                .sort_unstable_by(|a, b| gain(b).total_cmp(&gain(a)).then(a.block.cmp(&b.block)));
            for place in most_blocks / 2..most_blocks {
                self.chosen.swap(place, rng.random_range(place as u32..blocks as u32) as usize);
            }
            self.chosen.truncate(most_blocks);
        }
        let share = SHARE_OF_FEATURES.max(FEWEST_FEATURES / width as f64).min(1.0);
        for Chosen { block, is_allowed } in &mut self.chosen {
            *is_allowed =
                std::array::from_fn(|lane| *block * LANES + lane < width && rng.random_bool(share));
        }
    }

    /// Writes the branches for a sample, whose order it changes.
    pub(crate) fn grow(
        &mut self,
        setup: &TreeSetup<'_>,
        sample: &mut [Drawn],
        branches: &mut Branches,
    ) {
        branches.fill(Branch::NONE);
        grow_exactly(&mut self.histograms, setup.depth * self.chosen.len(), Histogram::default());
        grow_exactly(&mut self.right_side, sample.len(), Drawn::default());
        self.fill(setup, 0, sample);
        self.split(setup, (1, 0), sample, branches);
    }

    fn places_of(&self, level: usize) -> Range<usize> {
        level * self.chosen.len()..(level + 1) * self.chosen.len()
    }

    fn fill(&mut self, setup: &TreeSetup<'_>, level: usize, sample: &[Drawn]) {
        let places = self.places_of(level);
        for (histogram, chosen) in self.histograms[places].iter_mut().zip(&self.chosen) {
            histogram.fill(setup.binning.block(chosen.block), sample);
        }
    }

    /// Splits a node whose histograms are at this level, and then its children.
    fn split(
        &mut self,
        setup: &TreeSetup<'_>,
        (node, level): (usize, usize),
        sample: &mut [Drawn],
        branches: &mut Branches,
    ) {
        if sample.len() < setup.split_rows {
            return;
        }
        let Some(split) = self.best_split(setup, level) else { return };
        let threshold = setup.binning.threshold(split.feature, split.bin.into());
        branches[node] = Branch::new(split.feature, threshold, split.missing_go_right);
        self.gains[split.feature / LANES] += split.gain;
        if 2 * node >= 1 << setup.depth {
            return;
        }
        let (left, right) = self.part(setup, split, sample);
        let mut children = [(2 * node, left), (2 * node + 1, right)];
        children.sort_by_key(|child| child.1.len());
        let [(smaller, few), (larger, many)] = children;
        if many.len() < setup.split_rows {
            return;
        }
        // Only the smaller side is summed, and the larger is what that leaves of its parent.
        self.fill(setup, level + 1, few);
        let Range { start, end } = self.places_of(level);
        let (parents, parts) = self.histograms[start..].split_at_mut(end - start);
        parents.iter_mut().zip(parts).for_each(|(parent, part)| parent.subtract(part));
        self.split(setup, (smaller, level + 1), few, branches);
        self.split(setup, (larger, level), many, branches);
    }

    fn best_split(&self, setup: &TreeSetup<'_>, level: usize) -> Option<Split> {
        let mut best = None::<Split>;
        for (histogram, chosen) in self.histograms[self.places_of(level)].iter().zip(&self.chosen) {
            let found = histogram.best_splits(setup.binning.bins_in(chosen.block), setup.penalty);
            for lane in (0..LANES).filter(|&lane| chosen.is_allowed[lane]) {
                if found.gains[lane] > best.map_or(LEAST_GAIN, |best| best.gain) {
                    best = Some(Split {
                        gain: found.gains[lane],
                        feature: chosen.block * LANES + lane,
                        bin: found.bins[lane] as u8,
                        missing_go_right: found.missing_go_right[lane],
                    });
                }
            }
        }
        best
    }

    /// Each row is written to both sides, because a branch would often be mispredicted.
    fn part<'a>(
        &mut self,
        setup: &TreeSetup<'_>,
        split: Split,
        sample: &'a mut [Drawn],
    ) -> (&'a mut [Drawn], &'a mut [Drawn]) {
        let bins = setup.binning.block(split.feature / LANES);
        let mut lefts = 0;
        for place in 0..sample.len() {
            let drawn = sample[place];
            let bin = bins[drawn.row as usize][split.feature % LANES];
            let goes_right = (bin > split.bin) | ((bin == 0) & split.missing_go_right);
            sample[lefts] = drawn;
            self.right_side[place - lefts] = drawn;
            lefts += usize::from(!goes_right);
        }
        let (left, right) = sample.split_at_mut(lefts);
        right.copy_from_slice(&self.right_side[..right.len()]);
        (left, right)
    }

    pub(crate) fn free_scratch(&mut self) {
        self.histograms = Vec::new();
        self.right_side = Vec::new();
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        heap_bytes(&self.gains)
            + heap_bytes(&self.chosen)
            + heap_bytes(&self.histograms)
            + heap_bytes(&self.right_side)
    }
}
