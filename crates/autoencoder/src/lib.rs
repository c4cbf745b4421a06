//! A denoising autoencoder whose one hidden layer also feeds a softmax classifier, and sizes itself.
//!
//! Unlabelled rows train it to reconstruct. Labelled rows also train the classifier, and decide the
//! size: a node is added when the classifier's bias rises, and removed when its variance does. It
//! takes complete, standardised rows.
//!
//! ```
//! use autoencoder::{Autoencoder, AutoencoderSettings};
//!
//! let mut network = Autoencoder::new(AutoencoderSettings::default(), 2, 1)?;
//! for row in 0..400 {
//!     let side = f64::from(row % 2) * 2.0 - 1.0;
//!     network.learn_unlabelled(&[side, -side])?;
//!     network.learn_labelled(0, &[side, -side], (row % 2) as usize, 1.0)?;
//! }
//! let mut code = Vec::new();
//! network.encode(&[1.0, -1.0], &mut code)?;
//! assert_eq!(code.len(), network.n_nodes());
//!
//! let mut probabilities = [0.0; 2];
//! network.classify(&code, &mut probabilities);
//! assert!(probabilities[1] > 0.9);
//! # Ok::<(), autoencoder::Error>(())
//! ```

mod layer;
mod model;
mod network;
mod profile;
mod settings;
mod sizing;

pub use model::Autoencoder;
pub use settings::AutoencoderSettings;
/// The traits, rows and errors that every driftlearn crate shares.
#[doc(no_inline)]
pub use stream;
pub use stream::{Error, Result};
