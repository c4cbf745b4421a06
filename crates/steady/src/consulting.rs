//! What the linear models and the counts tell the trees about a row.

use stream::Role;

use crate::inputs::Input;
use crate::linear_models::LinearModels;
use crate::link;
use crate::terms::{Kind, Row, Term};

/// With more outputs than these, the trees get no shares of classes, and no other parts' scores.
const MOST_OUTPUTS_WITH_SHARES: usize = 4;
const MOST_OUTPUTS_WITH_SCORES: usize = 16;
/// A category's share of a class is shrunk to the usual one by so many rows.
const SHARE_PRIOR_ROWS: f64 = 5.0;

#[inline]
fn share_of(term: Term, class: usize) -> Input {
    Input::Share { is_id: term.kind == Kind::Id, column: term.column, class }
}

/// Visits the inputs to which [`consult`] can give a value for this row. Unlike that, it need not wait for the
/// linear models to learn their backlog.
pub(crate) fn for_each_input(row: Row<'_>, outputs: usize, mut visit: impl FnMut(Input)) {
    let classes = || (link::first_class(outputs)..).take(outputs);
    let mut has_words = false;
    row.for_each_term(|term| match term.kind {
        Kind::Category | Kind::Id if outputs <= MOST_OUTPUTS_WITH_SHARES => {
            classes().for_each(|class| visit(share_of(term, class)));
        }
        kind => has_words |= kind == Kind::Word,
    });
    if outputs <= MOST_OUTPUTS_WITH_SCORES {
        for part in 0..=usize::from(has_words) {
            classes().for_each(|class| visit(Input::Score { part, class }));
        }
    }
    for token in row.features.tokens {
        if let Role::Measure(number) = token.role {
            visit(Input::Measure(number));
        }
    }
}

/// Writes the linear models' scores and then the words' odds, and gives the trees' inputs. `usual` is the
/// share of each output's class.
#[inline]
pub(crate) fn consult(
    linear: &LinearModels,
    row: Row<'_>,
    usual: &[f64],
    scores: &mut [f64],
    give: &mut dyn FnMut(Input, f64),
) {
    let outputs = usual.len();
    let classes = || link::first_class(outputs)..;
    let (scores, odds) = scores.split_at_mut(2 * outputs);
    linear.assess(row, scores, odds, |term, counts| {
        if outputs > MOST_OUTPUTS_WITH_SHARES {
            return;
        }
        for ((output, &usual), class) in usual.iter().enumerate().zip(classes()) {
            give(share_of(term, class), counts.share(output, usual, SHARE_PRIOR_ROWS) / usual);
        }
    });
    for (part, scores) in [&scores[..outputs], odds].into_iter().enumerate() {
        // A row without words has no odds.
        if outputs <= MOST_OUTPUTS_WITH_SCORES && scores[0] != 0.0 {
            scores
                .iter()
                .zip(classes())
                .for_each(|(&score, class)| give(Input::Score { part, class }, score));
        }
    }
    for token in row.features.tokens {
        if let Role::Measure(number) = token.role {
            give(Input::Measure(number), token.value.into());
        }
    }
}
