//! Weighted rules, and inference by them.

use serde::{Deserialize, Serialize};
use stream::{
    Condition, Connective, Explanation, MAX_CLASSES, Result, Schema, check_state, heap_bytes,
};

use crate::{Partition, membership};

/// IF each listed feature has its term THEN a class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Rule {
    /// Pairs of a feature and its term, by feature. A feature that is not listed may be anything.
    pub conditions: Vec<(usize, u32)>,
    /// The class that it speaks for.
    pub class: usize,
    /// How much it counts, from 0 to 1.
    pub weight: f64,
}

impl Rule {
    /// A rule with these parts.
    pub fn new(conditions: Vec<(usize, u32)>, class: usize, weight: f64) -> Self {
        Self { conditions, class, weight }
    }
}

/// How the votes of a class's rules make its score.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Aggregate {
    /// Their sum.
    Sum,
    /// The strongest.
    Max,
}

stream::stored! {
    /// Rules, with the terms that they speak of.
    #[derive(Clone, Debug)]
    pub struct RuleBase {
        partitions: Vec<Partition>,
        rules: Vec<Rule>,
        connective: Connective,
        aggregate: Aggregate,
    }
}

impl RuleBase {
    /// Rules over one partition a feature. Fails if one names a feature or a term that is not there,
    /// or has an impossible class or weight.
    pub fn new(
        partitions: Vec<Partition>,
        rules: Vec<Rule>,
        connective: Connective,
        aggregate: Aggregate,
    ) -> Result<Self> {
        let mut base = Self { partitions, rules, connective, aggregate };
        let fitting = "about known terms and classes, with weights from 0 to 1";
        base.restore().map_err(|_| stream::Error::setting("rules", fitting, "one that is not"))?;
        Ok(base)
    }

    /// Each feature's terms.
    pub fn partitions(&self) -> &[Partition] {
        &self.partitions
    }

    /// The rules.
    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    /// Writes each class's score for a row with these [`positions`](Partition::position). A rule votes
    /// with its weight times its strength. Panics if a position or a class's place is lacking.
    #[inline]
    pub fn scores(&self, positions: &[f64], out: &mut [f64]) {
        out.fill(0.0);
        for rule in &self.rules {
            let degrees =
                rule.conditions.iter().map(|&(feature, term)| membership(positions[feature], term));
            let vote = rule.weight
                * degrees
                    .fold(self.connective.neutral(), |all, one| self.connective.join(all, one));
            out[rule.class] = match self.aggregate {
                Aggregate::Sum => out[rule.class] + vote,
                Aggregate::Max => out[rule.class].max(vote),
            };
        }
    }

    /// The rules that carry weight, the heaviest first. A missing value counts as `stand_in(feature)`.
    pub fn explain(
        &self,
        schema: &Schema,
        stand_in: impl Fn(usize) -> f64,
        otherwise: Option<usize>,
    ) -> Explanation {
        let condition = |&(feature, term): &(usize, u32)| {
            let test = self.partitions[feature].describe(term);
            let if_missing = test.degree(stand_in(feature));
            Condition::new(feature, test, if_missing)
        };
        let export = |rule: &Rule| {
            stream::Rule::new(
                rule.conditions.iter().map(condition).collect(),
                rule.class,
                rule.weight,
            )
        };
        let mut rules =
            Vec::from_iter(self.rules.iter().filter(|rule| rule.weight > 0.0).map(export));
        rules.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        Explanation::of_rules(schema, rules, self.connective, otherwise)
    }

    /// The bytes held on the heap.
    pub fn heap_bytes(&self) -> usize {
        let terms: usize = self.partitions.iter().map(Partition::heap_bytes).sum();
        let conditions: usize = self.rules.iter().map(|rule| heap_bytes(&rule.conditions)).sum();
        heap_bytes(&self.partitions) + terms + heap_bytes(&self.rules) + conditions
    }

    fn restore(&mut self) -> Result<()> {
        let known = |&(feature, term): &(usize, u32)| {
            self.partitions.get(feature).is_some_and(|terms| terms.has(term))
        };
        let sound = |rule: &Rule| {
            rule.conditions.iter().all(known)
                && rule.class < MAX_CLASSES
                && (0.0..=1.0).contains(&rule.weight)
        };
        check_state(self.rules.iter().all(sound), "a rule does not fit the features")
    }
}
