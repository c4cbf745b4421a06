//! Fitting one more tree to the window.

use kernels::Drawn;
use rand::{Rng as _, RngExt};
use stream::{heap_bytes, resize_within};

use crate::booster::Booster;
use crate::growing::TreeSetup;
use crate::loss::{Loss, Rows, Slopes};
use crate::trees::Tree;
use crate::window::{Column, Window};

/// The oldest row counts this much less than the newest.
const FADING: f64 = 0.5;
/// Branches are chosen on a sample: this share of the rows, or so many if that is more, but no more than this share.
const SAMPLE_SHARE: f64 = 0.25;
const SAMPLE_ROWS: f64 = 512.0;
const MOST_SAMPLE_SHARE: f64 = 0.7;
/// A tree goes once it has faded to this.
const LEAST_WEIGHT: f32 = 0.05;

/// Buffers with a value for each row of the window, or for each row and output.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scratch {
    weights: Vec<f32>,
    gradients: Vec<f32>,
    hessians: Vec<f32>,
    sizes: Vec<f32>,
    sample: Vec<Drawn>,
    leaves: Vec<u8>,
    /// One row's inputs, and its sum for each output.
    inputs: Vec<u32>,
    sums: Vec<f32>,
    /// The last tree that went, kept for its allocations.
    spare: Option<Tree>,
}

impl Scratch {
    pub(crate) fn heap_bytes(&self) -> usize {
        let floats = [&self.weights, &self.gradients, &self.hessians, &self.sizes, &self.sums];
        floats.map(heap_bytes).iter().sum::<usize>()
            + heap_bytes(&self.inputs)
            + heap_bytes(&self.sample)
            + heap_bytes(&self.leaves)
    }
}

impl<L: Loss> Booster<L> {
    pub(crate) fn add_tree(&mut self) {
        let first_new_row = self.window.scored();
        self.score_new_rows();
        self.update_levels();
        let unit = self.find_slopes();
        self.steer(first_new_row, unit);
        self.drop_old_trees(self.plan.trees - 1);
        self.draw_sample();

        self.binning.update(&self.window, self.plan.rows);
        self.grower.choose_features(self.window.features.len(), self.plan.blocks, &mut self.rng);
        // Each of several outputs has less curvature than the one of two classes, and they share a tree.
        let is_shared = self.outputs() > 1;
        let penalty = self.settings.l2 as f32 / if is_shared { 4.0 } else { 1.0 };
        let split_rows = self.settings.split_rows.min(self.scratch.sample.len() / 8);
        let setup =
            TreeSetup { binning: &self.binning, depth: self.settings.depth, split_rows, penalty };
        let mut tree = self.scratch.spare.take().unwrap_or_default();
        self.grower.grow(&setup, &mut self.scratch.sample, &mut tree.branches);

        let rate = unit * self.settings.rate as f32;
        let (rate, penalty) = if is_shared { (2.0 * rate, penalty / 4.0) } else { (rate, penalty) };
        self.fit_leaves(&mut tree, rate, penalty);
        let kept = 1.0 - self.steering.decay as f32;
        self.trees.0.iter_mut().for_each(|older| older.weight *= kept);
        add_to_scores(&mut self.window.scores, kept, (&tree, 1.0), &self.scratch.leaves);
        self.trees.0.push_back(tree);
    }

    fn score_new_rows(&mut self) {
        if self.window.len() - self.window.scored() >= kernels::ROWS_ABREAST / 2 {
            self.score_tree_by_tree();
        } else {
            self.score_row_by_row();
        }
    }

    fn score_row_by_row(&mut self) {
        let Window { features, scores, targets, .. } = &mut self.window;
        let Scratch { inputs, sums, .. } = &mut self.scratch;
        sums.resize(scores.len(), 0.0);
        for row in scores[0].len()..targets.len() {
            let values = features.iter().map(|column| column[row]);
            self.trees.sum(self.settings.depth, values, inputs, sums);
            scores.iter_mut().zip(&*sums).for_each(|(own, &sum)| own.push(sum, self.plan.rows));
        }
    }

    /// It gives the same bits, and is quicker for many rows.
    fn score_tree_by_tree(&mut self) {
        let first = self.window.scored();
        let rows = self.window.len();
        let outputs = self.outputs();
        let Window { features, scores, .. } = &mut self.window;
        for Column(scores) in scores.iter_mut() {
            resize_within(scores, rows, self.plan.rows, 0.0);
        }
        let start = first.min(rows.saturating_sub(kernels::ROWS_ABREAST));
        let leaves = &mut self.scratch.leaves;
        resize_within(leaves, rows - start, self.plan.rows, 0);
        for tree in &self.trees.0 {
            let column = |feature: usize| &features[feature][start..];
            kernels::leaves_of_rows((&tree.branches, self.settings.depth), &column, leaves);
            for (output, Column(scores)) in scores.iter_mut().enumerate() {
                for (score, &leaf) in scores[first..].iter_mut().zip(&leaves[first - start..]) {
                    *score += tree.weight * tree.leaves[usize::from(leaf) * outputs + output];
                }
            }
        }
    }

    /// Also sets the weights: near 1 whatever their unit, and less for older rows.
    pub(crate) fn update_levels(&mut self) {
        let rows = self.window.len();
        let weights = &mut self.scratch.weights;
        resize_within(weights, rows, self.plan.rows, 0.0);
        // A drawn row is evidence for all that it stands for.
        let all_rows = rows as f64 * self.rows_a_draw.mean();
        let unit = all_rows / kernels::sum_of(&self.window.weights) / (1.0 - FADING / 2.0);
        let oldest = (unit * (1.0 - FADING)) as f32;
        let step = (unit * FADING / rows as f64) as f32;
        for (row, (weight, own)) in weights.iter_mut().zip(&*self.window.weights).enumerate() {
            *weight = own * (oldest + step * row as i32 as f32);
        }
        self.loss.levels(&self.window.targets, weights, &mut self.levels);
    }

    /// Gives the score that a gradient of 1 stands for.
    fn find_slopes(&mut self) -> f32 {
        let rows = self.window.len();
        let outputs = self.outputs();
        let Scratch { weights, gradients, hessians, sizes, .. } = &mut self.scratch;
        resize_within(gradients, rows * outputs, self.plan.rows * outputs, 0.0);
        resize_within(hessians, rows * outputs, self.plan.rows * outputs, 0.0);
        resize_within(sizes, rows, self.plan.rows, 0.0);
        let Window { targets, scores, .. } = &self.window;
        let rows = Rows { targets, weights, scores, levels: &self.levels };
        self.loss.slopes(rows, Slopes { gradients, hessians, scratch: sizes })
    }

    fn steer(&mut self, first_new_row: usize, unit: f32) {
        let rows = self.window.len();
        let Scratch { gradients, hessians, .. } = &self.scratch;
        for row in first_new_row..rows {
            let output = |(output, scores): (usize, &Column)| {
                [scores[row] / unit, gradients[output * rows + row], hessians[output * rows + row]]
            };
            self.steering.observe(self.window.scores.iter().enumerate().map(output), rows);
        }
        self.steering.steer();
    }

    /// Rows are drawn by the size of their slopes, and weighted to make up for it. Several outputs'
    /// gradients are summed with random signs, so that one histogram serves them all.
    fn draw_sample(&mut self) {
        let rows = self.window.len();
        let outputs = self.outputs();
        let Scratch { gradients, hessians, sizes, sample, .. } = &mut self.scratch;
        let slopes = || gradients.chunks(rows).zip(hessians.chunks(rows));
        sizes.fill(0.0);
        for (output, (gradients, hessians)) in slopes().enumerate() {
            kernels::add_squares(sizes, gradients, hessians, output + 1 == outputs);
        }
        let all = rows as f64;
        let wanted = (SAMPLE_SHARE * all).max(SAMPLE_ROWS).min(MOST_SAMPLE_SHARE * all);
        let unit = (kernels::sum_of(sizes) / wanted).max(1e-20);
        kernels::draw_by_size(sizes, unit as f32, self.rng.next_u32());

        resize_within(sample, rows, self.plan.rows, Drawn::default());
        let mut drawn = 0;
        for (row, &factor) in (0..).zip(&*sizes) {
            sample[drawn] = Drawn { row, sums: [0.0; 2] };
            drawn += usize::from(factor > 0.0);
        }
        sample.truncate(drawn);
        for (gradients, hessians) in slopes() {
            let sign = if self.rng.random() { 1.0 } else { -1.0 };
            for Drawn { row, sums } in sample.iter_mut() {
                let row = *row as usize;
                sums[0] += sizes[row] * sign * gradients[row];
                sums[1] += sizes[row] * hessians[row];
            }
        }
    }

    fn find_leaves(&mut self, tree: &Tree) {
        let features = &self.window.features;
        let leaves = &mut self.scratch.leaves;
        resize_within(leaves, self.window.len(), self.plan.rows, 0);
        kernels::leaves_of_rows((&tree.branches, self.settings.depth), &|at| &features[at], leaves);
    }

    /// Gives each leaf its Newton step, on all the rows that reach it.
    fn fit_leaves(&mut self, tree: &mut Tree, rate: f32, penalty: f32) {
        self.find_leaves(tree);
        let rows = self.window.len();
        let outputs = self.outputs();
        let Scratch { gradients, hessians, leaves, .. } = &self.scratch;
        tree.weight = 1.0;
        tree.leaves.resize(outputs << self.settings.depth, 0.0);
        for (output, (gradients, hessians)) in
            gradients.chunks(rows).zip(hessians.chunks(rows)).enumerate()
        {
            let sums = kernels::sums_by_leaf(leaves, gradients, hessians);
            let values = tree.leaves[output..].iter_mut().step_by(outputs);
            for (value, [gradient, hessian]) in values.zip(sums) {
                *value = rate * gradient / (hessian + penalty);
            }
        }
    }

    /// Drops the trees beyond the latest `most`, and those that have faded.
    pub(crate) fn drop_old_trees(&mut self, most: usize) {
        loop {
            let is_over = self.trees.0.len() > most;
            let is_spent = |tree: &mut Tree| is_over || tree.weight < LEAST_WEIGHT;
            let Some(tree) = self.trees.0.pop_front_if(is_spent) else { return };
            self.find_leaves(&tree);
            add_to_scores(
                &mut self.window.scores,
                1.0,
                (&tree, -tree.weight),
                &self.scratch.leaves,
            );
            self.scratch.spare = Some(tree);
        }
    }
}

/// Keeps a share of each row's scores, and adds its leaf's values so many times.
fn add_to_scores(scores: &mut [Column], kept: f32, (tree, times): (&Tree, f32), leaves: &[u8]) {
    let outputs = scores.len();
    for (output, Column(scores)) in scores.iter_mut().enumerate() {
        let mut values = [0.0; 256];
        let own = tree.leaves[output..].iter().step_by(outputs);
        values.iter_mut().zip(own).for_each(|(value, own)| *value = times * own);
        for (score, &leaf) in scores.iter_mut().zip(leaves) {
            *score = kept * *score + values[usize::from(leaf)];
        }
    }
}
