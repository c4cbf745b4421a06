//! The features of a layout's rows that a model was built for.

use columns::WantedFeature;
use serde::{Deserialize, Serialize};
use stream::{FeatureKind, Shape};

/// In order of position.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Selection(pub(crate) Vec<WantedFeature>);

impl Selection {
    /// A model needs a feature, so while there is none it gets one that is always missing.
    pub(crate) fn shape(&self) -> Shape {
        let kinds = Vec::from_iter(self.0.iter().map(|feature| feature.kind));
        if kinds.is_empty() { vec![FeatureKind::Numeric] } else { kinds }.into()
    }

    pub(crate) fn width(&self) -> usize {
        self.0.len().max(1)
    }

    /// Whether rows of this width are what the model takes, as they are.
    #[inline]
    pub(crate) fn is_all_of(&self, width: usize) -> bool {
        self.0.len() == width && self.0.last().is_some_and(|last| last.position + 1 == width)
    }

    pub(crate) fn lacks_any_of(&self, other: &Self) -> bool {
        let find = |position| self.0.binary_search_by_key(&position, |own| own.position);
        other.0.iter().any(|feature| find(feature.position).is_err())
    }

    /// Appends the model's values of a row, which may have been encoded before some of them existed.
    #[inline]
    pub(crate) fn append(&self, x: &[f64], out: &mut Vec<f64>) {
        let blank = |feature: &WantedFeature| if feature.is_sparse { 0.0 } else { f64::NAN };
        out.extend(
            self.0.iter().map(|feature| x.get(feature.position).copied().unwrap_or(blank(feature))),
        );
        if self.0.is_empty() {
            out.push(f64::NAN);
        }
    }

    /// The model's values of a row, which are copied into `scratch` only if they must be.
    #[inline]
    pub(crate) fn of<'a>(&self, x: &'a [f64], scratch: &'a mut Vec<f64>) -> &'a [f64] {
        if self.is_all_of(x.len()) {
            return x;
        }
        scratch.clear();
        self.append(x, scratch);
        scratch
    }

    /// The same for a row from before a feature was seen to be sparse, when its zeros were gaps.
    pub(crate) fn of_early_row<'a>(&self, x: &[f64], scratch: &'a mut Vec<f64>) -> &'a [f64] {
        scratch.clear();
        self.append(x, scratch);
        for (value, feature) in scratch.iter_mut().zip(&self.0) {
            if feature.is_sparse && value.is_nan() {
                *value = 0.0;
            }
        }
        scratch
    }
}
