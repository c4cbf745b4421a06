//! Taking in the log that a killed server has left.

use std::io;

use driftlearn::checkpoint::{self, Writer};
use driftlearn::{AnySession, session, with_session};
use keystore::Store;

use crate::error::{Error, Result};
use crate::request::Request;
use crate::saving::{Kept, save};
use crate::service::{Service, attach};
use crate::taking::Failure;

/// Gives a session with a model for each key the store beside its checkpoint.
pub(crate) fn open_keys(session: &mut AnySession, writer: &Writer) -> session::Result<()> {
    with_session!(session, |one| {
        let open = |_| {
            Store::for_writing(
                &checkpoint::beside(writer.path(), keystore::EXTENSION),
                one.key_version(),
            )
        };
        let store = one.key_column().map(open).transpose()?;
        attach(one, store.map(|store| Box::new(store) as _));
    });
    Ok(())
}

/// Replays a checkpoint's log, if it has one, then saves the checkpoint and removes the log. Gives the number of
/// requests that the checkpoint lacked.
///
/// Fails, and keeps the log, if that is another checkpoint's or cannot be taken, and if the checkpoint cannot be saved.
pub fn recover(writer: &Writer) -> Result<u64> {
    if !checkpoint::has_log(writer.path()) {
        return Ok(0);
    }
    let folder = checkpoint::log_of(writer.path());
    let foreign = || Error::ForeignLog(folder.clone());
    let mut session = loader::load_locked(writer)?.ok_or_else(foreign)?;
    let Kept { next_entry, manner, receipts } =
        Kept::take_from(&mut session, writer)?.ok_or_else(foreign)?;
    open_keys(&mut session, writer)?;
    let mut service = Service::new(session, manner, receipts.into())?;

    let replayed = journal::replay(&folder, next_entry, |entry| {
        let request = Request::from_entry(entry)
            .ok_or_else(|| io::Error::other("a request is of an unknown kind"))?;
        let cause = match service.take(request, &mut || Ok(()), &mut ()) {
            Ok(_) => return Ok(()),
            Err(Failure::Refused(refusal)) => refusal.body,
            Err(Failure::Unlogged(error)) => error.to_string(),
            Err(Failure::Fatal(error)) => error.to_string(),
        };
        Err(io::Error::other(format!("a request cannot be taken again: {cause}")))
    });
    let end = replayed.map_err(|error| match error.kind() {
        io::ErrorKind::InvalidData => foreign(),
        _ => Error::Log(folder.clone(), error),
    })?;
    if end > next_entry {
        save(&mut service, end, writer)?;
    }
    journal::remove(&folder).map_err(|error| Error::Log(folder.clone(), error))?;
    Ok(end - next_entry)
}
