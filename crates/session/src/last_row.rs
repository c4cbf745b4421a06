//! Answering an input's last row that has no line break, and learning it later.

use columns::{ContentHasher, Notice, Record, quoted};
use eval::Totals;
use sources::{Input, TextRecord};
use stream::Learner;

use crate::cut_row::{CutRow, Fate};
use crate::error::{Error, Result};
use crate::intake::{Intake, Reply, Sink};
use crate::ledger::pass_over;
use crate::state::{Session, Spec};

/// What has become of an input's last row, when that input is read again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Meeting {
    /// It is as it was, so the input has nothing new.
    StillCutShort,
    /// The input now stands at the first row to be taken, if it has one.
    Settled,
}

impl<B: Spec> Session<B> {
    /// Answers such a row without learning it. Gives the reason if it cannot be read.
    pub(crate) fn answer_cut_row(
        &mut self,
        intake: &mut Intake,
        record: &TextRecord,
        sink: &mut impl Sink<B::Task>,
    ) -> Result<Option<String>> {
        let Intake { binding, row, answer, .. } = intake;
        let reply = Reply::new(self.progress.lines, &[], &self.layout.schema().classes);
        if let Err(fault) = self.layout.encode(binding, (record, &[]), row) {
            self.layout.salvage_id(binding, record, row);
            let error = "the input ends in the middle of this row";
            sink.warn(Notice::new(error).in_input(binding.input()).at_line(record.line()));
            sink.reply(Reply { id: row.id(), error, ..reply });
            return Ok(Some(fault.notice.cause));
        }
        if self.keys.is_some() {
            return self.answer_cut_row_by_key(intake, record, sink).map(|()| None);
        }
        let is_label = binding.has_id() && row.target().is_some();
        let (answer, is_flagged) =
            match self.evaluator.held_answer(row.id_key()).filter(|_| is_label) {
                Some(held) => held,
                None if is_label && !self.layout.has_features(row) => (&[][..], false),
                None => {
                    self.model.answer(row.features().aged(self.evaluator.next_age()), answer)?;
                    let is_flagged = self.flag(intake);
                    self.give_reasons(intake, (record, reply.row), sink)?;
                    (intake.answer.probabilities(), is_flagged)
                }
            };
        sink.reply(Reply { id: intake.row.id(), answer, is_flagged, ..reply });
        Ok(None)
    }

    /// Learns the row that waits, if any. Gives a warning if it plainly was not whole, and is dropped.
    pub(crate) fn learn_cut_row(&mut self) -> stream::Result<Option<Notice>> {
        let Some(input) = self.current_input() else { return Ok(None) };
        let Some(mut cut) = input.cut_row.clone().filter(CutRow::is_waiting) else {
            return Ok(None);
        };
        let name = input.name.clone();
        let mut tally = input.tally();
        let mut warning = None;
        cut.fate = match self.process_cut_row(&cut, &name, &mut tally) {
            Ok(fate) => fate,
            Err(Error::Read(fault)) => {
                let cause = fault.notice.cause;
                let cause = format!("this row had no line break, and is not learned: {cause}");
                warning = Some(Notice::new(cause).in_input(&name).at_line(cut.line()));
                Fate::Dropped
            }
            Err(Error::Model(error)) => return Err(error),
            Err(other) => return Err(stream::Error::Source(Box::new(other))),
        };
        if let Some(input) = self.current_input_mut() {
            input.cut_row = Some(cut);
            input.set_tally(tally);
        }
        Ok(warning)
    }

    fn process_cut_row(
        &mut self,
        cut: &CutRow,
        name: &str,
        tally: &mut Totals<B::Task>,
    ) -> Result<Fate> {
        if let Some(flaw) = cut.flaw() {
            return Err(Error::Read(Notice::new(flaw).into()));
        }
        let (header, options) = cut.reading(name);
        let mut intake = self.bind(&header, &options)?;
        let record = cut.to_record();
        self.layout.encode(&mut intake.binding, (&record, &[]), &mut intake.row)?;
        let new_class = self.layout.label_of(&intake.row).filter(|_| intake.row.has_new_class());
        let classes = &self.layout.schema().classes;
        let is_doubtful = |start: &str| {
            let is_started =
                |class: &String| class.to_lowercase().starts_with(&start.to_lowercase());
            classes.len() > 1 || classes.iter().any(is_started)
        };
        if let Some(label) = new_class.filter(|label| is_doubtful(label)) {
            let cause =
                format!("its label {} is no class so far, and may be cut short", quoted(label));
            return Err(Error::Read(Notice::new(cause).into()));
        }
        let fate = match intake.row.target() {
            Some(_) => Fate::Learned,
            None => Fate::Unlabelled(intake.row.id_key().to_owned()),
        };
        let mut sink: &mut dyn Sink<B::Task> = tally;
        self.process_text(&mut intake, std::slice::from_ref(&record).into(), &mut sink)?;
        self.finish(&mut sink).map(|()| fate)
    }

    /// Takes a fresh reading of the current input, before another is [admitted](Self::admit). If the row
    /// that waits has grown since, it is left for that input's next run. Says whether that is so.
    pub fn review_waiting_row(&mut self, mut input: Input<'_>) -> bool {
        let Some(last) = self.current_input_mut().filter(|last| last.has_waiting_row()) else {
            return false;
        };
        let hasher = ContentHasher::new(input.header());
        if let Ok(true) = pass_over(&mut input, &last.fingerprint)
            && let Ok([record, ..]) = input.peek(1)
            && let Some(cut) = last.cut_row.as_mut()
            && cut.hash != hasher.hash(record)
            && cut.is_start_of(record)
        {
            cut.fate = Fate::Dropped;
            return true;
        }
        false
    }

    /// The input stands at what was the last row of the one with this `index`. Sees to it that the row is
    /// learned no more than once, and is held as it is now.
    pub(crate) fn meet_cut_row(
        &mut self,
        input: &mut Input<'_>,
        index: usize,
        warnings: &mut Vec<Notice>,
    ) -> Meeting {
        let hasher = self.hasher(input);
        let learned = &mut self.ledger.inputs[index];
        let Some(cut) = &learned.cut_row else { return Meeting::Settled };
        let Ok([record, ..]) = input.peek(1) else { return Meeting::Settled };
        let hashes = hasher.hashes(record);
        let is_same = hashes.0 == cut.hash;
        if is_same && record.is_cut_short() {
            return Meeting::StillCutShort;
        }
        match &cut.fate {
            Fate::Learned | Fate::Unlabelled(_) if is_same => {}
            Fate::Learned if cut.is_start_of(record) && !record.is_cut_short() => {
                let cause = "this row was learned before it was whole, and is not learned again";
                warnings.push(Notice::new(cause).at_line(record.line()).in_input(input.name()));
            }
            Fate::Unlabelled(id) if cut.is_start_of(record) => {
                let id = id.clone();
                if let Err(error) = self.drop_held(&id) {
                    warnings.push(Notice::new(error));
                }
                return Meeting::Settled;
            }
            _ => return Meeting::Settled,
        }
        learned.fingerprint.add_with_core(hashes);
        learned.predictions.clone_from(&cut.predictions);
        learned.rows += 1;
        learned.lines += 1;
        learned.cut_row = None;
        input.consume(1);
        Meeting::Settled
    }
}
