//! Taking an input up where the session left it, if it has met it before.

use columns::Notice;
use eval::Protocol;
use fingerprint::Fingerprint;
use sources::Input;

use crate::error::{Error, Result};
use crate::examination::{Finding, Origin};
use crate::last_row::Meeting;
use crate::ledger::pass_over;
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
    /// What the user should hear of rows that were read in earlier runs.
    pub warnings: Vec<Notice>,
    pub(crate) is_again: bool,
    /// Whether the session has learned nothing by admitting it.
    pub(crate) is_saved_as_it_is: bool,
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
        admission.is_saved_as_it_is =
            !self.current_input().is_some_and(|last| last.has_waiting_row());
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
            None => admission.warnings.extend(self.leave_input(protocol)?),
        }
        admission.screening = self.new_screening(terms, index.is_none());
        Ok(admission)
    }

    pub(crate) fn new_screening(&self, terms: Terms, is_new_input: bool) -> Screening {
        let classes = self.schema().classes.len();
        // The first reports are all of another class than the assumed one.
        let awaits_reports = self.evaluator.assumption().is_some() && classes == 1;
        let known_classes = if terms.new_classes || awaits_reports { 0 } else { classes };
        let earlier_labels =
            self.inputs().iter().map(|input| input.scored().saturating_add(input.unanswered()));
        let earlier_labels =
            if is_new_input { earlier_labels.fold(0, u64::saturating_add) } else { 0 };
        Screening::among(known_classes, earlier_labels)
    }

    fn pass_over_learned_rows(
        &self,
        input: &mut Input<'_>,
        index: usize,
        terms: Terms,
    ) -> Result<()> {
        let learned = &self.inputs()[index];
        if pass_over(input, &learned.fingerprint)? {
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
        let hasher = self.hasher(input);
        let mut fingerprint = Fingerprint::default();
        input.seek(self.progress.position, |record| {
            fingerprint.add_with_core(hasher.hashes(record))
        })?;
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
        if self.meet_cut_row(input, index, &mut admission.warnings) == Meeting::StillCutShort {
            admission.start = Start::Learned(index);
            return Ok(());
        }
        let learned = &mut self.ledger.inputs[index];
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
            admission.warnings.extend(self.leave_input(protocol)?);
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
