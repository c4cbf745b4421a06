//! A model on a stream that outlasts any one input or process.
//!
//! A [`Session`] is all that a checkpoint holds, and [`Session::process`] is the one way by which records
//! reach its model. A [`Run`] takes it through one file or pipe, writes the predictions and saves it, so
//! that a run which is killed can be taken up with nothing lost or repeated.
//!
//! ```
//! use baseline::NoChangeSettings;
//! use eval::Protocol;
//! use session::stream::{Context, Source};
//! use session::{Run, Session};
//! use sources::{ReadOptions, Reader};
//!
//! let options = ReadOptions::default();
//! let mut monday = Reader::new("wind,rain\n1,no\n7,yes\n".as_bytes(), "monday", &options)?;
//! let (spec, context) = (NoChangeSettings::default(), Context::new(monday.schema()));
//! let mut session = Session::new(spec, &context, monday.layout().clone(), &Protocol::default())?;
//! Run::default().feed(&mut session, &mut monday, |_| {})?;
//!
//! let mut session: Session<NoChangeSettings> = checkpoint::from_bytes(&checkpoint::to_bytes(&session)?)?;
//! session.begin_input(&Protocol::default())?;
//! let mut tuesday = Reader::continuing("Rain;Wind\nyes;8\n".as_bytes(), "tuesday", &options, session.layout())?;
//! Run::default().feed(&mut session, &mut tuesday, |_| {})?;
//! assert_eq!(session.summary().scores.accuracy(), Some(1.0 / 3.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod classes;
mod error;
mod intake;
mod lessons;
mod output;
mod predictions;
mod process;
mod progress;
mod refitting;
mod run;
mod selection;
mod state;

#[doc(no_inline)]
pub use columns;
pub use error::{Error, Result};
pub use intake::{Intake, Records, Reply, Sink};
pub use output::Output;
pub use predictions::{PredictionColumns, PredictionsWriter};
pub use run::{Ending, Event, LabelFilter, Next, Run, next_records};
pub use state::{Session, Spec};
/// The traits, rows and errors that every driftlearn crate shares.
#[doc(no_inline)]
pub use stream;
