//! Arrow's typed columns as the cells that a file would have, for Parquet and for Python's frames.
//!
//! A time is spelled as on the clock of its zone. A nested value is named by its path, as in `gps.lat` or
//! `wheels.0`.
//!
//! ```
//! use std::sync::Arc;
//!
//! use frames::arrow_array::{ArrayRef, Date32Array, RecordBatch};
//! use frames::columns::Cell;
//! use frames::{Frame, WholeNumbers};
//!
//! let days: ArrayRef = Arc::new(Date32Array::from(vec![Some(20_000), None]));
//! let batch = RecordBatch::try_from_iter([("day", days)])?;
//! let mut frame = Frame::new(&batch.schema(), WholeNumbers::AsNumbers);
//! frame.append(&batch)?;
//! let day = &frame.columns()[0];
//! assert_eq!([day.get(0), day.get(1)], [Cell::from("2024-10-04"), Cell::Missing]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cells;
mod column;
mod frame;
mod nesting;
mod times;
mod values;

pub use cells::{Cells, WholeNumbers};
pub use column::Column;
pub use frame::Frame;
#[doc(no_inline)]
pub use {arrow_array, arrow_schema, columns};
