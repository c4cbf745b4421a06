//! Finding a bad row among some before any of them is taken.

use columns::{Fault, Notice, Record};
use eval::Arrival;
use sources::TextRecord;

use crate::error::Result;
use crate::intake::Intake;
use crate::state::{Session, Spec};

/// Who a record is, and what it would be to the session now.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Identity {
    /// Its key; empty if there is one model for all.
    pub key: String,
    /// Its id, in the form by which a label finds it; empty if it has none.
    pub id: String,
    /// What it would turn out to be.
    pub arrival: Arrival,
    /// Whether its label would be taken as missing, because it should be a number and is none.
    pub has_unreadable_label: bool,
}

impl<B: Spec> Session<B> {
    /// Reads records as [`process_text`](Self::process_text) would, and learns nothing. Fails on the first bad one.
    pub fn vet(&mut self, intake: &mut Intake, records: &[TextRecord]) -> Result<Vec<Identity>> {
        let mut identities = Vec::with_capacity(records.len());
        let mut are_routine = true;
        for (place, record) in records.iter().enumerate() {
            self.encode(intake, (record, &records[place + 1..]))?;
            are_routine &= self.layout.is_routine(&intake.row);
            let id = intake.row.id_key().to_owned();
            let mut identity = Identity {
                key: String::new(),
                id,
                has_unreadable_label: intake.row.has_unreadable_label(),
                arrival: self.arrival_of(&self.layout, &intake.row),
            };
            if self.keys.is_some() {
                identity.key = self.key_of(intake, record)?;
            }
            if self.keys.is_some() && identity.arrival == Arrival::Unknown {
                identity.arrival = self.arrival_at(&identity.key, intake)?;
            }
            identities.push(identity);
        }
        if !are_routine && (records.len() > 1 || self.model.has_had_no_features()) {
            self.vet_in_turn(intake, records)?;
        }
        Ok(identities)
    }

    /// What one record shows of a column or of the classes may make a later one bad. And the first
    /// features may be too many for the budget.
    fn vet_in_turn(&mut self, intake: &Intake, records: &[TextRecord]) -> Result<()> {
        let kept = self.layout.clone();
        let mut trial = Intake::from(intake.binding.clone());
        let mut has_features = false;
        let vetted = records.iter().try_for_each(|record| {
            self.encode(&mut trial, (record, &[]))?;
            if trial.row.id().is_empty() || self.layout.has_features(&trial.row) {
                self.layout.observe(&mut trial.binding, record, &mut trial.row);
            } else {
                self.layout.observe_label(&trial.row);
            }
            if !has_features {
                let locate = |error| Notice::new(error).at_line(record.line()).fault(Fault::Row);
                self.model.check_first_features(&self.layout).map_err(locate)?;
                has_features = !self.layout.wanted().is_empty();
            }
            Ok(())
        });
        self.layout = kept;
        vetted
    }
}
