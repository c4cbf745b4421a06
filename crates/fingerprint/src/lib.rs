//! Knowing a table again by its rows, whole or in part.
//!
//! A [`Fingerprint`] takes a hash for each row, and keeps about 3 kB however many there are. Its
//! [`Prefix`] tells exactly whether another table starts with the same rows. A [`Comparison`] finds
//! tables that share rows in any other way, and does not mistake rows that are equal by chance for that.
//!
//! ```
//! use fingerprint::{Comparison, Fingerprint};
//!
//! let hash = |row: u64| row.wrapping_mul(0x9e37_79b9_7f4a_7c15);
//! let mut last_week = Fingerprint::default();
//! (0..700).for_each(|row| last_week.add(hash(row)));
//!
//! let mut comparison = Comparison::new([&last_week]);
//! (700..800).for_each(|row| comparison.add(hash(row)));
//! assert!(comparison.overlaps().is_empty());
//! (100..700).for_each(|row| comparison.add(hash(row)));
//! assert_eq!(comparison.overlaps()[0].table, 0);
//! ```

mod comparison;
mod fingerprint;
mod prefix;
mod runs;
mod sample;

pub use comparison::{Comparison, Overlap};
pub use fingerprint::{Fingerprint, OPENING_ROWS};
pub use prefix::Prefix;
