//! What a run tells when it has ended.

use std::path::Path;

use anyhow::Result;
use driftlearn::TaskSpec;
use driftlearn::session::{LearnedInput, Session};
use serde_json::json;

use super::Run;
use crate::exit::tell;
use crate::summary::Report;
use crate::{learned_inputs, summary};

impl Run {
    /// Its predictions are not made again, because the model has now seen their labels.
    pub(super) fn report_repeat<B: TaskSpec>(
        &self,
        session: &Session<B>,
        index: usize,
        name: &str,
    ) -> Result<()> {
        let learned = &session.inputs()[index];
        if !self.checkpointing.resume {
            let time =
                learned_inputs::time(learned).map(|time| format!(" at {time}")).unwrap_or_default();
            let alias = if learned.name() == name {
                String::new()
            } else {
                format!(", as {}", learned.name())
            };
            let outcome =
                if self.predictions.is_some() { " and no predictions are written" } else { "" };
            tell(
                "note",
                &format!(
                    "{name} was already learned{time}{alias}, so nothing changes{outcome}; to learn it twice, add --again"
                ),
            );
        }
        self.report(session, name, Some(learned), 0)
    }

    pub(super) fn report<B: TaskSpec>(
        &self,
        session: &Session<B>,
        name: &str,
        learned: Option<&LearnedInput<B::Task>>,
        new_rows: u64,
    ) -> Result<()> {
        let result = &session.summary();
        let awaits_labels = result.late_labels.pending + result.late_labels.matched > 0;
        if result.scored == 0 && !awaits_labels {
            tell("warning", summary::why_nothing_is_scored(result));
        }
        let mut report = Report::of_session(session, result);
        match learned {
            Some(learned) => report.add_input(learned, new_rows),
            None if self.checkpointing.checkpoint.is_none() => {
                report.add_only_input(name, new_rows, result)
            }
            None => report.json["input"] = json!({ "name": name, "rows": new_rows, "scored": 0 }),
        }
        report.add_alarms(&self.alarms);
        if self.explain {
            report.add_importance(session);
            report.add_explanation(session.explain())?;
        }
        let blocks = || report.page(session, result.clone(), &self.alarms);
        let title = format!("{} on {name}", session.name());
        // A run with nothing new must not replace its input's charts with empty ones.
        let is_repeat = new_rows == 0 && learned.is_some_and(|learned| learned.rows() > 0);
        if !is_repeat || !self.reports.paths().all(Path::exists) {
            self.reports.write((title, session.seed()), blocks, || summary::curve(result))?;
        }
        summary::print(&report.render(self.json), self.predictions.as_deref())
    }
}
