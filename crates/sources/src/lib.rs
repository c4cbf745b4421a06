//! Records from CSV, ARFF and JSON Lines, plain or gzip, out of a file or a pipe, in constant memory.
//! The features `parquet` and `zstd` add those.
//!
//! An [`Input`] only parses: it finds the format, the separator and the header, and gives records of
//! text. A [`Reader`] joins one to a [`Layout`], for a program that wants rows of numbers of one width.
//! [`ReadOptions`] overrides what either would infer.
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
mod binary;
mod delimited;
mod input;
mod interrupt;
mod json;
mod labels;
mod lines;
mod options;
mod packing;
#[cfg(feature = "parquet")]
mod parquet;
mod parser;
mod reader;
mod record;
mod side_by_side;
mod spreadsheet;
mod writer;

pub use binary::is_parquet;
#[doc(no_inline)]
pub use columns::{
    self, DateOrder, Decimal, Fault, Layout, MAX_COLUMNS, MAX_NAME_BYTES, Notice, ReadError,
};
pub use input::Input;
pub use interrupt::Interruptible;
pub use json::JsonRows;
pub use lines::{MAX_LINE_BYTES, Position};
pub use options::ReadOptions;
pub use reader::Reader;
pub use record::TextRecord;
pub use side_by_side::{SideBySide, StreamBatches};
/// The traits, rows and errors that every driftlearn crate shares.
#[doc(no_inline)]
pub use stream;
pub use writer::{Spelling, write_csv, write_spelled_csv};
#[doc(hidden)]
pub use {reader::Next, spreadsheet::spreadsheet_safe, writer::io_error};
