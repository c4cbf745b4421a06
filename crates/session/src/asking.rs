//! Answering records without learning them.

use columns::Record;
use stream::{Features, Learner};

use crate::error::Result;
use crate::intake::{Intake, Records, Reply, Sink};
use crate::state::{Session, Spec};

/// Where rows stand that are only predicted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    /// Apart from the stream, as for [`Session::predict`].
    Apart,
    /// Next in it, as for [`Session::predict_next`].
    Next,
}

impl<B: Spec> Session<B> {
    /// Answers records by the model as it is, which learns nothing. Their labels are not read. They have no
    /// place in the stream, so each gets the same answer in any order, and none gains by the newest labels.
    ///
    /// Fails on a bad row, unless those are skipped.
    pub fn predict<R: Record>(
        &self,
        intake: &mut Intake,
        records: Records<'_, R>,
        sink: &mut impl Sink<B::Task>,
    ) -> Result<()> {
        self.answer_records(intake, records, sink, |_| Features::STALE)
    }

    /// The same for the stream's next rows, whose labels may be [taught](Intake::only_teaches) later. The
    /// more of them there are since the newest labelled one, the less they gain by it. That count is all
    /// that changes, and it is not stored.
    pub fn predict_next<R: Record>(
        &mut self,
        intake: &mut Intake,
        records: Records<'_, R>,
        sink: &mut impl Sink<B::Task>,
    ) -> Result<()> {
        if !self.minds_age() {
            return self.predict(intake, records, sink);
        }
        let first_age = self.evaluator.next_age();
        let mut asked = std::mem::take(&mut self.asked);
        let label = &self.schema().target;
        let age_of = |row: &R| first_age.saturating_add(asked.ask(row, label));
        let answered = self.answer_records(intake, records, sink, age_of);
        self.asked = asked;
        answered
    }

    fn answer_records<R: Record>(
        &self,
        intake: &mut Intake,
        records: Records<'_, R>,
        sink: &mut impl Sink<B::Task>,
        mut age_of: impl FnMut(&R) -> u64,
    ) -> Result<()> {
        self.check_has_one_model()?;
        let classes = &self.layout.schema().classes;
        for record in records.iter() {
            let encoded = self.layout.encode_features(&mut intake.binding, record, &mut intake.row);
            intake.binding.take_warnings().for_each(|warning| sink.warn(warning));
            let mut reply = Reply::new(intake.taken, &[], classes);
            let error;
            match encoded {
                Ok(()) => {
                    let row = intake.row.features();
                    self.model.answer(row.aged(age_of(record.0)), &mut intake.answer)?;
                    intake.screening.add_row(&self.layout, &intake.row, None);
                    reply.is_flagged = self.flag(intake);
                    self.give_reasons(intake, (record.0, reply.row), sink)?;
                    reply.answer = intake.answer.probabilities();
                }
                Err(fault) => {
                    error = self.pass_over(intake, record.0, fault, sink)?;
                    reply.error = &error;
                }
            }
            sink.reply(Reply { id: intake.row.id(), ..reply });
            intake.taken += 1;
        }
        Ok(())
    }
}
