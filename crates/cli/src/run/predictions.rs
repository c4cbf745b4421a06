//! Opening a run's predictions, afresh or where the last run left them.

use anyhow::Result;
use driftlearn::TaskSpec;
use driftlearn::columns::listed;
use driftlearn::session::{self, Intake, PredictionFormat, PredictionsWriter, Session, Start};

use super::Run;
use crate::exit::tell;
use crate::outputs;
use crate::standard::is_standard;

impl Run {
    pub(super) fn predictions<B: TaskSpec>(
        &self,
        session: &Session<B>,
        intake: &Intake,
        classes: Option<Vec<String>>,
        start: Start,
    ) -> Result<Option<PredictionsWriter>> {
        let Some(path) = &self.predictions else { return Ok(None) };
        let mut columns = self.formatting.columns_of(path, session, intake);
        columns.reasons = self.reasons.into();
        if self.probabilities && columns.format == PredictionFormat::Csv {
            columns.further_classes = classes.is_none();
            columns.classes = classes.unwrap_or_else(|| session.schema().classes.clone());
        } else {
            columns.further_classes = self.probabilities;
        }
        let writer = match session.predictions(outputs::output(path)?, columns.clone()) {
            Err(session::Error::OtherPredictions { .. }) if !self.checkpointing.resume => {
                PredictionsWriter::new(outputs::output(path)?, columns.clone())?
            }
            writer => writer?,
        };
        let name = path.display();
        if start == Start::Interrupted && !writer.is_resumed() && !is_standard(path) {
            let first = session.rows_of_input();
            tell(
                "warning",
                &format!(
                    "{name} lacked the interrupted run's predictions, so it starts at row {first}"
                ),
            );
        }
        let own = writer.columns();
        let lacking = listed(columns.classes.iter().filter(|class| !own.classes.contains(class)));
        if !lacking.is_empty() && !own.further_classes {
            tell(
                "warning",
                &format!(
                    "{name} has no column for the probability of {lacking}, a class that came later"
                ),
            );
        }
        Ok(Some(writer))
    }
}
