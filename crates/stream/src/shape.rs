//! What a model knows of its input, and the checks that guard it.

use serde::{Deserialize, Serialize};

use crate::{Error, Result, heap_bytes};

/// The largest magnitude that a value may have. Squares of such values, and sums of the squares,
/// are far from overflow.
pub const MAX_MAGNITUDE: f64 = 1e19;

/// Classes are numbered from 0 and stay below this.
pub const MAX_CLASSES: usize = 1000;

/// The most categories of one feature that readers number and that models count.
pub const MAX_CATEGORIES: usize = 10_000;

/// How a feature's values are to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum FeatureKind {
    /// A quantity.
    Numeric,
    /// A category, given as a whole-number code from 0.
    Nominal {
        /// The number of categories, where it is known before the first row.
        declared: Option<usize>,
    },
}

impl FeatureKind {
    /// A nominal feature whose categories are not known in advance.
    pub const NOMINAL: Self = Self::Nominal { declared: None };

    /// Whether values are category codes.
    #[inline]
    pub fn is_nominal(self) -> bool {
        matches!(self, Self::Nominal { .. })
    }
}

/// The kind of each feature in a row: a [`Schema`](crate::Schema) without its names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<FeatureKind>", into = "Vec<FeatureKind>")]
pub struct Shape {
    kinds: Vec<FeatureKind>,
    numeric: Vec<usize>,
    nominal: Vec<usize>,
}

/// The positions of some of a row's features, by kind.
#[derive(Clone, Copy, Debug)]
pub struct Columns<'a> {
    /// Those that are quantities.
    pub numeric: &'a [usize],
    /// Those that are categories.
    pub nominal: &'a [usize],
}

impl Shape {
    /// A row of `width` numbers.
    pub fn numeric(width: usize) -> Self {
        vec![FeatureKind::Numeric; width].into()
    }

    /// The number of features.
    #[inline]
    pub fn width(&self) -> usize {
        self.kinds.len()
    }

    /// The kind of each feature.
    #[inline]
    pub fn kinds(&self) -> &[FeatureKind] {
        &self.kinds
    }

    /// The positions of the numeric features.
    #[inline]
    pub fn numeric_features(&self) -> &[usize] {
        &self.numeric
    }

    /// The positions of the nominal features.
    #[inline]
    pub fn nominal_features(&self) -> &[usize] {
        &self.nominal
    }

    /// The positions of all features, by kind.
    #[inline]
    pub fn columns(&self) -> Columns<'_> {
        Columns { numeric: &self.numeric, nominal: &self.nominal }
    }

    /// The shape of some of the features, in the order given. Panics on one that is not there.
    #[must_use]
    pub fn select(&self, features: &[usize]) -> Self {
        Vec::from_iter(features.iter().map(|&feature| self.kinds[feature])).into()
    }

    /// Refuses what [`check_values`] does, and a nominal value that is no category code.
    #[inline]
    pub fn check(&self, x: &[f64]) -> Result<()> {
        check_values(x, self.width())?;
        for &feature in &self.nominal {
            let value = x[feature];
            if !value.is_nan() && f64::from(value as u32) != value {
                return Err(Error::InvalidCategory { feature, value });
            }
        }
        Ok(())
    }

    /// The bytes held on the heap.
    pub fn heap_bytes(&self) -> usize {
        heap_bytes(&self.kinds) + heap_bytes(&self.numeric) + heap_bytes(&self.nominal)
    }
}

impl From<Vec<FeatureKind>> for Shape {
    fn from(mut kinds: Vec<FeatureKind>) -> Self {
        let (mut nominal, mut numeric): (Vec<_>, Vec<_>) =
            (0..kinds.len()).partition(|&feature| kinds[feature].is_nominal());
        // Budgets are divided by these sizes, so they must not depend on how the list was made.
        kinds.shrink_to_fit();
        numeric.shrink_to_fit();
        nominal.shrink_to_fit();
        Self { kinds, numeric, nominal }
    }
}

impl From<Shape> for Vec<FeatureKind> {
    fn from(shape: Shape) -> Self {
        shape.kinds
    }
}

/// Refuses a row of the wrong width, or with a magnitude above [`MAX_MAGNITUDE`]. NaN passes.
#[inline]
pub fn check_values(x: &[f64], width: usize) -> Result<()> {
    // No early exit, so that the loop vectorises.
    let too_large = x.iter().fold(false, |any, value| any | (value.abs() > MAX_MAGNITUDE));
    if too_large || x.len() != width { Err(diagnose(x, width)) } else { Ok(()) }
}

/// Refuses what [`check_values`] does, and a missing value.
#[inline]
pub fn check_complete(x: &[f64], width: usize) -> Result<()> {
    let usable = x.iter().fold(true, |all, value| all & (value.abs() <= MAX_MAGNITUDE));
    if usable && x.len() == width { Ok(()) } else { Err(diagnose(x, width)) }
}

#[cold]
fn diagnose(x: &[f64], width: usize) -> Error {
    if x.len() != width {
        return Error::WrongWidth { expected: width, found: x.len() };
    }
    match x.iter().position(|value| value.abs() > MAX_MAGNITUDE) {
        Some(feature) => Error::TooLarge { feature, value: x[feature] },
        None => Error::MissingValue { feature: x.iter().take_while(|v| !v.is_nan()).count() },
    }
}

/// Refuses a class that is not below [`MAX_CLASSES`].
#[inline]
pub fn check_class(class: usize) -> Result<()> {
    if class < MAX_CLASSES { Ok(()) } else { Err(Error::InvalidClass { class }) }
}

/// Refuses a row weight that is NaN, negative or above [`MAX_MAGNITUDE`].
#[inline]
pub fn check_weight(weight: f64) -> Result<()> {
    if (0.0..=MAX_MAGNITUDE).contains(&weight) {
        return Ok(());
    }
    Err(Error::InvalidValue { what: "a row's weight", expected: "from 0 to 1e19", value: weight })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_fault_in_a_row_is_named_with_its_position() {
        let shape = Shape::from(vec![FeatureKind::Numeric, FeatureKind::NOMINAL]);
        assert!(shape.check(&[-1e19, 3.0]).is_ok());
        assert!(shape.check(&[f64::NAN, f64::NAN]).is_ok());
        assert!(matches!(shape.check(&[0.0]), Err(Error::WrongWidth { expected: 2, found: 1 })));
        assert!(matches!(shape.check(&[-5e19, 0.0]), Err(Error::TooLarge { feature: 0, .. })));
        for code in [-1.0, 0.5, 1e12] {
            let refusal = shape.check(&[0.0, code]);
            assert!(matches!(refusal, Err(Error::InvalidCategory { feature: 1, .. })));
        }
        let refusal = check_complete(&[0.0, f64::NAN], 2);
        assert!(matches!(refusal, Err(Error::MissingValue { feature: 1 })));
    }
}
