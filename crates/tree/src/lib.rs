//! Decision trees that grow from a stream.
//!
//! A [`HoeffdingTree`] splits a leaf once enough rows show which split is best. An [`AdaptiveTree`]
//! also watches the error at every node, and replaces subtrees that drift has made stale. A
//! [`RegressionTree`] predicts a number.
//!
//! All take nominal features and missing values as they are. A split asks whether a number is at
//! most a threshold, or whether a category is a given one. A row that lacks the value goes the way
//! that most rows went when the split was made.
//!
//! ```
//! use tree::stream::{Build, Classifier, Context};
//! use tree::HoeffdingTreeSettings;
//!
//! let mut tree = HoeffdingTreeSettings::default().build(&Context::numeric(2))?;
//! for row in 0..1000 {
//!     let x = [f64::from(row % 10), f64::from(row % 7)];
//!     tree.learn_one(&x, usize::from(x[0] > 4.0))?;
//! }
//! assert_eq!(tree.predict_one(&[8.0, f64::NAN])?, Some(1));
//! assert_eq!(tree.n_nodes(), 3);
//! # Ok::<(), tree::stream::Error>(())
//! ```

mod adaptive;
mod budget;
mod evidence;
mod explain;
mod hoeffding;
mod leaf;
mod nodes;
mod regression;
mod settings;
mod split;

pub use adaptive::{AdaptiveTree, AdaptiveTreeSettings};
pub use hoeffding::HoeffdingTree;
pub use regression::RegressionTree;
pub use settings::{HoeffdingTreeSettings, LeafRule};
/// The traits, rows and errors that every driftlearn crate shares.
#[doc(no_inline)]
pub use stream;
