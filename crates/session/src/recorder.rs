//! All that a run does for its checkpoint: noting what it takes, and saving that.

use std::time::{Duration, Instant};

use checkpoint::Writer;
use columns::{ContentHasher, Record};
use eval::{ScoredTask, Totals};
use fingerprint::Fingerprint;
use serde::Serialize;
use sources::{Input, TextRecord};

use crate::admission::Admission;
use crate::cut_row::CutRow;
use crate::error::Result;
use crate::ledger::now;
use crate::overlap::OverlapSearch;
use crate::refusal::Refusal;
use crate::state::{Session, Spec};
use crate::terms::Start;

/// With the wait for a slow input's first rows, no more than a minute goes unsaved.
pub(crate) const USUAL_INTERVAL: Duration = Duration::from_secs(50);
/// A model that is slow to save is saved less often, so that saving takes under 3% of the time.
const LEAST_INTERVAL_IN_SAVES: u32 = 40;

/// How far an input has been read when it is saved.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reach {
    Partway,
    End,
}

pub(crate) struct Recorder<T: ScoredTask> {
    writer: Writer,
    interval: Duration,
    /// When the last save ended, and how long it is from then to the next.
    saved_at: Instant,
    wait: Duration,
    pub(crate) has_unsaved_rows: bool,
    /// Whether the checkpoint on the disk is still the one that `undo` should go back to.
    is_at_undo_point: bool,
    is_again: bool,
    is_first: bool,
    hasher: ContentHasher,
    fingerprint: Fingerprint,
    pub(crate) tally: Totals<T>,
    search: Option<OverlapSearch>,
}

impl<T: ScoredTask> Recorder<T> {
    pub(crate) fn new<B: Spec<Task = T>>(
        writer: Writer,
        interval: Duration,
        admission: Admission,
        session: &Session<B>,
        input: &Input<'_>,
    ) -> Self {
        let listed = session.current_input();
        Self {
            writer,
            interval,
            saved_at: Instant::now(),
            wait: interval,
            has_unsaved_rows: false,
            is_at_undo_point: admission.start != Start::Interrupted || admission.is_after_another,
            is_again: admission.is_again,
            is_first: !session.layout.has_had_rows(),
            hasher: session.hasher(input),
            fingerprint: listed.map(|input| input.fingerprint.clone()).unwrap_or_default(),
            tally: listed.map(|input| input.tally()).unwrap_or_default(),
            search: admission.search,
        }
    }

    /// Notes records that the session has taken.
    pub(crate) fn add(&mut self, records: &[TextRecord]) {
        for record in records {
            let (hash, core) = self.hasher.hashes(record);
            self.fingerprint.add_with_core((hash, core));
            if let Some(search) = &mut self.search {
                search.add(core, record.line());
            }
            self.has_unsaved_rows = true;
        }
    }

    /// The overlap that has shown in an input that could not be read beforehand.
    pub(crate) fn overlap(&self) -> Option<Refusal> {
        self.search.as_ref().filter(|search| search.has_found())?.refusal()
    }

    pub(crate) fn is_save_due(&self) -> bool {
        self.has_unsaved_rows && self.saved_at.elapsed() >= self.wait
    }

    pub(crate) fn save<B: Spec<Task = T>>(
        &mut self,
        session: &mut Session<B>,
        name: &str,
        reach: Reach,
        cut_row: Option<CutRow>,
    ) -> Result<()>
    where
        Session<B>: Serialize,
    {
        let started = Instant::now();
        // Rows that came before the ledger was kept are in no fingerprint.
        if !session.progress.is_listed && session.progress.rows <= self.fingerprint.rows() {
            session.ledger.add(self.is_first).is_again = self.is_again;
            session.progress.is_listed = true;
        }
        let progress = session.progress.clone();
        if let Some(listed) = session.current_input_mut() {
            name.clone_into(&mut listed.name);
            listed.time = now();
            listed.fingerprint.clone_from(&self.fingerprint);
            listed.is_finished = reach == Reach::End;
            listed.rows = progress.rows;
            listed.lines = progress.lines;
            listed.predictions = progress.predictions;
            listed.cut_row = cut_row;
            listed.set_tally(self.tally.clone());
        }
        let version = session.store_keys()?;
        if self.is_at_undo_point {
            self.writer.save_with_undo_point(session)?;
        } else {
            self.writer.save(session)?;
        }
        session.confirm_keys(version, self.is_at_undo_point)?;
        self.is_at_undo_point = false;
        self.has_unsaved_rows = false;
        self.saved_at = Instant::now();
        self.wait = self.interval.max(LEAST_INTERVAL_IN_SAVES * started.elapsed());
        Ok(())
    }
}
