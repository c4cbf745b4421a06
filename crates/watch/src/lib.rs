//! Watching each column of a stream for a change that matters.
//!
//! Numbers are watched by their ranks, so that neither unit nor tails count; categories by their shares; and
//! every column by its share of gaps. The latest rows are held against how much such stretches have differed
//! before, so a column that wanders or has a cycle must do more to raise an alarm.
//!
//! ```
//! use watch::{Kind, TableWatch, Value};
//!
//! let mut watch = TableWatch::default();
//! let milliseconds = |row: u32| f64::from(10 + row * 7 % 5) * if row < 2000 { 1.0 } else { 2.0 };
//! let mut changes = (0..4000).filter_map(|row| watch.update(0, Value::Number(milliseconds(row))));
//! let change = changes.next().unwrap();
//! assert_eq!((change.kind, change.before, change.after), (Kind::Level, 12.0, 24.0));
//! assert!(changes.next().is_none());
//! ```

mod block;
mod change;
mod column;
mod probe;
mod ranks;
mod series;
mod steps;
mod table;

pub use change::{Alarm, Change, Kind};
pub use column::Value;
pub use ranks::Ranks;
/// The traits, rows and errors that every driftlearn crate shares.
#[doc(no_inline)]
pub use stream;
pub use table::TableWatch;
