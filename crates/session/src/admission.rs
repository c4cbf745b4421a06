//! Taking an input up where the session left it, if it has met it before.

use columns::{ContentHasher, Notice};
use eval::Protocol;
use fingerprint::{Fingerprint, Prefix};
use sources::{Input, TextRecord};

use crate::error::{Error, Result};
use crate::examination::{Finding, Origin};
use crate::overlap::OverlapSearch;
use crate::progress::Progress;
use crate::refusal::Refusal;
use crate::screening::Screening;
use crate::state::{Session, Spec};
use crate::terms::{Start, Terms};

/// An input that a session has [admitted](Session::admit), for a [`Run`](crate::Run).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Admission {
    /// What it is to the session.
    pub start: Start,
    /// What the user should hear of the input before it.
    pub warning: Option<Notice>,
    pub(crate) is_again: bool,
    /// Whether it goes on after another input has come between.
    pub(crate) is_after_another: bool,
    pub(crate) screening: Screening,
    /// Whether it could not be read beforehand, and so may yet be refused.
    pub(crate) is_unseen: bool,
    pub(crate) search: Option<OverlapSearch>,
}

impl<B: Spec> Session<B> {
    /// Finds out what an input is, and moves it and the session on to its first new row. Give it what
    /// [`examine`](Self::examine) has found, unless the input can only be read once.
    ///
    /// Fails with a [`Refusal`], if the input is not what the terms say, and on a bad protocol.
    pub fn admit(
        &mut self,
        input: &mut Input<'_>,
        finding: Option<Finding>,
        terms: Terms,
        protocol: &Protocol,
    ) -> Result<Admission> {
        let finding = match finding {
            _ if terms.resume => {
                let origin = self.current_place().map_or(Origin::Unlisted, Origin::Listed);
                Finding { origin: Some(origin), is_complete: input.options().prompt }
            }
            Some(finding) => finding,
            None => self.examine_start(input, terms)?,
        };
        let mut admission = Admission { is_again: terms.again, ..Admission::default() };
        if !finding.is_complete {
            admission.is_unseen = true;
            admission.search = OverlapSearch::new(self, input, terms);
        }
        let index = match finding.origin {
            Some(Origin::Listed(index)) => {
                self.pass_over_learned_rows(input, index, terms)?;
                Some(index)
            }
            Some(Origin::Unlisted) => Some(self.list_by_position(input)?),
            None => None,
        };
        match index {
            Some(index) => self.go_on_with(input, index, protocol, &mut admission)?,
            None => admission.warning = self.leave_input(protocol)?,
        }
        admission.screening = self.new_screening(terms);
        Ok(admission)
    }

    pub(crate) fn new_screening(&self, terms: Terms) -> Screening {
        Screening::among(if terms.new_classes { 0 } else { self.schema().classes.len() })
    }

    fn pass_over_learned_rows(
        &self,
        input: &mut Input<'_>,
        index: usize,
        terms: Terms,
    ) -> Result<()> {
        let learned = &self.inputs()[index];
        let hasher = ContentHasher::new(input.header());
        let mut passed = Prefix::default();
        while passed.rows() < learned.fingerprint.rows()
            && let Some(record) = input.peek(1)?.first()
        {
            passed.add(hasher.hash(record));
            input.consume(1);
        }
        if passed == learned.fingerprint.whole() {
            return Ok(());
        }
        if terms.resume {
            let part = format!("first {} rows", learned.fingerprint.rows());
            return Err(input.is_not_the_interrupted_one(part).into());
        }
        let is_of_last = index + 1 == self.inputs().len();
        let inputs = vec![learned.name.clone()];
        let refusal = Refusal::Overlap { inputs, rows: 0, line: None, is_of_last };
        Err(Error::Refused { name: input.name().to_owned(), refusal })
    }

    /// Passes over the rows of a current input that was read without a ledger, and lists it.
    fn list_by_position(&mut self, input: &mut Input<'_>) -> Result<usize> {
        let hasher = ContentHasher::new(input.header());
        let mut fingerprint = Fingerprint::default();
        input
            .seek_visiting(self.progress.position, |record| fingerprint.add(hasher.hash(record)))?;
        let Progress { rows, lines, .. } = self.progress;
        let listed = self.ledger.add(!self.layout.has_had_rows());
        listed.name = input.name().to_owned();
        listed.fingerprint = fingerprint;
        listed.is_finished = lines == rows;
        listed.rows = rows;
        listed.lines = lines;
        listed.predictions.clone_from(&self.progress.predictions);
        self.progress.is_listed = true;
        Ok(self.inputs().len() - 1)
    }

    /// The input stands after the whole rows that were learned of the one with this `index`.
    fn go_on_with(
        &mut self,
        input: &mut Input<'_>,
        index: usize,
        protocol: &Protocol,
        admission: &mut Admission,
    ) -> Result<()> {
        let hasher = ContentHasher::new(input.header());
        let learned = &mut self.ledger.inputs[index];
        let is_the_cut_row = |record: &TextRecord, hash| hash == hasher.hash(record);
        if let Some(record) = input.peek(1).ok().and_then(<[_]>::first)
            && let Some(cut) =
                learned.cut_row.as_ref().filter(|cut| is_the_cut_row(record, cut.hash))
        {
            if record.is_cut_short() {
                admission.start = Start::Learned(index);
                return Ok(());
            }
            if cut.is_learned() {
                learned.fingerprint.add(cut.hash);
                learned.predictions.clone_from(&cut.predictions);
                learned.rows += 1;
                learned.lines += 1;
                learned.cut_row = None;
                input.consume(1);
            }
        }
        // An empty input is never a repeat.
        admission.start = match learned.is_finished {
            _ if learned.is_empty() => Start::New,
            true if input.peek(1)?.is_empty() => Start::Learned(index),
            true => Start::Grown,
            false => Start::Interrupted,
        };
        if matches!(admission.start, Start::Learned(_)) {
            return Ok(());
        }
        learned.cut_row = None;
        admission.is_after_another = self.current_place() != Some(index);
        if admission.is_after_another || self.protocol() != protocol {
            admission.warning = self.leave_input(protocol)?;
            let reopened = self.ledger.reopen(index);
            self.progress = Progress {
                rows: reopened.rows,
                lines: reopened.lines,
                predictions: reopened.predictions.clone(),
                is_listed: true,
                ..Progress::default()
            };
        }
        Ok(())
    }
}
