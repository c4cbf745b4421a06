//! The flags of a run that outlasts its input, and what to tell of an input that is refused.

use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Error, anyhow};
use clap::Args;
use driftlearn::checkpoint::{Writer, has_log};
use driftlearn::eval::Protocol;
use driftlearn::session::{self, Refusal, Run, Session, Terms};
use driftlearn::{AnySession, ModelSpec, TaskSpec, with_session};

use crate::exit::{Usage, tell};

#[derive(Clone, Copy)]
pub enum Every {
    Rows(NonZeroU64),
    Time(Duration),
}

#[derive(Args)]
#[command(next_help_heading = "Running for long")]
pub struct Checkpointing {
    /// Go on from FILE if it exists, and learn the rows of DATA that it has not; save about once a minute
    /// and at any ending
    #[arg(long, value_name = "FILE")]
    pub checkpoint: Option<PathBuf>,
    /// Also save after every N rows; or, as in `10s` or `5m`, the time between saves
    #[arg(long, value_name = "N", requires = "checkpoint", value_parser = every)]
    checkpoint_every: Option<Every>,
    /// Learn all of DATA, even rows that the checkpoint has already learned
    #[arg(long, requires = "checkpoint", conflicts_with = "resume")]
    again: bool,
    /// Insist that DATA is the last input, and go on where the checkpoint left it
    #[arg(long, requires = "checkpoint")]
    pub resume: bool,
    /// Learn DATA even if none of its labels is a class so far
    #[arg(long, requires = "checkpoint")]
    new_classes: bool,
    #[command(flatten)]
    pub holding: Holding,
}

#[derive(Args)]
pub struct Holding {
    /// Hold a row without a label until a later row with the same value in COL brings one
    #[arg(long, value_name = "COL")]
    pub id: Option<String>,
    /// The most rows held for their labels; beyond it the oldest expires [default: 100000]
    #[arg(long, value_name = "N")]
    pub max_pending: Option<usize>,
}

impl Holding {
    pub fn protocol(&self, usual: Protocol) -> Protocol {
        let most = self.max_pending.unwrap_or(usual.max_pending);
        usual.max_pending(most)
    }
}

pub fn every(text: &str) -> Result<Every, &'static str> {
    let in_unit = |(unit, seconds): (char, f64)| {
        let count: f64 = text.strip_suffix(unit)?.parse().ok()?;
        Duration::try_from_secs_f64(count * seconds).ok()
    };
    let time = [('s', 1.0), ('m', 60.0), ('h', 3600.0)].into_iter().find_map(in_unit);
    let rows = text.parse().ok().map(Every::Rows);
    rows.or(time.map(Every::Time)).ok_or("expected a number of rows from 1, or a time such as 10s")
}

/// For a flag that differs from what the checkpoint at `path` was made with.
pub fn cannot_change(path: &Path, flag: &str, own: &str) -> Error {
    anyhow!(Usage(format!(
        "{} was made with {flag} {own}, which cannot change; leave {flag} out, or start another checkpoint",
        path.display()
    )))
}

/// The right to write a checkpoint, which then has all that a killed server had acknowledged.
pub fn lock(path: &Path) -> Result<Writer, Error> {
    let writer = Writer::for_log(path)?;
    let requests = serve::recover(&writer)?;
    if requests > 0 {
        tell(
            "note",
            &format!(
                "{} has taken in {requests} requests from the log of a server",
                path.display()
            ),
        );
    }
    Ok(writer)
}

/// For a command that only reads a checkpoint.
pub fn remark_on_log(path: &Path) {
    if has_log(path) {
        tell(
            "note",
            &format!(
                "{} has a server's log beside it, so it may lack the latest requests",
                path.display()
            ),
        );
    }
}

/// Fails on a checkpoint of `detect`.
pub fn check_is_model(stored: &AnySession) -> Result<(), Error> {
    if with_session!(stored, |session| session.only_watches()) {
        return Err(anyhow!(Usage("the checkpoint is one of `detect`, and has no model".into())));
    }
    Ok(())
}

/// Fails if --model or --seed asks for another model than the stored one.
pub fn check_model<B: TaskSpec>(
    path: &Path,
    stored: &Session<B>,
    spec: Option<&ModelSpec>,
    seed: Option<u64>,
) -> Result<(), Error> {
    // The same words stand for the same model even if a later release has other defaults.
    if spec.is_some_and(|spec| {
        spec.to_string() != stored.name() && spec.in_full() != stored.spec().model_spec().in_full()
    }) {
        return Err(cannot_change(path, "--model", stored.name()));
    }
    if seed.is_some_and(|seed| seed != stored.seed()) {
        return Err(cannot_change(path, "--seed", &stored.seed().to_string()));
    }
    Ok(())
}

/// Fails if --target names another column than the stored one.
pub fn check_target<B: TaskSpec>(
    path: &Path,
    stored: &Session<B>,
    given: Option<String>,
) -> Result<(), Error> {
    let target = &stored.schema().target;
    let is_other = given.is_some_and(|given| is_other_column(&given, target));
    if is_other { Err(cannot_change(path, "--target", target)) } else { Ok(()) }
}

/// A column's number says nothing, because it may differ from file to file.
pub fn is_other_column(given: &str, own: &str) -> bool {
    given.to_lowercase() != own.to_lowercase() && given.parse::<usize>().is_err()
}

impl Checkpointing {
    pub fn terms(&self) -> Terms {
        let mut terms = Terms::default();
        terms.again = self.again;
        terms.resume = self.resume;
        terms.new_classes = self.new_classes;
        terms
    }

    pub fn schedule_saves(&self, run: &mut Run) {
        match self.checkpoint_every {
            Some(Every::Rows(rows)) => run.checkpoint_every = Some(rows),
            Some(Every::Time(interval)) => run.checkpoint_interval = Some(interval),
            None => {}
        }
    }

    /// Adds to a refusal what has become of the checkpoint, and the ways out. `saved` are the rows of the
    /// input that this run has put into it, and `predictions` is a file that it has begun.
    pub fn explain(&self, error: Error, saved: Option<u64>, predictions: Option<&Path>) -> Error {
        let (Some(session::Error::Refused { refusal, .. }), Some(path)) =
            (error.downcast_ref(), &self.checkpoint)
        else {
            return error;
        };
        let path = path.display();
        let undo = format!("`driftlearn undo --checkpoint {path}`");
        let mut lines = vec![match saved {
            None => format!("Nothing was learned, and {path} is as it was."),
            Some(rows) => format!("Its first {rows} rows are saved; {undo} takes them back."),
        }];
        if let Some(file) = predictions.filter(|_| saved.is_none()) {
            lines.push(format!("{} has the answers to its rows so far.", file.display()));
        }
        match refusal {
            Refusal::Overlap { is_of_last, .. } => {
                lines.push("To learn only its new rows, leave the others out of it.".into());
                if *is_of_last && saved.is_none() {
                    lines.push(format!(
                        "If it corrects what the last run learned, first run {undo}."
                    ));
                }
                lines.push("To learn the repeated rows twice, add --again.".into());
            }
            Refusal::Strangers { .. } => {
                lines.push(
                    "Spell the labels as before; or if they are new, add --new-classes.".into(),
                );
            }
            _ => {}
        }
        anyhow!("{error}\n  {}", lines.join("\n  "))
    }
}
