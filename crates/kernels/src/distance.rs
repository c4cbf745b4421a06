//! Distances from one point to many.

use fearless_simd::{f32x16, f64x8, prelude::*};

use crate::level::vectorised;
use crate::{LANES, TILE, Tile};

/// The squared Euclidean distance from `query` to each of many points.
///
/// The points come in groups of [`LANES`], feature by feature: `groups[g * query.len() + f][lane]`
/// is feature `f` of point `g * LANES + lane`, whose distance goes to `out[g * LANES + lane]`.
pub fn squared_distances(groups: &[[f64; LANES]], query: &[f64], out: &mut [f64]) {
    let (out, rest) = out.as_chunks_mut::<LANES>();
    assert!(rest.is_empty() && groups.len() == out.len() * query.len());
    vectorised!(simd => for (group, out) in out.iter_mut().enumerate() {
        let mut sums = f64x8::splat(simd, 0.0);
        for (values, &target) in groups[group * query.len()..].iter().zip(query) {
            let gap = f64x8::load_array_ref(simd, values) - target;
            sums += gap * gap;
        }
        *out = sums.to_array();
    });
}

/// A [`Tile`] that fills one line of the cache.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(64))]
pub struct Stripe(pub Tile);

/// One feature of a query for [`capped_distances`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Probe {
    /// The query's value.
    pub value: f32,
    /// Multiplies a gap before it is squared; it must be finite.
    pub factor: f32,
    /// The most that the feature can add.
    pub cap: f32,
}

/// Sums, for each of many points, the squared and capped gaps to a query, in single precision.
///
/// `columns` holds feature after feature, each in `stride` stripes, of which the first `out.len()` are
/// used. A feature whose factor is 0 costs nothing.
#[inline]
pub fn capped_distances(
    columns: &[Stripe],
    stride: usize,
    probes: impl Iterator<Item = Probe>,
    out: &mut [Tile],
) {
    out.fill([0.0; TILE]);
    let mut probes = probes.enumerate().filter(|(_, probe)| probe.factor > 0.0);
    // Two features in each pass over the sums; one that is left over pairs with one that adds 0.
    while let Some((first, probe)) = probes.next() {
        let (second, next) = probes.next().unwrap_or((first, Probe { factor: 0.0, ..probe }));
        add_capped([&columns[first * stride..], &columns[second * stride..]], [probe, next], out);
    }
}

fn add_capped([first, second]: [&[Stripe]; 2], [a, b]: [Probe; 2], out: &mut [Tile]) {
    vectorised!(simd => for ((sums, first), second) in out.iter_mut().zip(first).zip(second) {
        let first = (f32x16::load_array_ref(simd, &first.0) - a.value) * a.factor;
        let second = (f32x16::load_array_ref(simd, &second.0) - b.value) * b.factor;
        let so_far = f32x16::load_array_ref(simd, sums) + (first * first).min(a.cap);
        *sums = (so_far + (second * second).min(b.cap)).to_array();
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::level::tests::{at_every_level, random};

    #[test]
    fn capped_distances_match_a_plain_loop() {
        let values =
            Vec::from_iter(random(3 * 2 * TILE, 2.0, 1).into_iter().map(|value| value as f32));
        let probes = [(0.5, 2.0, 3.0), (0.0, 0.0, 9.0), (-1.0, 1e30, 1.5)]
            .map(|(value, factor, cap)| Probe { value, factor, cap });
        let distances = at_every_level(|| {
            let mut out = [[0.0; TILE]];
            let stripes = Vec::from_iter(values.as_chunks().0.iter().copied().map(Stripe));
            capped_distances(&stripes, 2, probes.into_iter(), &mut out);
            out[0].map(f64::from).into()
        });
        for (found, value) in distances.into_iter().zip(values) {
            assert_eq!(found, f64::from((4.0 * (value - 0.5) * (value - 0.5)).min(3.0) + 1.5));
        }
    }

    #[test]
    fn distances_match_a_plain_loop() {
        let values = random(3 * 5 * LANES, 9.0, 1);
        let query = random(5, 9.0, 2);
        let groups = values.as_chunks::<LANES>().0;
        let distances = at_every_level(|| {
            let mut out = vec![0.0; 3 * LANES];
            squared_distances(groups, &query, &mut out);
            out
        });
        for (point, found) in distances.into_iter().enumerate() {
            let gap = |f: usize| groups[point / LANES * 5 + f][point % LANES] - query[f];
            assert_eq!(found, (0..5).map(|f| gap(f) * gap(f)).sum::<f64>());
        }
    }
}
