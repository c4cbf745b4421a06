//! Distances to a centre that is known only within an interval.

use fearless_simd::{f64x8, prelude::*};

use crate::LANES;
use crate::level::vectorised;

/// For each of many points, given feature by feature, the greatest and the least squared length of
/// `factor * (point - centre)` when each of its entries may be off by its `half_widths`.
///
/// `factor` is square, row by row. `scratch` is at least [`LANES`] times as long as `centre`. A
/// point's result does not depend on the others or on their number.
pub fn interval_distances(
    [centre, factor, half_widths]: [&[f64]; 3],
    columns: &[f64],
    [greatest, least]: [&mut [f64]; 2],
    scratch: &mut [f64],
) {
    let width = centre.len();
    let points = least.len();
    assert!(
        factor.len() == width * width
            && columns.len() == width * points
            && greatest.len() == points
    );
    let gaps = &mut scratch.as_chunks_mut::<LANES>().0[..width];
    vectorised!(simd => for first in (0..points).step_by(LANES) {
        // The last eight points may overlap the eight before; fewer than eight repeat their last.
        let first = first.min(points.saturating_sub(LANES));
        let zero = f64x8::splat(simd, 0.0);
        for (feature, (gaps, &centre)) in gaps.iter_mut().zip(centre).enumerate() {
            let column = &columns[feature * points + first..];
            let values = if points >= LANES {
                f64x8::from_slice(simd, &column[..LANES])
            } else {
                f64x8::from_fn(simd, #[inline(always)] |lane| column[lane.min(points - 1)])
            };
            *gaps = (values - centre).to_array();
        }
        let mut far = zero;
        let mut near = zero;
        // Two rows at a time share their loads. An odd one out is worked twice, and counted once.
        for (pair, half_widths) in half_widths.chunks(2).enumerate() {
            let rows = [2 * pair, 2 * pair + half_widths.len() - 1].map(|row| &factor[row * width..][..width]);
            let mut turned = [zero; 2];
            for ((gaps, &first), &second) in gaps.iter().zip(rows[0]).zip(rows[1]) {
                let gaps = f64x8::load_array_ref(simd, gaps);
                turned = [turned[0] + gaps * first, turned[1] + gaps * second];
            }
            for (turned, &half_width) in turned.into_iter().zip(half_widths) {
                let outer = turned.abs() + half_width;
                let inner = (turned.abs() - half_width).max(0.0);
                (far, near) = (far + outer * outer, near + inner * inner);
            }
        }
        if points >= LANES {
            far.store_slice(&mut greatest[first..][..LANES]);
            near.store_slice(&mut least[first..][..LANES]);
        } else {
            greatest.copy_from_slice(&far.to_array()[..points]);
            least.copy_from_slice(&near.to_array()[..points]);
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::level::tests::at_every_level;

    #[test]
    fn any_number_of_points_matches_the_formula() {
        for points in [0, 1, 7, 8, 19] {
            let columns = Vec::from_iter((0..2 * points).map(|index| (index % points) as f64));
            let found = at_every_level(|| {
                let mut greatest = vec![0.0; points];
                let mut least = vec![0.0; points];
                let set: [&[f64]; 3] = [&[1.0, 3.0], &[2.0, 0.0, 1.0, -1.0], &[1.0, 0.5]];
                interval_distances(
                    set,
                    &columns,
                    [&mut greatest, &mut least],
                    &mut [0.0; 2 * LANES],
                );
                [greatest, least].concat()
            });
            let turned = (0..points).map(|point| 2.0 * (point as f64 - 1.0).abs());
            let greatest = turned.clone().map(|first| (first + 1.0).powi(2) + 6.25);
            let least = turned.map(|first| (first - 1.0).max(0.0).powi(2) + 2.25);
            assert_eq!(found, Vec::from_iter(greatest.chain(least)));
        }
    }
}
