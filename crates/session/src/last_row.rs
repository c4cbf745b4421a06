//! Answering an input's last row that has no line break, and learning it later.

use columns::{Notice, Record};
use eval::ScoredTask;
use sources::TextRecord;
use stream::Learner;

use crate::cut_row::CutRow;
use crate::error::{Error, Result};
use crate::intake::{Intake, Reply, Sink};
use crate::ledger::Tally;
use crate::state::{Session, Spec};

impl<T: ScoredTask> Sink<T> for Tally<T> {
    fn reply(&mut self, reply: Reply<'_, T>) {
        self.add(reply.outcome);
    }
}

impl<B: Spec> Session<B> {
    /// Answers such a row without learning it. Gives the reason if it cannot be read.
    pub(crate) fn answer_cut_row(
        &self,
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
        let is_label = binding.has_id() && row.target().is_some();
        let answer = match self.evaluator.held_answer(row.id_key()).filter(|_| is_label) {
            Some(held) => held,
            None if is_label && !self.layout.has_features(row) => &[],
            None => {
                self.model.answer(row.features(), answer)?;
                answer.probabilities()
            }
        };
        sink.reply(Reply { id: row.id(), answer, ..reply });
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
        let warning = match self.process_cut_row(&cut, &name, &mut tally) {
            Ok(()) => None,
            Err(Error::Model(error)) => return Err(error),
            Err(Error::Read(fault)) => Some(fault.notice.cause),
            Err(other) => Some(other.to_string()),
        };
        cut.settle(warning.is_none());
        let warning = warning.map(|cause| {
            let cause =
                format!("the input ended in the middle of this row, which is not learned: {cause}");
            Notice::new(cause).in_input(&name).at_line(cut.line())
        });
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
        tally: &mut Tally<B::Task>,
    ) -> Result<()> {
        if let Some(flaw) = cut.flaw() {
            return Err(Error::Read(Notice::new(flaw).into()));
        }
        let (header, options) = cut.reading(name);
        let mut intake = self.bind(&header, &options)?;
        self.layout.encode(&mut intake.binding, (cut, &[]), &mut intake.row)?;
        let new_class = self.layout.label_of(&intake.row).filter(|_| intake.row.has_new_class());
        let classes = &self.layout.schema().classes;
        if new_class.is_some_and(|start| classes.iter().any(|class| class.starts_with(start))) {
            return Err(Error::Read(Notice::new("its label is only the start of a class").into()));
        }
        self.process(&mut intake, std::slice::from_ref(cut).into(), tally)?;
        self.finish(tally)
    }
}
