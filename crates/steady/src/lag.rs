//! The labels that are still news.

use std::collections::VecDeque;

use stream::{Features, Result, Token, check_state, check_tokens, heap_bytes, packed};

use crate::belief::MOST_WEIGHT;

/// A label is news for one part in so many of the rows so far, and for no more than so many rows.
const PARTS_OF_STREAM: u64 = 32;
const MOST_ROWS: u64 = 256;
/// The mean delay is that of about so many labels.
const DELAYS_REMEMBERED: u64 = 1024;

/// A labelled row that waits until it is old enough to be learned.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct HeldRow {
    #[serde(with = "packed")]
    pub(crate) x: Vec<f64>,
    #[serde(with = "packed")]
    pub(crate) tokens: Vec<Token>,
    #[serde(with = "packed")]
    pub(crate) memo: Vec<f64>,
    /// For a class, its number.
    pub(crate) target: f64,
    pub(crate) weight: f64,
}

impl HeldRow {
    /// Makes it another row, in the memory that it has. The memo stays.
    #[inline]
    pub(crate) fn refill(&mut self, features: Features<'_>, target: f64, weight: f64) {
        features.x.clone_into(&mut self.x);
        features.tokens.clone_into(&mut self.tokens);
        self.target = target;
        self.weight = weight.min(MOST_WEIGHT);
    }

    pub(crate) fn is_sound(&self) -> bool {
        self.weight > 0.0 && self.weight <= MOST_WEIGHT && check_tokens(&self.tokens).is_ok()
    }

    fn bytes(&self) -> usize {
        size_of::<Self>()
            + size_of_val(&self.x[..])
            + size_of_val(&self.tokens[..])
            + size_of_val(&self.memo[..])
    }

    fn heap_bytes(&self) -> usize {
        heap_bytes(&self.x) + heap_bytes(&self.tokens) + heap_bytes(&self.memo)
    }
}

stream::stored! {
    #[derive(Clone, Debug)]
    #[serde(deny_unknown_fields)]
    pub(crate) struct Lag {
        budget: usize,
        pub(crate) held: VecDeque<HeldRow>,
        /// All that have come.
        pub(crate) rows: u64,
        /// How late the labels have lately come, in rows.
        mean_delay: f64,
    }
    transient {
        bytes: usize,
        /// A spent row, kept for its allocations.
        pub(crate) spare: HeldRow,
    }
}

impl Lag {
    /// Its vectors may have as much room to spare as they use, so it fills half of its bytes.
    pub(crate) fn within(bytes: usize) -> Self {
        let spare = HeldRow::default();
        Self { budget: bytes / 2, held: VecDeque::new(), rows: 0, mean_delay: 0.0, bytes: 0, spare }
    }

    #[inline]
    pub(crate) fn push(&mut self, held_row: HeldRow, delay: u64) {
        self.rows += 1;
        self.mean_delay +=
            (delay as f64 - self.mean_delay) / self.rows.min(DELAYS_REMEMBERED) as f64;
        self.bytes += held_row.bytes();
        self.held.push_back(held_row);
    }

    /// Takes out the oldest if it is due. Labels that come late have waited already: those of a block,
    /// for up to twice their mean delay.
    #[inline]
    pub(crate) fn take_due(&mut self) -> Option<HeldRow> {
        let wanted = (self.rows / PARTS_OF_STREAM).min(MOST_ROWS) as f64 - 2.0 * self.mean_delay;
        let is_due = self.held.len() as f64 > wanted || self.bytes > self.budget;
        let held_row = self.held.pop_front_if(|_| is_due)?;
        self.bytes -= held_row.bytes();
        Some(held_row)
    }

    /// The rows that have been taken out.
    #[inline]
    pub(crate) fn rows_taken(&self) -> u64 {
        self.rows.saturating_sub(self.held.len() as u64)
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        let held = self.held.iter().chain([&self.spare]).map(HeldRow::heap_bytes);
        self.held.capacity() * size_of::<HeldRow>() + held.sum::<usize>()
    }

    fn restore(&mut self) -> Result<()> {
        self.bytes = self.held.iter().map(HeldRow::bytes).sum();
        let is_sound = self.rows < u64::MAX / 2 && (0.0..1e20).contains(&self.mean_delay);
        check_state(is_sound, "the newest labels are miscounted")
    }
}
