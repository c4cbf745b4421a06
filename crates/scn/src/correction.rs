//! Output weights that follow a network's latest errors, row by row.

use kernels::dot;
use stream::{Result, check_state};

use crate::Fwgrls;

/// For the quick model and the slow one: the share of its weights that each keeps from row to row, and
/// their variance.
const KEPT: [f64; 2] = [0.98, 0.998];
const PRIORS: [f64; 2] = [3.0, 0.3];

stream::stored! {
    /// Two linear models of a network's errors, with memories of about 50 and 500 rows.
    ///
    /// It is a building block: its methods take checked, moderate values, and panic on wrong lengths.
    #[derive(Clone, Debug)]
    pub struct Correction {
        models: [Fwgrls; 2],
    }
}

impl Default for Correction {
    /// One that corrects nothing.
    fn default() -> Self {
        let models = PRIORS.map(|prior| Fwgrls::new(1, 0, prior).expect("the priors are positive"));
        Self { models }
    }
}

impl Correction {
    /// The most heap bytes that it takes.
    pub fn bytes_for(terms: usize, outputs: usize) -> usize {
        terms.saturating_mul(terms + outputs).saturating_mul(3 * size_of::<f64>())
    }

    /// The terms and the outputs that it has learned.
    pub fn size(&self) -> [usize; 2] {
        let terms = self.models[0].n_terms();
        [terms, self.models[0].weights().len() / terms]
    }

    /// Writes the errors that the quick model foresees for each output, and then the slow one.
    #[inline]
    pub fn foresee(&self, terms: &[f64], foreseen: &mut [f64]) {
        foreseen.fill(0.0);
        let outputs = (foreseen.len() / 2).max(1);
        for (model, errors) in self.models.iter().zip(foreseen.chunks_exact_mut(outputs)) {
            let known = &terms[..model.n_terms()];
            for (error, weights) in errors.iter_mut().zip(model.weights().chunks(known.len())) {
                *error = dot(weights, known).clamp(-2.0, 2.0);
            }
        }
    }

    /// Learns a row's errors. Terms and outputs may be added at any row. `scratch` is at least twice as
    /// long as `terms`.
    #[inline]
    pub fn learn(&mut self, terms: &[f64], errors: &[f64], scratch: &mut [f64]) {
        for (model, kept) in self.models.iter_mut().zip(KEPT) {
            model.widen(terms.len());
            model.grow(errors.len());
            model.wander(kept);
            model.update(terms, errors, 1.0, scratch);
        }
    }

    /// The bytes held on the heap.
    pub fn heap_bytes(&self) -> usize {
        self.models.iter().map(Fwgrls::heap_bytes).sum()
    }

    fn restore(&mut self) -> Result<()> {
        let sizes = |model: &Fwgrls| [model.weights().len(), model.covariance().len()];
        let [terms, outputs] = self.size();
        let fits = self.models.iter().all(|model| sizes(model) == [terms * outputs, terms * terms]);
        check_state(fits, "the two models of a correction differ in size")
    }
}
