//! Which columns matter to a model, and why it gave a row its answer. It works for any model, by asking that
//! about rows in which one column has been swapped for that of another recent row.
//!
//! ```
//! use explain::columns::{ColumnOptions, Header, Layout, Row};
//! use explain::stream::{Features, Prediction};
//! use explain::{Aim, Background, Swapping};
//!
//! let mut layout = Layout::empty(None);
//! let mut binding = layout.open(&Header::keyed("rows"), &ColumnOptions::default())?;
//! let (mut row, mut background) = (Row::default(), Background::default());
//! let records = [[("size", "1"), ("age", "5")], [("size", "9"), ("age", "6")]];
//! for record in &records {
//!     background.offer(&row);
//!     layout.encode(&mut binding, (record, &[]), &mut row)?;
//!     layout.observe(&mut binding, record, &mut row);
//! }
//! let model = |features: Features<'_>, out: &mut Prediction| {
//!     out.set_number(Some(10.0 * features.x[0]));
//!     Ok(())
//! };
//! let mut swapping = Swapping::default();
//! let mut question = swapping.ask(&model, (&layout, &background), &row);
//! let reasons = question.reasons(Aim::Number, 2, |column| records[1][column].1.into())?;
//! assert_eq!(reasons.iter().map(ToString::to_string).collect::<Vec<_>>(), ["size = 9 (+80)"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod background;
mod importance;
mod reasons;
mod swapping;

pub use background::Background;
#[doc(no_inline)]
pub use columns;
pub use importance::{Importance, Shares};
pub use reasons::{Aim, Reason};
/// The traits, rows and errors that every driftlearn crate shares.
#[doc(no_inline)]
pub use stream;
pub use swapping::{Model, Question, Swapping};
