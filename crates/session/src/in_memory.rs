//! Taking a session through rows that come from a program, and not from a reader.

use eval::Answer;
use sources::Layout;
use stream::{Batch, Build, Result, Row};

use crate::Session;

/// Call [`begin_input`](Session::begin_input) before these, and name any new class with
/// [`set_layout`](Session::set_layout) before the session is saved.
impl<B: Build> Session<B> {
    /// The model, to be taught without being scored.
    pub fn model_mut(&mut self) -> &mut B::Model {
        &mut self.model
    }

    /// Replaces the names of columns, categories and classes. Fails unless they fit the model.
    pub fn set_layout(&mut self, layout: Layout) -> Result<()> {
        self.check_against(layout.schema())?;
        self.layout = layout;
        Ok(())
    }

    /// Predicts, scores and learns rows, and fails, as [`eval::Evaluator::push`] does.
    pub fn push(
        &mut self,
        rows: &Batch<Option<usize>>,
        report: impl FnMut(Answer<'_>),
    ) -> Result<()> {
        let pushed = self.evaluator.push(&mut self.model, rows, report);
        self.progress.count(rows.len(), self.evaluator.unanswered());
        pushed
    }

    /// Takes a row with an id, and fails, as [`eval::Evaluator::push_identified`] does.
    pub fn push_identified(&mut self, id: &str, row: Row<'_>) -> Result<&[f64]> {
        self.progress.count(1, self.evaluator.unanswered());
        self.evaluator.push_identified(&mut self.model, id, row)
    }

    /// What has become of the rows that came with an id.
    pub fn late_labels(&self) -> eval::LateLabels {
        self.evaluator.late_labels()
    }

    /// Makes a last, short batch of the rows that wait. Fails if the model refuses one of them.
    pub fn finish(&mut self, report: impl FnMut(Answer<'_>)) -> Result<()> {
        let finished = self.evaluator.finish(&mut self.model, report);
        self.progress.count(0, 0);
        finished.map(drop)
    }
}
