//! From intervals of membership to single strengths.

use kernels::{exp, exp_all, ln};
use stream::Result;
use stream::settings::{FRACTION, check_range};

/// Makes one strength of an interval: `q * upper + (1 - q) * lower`.
///
/// Its block forms take what [`log_memberships`](crate::IntervalGaussian::log_memberships) gives.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TypeReduction {
    q: f64,
}

impl TypeReduction {
    /// Fails unless `q`, the weight of the upper membership, is above 0 and at most 1.
    pub fn new(q: f64) -> Result<Self> {
        check_range("q", q, FRACTION).map(|()| Self { q })
    }

    /// The logarithm of the strength, from the logarithms of the bounds.
    pub fn log_strength(self, lower: f64, upper: f64) -> f64 {
        upper + ln(self.q + (1.0 - self.q) * exp(lower - upper))
    }

    /// Turns one set's bounds into its strengths at those points, up to a common factor that keeps
    /// the strongest from underflowing. They are the first half of `bounds`, which is returned.
    pub fn relative_strengths(self, bounds: &mut [f64]) -> &[f64] {
        let top = bounds[bounds.len() / 2..].iter().copied().fold(f64::NEG_INFINITY, f64::max);
        bounds.iter_mut().for_each(|bound| *bound -= top);
        exp_all(bounds);
        self.blend(bounds)
    }

    /// Gives each set's share of the strength of all sets, at each point.
    ///
    /// `bounds` has the sets' bounds one after another, and is used up. `shares` is half as long, and
    /// gets the first set's shares, then the second's, and so on.
    #[inline]
    pub fn shares(self, bounds: &mut [f64], points: usize, shares: &mut [f64]) {
        assert_eq!(bounds.len(), 2 * shares.len());
        if shares.len() <= points {
            return shares.fill(1.0);
        }
        let tops = &mut shares[..points];
        tops.fill(f64::NEG_INFINITY);
        for uppers in bounds.chunks_exact(points).skip(1).step_by(2) {
            tops.iter_mut()
                .zip(uppers)
                .for_each(|(top, &upper)| *top = if upper > *top { upper } else { *top });
        }
        for half in bounds.chunks_exact_mut(points) {
            half.iter_mut().zip(&*tops).for_each(|(bound, top)| *bound -= top);
        }
        exp_all(bounds);
        for (set, shares) in
            bounds.chunks_exact_mut(2 * points).zip(shares.chunks_exact_mut(points))
        {
            shares.copy_from_slice(self.blend(set));
        }
        let totals = &mut bounds[..points];
        for strengths in shares.chunks_exact(points).skip(1) {
            totals.iter_mut().zip(strengths).for_each(|(total, strength)| *total += strength);
        }
        for shares in shares.chunks_exact_mut(points) {
            shares.iter_mut().zip(&*totals).for_each(|(share, total)| *share /= total);
        }
    }

    #[inline]
    fn blend(self, memberships: &mut [f64]) -> &[f64] {
        let (lower, upper) = memberships.split_at_mut(memberships.len() / 2);
        lower
            .iter_mut()
            .zip(upper)
            .for_each(|(lower, upper)| *lower = self.q * *upper + (1.0 - self.q) * *lower);
        lower
    }
}
