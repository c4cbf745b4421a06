//! `driftlearn undo`

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use driftlearn::checkpoint::{Writer, beside};
use driftlearn::session::Session;
use driftlearn::{TaskSpec, with_session};
use indicatif::HumanCount;

use crate::{learned_inputs, summary};

/// Take back the last input that a checkpoint has learned
#[derive(Args)]
#[command(after_help = "Example:\n  driftlearn undo --checkpoint model.ckpt")]
pub struct Undo {
    /// The checkpoint, from `driftlearn run --checkpoint`
    #[arg(long, value_name = "FILE")]
    checkpoint: PathBuf,
}

impl Undo {
    pub fn execute(self) -> Result<()> {
        let writer = Writer::new(&self.checkpoint)?;
        with_session!(loader::load(&self.checkpoint)?, |session| self.undo(&session, &writer))
    }

    fn undo<B: TaskSpec>(&self, session: &Session<B>, writer: &Writer) -> Result<()> {
        let path = self.checkpoint.display();
        let Some(last) = session.current_input() else {
            bail!(
                "{path}: there is nothing to undo: its latest rows came from no input that it lists"
            );
        };
        let undo_point = writer.undo_point();
        let earlier = undo_point.exists().then(|| loader::load(&undo_point)).transpose()?;
        let outcome = match earlier {
            Some(earlier) if with_session!(&earlier, |earlier| session.follows(earlier)) => {
                writer.undo()?;
                let before = with_session!(&earlier, |earlier| extent(earlier));
                format!("{path} has gone back from {} to {before}", extent(session))
            }
            Some(_) => bail!(
                "{path}: nothing can be undone, because {} is not its state before the last input",
                undo_point.display()
            ),
            None if last.is_first()
                && session.inputs().len() == 1
                && !was_undone_to(session, writer) =>
            {
                writer.undo_all()?;
                if session.key_column().is_some() {
                    let store = beside(&self.checkpoint, keystore::EXTENSION);
                    std::fs::rename(store, beside(writer.undone(), keystore::EXTENSION))?;
                }
                format!("It was the first input, so {path} is gone, and the next run starts afresh")
            }
            None => bail!(
                "{path}: there is nothing to undo: only the last input can be taken back, once, from {}",
                undo_point.display()
            ),
        };
        let text = format!(
            "Took back {}, learned at {}.\n{outcome}.\nWhat it was until now is kept as {}.\n",
            last.name(),
            learned_inputs::time(last).unwrap_or_default(),
            writer.undone().display()
        );
        summary::print(&text, None)
    }
}

/// Whether the last `undo` led to this state. A second one by mistake must not take the rest too.
fn was_undone_to<B: TaskSpec>(session: &Session<B>, writer: &Writer) -> bool {
    loader::load(&writer.undone())
        .is_ok_and(|undone| with_session!(undone, |undone| undone.follows(session)))
}

fn extent<B: TaskSpec>(session: &Session<B>) -> String {
    let summary = session.summary();
    format!("{} rows ({} scored)", HumanCount(summary.rows), HumanCount(summary.scored))
}
