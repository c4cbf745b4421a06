//! Fitting normal distributions to several features at once.

use fearless_simd::{f64x8, prelude::*};

use crate::LANES;
use crate::level::vectorised;

/// The running moments and the extent of [`LANES`] features.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Normals {
    /// The total weight of the values.
    pub weight: [f64; LANES],
    /// Their mean.
    pub mean: [f64; LANES],
    /// The weighted sum of their squared distances from the mean.
    pub scatter: [f64; LANES],
    /// The least; infinity while there is none.
    pub min: [f64; LANES],
    /// The greatest; minus infinity while there is none.
    pub max: [f64; LANES],
}

impl Default for Normals {
    fn default() -> Self {
        let [zeros, min, max] = [0.0, f64::INFINITY, f64::NEG_INFINITY].map(|value| [value; LANES]);
        Self { weight: zeros, mean: zeros, scatter: zeros, min, max }
    }
}

#[inline(always)]
pub(crate) fn gather<S: Simd>(simd: S, x: &[f64], features: &[usize]) -> f64x8<S> {
    f64x8::from_fn(
        simd,
        #[inline(always)]
        |lane| features.get(lane).map_or(f64::NAN, |&feature| x[feature]),
    )
}

impl Normals {
    #[inline(always)]
    pub(crate) fn moments<S: Simd>(&self, simd: S) -> (f64x8<S>, f64x8<S>, f64x8<S>) {
        (
            f64x8::load_array_ref(simd, &self.weight),
            f64x8::load_array_ref(simd, &self.mean),
            f64x8::load_array_ref(simd, &self.scatter),
        )
    }

    #[inline(always)]
    pub(crate) fn extent<S: Simd>(&self, simd: S) -> (f64x8<S>, f64x8<S>) {
        (f64x8::load_array_ref(simd, &self.min), f64x8::load_array_ref(simd, &self.max))
    }

    /// Welford's update. A missing value adds zeros: to keep the old ones instead would compile to masked
    /// stores, which AMD's processors are slow at.
    #[inline(always)]
    pub(crate) fn add<S: Simd>(&mut self, simd: S, x: f64x8<S>, weight: f64) {
        let (before, mean, scatter) = self.moments(simd);
        let (min, max) = self.extent(simd);
        let missing = x.is_nan();
        let zero = f64x8::splat(simd, 0.0);
        let weight = f64x8::splat(simd, weight);
        let gap = missing.select(zero, x - mean);
        let shift = gap * (weight / (before + weight));
        self.weight = (before + missing.select(zero, weight)).to_array();
        self.mean = (mean + shift).to_array();
        self.scatter = (scatter + before * gap * shift).to_array();
        // This turns -0 into 0, because processors differ on which of the two is less.
        let x = x + zero;
        self.min = missing.select(min, x).min(min).to_array();
        self.max = missing.select(max, x).max(max).to_array();
    }
}

/// Adds some features of a row, with a weight above 0, to a class's normals and to those of all
/// classes. A value that is NaN is passed over.
pub fn add_to_normals(
    [own, overall]: [&mut [Normals]; 2],
    (x, features): (&[f64], &[usize]),
    weight: f64,
) {
    vectorised!(simd => for ((own, overall), features) in own.iter_mut().zip(overall).zip(features.chunks(LANES)) {
        let x = gather(simd, x, features);
        if !x.is_nan().all_true() {
            own.add(simd, x, weight);
            overall.add(simd, x, weight);
        }
    });
}

#[cfg(test)]
pub(crate) mod tests {
    use approx::assert_relative_eq;

    use super::*;
    use crate::level::tests::at_every_level;

    /// The normals of two classes and of both, from rows of one group.
    pub(crate) fn fitted(rows: &[(&[f64], usize)]) -> ([Normals; 2], [Normals; 1]) {
        let mut by_class = [Normals::default(); 2];
        let mut overall = [Normals::default()];
        for &(x, class) in rows {
            let features = Vec::from_iter(0..x.len());
            add_to_normals([&mut by_class[class..], &mut overall], (x, &features), 1.0);
        }
        (by_class, overall)
    }

    pub(crate) const ROWS: [(&[f64], usize); 4] = [
        (&[1.0, 7.0, f64::NAN], 0),
        (&[3.0, 7.0, f64::NAN], 0),
        (&[6.0, 7.0, 0.0], 1),
        (&[6.0, 7.0, 2.0], 1),
    ];

    #[test]
    fn a_missing_value_is_passed_over() {
        let found = at_every_level(|| {
            let [all] = fitted(&ROWS).1;
            [all.weight, all.mean, all.scatter, all.min, all.max]
                .iter()
                .flat_map(|lanes| [lanes[0], lanes[2]])
                .collect()
        });
        assert_relative_eq!(
            found[..],
            [4.0, 2.0, 4.0, 1.0, 18.0, 2.0, 1.0, 0.0, 6.0, 2.0],
            epsilon = 1e-12
        );
    }
}
