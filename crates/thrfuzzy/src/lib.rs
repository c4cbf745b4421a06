//! THRFuzzy, after Nalavade and Murugan (2017): a classifier that is a short list of fuzzy rules.
//!
//! It learns a chunk of rows at a time. Clusters of each class propose rules, a window of recent rows
//! weighs them, and each stays until it is useless or a rival is clearly better. It needs no scaling, and takes
//! nominal features and missing values as they are.
//!
//! ```
//! use thrfuzzy::stream::{Build, Classifier, Context, Feature, Schema};
//! use thrfuzzy::ThrFuzzySettings;
//!
//! let mut schema = Schema::new(vec![Feature::numeric("humidity")], "day");
//! schema.classes = vec!["dry".into(), "rain".into()];
//! let mut model = ThrFuzzySettings::default().terms(3).build(&Context::new(&schema))?;
//! for humidity in (0..1000).map(|row| row * 37 % 100) {
//!     model.learn_one(&[f64::from(humidity)], usize::from(humidity > 70))?;
//! }
//! let fired = model.explain_row(&schema, &[95.0])?.expect("it has rules");
//! assert!(fired.to_string().starts_with("IF humidity is high (above 70"), "{fired}");
//! # Ok::<(), thrfuzzy::stream::Error>(())
//! ```
//!
//! [`ThrFuzzySettings::with_parts`] takes any [`drift::Detector`] and any [`fuzzy::Clusterer`].

mod candidates;
mod classifier;
mod learner;
mod revision;
mod settings;
mod thinning;

pub use classifier::ThrFuzzy;
pub use settings::{ThrFuzzyBlueprint, ThrFuzzySettings, Update};
/// The traits, rows and errors that every driftlearn crate shares.
#[doc(no_inline)]
pub use stream;
