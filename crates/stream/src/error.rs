//! The error that learners, stages and detectors share.

use crate::{MAX_CLASSES, MAX_MAGNITUDE};

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call was refused. A model that returns one is as it was before the call.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is outside its range.
    #[error("`{name}` must be {expected}, got {value}")]
    InvalidSetting {
        /// The setting's name.
        name: &'static str,
        /// What it may be.
        expected: String,
        /// What it was.
        value: String,
    },
    /// A row has another width than the model was built for.
    #[error("a row must have {expected} values, got {found}")]
    WrongWidth {
        /// The model's width.
        expected: usize,
        /// The row's width.
        found: usize,
    },
    /// A value is infinite or larger in magnitude than [`MAX_MAGNITUDE`].
    #[error("feature {feature} is {value:e}; values must lie within ±{MAX_MAGNITUDE:e}")]
    TooLarge {
        /// The value's position in the row, from 0.
        feature: usize,
        /// The value.
        value: f64,
    },
    /// A model that needs every value was given a missing one.
    #[error(
        "feature {feature} is missing, and all are needed; before a model, `prep::Dense` fills gaps"
    )]
    MissingValue {
        /// The value's position in the row, from 0.
        feature: usize,
    },
    /// A model that takes only numbers was built for a nominal feature.
    #[error("feature {feature} is nominal; put `prep::Dense` before this model to encode it")]
    NominalFeature {
        /// The feature's position in the row, from 0.
        feature: usize,
    },
    /// A nominal feature holds something other than a category code.
    #[error("feature {feature} is nominal and must be a whole number from 0, got {value}")]
    InvalidCategory {
        /// The value's position in the row, from 0.
        feature: usize,
        /// The value.
        value: f64,
    },
    /// A class is not below [`MAX_CLASSES`].
    #[error("classes are numbered from 0 and must be below {MAX_CLASSES}, got {class}")]
    InvalidClass {
        /// The class.
        class: usize,
    },
    /// A single input, such as a row weight or a detector's value, is outside its range.
    #[error("{what} must be {expected}, got {value}")]
    InvalidValue {
        /// What the value stands for.
        what: &'static str,
        /// What it may be.
        expected: &'static str,
        /// What it was.
        value: f64,
    },
    /// A row has a weight other than 0 or 1, and the model [takes none](crate::Classifier::takes_weights).
    #[error("this model cannot take row weights")]
    Unweighted,
    /// A block has more or fewer labels than rows.
    #[error("{rows} rows came with {labels} labels")]
    LengthMismatch {
        /// The number of rows.
        rows: usize,
        /// The number of labels.
        labels: usize,
    },
    /// The model cannot be made to fit its byte budget.
    #[error("the model needs {needed} bytes, but its memory budget is {budget} bytes")]
    OverBudget {
        /// The least that would do.
        needed: usize,
        /// What it was given.
        budget: usize,
    },
    /// Stored state contradicts itself.
    #[error("the stored state is damaged: {0}")]
    InvalidState(&'static str),
    /// A [`Source`](crate::Source) could not deliver a row.
    #[error(transparent)]
    Source(Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    /// An [`Error::InvalidSetting`], for a rule that a plain range cannot express.
    pub fn setting(name: &'static str, expected: impl ToString, value: impl ToString) -> Self {
        Self::InvalidSetting { name, expected: expected.to_string(), value: value.to_string() }
    }

    /// Makes a part's refusal of its budget that of a whole, which has `own_bytes` beside the part.
    #[must_use]
    pub fn beside(self, own_bytes: usize, budget: usize) -> Self {
        match self {
            Self::OverBudget { needed, .. } => {
                Self::OverBudget { needed: needed.saturating_add(own_bytes), budget }
            }
            other => other,
        }
    }
}
