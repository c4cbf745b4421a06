//! What a run tells when it has ended.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use driftlearn::TaskSpec;
use driftlearn::eval::Summary;
use driftlearn::report::{Block, views};
use driftlearn::session::{LearnedInput, Session};
use serde_json::json;

use super::Run;
use crate::exit::tell;
use crate::summary::Report;
use crate::{learned_inputs, summary};

/// Those of the columns that have changed.
const MOST_CHARTS: usize = 6;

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

    fn page<B: TaskSpec>(
        &self,
        session: &Session<B>,
        report: &Report,
        mut result: Summary<B::Task>,
    ) -> Vec<Block> {
        let mut findings = Vec::new();
        if let Some(values) = session.values() {
            result.chronicle.iter_mut().for_each(|chronicle| chronicle.date_by(values));
            findings = views::changes(self.alarms.kept(), values, MOST_CHARTS, false);
            let importance = session.importance();
            let draw = |importance| views::importance(importance, session.layout(), values);
            findings.extend(importance.into_iter().flat_map(draw));
        }
        report.blocks(session.schema(), &result, findings, summary::rules(session.explain()))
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
        report.json["alarms"] = self.alarms.json();
        if self.alarms.count > 0 {
            let columns = self.alarms.kept().0.iter().map(|alarm| &*alarm.column);
            let columns = summary::list(BTreeSet::from_iter(columns));
            report.add_line("changes", &format!("{}, in {columns}", self.alarms.count));
        }
        if self.explain {
            report.add_importance(session);
            report.add_explanation(session.explain())?;
        }
        let blocks = || self.page(session, &report, result.clone());
        let title = format!("{} on {name}", session.name());
        // A run with nothing new must not replace its input's charts with empty ones.
        let is_repeat = new_rows == 0 && learned.is_some_and(|learned| learned.rows() > 0);
        if !is_repeat || !self.reports.paths().all(Path::exists) {
            self.reports.write((title, session.seed()), blocks, || summary::curve(result))?;
        }
        summary::print(&report.render(self.json), self.predictions.as_deref())
    }
}
