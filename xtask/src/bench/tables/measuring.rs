//! One model on one table.

use anyhow::Result;
use driftlearn::eval::{Protocol, ScoredTask, Summary};
use driftlearn::session::{Policy, Run, Session};
use driftlearn::sources::{Input, ReadOptions};
use driftlearn::stream::{Classification, Task};
use driftlearn::{Context, TaskSpec};

use super::folder::{Entry, Folder, Labels};

/// A table is cut into so many days, and its first part in so many is not scored.
pub const DAYS: u64 = 50;
const WARMUP_PARTS: u64 = 10;

pub struct Measured<T: ScoredTask = Classification> {
    pub summary: Summary<T>,
}

pub fn measure<B: TaskSpec>(
    spec: &B,
    (folder, entry): (&Folder, &Entry),
    labels: Labels,
    seed: u64,
) -> Result<Measured<B::Task>> {
    let mut options = ReadOptions::default();
    options.target = Some(entry.target.clone());
    let mut input = Input::open(folder.file(entry), &options, None)?;
    let at_once = Protocol::default().warmup(entry.rows / WARMUP_PARTS);
    let daily = at_once.clone().batch(Some((entry.rows / DAYS) as usize));
    let first = if labels == Labels::Daily { &daily } else { &at_once };
    let context = Context::numeric(0).with_seed(seed);
    let mut session =
        Session::new(spec.clone(), &context, input.new_layout_for(B::Task::KIND)?, first)?;
    let mut policy = Policy::default();
    policy.positive.clone_from(&entry.positive);
    session.adopt(&policy)?;
    if labels == Labels::Backfill {
        let mut history = Run::default();
        history.limit = Some(at_once.warmup);
        history.feed(&mut session, &mut input, |_| {})?;
        session.begin_input(&daily)?;
    }
    Run::default().feed(&mut session, &mut input, |_| {})?;
    Ok(Measured { summary: session.summary() })
}
