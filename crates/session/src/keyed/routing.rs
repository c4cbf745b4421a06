//! Taking each row to the model of its key, and its answer back.

use columns::{Fault, Record};
use eval::Arrival;
use sources::TextRecord;
use stream::{BuildLearner, Task, TaskKind};

use super::gathering::Gathered;
use super::residents::Member;
use crate::asking::Place;
use crate::error::{Error, Result};
use crate::intake::{Intake, Matter, Records, Reply, Sink};
use crate::state::{Session, Spec};

fn alone(record: &TextRecord) -> Records<'_, TextRecord> {
    std::slice::from_ref(record).into()
}

impl<B: Spec> Session<B> {
    pub(super) fn process_by_key(
        &mut self,
        intake: &mut Intake,
        records: Records<'_, TextRecord>,
        mut sink: &mut dyn Sink<B::Task>,
    ) -> Result<()> {
        self.check_clock(self.protocol())?;
        for record in records.iter() {
            let encoded = self.encode(intake, record).map_err(Error::from);
            let taken = match encoded.and_then(|()| self.take_by_key(intake, record.0, sink)) {
                Err(Error::Read(fault)) => self.skip(intake, record.0, fault, &mut sink),
                taken => taken,
            };
            intake.binding.take_warnings().for_each(|warning| sink.warn(warning));
            taken?;
            intake.taken += 1;
        }
        Ok(())
    }

    /// Whether the encoded row only brings the label of an earlier one.
    fn is_bare_label(&self, intake: &Intake) -> bool {
        let row = &intake.row;
        row.target().is_some() && !row.id().is_empty() && !self.layout.has_features(row)
    }

    /// The key of the record that was just encoded. A label that lacks one has its row's.
    pub(crate) fn key_of(&mut self, intake: &Intake, record: &TextRecord) -> Result<String> {
        let column = self.key_column().unwrap_or_default();
        let key = self.layout.key_in(&intake.binding, record, column)?.unwrap_or_default();
        if !key.is_empty() || !self.is_bare_label(intake) {
            return Ok(key);
        }
        Ok(self.members()?.store.key_of(intake.row.id_key())?.unwrap_or_default())
    }

    /// What the record that was just encoded would be to the model of this key.
    pub(crate) fn arrival_at(&mut self, key: &str, intake: &Intake) -> Result<Arrival> {
        let Some(member) = self.lend(key, intake)? else {
            return Ok(self.arrival_of(&self.layout, &intake.row));
        };
        let arrival = member.session.arrival_of(&self.layout, &intake.row);
        self.give_back(key, member)?;
        Ok(arrival)
    }

    fn take_by_key(
        &mut self,
        intake: &mut Intake,
        record: &TextRecord,
        mut sink: &mut dyn Sink<B::Task>,
    ) -> Result<()> {
        let key = self.key_of(intake, record)?;
        let known = self.lend(&key, intake)?;
        if known.is_none() && self.is_bare_label(intake) {
            // No row can wait at a key that has had none.
            intake.screening.add_row(&self.layout, &intake.row, Some(Arrival::Unknown));
            return self.count_unknown_label(intake, sink);
        }
        let is_new = known.is_none();
        let mut member = known.map_or_else(|| self.new_member(intake), Ok)?;
        let before = member.session.evaluator.counts();
        let mut gathered = Gathered::for_sink(sink);
        let Member { session, intake: own_intake, .. } = &mut *member;
        let processed = session.process(own_intake, alone(record), &mut gathered.as_sink());
        if is_new && processed.is_err() {
            return processed;
        }
        member.has_changed = true;
        let after = member.session.evaluator.counts();
        let names = member.session.schema().classes.clone();
        self.give_back(&key, member)?;
        processed?;

        if let Some(keys) = &mut self.keys {
            keys.count += u64::from(is_new);
        }
        if gathered.arrival == Some(Arrival::Unlabelled) && !intake.row.id().is_empty() {
            self.members()?.store.put_id(intake.row.id_key(), &key)?;
        }
        self.follow_row(intake, record, gathered.arrival, sink)?;
        let expired = self.late_labels().expired;
        let out_of_order = self.evaluator.rows_out_of_order();
        self.evaluator.pool_counts(before, after);
        if self.late_labels().expired > expired {
            self.warn_once(Matter::Expiry, intake, record.line(), &mut sink);
        }
        if self.evaluator.rows_out_of_order() > out_of_order && self.minds_time() {
            self.warn_once(Matter::Disorder, intake, record.line(), &mut sink);
        }
        self.score_gathered(intake, (gathered, &names), sink)
    }

    fn count_unknown_label(&mut self, intake: &Intake, sink: &mut dyn Sink<B::Task>) -> Result<()> {
        self.evaluator.pool_unknown_label();
        let mut gathered = Gathered::default();
        gathered.arrival = Some(Arrival::Unknown);
        self.score_gathered(intake, (gathered, &[]), sink)
    }

    /// Lets the columns and the watch learn from a row that a member has taken.
    fn follow_row(
        &mut self,
        intake: &mut Intake,
        record: &TextRecord,
        arrival: Option<Arrival>,
        mut sink: &mut dyn Sink<B::Task>,
    ) -> Result<()> {
        intake.screening.add_row(&self.layout, &intake.row, arrival);
        match arrival {
            None | Some(Arrival::Unlabelled | Arrival::Labelled)
                if intake.row.weight() != Some(0.0) =>
            {
                self.review_weight(intake, record.line(), &mut sink);
                self.observe(intake, record, &mut sink)?;
                self.watch_row(intake, &mut sink);
            }
            Some(Arrival::Matched) if intake.row.has_new_class() => {
                self.layout.observe_label(&intake.row);
                self.update_positive();
            }
            _ => {}
        }
        Ok(())
    }

    fn score_gathered(
        &mut self,
        intake: &Intake,
        (mut gathered, names): (Gathered<B::Task>, &[String]),
        sink: &mut dyn Sink<B::Task>,
    ) -> Result<()> {
        let codes = self.codes_of(names)?;
        let is_new_row =
            matches!(gathered.arrival, None | Some(Arrival::Unlabelled | Arrival::Labelled));
        self.evaluator.pool_row(intake.row.time().filter(|_| is_new_row));
        for (answer, probabilities) in std::mem::take(&mut gathered.counted) {
            let probabilities = self.in_own_classes(&probabilities, &codes);
            let mut answer = answer.with_probabilities(&probabilities);
            self.evaluator.pool_answer(&mut answer, &codes)?;
            sink.count(&answer);
        }
        self.progress.rows += 1;
        let row = self.progress.next_line();
        self.pass_on(row, intake, (gathered, &codes), sink);
        Ok(())
    }

    /// The code here of each of a member's classes. Each member numbers them as they come to it.
    fn codes_of(&mut self, names: &[String]) -> Result<Vec<usize>> {
        let mut codes = Vec::new();
        for name in names {
            let known = self.layout.read_class(name);
            codes.push(known.unwrap_or(self.schema().classes.len()));
            if known.is_none() {
                self.add_classes(std::slice::from_ref(name))?;
            }
        }
        Ok(codes)
    }

    fn in_own_classes(&self, answer: &[f64], codes: &[usize]) -> Vec<f64> {
        if B::Task::KIND == TaskKind::Regress || answer.is_empty() {
            return answer.to_vec();
        }
        let mut probabilities = vec![0.0_f64; self.schema().classes.len()];
        for (probability, &code) in answer.iter().zip(codes) {
            probabilities[code] = (probabilities[code] + probability).min(1.0);
        }
        probabilities
    }

    fn pass_on(
        &self,
        row: u64,
        intake: &Intake,
        (gathered, codes): (Gathered<B::Task>, &[usize]),
        sink: &mut dyn Sink<B::Task>,
    ) {
        if let Some(reasons) = gathered.reasons {
            sink.reasons(row, reasons);
        }
        let answer = self.in_own_classes(&gathered.answer, codes);
        sink.reply(Reply {
            id: intake.row.id(),
            is_flagged: gathered.is_flagged,
            arrival: gathered.arrival,
            chosen: gathered.likeliest.and_then(|class| codes.get(class).copied()),
            ..Reply::new(row, &answer, &self.schema().classes)
        });
    }

    pub(super) fn predict_by_key(
        &mut self,
        intake: &mut Intake,
        records: Records<'_, TextRecord>,
        place: Place,
        mut sink: &mut dyn Sink<B::Task>,
    ) -> Result<()> {
        for record in records.iter() {
            let encoded = self.layout.encode_features(&mut intake.binding, record, &mut intake.row);
            intake.binding.take_warnings().for_each(|warning| sink.warn(warning));
            let predict = |member: &mut Member<Session<B>>, mut sink: &mut dyn Sink<B::Task>| {
                member.session.predict_at(place, &mut member.intake, alone(record.0), &mut sink)
            };
            let answered = encoded
                .map_err(Error::from)
                .and_then(|()| self.ask_member(intake, (record.0, intake.taken), &predict, sink));
            match answered {
                Ok(()) => intake.screening.add_row(&self.layout, &intake.row, None),
                Err(Error::Read(fault)) if fault.fault == Fault::Row => {
                    let error = &self.pass_over(intake, record.0, fault, &mut sink)?;
                    sink.reply(Reply {
                        id: intake.row.id(),
                        error,
                        ..Reply::new(intake.taken, &[], &[])
                    });
                }
                Err(error) => return Err(error),
            }
            intake.taken += 1;
        }
        Ok(())
    }

    pub(crate) fn answer_cut_row_by_key(
        &mut self,
        intake: &mut Intake,
        record: &TextRecord,
        sink: &mut dyn Sink<B::Task>,
    ) -> Result<()> {
        let answer = |member: &mut Member<Session<B>>, mut sink: &mut dyn Sink<B::Task>| {
            member.session.answer_cut_row(&mut member.intake, record, &mut sink).map(drop)
        };
        self.ask_member(intake, (record, self.progress.lines), &answer, sink)
    }

    /// Passes on what its key's member says of the encoded record with this number, which is not learned.
    fn ask_member(
        &mut self,
        intake: &mut Intake,
        (record, row): (&TextRecord, u64),
        ask: &Question<'_, B>,
        mut sink: &mut dyn Sink<B::Task>,
    ) -> Result<()> {
        let key = self.key_of(intake, record)?;
        let mut gathered = Gathered::for_sink(sink);
        let mut names = Vec::new();
        if let Some(mut member) = self.lend(&key, intake)? {
            member.has_changed |= member.session.evaluator.has_reported();
            let asked = ask(&mut member, gathered.as_sink());
            names.clone_from(&member.session.schema().classes);
            self.give_back(&key, member)?;
            asked?;
        } else if intake.row.target().is_none() {
            self.warn_once(Matter::UnknownKey, intake, record.line(), &mut sink);
        }
        let codes = self.codes_of(&names)?;
        self.pass_on(row, intake, (gathered, &codes), sink);
        Ok(())
    }
}

type Question<'a, B> =
    dyn Fn(&mut Member<Session<B>>, &mut dyn Sink<<B as BuildLearner>::Task>) -> Result<()> + 'a;
