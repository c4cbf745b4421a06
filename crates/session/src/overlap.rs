//! Looking for the rows of learned inputs among those of another.

use fingerprint::Comparison;
use sources::Input;

use crate::refusal::Refusal;
use crate::state::{Session, Spec};
use crate::terms::Terms;

#[derive(Clone, Debug)]
pub(crate) struct OverlapSearch {
    comparison: Comparison,
    /// The names of the learned inputs.
    names: Vec<String>,
    /// The line by which an overlap had shown.
    line: Option<u64>,
}

impl OverlapSearch {
    /// There is none for an input that may repeat rows. Labels alone cannot be learned twice.
    pub(crate) fn new<B: Spec>(
        session: &Session<B>,
        input: &Input<'_>,
        terms: Terms,
    ) -> Option<Self> {
        let may_repeat = terms.again || terms.resume || session.layout.is_of_labels(input.header());
        let learned = session.inputs().iter();
        (!may_repeat).then(|| Self {
            comparison: Comparison::new(learned.clone().map(|input| &input.fingerprint)),
            names: learned.map(|input| input.name.clone()).collect(),
            line: None,
        })
    }

    /// Forgets the rows so far.
    pub(crate) fn restart(&mut self) {
        self.comparison.restart();
        self.line = None;
    }

    #[inline]
    pub(crate) fn add(&mut self, hash: u64, line: u64) {
        self.comparison.add(hash);
        if self.line.is_none() && self.comparison.latest_row_overlaps() {
            self.line = Some(line);
        }
    }

    /// Whether any row has seemed to be part of an overlap. It is quicker than asking for the refusal.
    pub(crate) fn has_found(&self) -> bool {
        self.line.is_some()
    }

    pub(crate) fn refusal(&self) -> Option<Refusal> {
        let overlaps = self.comparison.overlaps();
        let rows: u64 = overlaps.iter().map(|overlap| overlap.rows).sum();
        Some(Refusal::Overlap {
            is_of_last: overlaps.first()?.table + 1 == self.names.len(),
            inputs: overlaps.iter().map(|overlap| self.names[overlap.table].clone()).collect(),
            rows: rows.min(self.comparison.rows()),
            line: self.line,
        })
    }
}
