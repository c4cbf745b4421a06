//! Streams from CSV, ARFF and JSON Lines, plain or gzip, out of a file or a pipe, in constant memory.
//!
//! The format, the separator and the type of each column are taken from the start of the input, and
//! [`ReadOptions`] overrides them. Text labels and categories are numbered as they appear.
//!
//! ```
//! use sources::stream::Source;
//! use sources::{ReadOptions, Reader};
//!
//! let text = "wind;sky;rain\n3,5;clear;no\n;grey;yes\n";
//! let mut reader = Reader::new(text.as_bytes(), "weather.csv", &ReadOptions::default())?;
//! assert_eq!(reader.next_row()?.map(|row| row.x), Some(&[3.5, 0.0][..]));
//! assert_eq!(reader.next_row()?.and_then(|row| row.class), Some(1));
//! assert_eq!(reader.schema().classes, ["no", "yes"]);
//! # Ok::<(), sources::stream::Error>(())
//! ```

mod arff;
mod cell;
mod columns;
mod delimited;
mod dictionary;
mod error;
mod field;
mod interrupt;
mod json;
mod layout;
mod lines;
mod opened;
mod options;
mod reader;
mod record;
mod side_by_side;
mod writer;

pub use columns::MAX_COLUMNS;
pub use dictionary::MAX_NAME_BYTES;
pub use error::{Fault, ReadError};
pub use interrupt::Interruptible;
pub use layout::Layout;
pub use lines::{MAX_LINE_BYTES, Position};
pub use options::{Decimal, ReadOptions};
pub use reader::Reader;
pub use side_by_side::{SideBySide, StreamBatches};
/// The traits, rows and errors that every driftlearn crate shares.
#[doc(no_inline)]
pub use stream;
pub use writer::write_csv;
#[doc(hidden)]
pub use {
    reader::Next,
    writer::{io_error, spreadsheet_safe},
};
