//! What the steady answer has lately got wrong about each number, category, id and word.

use steady::Residuals;
use stream::{Prediction, Result};

use crate::expert_group::{ExpertGroup, Query};
use crate::sleep::Taught;

impl ExpertGroup for Residuals {
    fn names(&self) -> Vec<String> {
        vec!["recent_errors".into()]
    }

    fn len(&self) -> usize {
        1
    }

    fn predict(
        &self,
        query: Query<'_>,
        opinions: &mut [f64],
        scratch: &mut Prediction,
    ) -> Result<()> {
        scratch.with_scratch(|scores, _| self.correct(query.row(), query.steady, opinions, scores));
        Ok(())
    }

    fn learn(&mut self, query: Query<'_>, label: (usize, f64), _: &mut Prediction) -> Result<()> {
        Residuals::learn(self, query.row(), label, query.steady);
        Ok(())
    }

    fn cost(&self) -> Taught {
        Taught::Quick
    }

    fn heap_bytes(&self) -> usize {
        Residuals::heap_bytes(self)
    }
}
