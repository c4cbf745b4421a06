//! What a model has learned, as data that a person can read.

mod text;

use serde::{Deserialize, Serialize};

use crate::Schema;

/// How the degrees of a rule's conditions make its strength.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Connective {
    /// AND, as their product.
    #[default]
    Product,
    /// AND, as the least.
    Min,
    /// OR, as the greatest.
    Or,
}

impl Connective {
    /// The strength before any condition is joined.
    #[inline]
    pub fn neutral(self) -> f64 {
        f64::from(self != Self::Or)
    }

    /// The strength with one more condition.
    #[inline]
    pub fn join(self, strength: f64, degree: f64) -> f64 {
        match self {
            Self::Product => strength * degree,
            Self::Min if degree < strength => degree,
            Self::Or if degree > strength => degree,
            Self::Min | Self::Or => strength,
        }
    }
}

/// What a condition asks of a value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Predicate {
    /// A fuzzy term: 1 at the peak, falling in a straight line to 0 at each end.
    Near {
        /// Its name, such as `very low`.
        term: String,
        /// The lower end; `None` if it stays at 1 below the peak.
        from: Option<f64>,
        /// The peak.
        peak: f64,
        /// The upper end; `None` if it stays at 1 above the peak.
        to: Option<f64>,
    },
    /// A fuzzy term with a flat top.
    Within {
        /// Its name, such as `very low`.
        term: String,
        /// Where it starts to rise from 0; `None` if it stays at 1 below the top.
        from: Option<f64>,
        /// The least and the greatest value of the top, on which it is 1.
        top: [f64; 2],
        /// Where it has fallen to 0; `None` if it stays at 1 above the top.
        to: Option<f64>,
    },
    /// The value is at most this.
    AtMost(f64),
    /// The value is above this.
    Above(f64),
    /// The category has this code.
    Is(usize),
    /// The category has another code.
    IsNot(usize),
}

impl Predicate {
    /// How far a value passes, from 0 to 1; 0 for NaN.
    pub fn degree(&self, value: f64) -> f64 {
        let slope = |from: Option<f64>, top: f64, to: Option<f64>| {
            let end = if value < top { from } else { to };
            end.map_or(1.0, |end| ((end - value) / (end - top)).max(0.0))
        };
        match *self {
            _ if value.is_nan() => 0.0,
            Self::Near { from, peak, to, .. } => slope(from, peak, to),
            Self::Within { from, top: [low, high], to, .. } => {
                slope(from, value.max(low).min(high), to)
            }
            Self::AtMost(limit) => f64::from(value <= limit),
            Self::Above(limit) => f64::from(value > limit),
            Self::Is(code) => f64::from(value == code as f64),
            Self::IsNot(code) => f64::from(value != code as f64),
        }
    }
}

/// One part of a rule's IF.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Condition {
    /// The feature's position.
    pub feature: usize,
    /// What is asked of it.
    pub test: Predicate,
    /// The degree when the value is missing.
    pub if_missing: f64,
}

impl Condition {
    /// A condition with these parts.
    pub fn new(feature: usize, test: Predicate, if_missing: f64) -> Self {
        Self { feature, test, if_missing }
    }

    /// How far a row meets it, from 0 to 1.
    pub fn degree(&self, x: &[f64]) -> f64 {
        let value = x.get(self.feature).filter(|value| !value.is_nan());
        value.map_or(self.if_missing, |&value| self.test.degree(value))
    }
}

/// IF some conditions THEN a class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Rule {
    /// What a row must meet.
    pub conditions: Vec<Condition>,
    /// The class that it speaks for.
    pub class: usize,
    /// How much it counts, from 0 to 1.
    pub weight: f64,
    /// How strongly it fired, if it explains one row.
    pub strength: Option<f64>,
}

impl Rule {
    /// A rule with these parts.
    pub fn new(conditions: Vec<Condition>, class: usize, weight: f64) -> Self {
        Self { conditions, class, weight, strength: None }
    }
}

/// What a feature adds to a class's score in a linear model.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Influence {
    /// The feature's position.
    pub feature: usize,
    /// The class.
    pub class: usize,
    /// The feature's weight; times its value, if it explains one row.
    pub amount: f64,
}

impl Influence {
    /// An influence with these parts.
    pub fn new(feature: usize, class: usize, amount: f64) -> Self {
        Self { feature, class, amount }
    }
}

/// A model's rules or weights. Its `Display` form is the text for people.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The names of the classes, and of the features as the model gets them after any stages.
    pub schema: Schema,
    /// The rules, the most telling first.
    pub rules: Vec<Rule>,
    /// How a rule's conditions are joined.
    pub connective: Connective,
    /// The class when no rule fires; `None` if one always does.
    pub otherwise: Option<usize>,
    /// A linear model's weights, class by class and the largest first.
    pub influences: Vec<Influence>,
}

impl Explanation {
    /// An explanation by rules.
    pub fn of_rules(
        schema: &Schema,
        rules: Vec<Rule>,
        connective: Connective,
        otherwise: Option<usize>,
    ) -> Self {
        Self { schema: schema.clone(), rules, connective, otherwise, influences: Vec::new() }
    }

    /// An explanation by weights. Those of 0 are left out.
    pub fn of_influences(schema: &Schema, influences: Vec<Influence>) -> Self {
        Self { influences, ..Self::of_rules(schema, Vec::new(), Connective::default(), None) }
            .ranked()
    }

    /// The part that bears on one row: the rules that fire, with their strengths and by strength
    /// times weight, and what each feature adds.
    #[must_use]
    pub fn for_row(mut self, x: &[f64]) -> Self {
        let joint = self.connective;
        self.rules.retain_mut(|rule| {
            let degrees = rule.conditions.iter().map(|condition| condition.degree(x));
            *rule.strength.insert(degrees.fold(joint.neutral(), |all, one| joint.join(all, one)))
                > 0.0
        });
        let vote = |rule: &Rule| rule.weight * rule.strength.unwrap_or(0.0);
        self.rules.sort_by(|a, b| vote(b).total_cmp(&vote(a)));
        self.otherwise = self.otherwise.filter(|_| self.rules.is_empty());
        self.influences.iter_mut().for_each(|one| one.amount *= x.get(one.feature).unwrap_or(&0.0));
        self.ranked()
    }

    fn ranked(mut self) -> Self {
        self.influences.retain(|influence| influence.amount.abs() > 0.0);
        self.influences
            .sort_by(|a, b| a.class.cmp(&b.class).then(b.amount.abs().total_cmp(&a.amount.abs())));
        self
    }
}
