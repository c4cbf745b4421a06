//! Keeping a second writer out.

use std::fs::{self, File, TryLockError};
use std::path::PathBuf;

use same_file::Handle;

use crate::Error;

/// A lock on an empty file. The system lets go of it when the process dies, so a file that is left
/// behind stops nobody.
#[derive(Debug)]
pub(crate) struct Lock {
    path: PathBuf,
    _file: Handle,
}

impl Lock {
    pub(crate) fn take(path: PathBuf) -> Result<Self, Error> {
        loop {
            // Windows cannot lock a file that is open for appending alone.
            let file = File::options().create(true).truncate(false).write(true).open(&path);
            let file = file.map_err(Error::Unwritable)?;
            file.try_lock().map_err(|error| match error {
                TryLockError::WouldBlock => Error::Locked,
                TryLockError::Error(error) => Error::Unwritable(error),
            })?;
            // The last writer may have removed the file between our opening and our locking it.
            let locked = Handle::from_file(file).map_err(Error::Unwritable)?;
            if Handle::from_path(&path).is_ok_and(|current| current == locked) {
                return Ok(Self { path, _file: locked });
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // A file with content is somebody else's. Ours does no harm if it cannot be removed.
        if self.path.metadata().is_ok_and(|file| file.len() == 0) {
            let _ = fs::remove_file(&self.path);
        }
    }
}
