//! Synthetic streams, with noise and with drift between any two concepts.
//!
//! A [`Concept`] draws labelled rows. [`Noisy`] and [`Drifting`] make concepts of concepts, and a
//! [`Generator`] turns one into an endless, seeded [`Source`](stream::Source).
//!
//! ```
//! use generators::stream::Source;
//! use generators::{Drifting, Generator, Noisy, Sea, SeaSettings, Transition};
//!
//! let before = Sea::new(SeaSettings::default())?;
//! let after = Sea::new(SeaSettings::default().threshold(12.0))?;
//! let drifting = Drifting::new(before, after, Transition::default().at(500).width(100))?;
//! let mut source = Generator::new(Noisy::new(drifting, 0.1)?, 1);
//! assert_eq!(source.next_row()?.map(|row| row.x.len()), Some(3));
//! # Ok::<(), generators::stream::Error>(())
//! ```

mod agrawal;
mod concept;
mod demand;
mod drifting;
mod friedman;
mod hyperplane;
mod jumps;
mod led;
mod minku;
mod noisy;
mod orders;
mod rbf;
mod regions;
mod scenario;
mod sea;
mod stagger;
mod travelling;
mod undersampled;

pub use agrawal::{Agrawal, AgrawalSettings};
pub use concept::{Concept, Generator};
pub use demand::{Demand, DemandSettings};
pub use drifting::{Drifting, Transition};
pub use friedman::{Friedman, FriedmanSettings};
pub use hyperplane::{Hyperplane, HyperplaneSettings};
pub use jumps::{Jumps, JumpsSettings};
pub use led::{Led, LedSettings};
pub use minku::{CircleSettings, LineSettings, Minku, SineHSettings, SineVSettings};
pub use noisy::Noisy;
pub use orders::{Orders, OrdersSettings};
pub use rbf::{Rbf, RbfSettings};
pub use regions::{Regions, RegionsSettings};
pub use scenario::{Scenario, ScenarioKind, ScenarioSettings};
pub use sea::{Sea, SeaSettings};
pub use stagger::{Stagger, StaggerSettings};
/// The traits, rows and errors that every driftlearn crate shares.
#[doc(no_inline)]
pub use stream;
pub use travelling::{Blobs, BlobsSettings, Turning, TurningSettings};
pub use undersampled::{Undersampled, Undersampler, Undersampling};

/// The most features that a generator makes.
const MAX_FEATURES: usize = 10_000;
