//! Splitting a session by a key, and the calls that work with or without one.

use std::sync::Arc;

use columns::{ColumnOptions, Fault, Header, Notice, quoted};
use sources::TextRecord;

use super::keys::Keys;
use super::residents::{Codec, Members};
use super::store::KeyStore;
use crate::asking::Place;
use crate::error::{Error, Result};
use crate::intake::{Intake, Records, Sink};
use crate::state::{Session, Spec};

fn refusal(cause: impl ToString) -> Error {
    Notice::new(cause).fault(Fault::Options).into()
}

impl<B: Spec> Session<B> {
    /// Gives each value of this column a model of its own. Fails if the session has had rows.
    pub fn split_by(&mut self, column: String) -> Result<()> {
        if self.layout.has_had_rows() {
            return Err(refusal(
                "the checkpoint has one model for all rows, and cannot be split by a key",
            ));
        }
        let blank_layout = self.layout.clone();
        self.keys = Some(Keys { column, count: 0, version: 0, inputs: 0, blank_layout });
        Ok(())
    }

    /// That column, if there is a model for each key.
    pub fn key_column(&self) -> Option<&str> {
        self.keys.as_ref().map(|keys| keys.column.as_str())
    }

    /// The number of keys so far.
    pub fn key_count(&self) -> u64 {
        self.keys.as_ref().map_or(0, |keys| keys.count)
    }

    /// The version at which its [`KeyStore`] is to be opened, if it has been saved with one.
    pub fn key_version(&self) -> Option<u64> {
        self.keys.as_ref().map(|keys| keys.version).filter(|&version| version > 0)
    }

    /// Gives it the store of its keys' models. Those in use stay in memory, within half the budget.
    pub fn attach_keys(&mut self, store: Box<dyn KeyStore>, codec: Codec<Self>) {
        self.members = Some(Members::new(store, codec, self.budget() / 2));
    }

    /// Puts every model into the store, and gives that back. Fails if it cannot be written.
    pub fn detach_keys(&mut self) -> Result<Option<Box<dyn KeyStore>>> {
        self.members.take().map(Members::into_store).transpose()
    }

    /// Puts the keys' models on the disk, and gives their version. Call it before the session is saved, and
    /// [`confirm_keys`](Self::confirm_keys) afterwards. Fails if the store cannot be written.
    pub fn store_keys(&mut self) -> Result<u64> {
        let (Some(keys), Some(members)) = (&mut self.keys, &mut self.members) else { return Ok(0) };
        keys.version = members.commit()?;
        Ok(keys.version)
    }

    /// Says that the checkpoint with this version is on the disk, and whether the one before it is kept for `undo`.
    pub fn confirm_keys(&mut self, version: u64, keeps_last: bool) -> Result<()> {
        self.members.as_mut().map_or(Ok(()), |members| members.store.confirm(version, keeps_last))
    }

    /// [`process`](Self::process) for a session with one model, or with one for each key.
    pub fn process_text(
        &mut self,
        intake: &mut Intake,
        records: Records<'_, TextRecord>,
        sink: &mut impl Sink<B::Task>,
    ) -> Result<()> {
        match self.keys {
            Some(_) => self.process_by_key(intake, records, sink),
            None => self.process(intake, records, sink),
        }
    }

    /// Likewise for records that are only predicted. A key without a model gets no answer.
    pub fn predict_text(
        &mut self,
        intake: &mut Intake,
        records: Records<'_, TextRecord>,
        place: Place,
        sink: &mut impl Sink<B::Task>,
    ) -> Result<()> {
        match self.keys {
            Some(_) => self.predict_by_key(intake, records, place, sink),
            None => self.predict_at(place, intake, records, sink),
        }
    }

    pub(super) fn predict_at(
        &mut self,
        place: Place,
        intake: &mut Intake,
        records: Records<'_, TextRecord>,
        sink: &mut impl Sink<B::Task>,
    ) -> Result<()> {
        self.learn_reported()?;
        match place {
            Place::Apart => self.predict(intake, records, sink),
            Place::Next => self.predict_next(intake, records, sink),
        }
    }

    /// Fails if it has a model for each key.
    #[inline]
    pub fn check_has_one_model(&self) -> Result<()> {
        let Some(column) = self.key_column() else { return Ok(()) };
        Err(refusal(format!(
            "the checkpoint has a model for each value of {}, which only `driftlearn run`, `predict` and `serve` can use",
            quoted(column)
        )))
    }

    pub(crate) fn open_keyed(
        &mut self,
        header: &Header,
        options: &ColumnOptions,
    ) -> Result<Intake> {
        let column = self.key_column().unwrap_or_default().to_owned();
        let mut options = options.clone();
        let is_of_labels = self.layout.is_of_labels(header);
        if !is_of_labels {
            header.name_of(&column, "key")?;
            options.ignore.push(column.clone());
        }
        let roles = [options.id.as_deref(), options.weight.as_deref(), options.time.as_deref()];
        let roles = roles.into_iter().flatten().chain([self.schema().target.as_str()]);
        let names = Vec::from_iter(roles.filter_map(|role| header.name_of(role, "key").ok()));
        if names.iter().any(|name| name.eq_ignore_ascii_case(&column)) {
            let cause = "the key cannot also be the label, the id, the weight or the clock";
            return Err(Notice::new(cause)
                .advising("check", "key", "")
                .fault(Fault::Options)
                .into());
        }
        if !self.answers_at_once() {
            return Err(refusal(
                "with a key, each row is answered at once, so batches cannot be of several rows; use `--batch 1`",
            ));
        }
        let mut intake = self.open_by(|layout| layout.open(header, &options))?;
        if let Some(keys) = self.keys.as_mut().filter(|_| !is_of_labels) {
            keys.blank_layout.open_part(header, &options)?;
        }
        intake.origin = Some(Arc::new((header.clone(), options)));
        Ok(intake)
    }
}
