//! A tree as rules: one for each leaf.

use std::mem::discriminant;

use stream::{Condition, Connective, Explanation, Rule, Schema};

use crate::nodes::{Kind, Monitor, Nodes, ROOT};
use crate::split::Predicate;

impl<M: Monitor> Nodes<M> {
    /// Each leaf's path and majority, weighted by that class's share, the fullest leaf first.
    pub(crate) fn explain(&self, schema: &Schema) -> Explanation {
        let mut leaves = Vec::new();
        let mut open = vec![(ROOT, Vec::new())];
        while let Some((node, path)) = open.pop() {
            match &self.list[node].kind {
                Kind::Branch { test, children } => {
                    open.extend(
                        [1, 0].map(|side| {
                            (children[side] as usize, extended(&path, test, side == 0))
                        }),
                    );
                }
                Kind::Leaf(leaf) => leaves.extend(stream::likeliest(leaf.shares()).map(|class| {
                    let share = leaf.shares()[class] / leaf.shares().iter().sum::<f64>();
                    (leaf.counts.total(), Rule::new(path, class, share))
                })),
                Kind::Vacant => {}
            }
        }
        leaves.sort_by(|a, b| b.0.total_cmp(&a.0));
        Explanation::of_rules(
            schema,
            leaves.into_iter().map(|leaf| leaf.1).collect(),
            Connective::Product,
            None,
        )
    }
}

/// The path with one more answer. A threshold replaces an earlier one in the same direction, which
/// it always tightens.
fn extended(path: &[Condition], question: &Predicate, yes: bool) -> Vec<Condition> {
    let test = match (question.nominal, yes) {
        (true, true) => stream::Predicate::Is(question.value as usize),
        (true, false) => stream::Predicate::IsNot(question.value as usize),
        (false, true) => stream::Predicate::AtMost(question.value),
        (false, false) => stream::Predicate::Above(question.value),
    };
    let mut next =
        Condition::new(question.feature as usize, test, f64::from(question.missing_is_yes == yes));
    let mut path = path.to_vec();
    let looser = |earlier: &Condition| {
        !question.nominal
            && earlier.feature == next.feature
            && discriminant(&earlier.test) == discriminant(&next.test)
    };
    if let Some(position) = path.iter().position(looser) {
        next.if_missing *= path.remove(position).if_missing;
    }
    path.push(next);
    path
}
