//! ADWIN: a window that shrinks when its two ends disagree.

use stream::settings::OPEN_UNIT;
use stream::{Moments, Result, Settings, check_state, heap_bytes};

use crate::detector::{constructors, is_present};
use crate::{Detector, Signal};

/// Buckets of one size that are kept; one more, and the two oldest merge.
const BUCKETS_PER_SIZE: usize = 5;
/// Buckets hold 2^0 to 2^39 values; beyond five of the largest, the oldest is dropped.
const SIZES: usize = 40;
/// Neither side of a cut may be this short or shorter.
const SHORTEST_SIDE: f64 = 5.0;

stream::settings! {
    /// Settings for [`Adwin`].
    pub struct AdwinSettings {
        /// Bound on the chance of a false alarm at each test.
        delta: f64 = 0.002, in OPEN_UNIT;
        /// Values between tests.
        every: u32 = 32, in 1..;
    }
}

/// The buckets of one size, in a ring, so that none has to move.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
#[serde(try_from = "Vec<Moments>", into = "Vec<Moments>")]
struct Level {
    oldest: u8,
    len: u8,
    ring: [Moments; BUCKETS_PER_SIZE],
}

impl Level {
    /// The place of the bucket that has so many older ones.
    #[inline]
    fn place(&self, older: u8) -> usize {
        const ROUND: [u8; 16] = [0, 1, 2, 3, 4, 0, 1, 2, 3, 4, 0, 0, 0, 0, 0, 0];
        ROUND[usize::from(self.oldest + older) % ROUND.len()].into()
    }

    /// Oldest first.
    #[inline]
    fn buckets(&self) -> impl Iterator<Item = &Moments> {
        (0..self.len).map(|older| &self.ring[self.place(older)])
    }

    #[inline]
    fn pop(&mut self) -> Moments {
        let bucket = self.ring[self.place(0)];
        (self.oldest, self.len) = (self.place(1) as u8, self.len - 1);
        bucket
    }

    /// Adds a bucket. If there was no room, gives back the two oldest, merged.
    #[inline]
    fn push(&mut self, bucket: Moments) -> Option<Moments> {
        let merged = (usize::from(self.len) == BUCKETS_PER_SIZE).then(|| {
            let mut merged = self.pop();
            merged.merge(&self.pop());
            merged
        });
        self.ring[self.place(self.len)] = bucket;
        self.len += 1;
        merged
    }
}

impl From<Level> for Vec<Moments> {
    fn from(level: Level) -> Self {
        level.buckets().copied().collect()
    }
}

impl TryFrom<Vec<Moments>> for Level {
    type Error = stream::Error;

    fn try_from(buckets: Vec<Moments>) -> Result<Self> {
        check_state(
            (1..=BUCKETS_PER_SIZE).contains(&buckets.len()),
            "ADWIN's buckets are miscounted",
        )?;
        let mut level = Self { len: buckets.len() as u8, ..Self::default() };
        level.ring[..buckets.len()].copy_from_slice(&buckets);
        Ok(level)
    }
}

stream::stored! {
    /// Adaptive windowing (Bifet and Gavaldà, 2007), in memory logarithmic in the window's length.
    ///
    /// It keeps the longest recent window in which no older part differs in mean from the rest. As
    /// in the paper, an alarm drops only the stale part, so one change can raise a few alarms in a
    /// row. Call [`reset`](Detector::reset) after an alarm to start from an empty window instead.
    /// Its bound assumes values that span about 1.
    #[derive(Clone, Debug)]
    pub struct Adwin {
        settings: AdwinSettings,
        /// Level `i` has buckets of 2^i values; higher levels are older.
        levels: Vec<Level>,
        window: Moments,
        since_test: u32,
    }
}

constructors!(Adwin, AdwinSettings);

impl Adwin {
    fn fresh(settings: AdwinSettings) -> Self {
        Self { settings, levels: Vec::new(), window: Moments::default(), since_test: 0 }
    }

    /// The length, mean and variance of the current window.
    #[inline]
    pub fn window(&self) -> Moments {
        self.window
    }

    #[inline]
    fn insert(&mut self, value: f64) {
        self.window.add(value);
        let mut bucket = Moments::of(value);
        for level in &mut self.levels {
            let Some(merged) = level.push(bucket) else { return };
            bucket = merged;
        }
        self.add_level(bucket);
    }

    #[cold]
    fn add_level(&mut self, bucket: Moments) {
        if self.levels.len() == SIZES {
            return self.recount();
        }
        self.levels.reserve_exact(1);
        self.levels.push(Level { oldest: 0, len: 1, ring: [bucket; BUCKETS_PER_SIZE] });
    }

    /// Whether some split of the window has means too far apart for chance.
    fn has_cut(&self) -> bool {
        let length = self.window.weight();
        let sum = self.window.sum();
        if length <= 2.0 * SHORTEST_SIDE {
            return false;
        }
        let surprise = libm::log(2.0 * libm::log(length) / self.settings.delta);
        let spread = 2.0 * self.window.variance() * surprise;
        let (mut old_length, mut old_sum) = (0.0, 0.0);
        self.levels.iter().rev().any(|level| {
            level.buckets().any(|bucket| {
                old_length += bucket.weight();
                old_sum += bucket.sum();
                let new_length = length - old_length;
                // The test below with a lower bound, multiplied out: it spares most splits four divisions.
                let imbalance = old_sum * length - sum * old_length;
                if imbalance * imbalance <= 0.99 * spread * length * old_length * new_length
                    || old_length.min(new_length) <= SHORTEST_SIDE
                {
                    return false;
                }
                let gap = (old_sum / old_length - (sum - old_sum) / new_length).abs();
                let rarity = 1.0 / (old_length - SHORTEST_SIDE + 1.0)
                    + 1.0 / (new_length - SHORTEST_SIDE + 1.0);
                let excess = gap - 2.0 / 3.0 * surprise * rarity;
                excess > 0.0 && excess * excess > spread * rarity
            })
        })
    }

    fn drop_oldest(&mut self) {
        if let Some(oldest) = self.levels.last_mut() {
            oldest.pop();
        }
        self.levels.pop_if(|level| level.len == 0);
        self.recount();
    }

    /// Sums the buckets again, because subtracting one would let rounding errors build up.
    fn recount(&mut self) {
        self.window = Moments::default();
        for bucket in self.levels.iter().rev().flat_map(Level::buckets) {
            self.window.merge(bucket);
        }
    }

    fn shrink(&mut self) -> Signal {
        let before = self.window;
        while self.has_cut() {
            self.drop_oldest();
        }
        match (self.window == before, self.window.mean() > before.mean()) {
            (true, _) => Signal::Stable,
            (false, true) => Signal::RISE,
            (false, false) => Signal::FALL,
        }
    }

    fn restore(&mut self) -> Result<()> {
        self.settings.validate()?;
        // Trees budget by this detector's size, so it must be the same after a load.
        self.levels.shrink_to_fit();
        let sound = self.levels.len() <= SIZES && self.since_test < self.settings.every;
        check_state(sound, "ADWIN's window is impossible")
    }
}

impl Detector for Adwin {
    fn mean(&self) -> Option<f64> {
        (self.window.weight() > 0.0).then(|| self.window.mean())
    }

    #[inline]
    fn update(&mut self, value: f64) -> Result<Signal> {
        if !is_present(value)? {
            return Ok(Signal::Stable);
        }
        self.insert(value);
        self.since_test += 1;
        if self.since_test < self.settings.every {
            return Ok(Signal::Stable);
        }
        self.since_test = 0;
        let signal = self.shrink();
        if signal.is_drift() {
            self.levels.shrink_to_fit();
        }
        Ok(signal)
    }

    fn reset(&mut self) {
        *self = Self::fresh(self.settings.clone());
    }

    #[inline]
    fn memory_bytes(&self) -> usize {
        size_of::<Self>() + heap_bytes(&self.levels)
    }

    fn memory_limit(&self, _block: usize) -> usize {
        size_of::<Self>() + SIZES * size_of::<Level>()
    }
}
