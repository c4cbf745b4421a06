//! Some recent rows, whose columns stand in for a row's own.

use columns::Row;
use serde::{Deserialize, Serialize};
use stream::{Result, Token, check_state, check_tokens, check_values, packed};

const MOST_ROWS: usize = 32;

/// One row in so many is kept, once there have been enough. It is a prime, so as to fall into no cycle.
const LONGEST_STEP: u64 = 67;

/// A row with more features and tokens than these is not kept, and gaps stand in for it.
const MOST_VALUES: usize = 4096;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Donor {
    #[serde(with = "packed")]
    pub(crate) x: Vec<f64>,
    #[serde(with = "packed")]
    pub(crate) tokens: Vec<Token>,
    #[serde(with = "packed")]
    pub(crate) token_columns: Vec<u32>,
}

stream::stored! {
    /// 32 rows from about the last two thousand.
    #[derive(Clone, Debug, Default)]
    #[serde(deny_unknown_fields)]
    pub struct Background {
        pub(crate) donors: Vec<Donor>,
        /// The place of the next.
        next: usize,
        rows: u64,
    }
}

impl Background {
    /// Takes the stream's next row, and may keep it.
    #[inline]
    pub fn offer(&mut self, row: &Row) {
        let step = (self.rows / MOST_ROWS as u64).clamp(1, LONGEST_STEP);
        self.rows = self.rows.wrapping_add(1);
        if self.rows.is_multiple_of(step) {
            self.keep(row);
        }
    }

    fn keep(&mut self, row: &Row) {
        let features = row.features();
        if !(1..=MOST_VALUES).contains(&(features.x.len() + features.tokens.len())) {
            return;
        }
        if self.next == self.donors.len() {
            self.donors.push(Donor::default());
        }
        let donor = &mut self.donors[self.next];
        features.x.clone_into(&mut donor.x);
        features.tokens.clone_into(&mut donor.tokens);
        row.token_columns().clone_into(&mut donor.token_columns);
        self.next = (self.next + 1) % MOST_ROWS;
    }

    fn restore(&mut self) -> Result<()> {
        for donor in &self.donors {
            check_values(&donor.x, donor.x.len())?;
            check_tokens(&donor.tokens)?;
        }
        let is_sound = self.next <= self.donors.len()
            && self.donors.iter().all(|donor| donor.tokens.len() == donor.token_columns.len());
        check_state(is_sound, "the rows that are kept for reasons are impossible")
    }
}
