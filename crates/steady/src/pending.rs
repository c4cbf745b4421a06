//! The rows that the linear models have yet to learn, so that another thread can teach them.

use backlog::{Deferred, Helpers, Update};

use crate::belief::Label;
use crate::linear_models::LinearModels;
use crate::terms::{Row, Term};

/// They fill no more than one part in so many of the models' budget.
const PARTS_OF_BUDGET: usize = 8;

/// Leaves the learning of the linear models to these threads.
pub(crate) fn set_helpers(linear: &mut Deferred<LinearModels>, helpers: &Helpers) {
    let bytes = linear.read(LinearModels::budget) / PARTS_OF_BUDGET;
    linear.set_helpers(helpers.clone(), bytes);
}

pub(crate) fn heap_bytes(linear: &Deferred<LinearModels>) -> usize {
    Deferred::<LinearModels>::HEAP_BYTES + linear.read(LinearModels::heap_bytes)
}

#[derive(Default)]
pub(crate) struct Pending {
    /// Each row's label and weight, and where its terms end.
    labels: Vec<((Label, f64), usize)>,
    terms: Vec<Term>,
    /// Row after row, the prior's score for each output.
    priors: Vec<f64>,
}

impl Pending {
    #[inline]
    pub(crate) fn add(
        &mut self,
        row: Row<'_>,
        label: (Label, f64),
        prior: impl Iterator<Item = f64>,
    ) {
        row.for_each_term(|term| self.terms.push(term));
        self.labels.push((label, self.terms.len()));
        self.priors.extend(prior);
    }
}

impl Update for LinearModels {
    type Backlog = Pending;

    fn apply(&mut self, Pending { labels, terms, priors }: &mut Pending) {
        let mut start = 0;
        for ((label, end), prior) in labels.drain(..).zip(priors.chunks_exact(self.outputs())) {
            self.learn(&terms[start..end], label, prior);
            start = end;
        }
        terms.clear();
        priors.clear();
    }

    fn bytes(Pending { labels, terms, priors }: &Pending) -> usize {
        size_of_val(&labels[..]) + size_of_val(&terms[..]) + size_of_val(&priors[..])
    }
}
