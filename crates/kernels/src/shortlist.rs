//! The smallest few of many distances, kept sorted in a register.

use std::ops::Range;

use fearless_simd::{f32x16, prelude::*, u32x16};

use crate::level::vectorised;
use crate::{TILE, Tile};

/// The nearest slots so far. Of equally near ones, the first offered wins.
#[derive(Clone, Debug)]
pub struct Shortlist {
    k: usize,
    distances: Tile,
    slots: [u32; TILE],
}

impl Shortlist {
    /// An empty list of the `k` nearest. Panics unless `k` is from 1 to [`TILE`].
    #[inline]
    pub fn new(k: usize) -> Self {
        assert!((1..=TILE).contains(&k));
        Self { k, distances: [f32::INFINITY; TILE], slots: [0; TILE] }
    }

    /// Offers some slots of `distances`, from the last to the first.
    pub fn offer_backwards(&mut self, distances: &[Tile], slots: Range<usize>) {
        if slots.is_empty() {
            return;
        }
        vectorised!(simd => {
            let mut best = f32x16::load_array(simd, self.distances);
            let mut owners = u32x16::load_array(simd, self.slots);
            let mut bar = self.distances[self.k - 1];
            for tile in (slots.start / TILE..slots.end.div_ceil(TILE)).rev() {
                let first = tile * TILE;
                let values = &distances[tile];
                let mut nearer = f32x16::load_array_ref(simd, values).simd_lt(bar).to_bitmask();
                if nearer == 0 {
                    continue;
                }
                nearer &= (1 << (slots.end - first).min(TILE)) - (1 << slots.start.saturating_sub(first));
                while let Some(lane) = nearer.checked_ilog2() {
                    nearer ^= 1 << lane;
                    let distance = f32x16::splat(simd, values[lane as usize % TILE]);
                    // Those that are further move up by one, and the newcomer takes the gap.
                    let moved = best.shift_elements_right::<1>(0.0);
                    let displaced = distance.simd_lt(best);
                    let filled = distance.simd_lt(moved);
                    let arrivals = filled.select(owners.shift_elements_right::<1>(0), u32x16::splat(simd, first as u32 + lane));
                    owners = displaced.select(arrivals, owners);
                    best = best.min(moved.max(distance));
                }
                bar = best.to_array()[self.k - 1];
            }
            (self.distances, self.slots) = (best.to_array(), owners.to_array());
        });
    }

    /// The distance and the slot of each, nearest first.
    #[inline]
    pub fn found(&self) -> impl Iterator<Item = (f64, usize)> + Clone {
        let pairs = self.distances[..self.k].iter().zip(&self.slots);
        pairs
            .take_while(|pair| pair.0.is_finite())
            .map(|(&distance, &slot)| (distance.into(), slot as usize))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::level::tests::{at_every_level, random};

    #[test]
    fn it_matches_a_stable_sort() {
        let values = Vec::from_iter(
            random(20 * TILE, 40.0, 1).iter().map(|value| value.abs().floor() as f32),
        );
        for (k, runs) in [(1, [3..5, 0..0]), (12, [170..301, 7..170]), (16, [30..35, 314..320])] {
            let mut expected = Vec::from_iter(runs.iter().flat_map(|run| run.clone().rev()));
            expected.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
            let found = at_every_level(|| {
                let mut list = Shortlist::new(k);
                runs.iter().for_each(|run| list.offer_backwards(values.as_chunks().0, run.clone()));
                list.found().flat_map(|(distance, slot)| [distance, slot as f64]).collect()
            });
            let expected =
                expected.iter().take(k).flat_map(|&slot| [values[slot].into(), slot as f64]);
            assert_eq!(found, Vec::from_iter(expected));
        }
    }
}
