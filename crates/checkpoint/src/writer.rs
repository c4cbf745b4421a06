//! The one process that may replace a checkpoint.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use same_file::Handle;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, FileError, load, to_bytes};

/// The right to write one checkpoint, for as long as it lives.
///
/// It is a lock on a file beside the checkpoint, with `.lock` added to the name. The system lets go of
/// it when the process dies, so a lock file that is left behind stops nobody.
#[derive(Debug)]
pub struct Writer {
    path: PathBuf,
    /// The path with links followed, so that a link stays one and all names share the lock.
    real: PathBuf,
    _lock: Handle,
}

fn lock_path(real: &Path) -> PathBuf {
    real.with_added_extension("lock")
}

fn lock(path: &Path) -> Result<Handle, Error> {
    loop {
        let file =
            File::options().create(true).append(true).open(path).map_err(Error::Unwritable)?;
        file.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => Error::Locked,
            TryLockError::Error(error) => Error::Unwritable(error),
        })?;
        // The last writer may have removed the file between our opening and our locking it.
        let locked = Handle::from_file(file).map_err(Error::Unwritable)?;
        if Handle::from_path(path).is_ok_and(|current| current == locked) {
            return Ok(locked);
        }
    }
}

impl Writer {
    /// Fails at once if another writer has the checkpoint, or its folder cannot be written.
    pub fn new(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if real.exists() && !real.is_file() {
            return Err(Error::Unwritable(io::Error::other("it is not a regular file")).at(path));
        }
        let lock = lock(&lock_path(&real)).map_err(|error| error.at(path))?;
        Ok(Self { path: path.to_owned(), real, _lock: lock })
    }

    /// What the checkpoint holds; `None` if there is no file yet.
    ///
    /// Fails as [`load`](crate::load) does.
    pub fn load<T: DeserializeOwned>(&self) -> Result<Option<T>, FileError> {
        match load(&self.path) {
            Err(FileError { cause: Error::Unreadable(error), .. })
                if error.kind() == io::ErrorKind::NotFound =>
            {
                Ok(None)
            }
            loaded => loaded.map(Some),
        }
    }

    /// Replaces the checkpoint, once the new one is on the disk. If that fails, the old one stays.
    pub fn save(&self, value: &impl Serialize) -> Result<(), FileError> {
        let replace = |bytes: Vec<u8>| {
            let mut file = AtomicWriteFile::open(&self.real)?;
            file.write_all(&bytes)?;
            file.commit()
        };
        to_bytes(value)
            .and_then(|bytes| replace(bytes).map_err(Error::Unwritable))
            .map_err(|error| error.at(&self.path))
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        let path = lock_path(&self.real);
        // A file with content is somebody else's. Ours does no harm if it cannot be removed.
        if path.metadata().is_ok_and(|file| file.len() == 0) {
            let _ = fs::remove_file(path);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_second_writer_is_refused_until_the_first_is_gone() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("state");
        let first = Writer::new(&path).unwrap();
        assert_eq!(first.load::<u8>().unwrap(), None);
        first.save(&1).unwrap();
        assert!(matches!(Writer::new(&path).unwrap_err().cause, Error::Locked));
        assert_eq!(load::<u8>(&path).unwrap(), 1);
        drop(first);
        assert_eq!(Writer::new(&path).unwrap().load::<u8>().unwrap(), Some(1));
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }
}
