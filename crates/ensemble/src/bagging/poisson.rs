//! How many times a member learns a row.

use rand::Rng as _;
use stream::{Rng, heap_bytes};

/// Draws by a table made with the workspace's own `exp`, so that they are the same on every system.
#[derive(Clone, Debug, Default)]
pub(super) struct Poisson {
    /// The chance of each count or fewer, in 2^32 parts.
    bounds: Vec<u32>,
}

impl Poisson {
    pub(super) fn new(mean: f64) -> Self {
        let mut chance = kernels::exp(-mean);
        let mut total = 0.0;
        let bounds = (1..).map(|next| {
            total += chance;
            chance *= mean / f64::from(next);
            (total * (1_u64 << 32) as f64) as u32
        });
        Self { bounds: bounds.take_while(|&bound| bound < u32::MAX).collect() }
    }

    /// It counts through the whole table, which is faster than a search that is mispredicted.
    #[inline]
    pub(super) fn draw(&self, rng: &mut Rng) -> f64 {
        let draw = rng.next_u32();
        self.bounds.iter().map(|&bound| u32::from(draw >= bound)).sum::<u32>().into()
    }

    pub(super) fn heap_bytes(&self) -> usize {
        heap_bytes(&self.bounds)
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;
    use stream::Moments;

    use super::*;

    #[test]
    fn draws_have_their_mean_as_variance() {
        for mean in [0.5, 6.0, 100.0] {
            let poisson = Poisson::new(mean);
            let mut rng = stream::seeded_rng(1);
            let draws: Moments = (0..50_000).map(|_| poisson.draw(&mut rng)).collect();
            assert_relative_eq!(
                [draws.mean(), draws.variance()][..],
                [mean; 2],
                max_relative = 0.03
            );
        }
    }
}
