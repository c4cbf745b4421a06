//! What a server keeps in its checkpoint, and saving a copy while it goes on.

use std::sync::Arc;
use std::thread::JoinHandle;

use driftlearn::checkpoint::{self, FileError, Writer};
use driftlearn::{AnySession, session, with_session};
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::paged::PagedQueue;
use crate::reading::Manner;
use crate::receipts::Receipt;
use crate::service::Service;

/// The session's note that holds a [`Kept`].
const NOTE: &str = "serve";

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Kept {
    /// The first entry of the log that the session has not taken.
    pub(crate) next_entry: u64,
    pub(crate) manner: Manner,
    pub(crate) receipts: PagedQueue<Receipt>,
}

impl Kept {
    /// Takes it out of a session that has been served.
    pub(crate) fn take_from(
        session: &mut AnySession,
        writer: &Writer,
    ) -> Result<Option<Self>, FileError> {
        let Some(note) = with_session!(session, |one| one.take_note(NOTE)) else { return Ok(None) };
        serde_json::from_str(&note)
            .map_err(|error| checkpoint::Error::Invalid(error.to_string()).at(writer.path()))
    }

    fn put_into(&self, session: &mut AnySession) {
        let note = serde_json::to_string(self).expect("all its keys are text");
        with_session!(session, |one| one.set_note(NOTE, note));
    }
}

/// A copy of a service, to be saved.
pub(crate) struct Snapshot {
    session: AnySession,
    kept: Kept,
    key_version: u64,
}

/// How far a save reaches.
#[derive(Clone, Copy)]
pub(crate) struct Saved {
    pub(crate) next_entry: u64,
    key_version: u64,
}

impl Snapshot {
    pub(crate) fn of(service: &mut Service, next_entry: u64) -> session::Result<Self> {
        let key_version = with_session!(&mut service.session, |one| one.store_keys())?;
        let kept = Kept {
            next_entry,
            manner: service.manner.clone(),
            receipts: service.receipts.issued().clone(),
        };
        Ok(Self { session: service.session.clone(), kept, key_version })
    }

    fn save(mut self, writer: &Writer) -> Result<Saved, FileError> {
        self.kept.put_into(&mut self.session);
        loader::save(writer, &self.session)?;
        Ok(Saved { next_entry: self.kept.next_entry, key_version: self.key_version })
    }

    pub(crate) fn save_aside(self, writer: Arc<Writer>) -> JoinHandle<Result<Saved, FileError>> {
        std::thread::spawn(move || self.save(&writer))
    }
}

impl Saved {
    pub(crate) fn confirm(self, service: &mut Service) -> session::Result<()> {
        with_session!(&mut service.session, |one| one.confirm_keys(self.key_version, false))
    }
}

/// Saves a service, and waits for that.
pub(crate) fn save(service: &mut Service, next_entry: u64, writer: &Writer) -> Result<()> {
    let saved = Snapshot::of(service, next_entry)?.save(writer)?;
    Ok(saved.confirm(service)?)
}
