//! From the cells of a raw table to a model's features.
//!
//! One [`Layout`] reads a stream's records, whether they are lines of a file, dicts or the rows of a
//! frame. It tells each column's [`Kind`] from its values as they come, so a live pipe is read as a file
//! is, and a column may first appear at any row. [`Layout::encode`] changes nothing, and is all that
//! predicting needs; [`Layout::observe`] then learns from the record.
//!
//! ```
//! use columns::{ColumnOptions, Header, Kind, Layout, Row};
//!
//! let mut layout = Layout::empty(Some("fraud"));
//! let mut binding = layout.open(&Header::keyed("orders"), &ColumnOptions::default())?;
//! let record = [("amount", "$1,738.85"), ("placed", "2024-03-05 14:30"), ("fraud", "no")];
//! let mut row = Row::default();
//! layout.encode(&mut binding, (&record, &[]), &mut row)?;
//! layout.observe(&mut binding, &record, &mut row);
//! // The amount, and the hour, weekday, day and month.
//! assert_eq!(row.features().x, [1738.85, 14.5, 1.0, 5.0, 3.0]);
//! assert!(layout.names_of(Kind::Time).eq(["placed"]));
//! # Ok::<(), columns::ReadError>(())
//! ```

mod binding;
mod caching;
mod classes;
mod column;
mod content;
mod dictionary;
mod encode;
mod evidence;
mod feature;
mod flaws;
mod header;
mod key;
mod label;
mod layout;
mod lookup;
mod notice;
mod observe;
mod opening;
mod options;
mod quantity;
mod reading;
mod record;
mod row;
mod settle;
mod sightings;
mod stamps;
mod survey;
mod target_survey;
mod text;
mod tokens;
mod value;
mod writing;

pub use binding::Binding;
pub use content::ContentHasher;
pub use dictionary::MAX_NAME_BYTES;
pub use encode::ROWS_AHEAD;
pub use evidence::Kind;
pub use feature::WantedFeature;
pub use header::{Declared, Field, Header, MAX_COLUMNS};
pub use layout::Layout;
pub use lookup::Content;
pub use notice::{Advice, Fault, Notice, ReadError};
pub use options::ColumnOptions;
pub use record::{Cell, Key, Record};
pub use row::Row;
/// The traits, rows and errors that every driftlearn crate shares.
#[doc(no_inline)]
pub use stream;
pub use survey::Survey;
pub use target_survey::{TargetKind, TargetSurvey};
pub use text::spelling::{DateOrder, Decimal};
pub use text::words::words_of;
#[doc(hidden)]
pub use {
    label::{class_of_yes, doubt_label},
    layout::BUDGET_PARTS,
    notice::{listed, printable, quoted, utf8},
    settle::EARLY_ROWS,
    text::{gap::is_gap, hash::without_zero_fraction, number::is_number, time::is_time},
};
