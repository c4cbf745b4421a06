//! The names behind a stream's numbers.

use serde::{Deserialize, Serialize};

use crate::{FeatureKind, Shape};

/// One input column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Feature {
    /// The column's name.
    pub name: String,
    /// How its values are read.
    pub kind: FeatureKind,
    /// The name of each category code so far; empty for a numeric feature.
    pub categories: Vec<String>,
}

impl Feature {
    /// A quantity.
    pub fn numeric(name: impl Into<String>) -> Self {
        Self { name: name.into(), kind: FeatureKind::Numeric, categories: Vec::new() }
    }

    /// A nominal feature whose categories are added as they appear.
    pub fn nominal(name: impl Into<String>) -> Self {
        Self { kind: FeatureKind::NOMINAL, ..Self::numeric(name) }
    }

    /// A nominal feature whose categories are all known.
    pub fn with_categories(
        name: impl Into<String>,
        categories: impl IntoIterator<Item: Into<String>>,
    ) -> Self {
        let categories: Vec<String> = categories.into_iter().map(Into::into).collect();
        let kind = FeatureKind::Nominal { declared: Some(categories.len()) };
        Self { name: name.into(), kind, categories }
    }
}

/// A stream's columns and classes. Classes and categories may be added as rows arrive.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Schema {
    /// The input columns, in row order.
    pub features: Vec<Feature>,
    /// The name of the label column.
    pub target: String,
    /// The name of each class so far.
    pub classes: Vec<String>,
}

impl Schema {
    /// A schema with no classes yet.
    pub fn new(features: Vec<Feature>, target: impl Into<String>) -> Self {
        Self { features, target: target.into(), classes: Vec::new() }
    }

    /// Features `x1`, `x2`, ... and a target `class` with the classes `0`, `1`, ...
    pub fn numeric(width: usize, classes: usize) -> Self {
        let features = (1..=width).map(|number| Feature::numeric(format!("x{number}")));
        Self::new(features.collect(), "class").with_numbered_classes(classes)
    }

    /// Names the classes `0`, `1`, ...
    #[must_use]
    pub fn with_numbered_classes(mut self, classes: usize) -> Self {
        self.classes = (0..classes).map(|class| class.to_string()).collect();
        self
    }

    /// The number of features.
    pub fn width(&self) -> usize {
        self.features.len()
    }

    /// The feature at a position; one that is named by its number if the schema is too short.
    pub fn feature(&self, position: usize) -> Feature {
        self.features
            .get(position)
            .cloned()
            .unwrap_or_else(|| Feature::numeric(format!("feature {position}")))
    }

    /// The kinds of the features.
    pub fn shape(&self) -> Shape {
        self.features.iter().map(|feature| feature.kind).collect::<Vec<_>>().into()
    }
}
