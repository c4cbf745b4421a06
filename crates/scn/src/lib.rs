//! Stochastic configuration networks, which draw random nodes and keep one only if it explains
//! enough of what is still unexplained.
//!
//! - [`ScnRegressor`] and [`ScnClassifier`] fit a table at once (Wang and Li, 2017).
//! - [`Escn`] learns chunk after chunk, and grows, moves and prunes its nodes (Pratama and Wang, 2019).
//! - [`Fwgrls`] is the recursive least squares inside each of its nodes.
//! - [`Correction`] follows its errors row by row, between the chunks.
//!
//! ```
//! use scn::stream::ndarray::{Array2, array};
//! use scn::{ScnRegressor, ScnSettings};
//!
//! let x = Array2::from_shape_fn((200, 1), |(row, _)| row as f64 / 20.0);
//! let y = x.mapv(f64::sin);
//! let network = ScnRegressor::fit(x.view(), y.view(), &ScnSettings::default(), 1)?;
//! let predicted = network.predict(array![[1.0]].view())?;
//! assert!((predicted[[0, 0]] - 1.0_f64.sin()).abs() < 1e-3);
//! # Ok::<(), scn::Error>(())
//! ```

mod batch;
mod correction;
mod evolving;
mod fwgrls;
mod residual;

pub use batch::{OutputWeights, ScnClassifier, ScnRegressor, ScnSettings};
pub use correction::Correction;
pub use evolving::{Escn, EscnSettings};
pub use fwgrls::Fwgrls;
/// The traits, rows and errors that every driftlearn crate shares.
#[doc(no_inline)]
pub use stream;
pub use stream::{Error, Result};
