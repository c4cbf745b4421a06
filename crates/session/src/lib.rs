//! A model on a stream that outlasts any one input or process.
//!
//! A [`Session`] is all that a checkpoint holds, and [`Session::process`] is the one way by which records
//! reach its model. A [`Run`] takes it through one file or pipe, writes the predictions and saves it, so
//! that a run which is killed can be taken up with nothing lost or repeated. [`Session::admit`] tells by
//! an input's content whether it is new, learned, or to be taken up.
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
//! assert_eq!(session.summary().scores.accuracy(), Some(0.5));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod admission;
mod asked;
mod asking;
mod classes;
mod cut_row;
mod error;
mod examination;
mod explaining;
mod feeding;
mod inputs;
mod intake;
mod kept_rows;
mod keyed;
mod last_row;
mod ledger;
mod output;
mod overlap;
mod policy;
mod predicting;
mod predictions;
mod process;
mod progress;
mod recorder;
mod refitting;
mod refusal;
mod rehearsal;
mod run;
mod running;
mod screening;
mod selection;
mod state;
mod stored_task;
mod terms;
mod vetting;
mod warnings;
mod watched;
mod watching;
mod weight_unit;

pub use admission::Admission;
pub use asking::Place;
#[doc(no_inline)]
pub use columns;
pub use error::{Error, Result};
pub use examination::Finding;
pub use intake::{Intake, Records, Reply, Sink};
pub use keyed::residents::Codec;
pub use keyed::store::KeyStore;
pub use ledger::{LearnedInput, MOST_INPUTS};
pub use output::Output;
pub use policy::{Policy, parse_span};
pub use predictions::{PredictionColumns, PredictionFormat, PredictionsWriter};
pub use refusal::Refusal;
pub use run::{Ending, Event, LabelFilter, Run};
pub use running::{Next, next_records};
pub use state::{Session, Spec};
pub use stored_task::StoredTask;
/// The traits, rows and errors that every driftlearn crate shares.
#[doc(no_inline)]
pub use stream;
pub use terms::{Start, Terms};
pub use vetting::Identity;
