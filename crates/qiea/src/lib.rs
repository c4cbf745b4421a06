//! Quantum-inspired evolutionary optimisers, which minimise any function of bits and reals.
//!
//! A [`Space`] says what the genes are. An [`Optimiser`] starts a seeded [`Search`] in it:
//! [`Mixed`] is QIEA-BR, and QIEA-R where there are no bits; [`Binary`] is QIEA-B.
//!
//! ```
//! use qiea::{Mixed, Optimiser, Search, Space};
//!
//! let mut space = Space::new();
//! space.add_reals(2, -5.0..=5.0, None)?;
//! let mut search = Mixed::default().start(&space, &[], 3000, 1)?;
//! let (best, loss) = search.minimise(|x| (x.reals[0] - 1.0).powi(2) + x.reals[1].powi(2))?;
//! assert!(loss < 1e-9 && (best.reals[0] - 1.0).abs() < 1e-4);
//! # Ok::<(), qiea::Error>(())
//! ```
//!
//! To evaluate a generation in parallel, or to stop early, call [`Search::ask`] and [`Search::tell`]
//! yourself, as the `sensor_mast` example does.

mod binary;
mod mixed;
mod population;
mod qubit;
mod search;
mod space;

pub use binary::{Binary, BinarySearch};
pub use mixed::{Mixed, MixedSearch};
pub use population::{Individual, Population};
pub use search::{Optimiser, Search};
pub use space::Space;
/// The traits, rows and errors that every driftlearn crate shares.
#[doc(no_inline)]
pub use stream;
pub use stream::{Error, Result};
