//! The generator behind all randomness.

use std::convert::Infallible;

use rand::{RngExt, SeedableRng, TryRng};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

/// ChaCha8, to be drawn from through [`rand::RngExt`]. Its state is stored with the model that owns it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Stored", into = "Stored")]
pub struct Rng(ChaCha8Rng);

impl Rng {
    /// One of a seed's many unrelated streams of numbers.
    pub fn new(seed: u64, stream: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        rng.set_stream(stream);
        Self(rng)
    }
}

impl TryRng for Rng {
    type Error = Infallible;

    #[inline]
    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        self.0.try_next_u32()
    }

    #[inline]
    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        self.0.try_next_u64()
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        self.0.try_fill_bytes(bytes)
    }
}

/// The cipher's own terms, so that the stored form does not depend on a library's.
#[derive(Serialize, Deserialize)]
struct Stored {
    key: [u8; 32],
    stream: u64,
    words: u128,
}

impl From<Rng> for Stored {
    fn from(Rng(rng): Rng) -> Self {
        Self { key: rng.get_seed(), stream: rng.get_stream(), words: rng.get_word_pos() }
    }
}

impl From<Stored> for Rng {
    fn from(Stored { key, stream, words }: Stored) -> Self {
        let mut rng = ChaCha8Rng::from_seed(key);
        rng.set_stream(stream);
        rng.set_word_pos(words);
        Self(rng)
    }
}

/// The generator that a seed stands for: its stream 0.
pub fn seeded_rng(seed: u64) -> Rng {
    Rng::new(seed, 0)
}

/// `count` different numbers below `len`, or all of them if there are no more, in the order drawn.
pub fn draw_distinct(rng: &mut Rng, len: usize, count: usize) -> Vec<usize> {
    let mut numbers = Vec::from_iter(0..len);
    for drawn in 0..count.min(len) {
        numbers.swap(drawn, rng.random_range(drawn..len));
    }
    numbers.truncate(count);
    numbers.shrink_to_fit();
    numbers
}
