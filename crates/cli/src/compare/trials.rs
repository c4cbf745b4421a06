//! Taking every model and seed through the rows of one file.

use std::collections::HashSet;

use anyhow::{Context as _, Result};
use driftlearn::eval::{Protocol, ScoredTask};
use driftlearn::session::{self, Ending, Event, Intake, Next, Session, Sink, next_records};
use driftlearn::sources::{Input, Notice, ReadError};
use driftlearn::stream::Learner;
use driftlearn::workers::Workers;
use driftlearn::{Context, ModelSpec, TaskSpec};
use indicatif::ProgressBar;

use super::Compare;
use crate::exit::tell;
use crate::task::Choice;

impl Compare {
    /// Model after model, and seed after seed.
    pub(super) fn start<B: TaskSpec>(
        &self,
        specs: &[ModelSpec],
        choice: Choice,
        input: &Input<'_>,
    ) -> Result<Vec<Trial<B>>> {
        let layout = choice.new_layout(input)?;
        let budget = self.max_memory.unwrap_or(Context::DEFAULT_BUDGET);
        let mut protocol = self.scoring.protocol(&Protocol::default());
        let mut sessions = Vec::new();
        for spec in specs {
            for offset in 0..self.seeds.get() as u64 {
                let context = Context::numeric(0).with_budget(budget);
                let context = context.with_seed(self.seed.wrapping_add(offset));
                let session =
                    Session::new(B::of(spec.clone()), &context, layout.clone(), &protocol);
                sessions.push(session.context(spec.to_string())?.named(spec.to_string()));
            }
        }
        let wanted = sessions.iter().filter_map(|session| session.model().preview_rows()).max();
        if let Some(rows) = wanted.filter(|_| protocol.batch.is_none()) {
            protocol.batch = wanted;
            let why = format!("one model looks at {rows} rows before it predicts them");
            tell("warning", &format!("{why}, so all are scored with --batch {rows}"));
        }
        let trial = |mut session: Session<B>| {
            session.begin_input(&protocol)?;
            session.adopt(&self.scoring.policy())?;
            session.keep_chronicle();
            let mut intake = session.open_input(input)?;
            if choice == Choice::Guess {
                intake.binding.doubt_task();
            }
            session.check_protocol(&intake.binding)?;
            Ok(Trial { session, intake, heard: Heard::default(), result: Ok(()) })
        };
        sessions.into_iter().map(trial).collect()
    }

    pub(super) fn feed<B: TaskSpec>(
        &mut self,
        trials: &mut [Trial<B>],
        input: &mut Input<'_>,
        bar: &ProgressBar,
    ) -> Result<Ending> {
        let threads = self.threads.or(std::thread::available_parallelism().ok());
        let workers = Workers::new(threads.map_or(1, usize::from).min(trials.len()));
        let mut told = HashSet::new();
        let mut done = 0;
        let ending = loop {
            for warning in input.take_warnings() {
                self.bad_rows.hear(Event::Warning(&warning), bar);
            }
            let wanted = trials.iter().map(|trial| trial.session.next_block_rows()).min();
            let left = self.scoring.limit.unwrap_or(u64::MAX) - done;
            let records = match next_records(input, wanted.unwrap_or(1), left)? {
                Next::Records(records) => records,
                Next::Paused => continue,
                Next::Ended(ending) => break ending,
            };
            workers.try_for_each(trials, |Trial { session, intake, heard, result }| {
                *result = session.process(intake, records, heard);
                anyhow::Ok(())
            })?;
            let count = records.count();
            input.consume(count);
            done += count as u64;
            self.pass_on(trials, &mut told, bar)?;
            self.bad_rows.hear(Event::Progress(done), bar);
        };
        if ending == Ending::Interrupted {
            tell("warning", &format!("interrupted after {done} rows"));
        }
        trials.iter_mut().try_for_each(|trial| trial.session.finish(&mut ()))?;
        Ok(ending)
    }

    /// Tells once what all have heard. Fails if one has failed, or has skipped a row that others took.
    fn pass_on<B: TaskSpec>(
        &mut self,
        trials: &mut [Trial<B>],
        told: &mut HashSet<String>,
        bar: &ProgressBar,
    ) -> Result<()> {
        let fewest = trials.iter().map(|trial| trial.heard.skipped.clone()).min_by_key(Vec::len);
        let skipped = fewest.unwrap_or_default();
        for trial in trials {
            let Heard { warnings, skipped: own } = std::mem::take(&mut trial.heard);
            for warning in warnings.iter().filter(|warning| told.insert(warning.to_string())) {
                self.bad_rows.hear(Event::Warning(warning), bar);
            }
            let name = trial.session.name().to_owned();
            match std::mem::replace(&mut trial.result, Ok(())) {
                Err(session::Error::Model(error)) => return Err(error).context(name),
                other => other?,
            }
            let is_own = |fault: &ReadError| skipped.iter().all(|all| all.notice != fault.notice);
            if let Some(fault) = own.into_iter().find(is_own) {
                return Err(fault).context(name);
            }
        }
        for fault in &skipped {
            self.bad_rows.hear(Event::Skipped(fault), bar);
        }
        Ok(())
    }
}

/// One model with one seed.
pub(super) struct Trial<B: TaskSpec> {
    pub(super) session: Session<B>,
    intake: Intake,
    heard: Heard,
    /// That of its last block of rows.
    result: session::Result<()>,
}

/// What a session has had to tell of its last block of rows.
#[derive(Default)]
struct Heard {
    warnings: Vec<Notice>,
    skipped: Vec<ReadError>,
}

impl<T: ScoredTask> Sink<T> for Heard {
    fn warn(&mut self, warning: Notice) {
        self.warnings.push(warning);
    }

    fn skip(&mut self, fault: &ReadError) {
        self.skipped.push(fault.clone());
    }
}
