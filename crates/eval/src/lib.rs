//! Honest scores for stream learners: every row is predicted before its label is learned.
//!
//! A [`Protocol`] says when rows are scored and when their labels arrive. [`evaluate`] runs one over a
//! whole source; an [`Evaluator`] takes rows as they come and hands out each prediction. A
//! [`Comparison`] does so for several models, and says which really differ. For a number,
//! start from [`Evaluator::for_task`].
//!
//! ```
//! use eval::stream::{Batch, Classifier, Prediction, Result, Schema, Table};
//! use eval::{Protocol, evaluate};
//!
//! /// Expects the class that it saw last.
//! struct Echo([f64; 2]);
//!
//! impl Classifier for Echo {
//!     fn learn_one(&mut self, _x: &[f64], class: usize) -> Result<()> {
//!         self.0 = if class == 0 { [1.0, 0.0] } else { [0.0, 1.0] };
//!         Ok(())
//!     }
//!     fn predict_into(&self, _x: &[f64], out: &mut Prediction) -> Result<()> {
//!         out.set_proportional(&self.0);
//!         Ok(())
//!     }
//!     fn n_classes(&self) -> usize {
//!         2
//!     }
//!     fn memory_bytes(&self) -> usize {
//!         size_of::<Self>()
//!     }
//! }
//!
//! let mut table = Table::new(Schema::numeric(1, 2), Batch::new(1));
//! for class in [0, 0, 0, 1, 1, 1] {
//!     table.batch.push(&[0.0], Some(class))?;
//! }
//! let summary = evaluate(&mut Echo([0.5; 2]), table.source(), &Protocol::default().warmup(2))?;
//! assert_eq!((summary.scored, summary.scores.accuracy()), (4, Some(0.75)));
//! # Ok::<(), eval::stream::Error>(())
//! ```

mod answering;
mod arrival;
mod assumption;
mod chronicle;
mod clock;
mod comparison;
mod estimate;
mod evaluator;
mod flagging;
mod identified;
mod multi_stream;
mod parallel;
mod pooling;
mod protocol;
mod queue;
mod results;
mod scoreboard;
mod staleness;
mod stamp;
mod standings;
mod task;
mod totals;
mod waiting_row;

pub use arrival::{Arrival, LateLabels};
pub use assumption::Assumption;
pub use chronicle::Chronicle;
pub use clock::Span;
pub use comparison::Comparison;
pub use estimate::Estimate;
pub use evaluator::block_rows;
pub use evaluator::{Evaluator, evaluate};
pub use flagging::{FlagRule, Flagger};
#[doc(no_inline)]
pub use metrics::Metric;
pub use multi_stream::{MultiStreamEvaluator, gaussian_split};
pub use pooling::Counts;
pub use protocol::{Holdout, Protocol};
pub use results::{Answer, Summary};
pub use stamp::Stamp;
pub use standings::{Difference, Standing, Standings};
/// The traits, rows and errors that every driftlearn crate shares.
#[doc(no_inline)]
pub use stream;
pub use task::{Circumstances, ScoredTask};
pub use totals::{Flags, Totals};
