//! Reading an input beforehand, to find out what it is to a session.

use std::collections::HashMap;

use columns::{Binding, ContentHasher, Layout, ReadError, Record, Row};
use eval::Arrival;
use fingerprint::{OPENING_ROWS, Prefix};
use sources::{Input, TextRecord};

use crate::error::{Error, Result};
use crate::ledger::LearnedInput;
use crate::overlap::OverlapSearch;
use crate::screening::Screening;
use crate::state::{Session, Spec};
use crate::terms::{Start, Terms};

/// The learned input with whose rows another starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    /// The one with this place in the ledger.
    Listed(usize),
    /// The current one, of which only the position is known.
    Unlisted,
}

/// What [`Session::examine`] has found an input to be.
#[derive(Clone, Copy, Debug)]
pub struct Finding {
    pub(crate) origin: Option<Origin>,
    /// Whether all its rows have been seen.
    pub(crate) is_complete: bool,
}

/// Encodes rows by a copy of the layout, to screen them before anything is learned or written.
struct Trial {
    layout: Layout,
    binding: Binding,
    row: Row,
    skips_bad_rows: bool,
    screening: Screening,
    /// The bad row at which a run would stop.
    stop: Option<ReadError>,
}

struct Examination<'a, B: Spec> {
    session: &'a Session<B>,
    terms: Terms,
    name: String,
    hasher: ContentHasher,
    rows: Prefix,
    /// The inputs that it may start with, by their rows.
    candidates: HashMap<Prefix, usize>,
    origin: Option<Origin>,
    /// These two are about the rows after the origin's.
    search: Option<OverlapSearch>,
    trial: Option<Trial>,
}

impl<B: Spec> Session<B> {
    /// Reads the whole of an input that can be read again, for [`admit`](Self::admit).
    ///
    /// Fails with a [`Refusal`](crate::Refusal), or on a bad first row. Any other fault is left for the reading that counts.
    pub fn examine(&self, mut input: Input<'_>, terms: Terms) -> Result<Finding> {
        let candidates = self.candidates(input.name(), terms);
        let mut examination = Examination::new(self, &input, terms, &candidates);
        while let Ok([record, ..]) = input.peek(1) {
            examination.add(record);
            input.consume(1);
        }
        examination.conclude(true)
    }

    /// Looks at the first rows of an input that can only be read once, and leaves them in it.
    pub(crate) fn examine_start(&self, input: &mut Input<'_>, terms: Terms) -> Result<Finding> {
        let print = |index: &usize| &self.inputs()[*index].fingerprint;
        let mut candidates = self.candidates(input.name(), terms);
        let hasher = ContentHasher::new(input.header());
        let mut start = Prefix::default();
        while let Some(longest) = candidates.iter().copied().max_by_key(|index| print(index).rows())
            && print(&longest).rows() > start.rows()
        {
            if start.rows() == OPENING_ROWS {
                return Ok(Finding { origin: Some(Origin::Listed(longest)), is_complete: false });
            }
            let next = start.rows() as usize;
            // A replay comes at once. A live row that equals another by chance must get its answer.
            if input.options().live && is_silent_before(input, next) {
                candidates.retain(|index| {
                    print(index).has_distinctive_rows() || print(index).rows() <= start.rows()
                });
                if candidates.iter().all(|index| print(index).rows() <= start.rows()) {
                    break;
                }
            }
            let Some(record) = input.read_ahead(next + 1).get(next) else { break };
            start.add(hasher.hash(record));
            candidates.retain(|index| !print(index).contradicts(start));
        }
        let has_one_row = |index: &usize| print(index).rows() <= 1;
        if input.options().live && candidates.iter().any(has_one_row) && is_silent_before(input, 1)
        {
            candidates.retain(|index| !has_one_row(index));
        }
        if !input.options().live {
            // One more than it has read shows whether those are all. A fault is met again in its turn.
            let read = input.read_ahead(0).len();
            let _ = input.poll(read + 1);
        }
        let mut examination = Examination::new(self, input, terms, &candidates);
        input.read_ahead(0).iter().for_each(|record| examination.add(record));
        examination.conclude(input.is_read_to_the_end())
    }

    /// The inputs that one of this name could go on with.
    fn candidates(&self, name: &str, terms: Terms) -> Vec<usize> {
        let last = self.inputs().len().saturating_sub(1);
        let is_candidate = |(index, input): &(usize, &LearnedInput<B::Task>)| {
            let is_interrupted_again = *index == last && input.is_again && !input.is_finished;
            !input.is_empty() && (!terms.again || (is_interrupted_again && input.name == name))
        };
        self.inputs().iter().enumerate().filter(is_candidate).map(|(index, _)| index).collect()
    }
}

/// Whether an input pauses twice before it gives the record with this number, or ends.
fn is_silent_before(input: &mut Input<'_>, number: usize) -> bool {
    for _ in 0..2 {
        let has_come =
            input.poll(number + 1).is_ok_and(|read| read.unwrap_or_default().len() > number);
        if has_come || input.has_ended() {
            return false;
        }
    }
    true
}

impl<'a, B: Spec> Examination<'a, B> {
    fn new(session: &'a Session<B>, input: &Input<'_>, terms: Terms, candidates: &[usize]) -> Self {
        let mut layout = session.layout.clone();
        let trial = input.bind(&mut layout).ok().map(|binding| Trial {
            layout,
            binding,
            row: Row::default(),
            skips_bad_rows: input.options().skip_bad_rows,
            screening: session.new_screening(terms, true),
            stop: None,
        });
        let by_rows = |&index: &usize| (session.inputs()[index].fingerprint.whole(), index);
        Self {
            session,
            terms,
            name: input.name().to_owned(),
            hasher: session.hasher(input),
            rows: Prefix::default(),
            candidates: candidates.iter().map(by_rows).collect(),
            origin: None,
            search: OverlapSearch::new(session, input, terms),
            trial,
        }
    }

    fn add(&mut self, record: &TextRecord) {
        let (hash, core) = self.hasher.hashes(record);
        if self.rows.rows() == 0 {
            self.origin = self.input_of_one_cut_row(record, hash).map(Origin::Listed);
        }
        self.rows.add(hash);
        if let Some(search) = &mut self.search {
            search.add(core, record.line());
        }
        if !record.is_cut_short() {
            self.try_row(record);
        }
        let session = self.session;
        let is_at_position =
            !session.progress.is_listed && record.end() == session.progress.position;
        if let Some(&index) = self.candidates.get(&self.rows) {
            self.restart_after(Origin::Listed(index));
        } else if is_at_position && !self.terms.again {
            self.restart_after(Origin::Unlisted);
        }
    }

    /// An input whose only row had no line break is known by that row, or by its name and the row's start.
    fn input_of_one_cut_row(&self, record: &TextRecord, hash: u64) -> Option<usize> {
        let index = *self.candidates.get(&Prefix::default())?;
        let input = &self.session.inputs()[index];
        let cut = input.cut_row.as_ref()?;
        (cut.hash == hash
            || (input.name == self.name && cut.is_waiting() && cut.is_start_of(record)))
        .then_some(index)
    }

    fn restart_after(&mut self, origin: Origin) {
        self.origin = Some(origin);
        if let Some(search) = &mut self.search {
            search.restart();
        }
        if let Some(trial) = &mut self.trial {
            trial.screening = self.session.new_screening(self.terms, false);
            trial.stop = None;
        }
    }

    fn try_row(&mut self, record: &TextRecord) {
        let Some(Trial { layout, binding, row, screening, stop: stop @ None, skips_bad_rows }) =
            self.trial.as_mut().filter(|trial| !trial.screening.is_cleared())
        else {
            return;
        };
        match layout.encode(binding, (record, &[]), row) {
            Ok(()) => {
                let arrival = binding.has_id().then(|| self.session.arrival_of(layout, row));
                let cut = self.session.current_input().and_then(|input| input.cut_row.as_ref());
                let is_for_cut_row = cut.is_some_and(|cut| cut.has_cell(row.id()));
                // Only the model of its key could tell.
                let may_match = is_for_cut_row || self.session.keys.is_some();
                let arrival = if may_match { Some(Arrival::Matched) } else { arrival };
                screening.add_row(layout, row, arrival);
            }
            Err(fault) if *skips_bad_rows => screening.add_fault(&fault),
            Err(fault) => *stop = Some(fault),
        }
    }

    /// A few rows that are much alike may start another input by chance, so that needs their name too.
    fn is_by_chance(&self, input: &LearnedInput<B::Task>) -> bool {
        let has_grown =
            self.rows.rows() > input.fingerprint.rows() + u64::from(input.cut_row.is_some());
        has_grown && !input.fingerprint.is_varied() && input.name != self.name
    }

    fn conclude(mut self, is_complete: bool) -> Result<Finding> {
        let session = self.session;
        if let Some(Origin::Listed(index)) = self.origin
            && self.is_by_chance(&session.inputs()[index])
        {
            self.origin = None;
        }
        let refuse = |refusal| Err(Error::Refused { name: self.name.clone(), refusal });
        if let Some(refusal) = self.search.and_then(|search| search.refusal()) {
            return refuse(refusal);
        }
        let start = match self.origin {
            None => Start::New,
            Some(Origin::Listed(index)) if session.inputs()[index].is_finished => Start::Grown,
            Some(_) => Start::Interrupted,
        };
        if let Some(Trial { layout, screening, stop, .. }) = self.trial {
            let fewest = start.fewest_to_refuse();
            let refusal = match is_complete {
                true => screening.refusal(&layout, session.late_labels().pending, fewest),
                false => screening.early_refusal(&layout, fewest),
            };
            if let Some(refusal) = refusal {
                return refuse(refusal);
            }
            if let Some(fault) = stop.filter(|_| screening.is_blank() && start == Start::New) {
                return Err(fault.into());
            }
        }
        Ok(Finding { origin: self.origin, is_complete })
    }
}
