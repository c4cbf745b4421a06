//! `driftlearn inspect`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use driftlearn::eval::Flagger;
use driftlearn::session::Session;
use driftlearn::{TaskSpec, with_session};
use indicatif::{HumanBytes, HumanCount};
use serde_json::json;

use crate::summary::{self, Report};
use crate::{checkpointing, flagging, learned_inputs, scoring};

/// Show what a checkpoint holds: settings, columns, scores, size, inputs and rules
#[derive(Args)]
#[command(after_help = "Example:\n  driftlearn inspect model.ckpt")]
pub struct Inspect {
    /// A checkpoint, from `driftlearn run --checkpoint`
    file: PathBuf,
    /// Print it as one JSON object
    #[arg(long)]
    json: bool,
}

impl Inspect {
    pub fn execute(self) -> Result<()> {
        checkpointing::remark_on_log(&self.file);
        with_session!(loader::load(&self.file)?, |session| self.show(session))
    }

    fn show<B: TaskSpec>(self, session: Session<B>) -> Result<()> {
        let result = session.summary();
        let protocol = session.protocol();
        let size = self.file.metadata()?.len();
        let mut report = Report::of_session(&session, &result);
        let policy = session.policy();
        let flags = [scoring::spelled(protocol), flagging::spelled(&policy)].concat();
        let settings = session.spec().model_spec().in_full();
        let rows = session.rows_of_input();
        for (key, value, name, text) in [
            ("settings", json!(settings), "settings", settings.clone()),
            ("seed", json!(session.seed()), "seed", session.seed().to_string()),
            (
                "max_memory_bytes",
                json!(session.budget()),
                "memory budget",
                HumanBytes(session.budget() as u64).to_string(),
            ),
            ("protocol", json!(protocol), "scoring", flags.join(" ")),
            ("rows_of_last_input", json!(rows), "rows of last input", HumanCount(rows).to_string()),
            ("file_bytes", json!(size), "file size", HumanBytes(size).to_string()),
        ] {
            report.json[key] = value;
            report.add_line(name, &text);
        }
        report.json["policy"] = json!({
            "positive": policy.positive,
            "flag": policy.flag,
            "threshold": session.flagger().map(Flagger::threshold),
            "assume": policy.assume,
            "after": policy.after,
        });
        report.json["inputs"] = session.inputs().iter().map(learned_inputs::json).collect();
        if !session.inputs().is_empty() {
            report.add_section(&learned_inputs::table(session.inputs(), &result.scores));
        }
        report.add_explanation(session.explain())?;
        summary::print(&report.render(self.json), None)
    }
}
