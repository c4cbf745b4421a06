//! Reading an input beforehand, for its classes and its size.

use columns::{EARLY_ROWS, Row};
use sources::Input;
use stream::Task;

use crate::error::Result;
use crate::refitting::{context_for, of_whole_budget};
use crate::state::{Session, Spec};

impl<B: Spec> Session<B> {
    /// Reads a whole input without taking it, and gives the classes that there would be after it.
    ///
    /// Fails if it cannot be opened, or if a session that has had no row would outgrow its budget on it.
    /// A bad row is left for the reading that counts, as is one that is cut short if the input `may_grow`.
    pub fn rehearse(&self, mut input: Input<'_>, may_grow: bool) -> Result<Vec<String>> {
        let mut layout = self.layout.clone();
        let mut binding = input.bind(&mut layout)?;
        let mut row = Row::default();
        let mut rows = 0;
        while let Ok(Some(record)) = input.peek(1).map(<[_]>::first) {
            // The features that a model has to hold show early, and the rest is read for its labels.
            let is_whole = !(may_grow && record.is_cut_short());
            if is_whole && layout.encode(&mut binding, (record, &[]), &mut row).is_ok() {
                if rows < EARLY_ROWS {
                    layout.observe(&mut binding, record, &mut row);
                } else {
                    layout.observe_label(&row);
                }
            }
            input.consume(1);
            rows += 1;
        }
        let schema = layout.schema();
        if self.model.features.0.is_empty() && schema.width() > 0 {
            let is_shared = layout.needs_room();
            let context = context_for(schema.shape(), self.budget(), is_shared);
            let highest = B::Task::target(schema.classes.len().saturating_sub(1) as f64);
            let fits = self.spec().check_room(&context, highest);
            fits.map_err(|error| of_whole_budget(error, self.budget(), is_shared))?;
        }
        Ok(schema.classes.clone())
    }
}
