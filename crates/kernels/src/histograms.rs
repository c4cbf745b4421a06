//! The sums of gradients in each bin of some features, and the splits that they suggest.

use fearless_simd::{f32x8, prelude::*, u32x8};

use crate::LANES;
use crate::level::vectorised;

/// The bins of a feature. The first is for missing values.
pub const BINS: usize = 64;

/// A row in a tree's sample.
#[derive(Clone, Copy, Debug, Default)]
pub struct Drawn {
    /// Its number.
    pub row: u32,
    /// Its gradient and its Hessian.
    pub sums: [f32; 2],
}

/// For each bin and each of [`LANES`] features, the sum of the gradients and of the Hessians.
#[derive(Clone, Debug)]
#[repr(align(64))]
pub struct Histogram([[[f32; 2]; LANES]; BINS]);

/// The best split on each of [`LANES`] features.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Splits {
    /// What it adds to the sum of G² / (H + penalty).
    pub gains: [f32; LANES],
    /// The last bin of values that go left.
    pub bins: [u32; LANES],
    /// Whether missing values go right.
    pub missing_go_right: [bool; LANES],
}

impl Default for Histogram {
    fn default() -> Self {
        Self([[[0.0; 2]; LANES]; BINS])
    }
}

/// A bin's gradients, and its Hessians.
#[inline(always)]
fn apart<S: Simd>(simd: S, bin: &[[f32; 2]; LANES]) -> (f32x8<S>, f32x8<S>) {
    let (first, second) = bin.as_flattened().split_at(LANES);
    f32x8::from_slice(simd, first).deinterleave(f32x8::from_slice(simd, second))
}

/// The best scores and their bins, as the bins move one by one to a left side that starts with these sums.
#[inline(always)]
fn scan<S: Simd>(
    simd: S,
    bins: &[[[f32; 2]; LANES]],
    (mut left, mut left_hessians): (f32x8<S>, f32x8<S>),
    (all_gradients, all_hessians): (f32x8<S>, f32x8<S>),
    penalty: f32,
) -> (f32x8<S>, u32x8<S>) {
    let mut best = f32x8::splat(simd, 0.0);
    let mut best_bins = u32x8::splat(simd, 0);
    for (number, bin) in (1..).zip(bins) {
        let (gradients, hessians) = apart(simd, bin);
        left += gradients;
        left_hessians += hessians;
        let right = all_gradients - left;
        let left_weight = left_hessians + penalty;
        let right_weight = all_hessians - left_hessians + penalty;
        let score = (left * left * right_weight + right * right * left_weight)
            / (left_weight * right_weight);
        let is_better = score.simd_gt(best);
        best = is_better.select(score, best);
        best_bins = is_better.select(u32x8::splat(simd, number), best_bins);
    }
    (best, best_bins)
}

impl Histogram {
    /// Makes it that of a sample, given each row's bins.
    pub fn fill(&mut self, bins: &[[u8; LANES]], sample: &[Drawn]) {
        vectorised!(_simd => {
            self.0 = [[[0.0; 2]; LANES]; BINS];
            for &Drawn { row, sums } in sample {
                for (lane, bin) in bins[row as usize].into_iter().enumerate() {
                    let cell = &mut self.0[usize::from(bin) % BINS][lane];
                    *cell = [cell[0] + sums[0], cell[1] + sums[1]];
                }
            }
        });
    }

    /// Takes out the rows of a part, which is quicker than summing the others.
    pub fn subtract(&mut self, part: &Self) {
        let cells = self.0.as_flattened_mut().as_flattened_mut();
        let parts = part.0.as_flattened().as_flattened();
        vectorised!(_simd => cells.iter_mut().zip(parts).for_each(|(cell, part)| *cell -= part));
    }

    /// Tries each border among the first `bins` bins, with the missing values on either side.
    pub fn best_splits(&self, bins: usize, penalty: f32) -> Splits {
        vectorised!(simd => {
            let missing = apart(simd, &self.0[0]);
            let values = &self.0[1..bins];
            let mut all = self.0[0];
            for bin in values {
                let cells = all.as_flattened_mut().iter_mut();
                cells.zip(bin.as_flattened()).for_each(|(sum, cell)| *sum += cell);
            }
            let all @ (gradients, hessians) = apart(simd, &all);
            let zeros = f32x8::splat(simd, 0.0);
            let on_the_right = scan(simd, values, (zeros, zeros), all, penalty);
            let on_the_left = if missing.1.simd_gt(0.0).any_true() {
                scan(simd, values, missing, all, penalty)
            } else {
                on_the_right
            };
            let go_right = on_the_right.0.simd_ge(on_the_left.0);
            let unsplit = gradients * gradients / (hessians + penalty);
            Splits {
                gains: (go_right.select(on_the_right.0, on_the_left.0) - unsplit).to_array(),
                bins: go_right.select(on_the_right.1, on_the_left.1).to_array(),
                missing_go_right: std::array::from_fn(|lane| go_right.test(lane)),
            }
        })
    }
}

/// Writes each value's bin into one lane: 0 if it is NaN, or else one more than the `borders` below it.
pub fn find_bins(values: &[f32], borders: &[f32], lane: usize, bins: &mut [[u8; LANES]]) {
    const TILE: usize = 64;
    assert!(borders.len() < BINS - 1 && values.len() == bins.len() && lane < LANES);
    vectorised!(_simd => for (values, bins) in values.chunks(TILE).zip(bins.chunks_mut(TILE)) {
        let mut tile = [0.0; TILE];
        tile[..values.len()].copy_from_slice(values);
        let mut found = tile.map(|value| u32::from(!value.is_nan()));
        for &border in borders {
            found.iter_mut().zip(tile).for_each(|(bin, value)| *bin += u32::from(value > border));
        }
        bins.iter_mut().zip(found).for_each(|(lanes, bin)| lanes[lane] = bin as u8);
    });
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;
    use crate::level::tests::{at_every_level, random};

    #[test]
    fn the_best_split_parts_the_gradients_and_finds_the_side_of_the_gaps() {
        let values = [1.0, 2.0, 3.0, 4.0, f32::NAN];
        let found = at_every_level(|| {
            let mut bins = [[0; LANES]; 5];
            find_bins(&values, &[1.5, 2.5, 3.5], 2, &mut bins);
            assert_eq!(bins.map(|lanes| lanes[2]), [1, 2, 3, 4, 0]);
            let gradients = (0..).zip([-1.0, -1.0, -1.0, 2.0, -1.0]);
            let sample = Vec::from_iter(
                gradients.map(|(row, gradient)| Drawn { row, sums: [gradient, 1.0] }),
            );
            let mut histogram = Histogram::default();
            histogram.fill(&bins, &sample);
            let Splits { gains, bins, missing_go_right } = histogram.best_splits(5, 1.0);
            vec![gains[2].into(), bins[2].into(), missing_go_right[2].into(), gains[0].into()]
        });
        let gain = 16.0 / 5.0 + 4.0 / 2.0 - 4.0 / 6.0;
        assert_relative_eq!(found[..], [gain, 3.0, 0.0, 0.0], epsilon = 1e-6);
    }

    #[test]
    fn a_whole_less_a_part_is_the_rest() {
        let luck = random(4000, 32.0, 1);
        let bins = Vec::from_iter(
            luck.chunks(LANES).map(|row| std::array::from_fn(|lane| (row[lane] + 32.0) as u8)),
        );
        let sample = Vec::from_iter(
            (0..500).map(|row| Drawn { row, sums: [luck[row as usize] as f32, 1.0] }),
        );
        let found = at_every_level(|| {
            let [mut whole, mut part, mut rest] = [(); 3].map(|()| Histogram::default());
            whole.fill(&bins, &sample);
            part.fill(&bins, &sample[..100]);
            rest.fill(&bins, &sample[100..]);
            whole.subtract(&part);
            [whole, rest]
                .iter()
                .flat_map(|one| one.best_splits(BINS, 5.0).gains)
                .map(f64::from)
                .collect()
        });
        assert_relative_eq!(found[..LANES], found[LANES..], max_relative = 1e-3);
    }
}
