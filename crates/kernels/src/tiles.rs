//! Labelled rows in single precision, laid out for arithmetic across rows, and how well class scores
//! fit them.

use fearless_simd::{f32x16, prelude::*};

use crate::level::vectorised;

/// The rows in a tile.
pub const TILE: usize = 16;

/// One value for each row of a tile.
pub type Tile = [f32; TILE];

/// A block of labelled rows: tile after tile, and within a tile feature after feature.
#[derive(Clone, Debug, Default)]
pub struct Tiles {
    pub(crate) width: usize,
    pub(crate) values: Vec<Tile>,
    /// -1 marks the padding of the last tile.
    pub(crate) labels: Vec<Tile>,
    rows: usize,
    classes: usize,
}

/// How well class scores fit labelled rows, once each row's are scaled to sum to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fit {
    /// The share of the rows whose highest score, the lowest class on a tie, is not their label's.
    pub error_rate: f64,
    /// The error rate, plus up to half an error by the Brier score, which so only breaks ties.
    pub loss: f64,
}

impl Tiles {
    /// Replaces the rows with one for each label, whose features are `value(row, feature)`.
    #[inline]
    pub fn fill(
        &mut self,
        labels: &[usize],
        [width, classes]: [usize; 2],
        value: impl Fn(usize, usize) -> f32,
    ) {
        (self.rows, self.width, self.classes) = (labels.len(), width, classes);
        let tiles = labels.len().div_ceil(TILE);
        self.labels.clear();
        self.labels.resize(tiles, [-1.0; TILE]);
        self.values.clear();
        self.values.resize(tiles * width, [0.0; TILE]);
        for (row, &label) in labels.iter().enumerate() {
            self.labels[row / TILE][row % TILE] = label as u32 as f32;
            for (feature, tile) in self.values[row / TILE * width..][..width].iter_mut().enumerate()
            {
                tile[row % TILE] = value(row, feature);
            }
        }
    }

    /// The fit of a weighted vote, which reads the features as each voter's score for each class.
    pub fn fit_of_vote(&self, weights: &[f64], scratch: &mut Vec<Tile>) -> Fit {
        assert_eq!(self.width, weights.len() * self.classes);
        scratch.resize(self.classes, [0.0; TILE]);
        vectorised!(simd => {
            let mut tally = Tally::new(simd);
            for (ballots, labels) in self.values.chunks_exact(self.width).zip(&self.labels) {
                for (class, score) in scratch.iter_mut().enumerate() {
                    let mut sum = f32x16::splat(simd, 0.0);
                    for (voter, &weight) in weights.iter().enumerate() {
                        let ballot = &ballots[voter * self.classes + class];
                        sum += f32x16::load_array_ref(simd, ballot) * weight as f32;
                    }
                    *score = sum.to_array();
                }
                tally.add(simd, scratch, labels);
            }
            tally.finish(self)
        })
    }
}

/// Errors and squared errors, summed lane by lane.
pub(crate) struct Tally<S: Simd> {
    errors: f32x16<S>,
    squares: f32x16<S>,
}

impl<S: Simd> Tally<S> {
    #[inline(always)]
    pub(crate) fn new(simd: S) -> Self {
        Self { errors: f32x16::splat(simd, 0.0), squares: f32x16::splat(simd, 0.0) }
    }

    /// Adds a tile's rows. Classes beyond the scores have score 0.
    #[inline(always)]
    pub(crate) fn add(&mut self, simd: S, scores: &[Tile], labels: &Tile) {
        let [zero, one] = [f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0)];
        let labels = f32x16::load_array_ref(simd, labels);
        let mut total = zero;
        for score in scores {
            total += f32x16::load_array_ref(simd, score);
        }
        let share = one / total.max(1e-30);
        let mut top = -one;
        let mut answer = zero;
        let mut class = zero;
        let mut squares = labels.simd_ge(scores.len() as f32).select(one, zero);
        for score in scores {
            let score = f32x16::load_array_ref(simd, score);
            answer = score.simd_gt(top).select(class, answer);
            top = top.max(score);
            let miss = score * share - labels.simd_eq(class).select(one, zero);
            squares += miss * miss;
            class += one;
        }
        let present = labels.simd_ge(0.0).select(one, zero);
        self.errors += answer.simd_eq(labels).select(zero, present);
        self.squares += squares * present;
    }

    #[inline(always)]
    pub(crate) fn finish(self, tiles: &Tiles) -> Fit {
        let rows = tiles.rows.max(1) as f64;
        let errors = sum_in_order(self.errors.to_array());
        let brier = sum_in_order(self.squares.to_array()) / (rows * tiles.classes as f64);
        Fit { error_rate: errors / rows, loss: (errors + 0.5 * brier) / rows }
    }
}

#[inline(always)]
fn sum_in_order(lanes: Tile) -> f64 {
    let quarter = |at: usize| {
        (f64::from(lanes[at]) + f64::from(lanes[at + 8]))
            + (f64::from(lanes[at + 4]) + f64::from(lanes[at + 12]))
    };
    (quarter(0) + quarter(2)) + (quarter(1) + quarter(3))
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;
    use crate::level::tests::at_every_level;

    #[test]
    fn a_vote_is_scored_on_its_weighted_mean() {
        let mut tiles = Tiles::default();
        let ballots = [0.1, 0.9, 0.6, 0.4, 0.55, 0.45];
        tiles.fill(&[1, 0, 1], [6, 2], |_, feature| ballots[feature]);
        let found = at_every_level(|| {
            let fit = tiles.fit_of_vote(&[0.4, 1.0, 0.6], &mut Vec::new());
            vec![fit.error_rate, fit.loss]
        });
        let brier = (2.0 * 0.485_f64.powi(2) + 0.515_f64.powi(2)) / 3.0;
        assert_abs_diff_eq!(found[..], [1.0 / 3.0, (1.0 + 0.5 * brier) / 3.0], epsilon = 1e-7);
    }
}
