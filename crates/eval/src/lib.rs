//! Honest scores for stream classifiers: every row is predicted before its label is learned.
//!
//! A [`Protocol`] says when rows are scored and when their labels arrive. [`evaluate`] runs one over a
//! whole source; an [`Evaluator`] takes rows as they come and hands out each prediction. A
//! [`Comparison`] does so for several models, and says which really differ.
//!
//! ```
//! use baseline::NoChangeSettings;
//! use eval::{Protocol, evaluate};
//! use stream::{Batch, Build, Context, Schema, Table};
//!
//! let mut table = Table::new(Schema::numeric(1, 2), Batch::new(1));
//! for class in [0, 0, 0, 1, 1, 1] {
//!     table.batch.push(&[0.0], Some(class))?;
//! }
//! let mut model = NoChangeSettings::default().build(&Context::new(&table.schema))?;
//! let summary = evaluate(&mut model, table.source(), &Protocol::default().warmup(2))?;
//! assert_eq!((summary.scored, summary.scores.accuracy()), (4, Some(0.75)));
//! # Ok::<(), stream::Error>(())
//! ```

mod chronicle;
mod comparison;
mod driver;
mod evaluator;
mod held;
mod multi_stream;
mod protocol;
mod referee;
mod results;
mod standings;

pub use chronicle::Chronicle;
pub use comparison::Comparison;
pub use evaluator::{Evaluator, evaluate};
pub use held::LateLabels;
pub use multi_stream::{MultiStreamEvaluator, gaussian_split};
pub use protocol::{Holdout, Protocol};
pub use results::{Answer, Summary};
pub use standings::{Difference, Standing, Standings};
