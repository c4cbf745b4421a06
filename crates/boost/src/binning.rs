//! Each feature's values as a few bins that hold about equally many rows.

use kernels::{BINS, LANES};
use serde::{Deserialize, Serialize};
use stream::{heap_bytes, resize_within};

use crate::window::{Column, Window};

/// Beside the one for missing values, a feature has one more bin than borders.
const MOST_BORDERS: usize = BINS - 2;
/// The borders are drawn from no more rows than this.
const SAMPLED_ROWS: usize = 2048;

/// Among so many rows from all over the window, a clock goes its way so many times as often as back.
const CLOCK_ROWS: usize = 256;
const CLOCK_LEAD: usize = 30;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Binning {
    /// For each feature, in rising order.
    borders: Vec<Column>,
    /// The rows that may still come before they are drawn again.
    rows_left: usize,
    /// Whether a feature that only rises or only falls gets no borders.
    #[serde(default)]
    pub(crate) hides_clocks: bool,
    /// For each block of features, the bins of the window's first rows.
    #[serde(skip)]
    blocks: Vec<Vec<[u8; LANES]>>,
    #[serde(skip)]
    sorted: Vec<f32>,
}

impl Binning {
    #[inline]
    pub(crate) fn count_row(&mut self) {
        self.rows_left = self.rows_left.saturating_sub(1);
    }

    /// Drops the bins of a window's first `rows`, and the room for more than `most_rows`.
    pub(crate) fn drop_rows(&mut self, rows: usize, most_rows: usize) {
        for bins in &mut self.blocks {
            bins.drain(..rows.min(bins.len()));
            bins.shrink_to(most_rows);
        }
    }

    /// Gives every row its bins, by new borders if half of the rows or any feature is new.
    pub(crate) fn update(&mut self, window: &Window, most_rows: usize) {
        let width = window.features.len();
        if self.rows_left == 0 || self.borders.len() != width {
            stream::grow_exactly(&mut self.borders, width, Column::default());
            for (borders, values) in self.borders.iter_mut().zip(&window.features) {
                let is_hidden = self.hides_clocks && is_clock(values);
                draw_borders(
                    if is_hidden { &[] } else { values },
                    &mut self.sorted,
                    &mut borders.0,
                );
            }
            self.rows_left = window.len() / 2;
            self.drop_rows(usize::MAX, most_rows);
        }
        stream::grow_exactly(&mut self.blocks, width.div_ceil(LANES), Vec::new());
        let features = window.features.chunks(LANES).zip(self.borders.chunks(LANES));
        for (bins, (columns, borders)) in self.blocks.iter_mut().zip(features) {
            let first = bins.len();
            resize_within(bins, window.len(), most_rows, [0; LANES]);
            for (lane, (values, borders)) in columns.iter().zip(borders).enumerate() {
                kernels::find_bins(&values[first..], borders, lane, &mut bins[first..]);
            }
        }
    }

    pub(crate) fn block(&self, block: usize) -> &[[u8; LANES]] {
        &self.blocks[block]
    }

    /// The most bins that a feature of this block has.
    pub(crate) fn bins_in(&self, block: usize) -> usize {
        let features = self.borders.iter().skip(block * LANES).take(LANES);
        2 + features.map(|borders| borders.len()).max().unwrap_or(0)
    }

    /// The value above which a feature is beyond this bin of values.
    pub(crate) fn threshold(&self, feature: usize, bin: usize) -> f32 {
        self.borders[feature].get(bin - 1).copied().unwrap_or(f32::MAX)
    }

    pub(crate) fn fits(&self, width: usize) -> bool {
        let is_sound = |borders: &Column| borders.len() <= MOST_BORDERS && borders.is_sorted();
        self.borders.len() <= width && self.borders.iter().all(is_sound)
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        let borders = self.borders.iter().map(|borders| heap_bytes(&borders.0));
        let lists = heap_bytes(&self.borders) + heap_bytes(&self.blocks) + heap_bytes(&self.sorted);
        lists + borders.chain(self.blocks.iter().map(heap_bytes)).sum::<usize>()
    }
}

/// Whether nearly all of a feature's changes go one way. Rows that are slightly out of order do not matter.
fn is_clock(values: &[f32]) -> bool {
    let sample = values.iter().step_by(values.len().div_ceil(CLOCK_ROWS) | 1);
    let steps = sample.clone().zip(sample.skip(1));
    let rises = steps.clone().filter(|(before, after)| before < after).count();
    let falls = steps.filter(|(before, after)| before > after).count();
    rises.max(falls) > CLOCK_LEAD * rises.min(falls)
}

/// Borders lie halfway between two values. A frequent value has a bin of its own, and takes no others'.
fn draw_borders(values: &[f32], sorted: &mut Vec<f32>, borders: &mut Vec<f32>) {
    sorted.clear();
    sorted.reserve_exact(values.len().min(SAMPLED_ROWS));
    // An odd step seldom falls in with a cycle of the rows.
    let step = values.len().div_ceil(SAMPLED_ROWS) | 1;
    sorted.extend(values.iter().rev().step_by(step).filter(|value| !value.is_nan()));
    sorted.sort_unstable_by(f32::total_cmp);
    borders.clear();
    borders.reserve_exact(MOST_BORDERS);
    let runs = sorted.chunk_by(|a, b| a == b);
    let mut values_left = runs.clone().count();
    let mut rows_left = sorted.len();
    let mut rows_in_bin = 0;
    for (run, next) in runs.clone().zip(runs.skip(1)) {
        rows_in_bin += run.len();
        values_left -= 1;
        let borders_left = MOST_BORDERS - borders.len();
        let is_full = (2 * rows_in_bin + next.len()) * (borders_left + 1) >= 2 * rows_left;
        if borders_left > 0 && (is_full || values_left <= borders_left) {
            let middle = run[0].midpoint(next[0]);
            borders.push(if middle < next[0] { middle } else { run[0] });
            rows_left -= std::mem::take(&mut rows_in_bin);
        }
    }
}

#[test]
fn few_values_are_all_told_apart_and_many_share_the_bins_evenly() {
    let borders_of = |values: &[f32]| {
        let mut borders = Vec::new();
        draw_borders(values, &mut Vec::new(), &mut borders);
        borders
    };
    assert_eq!(borders_of(&[4.0, 1.0, f32::NAN, 1.0, 2.0]), [1.5, 3.0]);
    let mostly_zeros = Vec::from_iter((-1380..620).map(|value: i16| f32::from(value.max(-1))));
    let expected = Vec::from_iter((0..62_u8).map(|bin| 10.0 * f32::from(bin) - 0.5));
    assert_eq!(borders_of(&mostly_zeros), expected);
}
