//! A last row without a line break, which its writer may not have finished.
//!
//! It is answered at once, and kept. If its input grows, it is read again, whole. If another input comes
//! first, it is learned as it is.

use columns::{
    Cell, ColumnOptions, ContentHasher, DateOrder, Decimal, Field, Header, Key, Notice, Record,
};
use eval::ScoredTask;
use serde::{Deserialize, Serialize};
use sources::{Input, TextRecord};
use stream::Learner;

use crate::error::{Error, Result};
use crate::intake::{Intake, Reply, Sink};
use crate::ledger::Tally;
use crate::predictions::Mark;
use crate::state::{Session, Spec};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Fate {
    Waiting,
    Learned,
    Dropped,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct CutRow {
    pub(crate) hash: u64,
    /// The predictions file with this row's line.
    pub(crate) predictions: Option<Mark>,
    fate: Fate,
    line: u64,
    /// Each column's name and its cell, while it waits.
    cells: Vec<(String, String)>,
    flaw: Option<String>,
    decimal: Option<Decimal>,
    dates: Option<DateOrder>,
}

impl Record for CutRow {
    fn line(&self) -> u64 {
        self.line
    }

    fn cells(&self) -> impl Iterator<Item = (Key<'_>, Cell<'_>)> {
        let cells = self.cells.iter().map(|(_, cell)| cell.as_str().into());
        (0..).map(Key::Position).zip(cells)
    }

    fn flaw(&self) -> Option<&str> {
        self.flaw.as_deref()
    }
}

impl CutRow {
    /// `flaw` is why it cannot be read, if so.
    pub(crate) fn new(record: &TextRecord, input: &Input<'_>, flaw: Option<String>) -> Self {
        let fields = input.header().fields.iter();
        let cells = fields.zip(record.cells()).map(|(field, (_, cell))| {
            (field.name.clone(), String::from_utf8_lossy(bytes_of(cell)).into_owned())
        });
        Self {
            hash: ContentHasher::new(input.header()).hash(record),
            predictions: None,
            fate: Fate::Waiting,
            line: record.line(),
            cells: cells.collect(),
            flaw,
            decimal: input.options().decimal,
            dates: input.options().dates,
        }
    }

    pub(crate) fn is_waiting(&self) -> bool {
        self.fate == Fate::Waiting
    }

    pub(crate) fn is_learned(&self) -> bool {
        self.fate == Fate::Learned
    }

    pub(crate) fn has_cell(&self, text: &str) -> bool {
        self.cells.iter().any(|(_, cell)| cell == text)
    }

    /// Whether it still waits, and could have grown into this record.
    pub(crate) fn is_start_of(&self, record: &TextRecord) -> bool {
        let mut pairs = self.cells.iter().zip(record.cells());
        self.is_waiting()
            && pairs.all(|((_, own), (_, cell))| bytes_of(cell).starts_with(own.as_bytes()))
    }
}

fn bytes_of(cell: Cell<'_>) -> &[u8] {
    if let Cell::Text(bytes) = cell { bytes } else { &[] }
}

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
        cut.fate = if warning.is_none() { Fate::Learned } else { Fate::Dropped };
        cut.cells.clear();
        let warning = warning.map(|cause| {
            let cause =
                format!("the input ended in the middle of this row, which is not learned: {cause}");
            Notice::new(cause).in_input(&name).at_line(cut.line)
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
        if let Some(flaw) = &cut.flaw {
            return Err(Error::Read(Notice::new(flaw).into()));
        }
        let header =
            Header::new(name, cut.cells.iter().map(|(name, _)| Field::new(name)).collect());
        let mut options = ColumnOptions::default();
        options.decimal = cut.decimal;
        options.dates = cut.dates;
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
