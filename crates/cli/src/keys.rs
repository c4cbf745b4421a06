//! Giving a session with a model for each key the store of those models.

use std::path::Path;

use anyhow::Result;
use driftlearn::checkpoint::beside;
use driftlearn::session::Session;
use keystore::Store;
use loader::Loadable;

/// The one beside its checkpoint, or without a checkpoint a temporary one.
pub fn open_for_learning<B: Loadable>(
    session: &mut Session<B>,
    checkpoint: Option<&Path>,
) -> Result<()> {
    if session.key_column().is_some() {
        let store = match checkpoint {
            Some(path) => {
                Store::for_writing(&beside(path, keystore::EXTENSION), session.key_version())?
            }
            None => Store::temporary()?,
        };
        session.attach_keys(Box::new(store), B::codec());
    }
    Ok(())
}

pub fn open_for_predicting<B: Loadable>(session: &mut Session<B>, checkpoint: &Path) -> Result<()> {
    if let Some(version) = session.key_version() {
        let store = Store::for_reading(&beside(checkpoint, keystore::EXTENSION), version)?;
        session.attach_keys(Box::new(store), B::codec());
    }
    Ok(())
}
