//! The one process that may replace a checkpoint.

use std::io;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::files::Files;
use crate::lock::Lock;
use crate::{Error, FileError, load, to_bytes};

/// The file beside a checkpoint that has this extension added to the name. Links to the checkpoint are followed.
pub fn beside(path: impl AsRef<Path>, extension: &str) -> PathBuf {
    let path = path.as_ref();
    Files::at(path)
        .map_or_else(|_| path.with_added_extension(extension), |files| files.beside(extension))
}

/// The folder of a server's requests that the checkpoint may lack.
pub fn log_of(path: impl AsRef<Path>) -> PathBuf {
    beside(path, "log")
}

/// Whether a server has the checkpoint, or was killed and has left requests that the checkpoint lacks.
pub fn has_log(path: impl AsRef<Path>) -> bool {
    log_of(path).is_dir()
}

/// The right to write one checkpoint, for as long as it lives.
///
/// It is a lock on a file beside the checkpoint, with `.lock` added to the name.
#[derive(Debug)]
pub struct Writer {
    path: PathBuf,
    files: Files,
    _lock: Lock,
}

impl Writer {
    /// Clears away what a killed writer has left. Fails at once if another writer has the checkpoint, or
    /// its folder cannot be written, and if it lacks what is in its [log](Self::for_log).
    pub fn new(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let writer = Self::for_log(&path)?;
        if has_log(&path) { Err(Error::BehindItsLog.at(path.as_ref())) } else { Ok(writer) }
    }

    /// The same for a program that takes in the checkpoint's [log of requests](log_of).
    pub fn for_log(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let open = || {
            let files = Files::at(path).map_err(Error::Unwritable)?;
            let lock = Lock::take(files.beside("lock"))?;
            files.tidy().map_err(Error::Unwritable)?;
            Ok(Self { path: path.to_owned(), files, _lock: lock })
        };
        open().map_err(|error: Error| error.at(path))
    }

    /// The checkpoint's path, as it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What the checkpoint holds; `None` if there is no file yet.
    ///
    /// Fails as [`load`](crate::load) does.
    pub fn load<T: DeserializeOwned>(&self) -> Result<Option<T>, FileError> {
        self.load_by(|path| load(path))
    }

    /// The same by another way of loading a file.
    pub fn load_by<T>(
        &self,
        load: impl FnOnce(&Path) -> Result<T, FileError>,
    ) -> Result<Option<T>, FileError> {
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
        self.replace(to_bytes(value), false)
    }

    /// The same, and the old one is kept as the [undo point](Self::undo_point).
    pub fn save_with_undo_point(&self, value: &impl Serialize) -> Result<(), FileError> {
        self.replace(to_bytes(value), true)
    }

    fn replace(&self, bytes: Result<Vec<u8>, Error>, keeps_old: bool) -> Result<(), FileError> {
        let bytes = bytes.map_err(|error| error.at(&self.path))?;
        self.files.replace(&bytes, keeps_old).map_err(|error| self.unwritable(error))
    }

    /// Where the undo point is kept: beside the checkpoint, with `.undo` added to the name.
    pub fn undo_point(&self) -> PathBuf {
        self.files.beside("undo")
    }

    /// Where a checkpoint that was taken back is kept, until the next one is.
    pub fn undone(&self) -> PathBuf {
        self.files.beside("undone")
    }

    /// Takes the checkpoint back to its undo point. Fails if there is none.
    pub fn undo(&self) -> Result<(), FileError> {
        self.files.go_back(false).map_err(|error| self.unwritable(error))
    }

    /// Takes the checkpoint back to before it was made.
    pub fn undo_all(&self) -> Result<(), FileError> {
        self.files.go_back(true).map_err(|error| self.unwritable(error))
    }

    fn unwritable(&self, error: io::Error) -> FileError {
        Error::Unwritable(error).at(&self.path)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn names(folder: &Path) -> Vec<String> {
        let files = fs::read_dir(folder).unwrap().map(|file| file.unwrap().file_name());
        let mut names = Vec::from_iter(files.map(|name| name.into_string().unwrap()));
        names.sort();
        names
    }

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
        assert_eq!(names(folder.path()), ["state"]);
    }

    #[test]
    fn undoing_goes_back_to_the_undo_point_and_keeps_what_it_takes_back() {
        let folder = tempfile::tempdir().unwrap();
        let writer = Writer::new(folder.path().join("f")).unwrap();
        writer.save_with_undo_point(&1).unwrap();
        writer.save_with_undo_point(&2).unwrap();
        writer.save(&3).unwrap();
        writer.undo().unwrap();
        assert_eq!(writer.load::<u8>().unwrap(), Some(1));
        assert_eq!(load::<u8>(writer.undone()).unwrap(), 3);
        assert!(writer.undo().is_err());
    }

    #[test]
    fn a_save_that_died_at_any_step_leaves_a_checkpoint_and_its_own_undo_point() {
        let steps = [
            (vec![("f", 2), ("f.undo", 1), ("f.saving", 3)], [2, 1]),
            (vec![("f", 2), ("f.undo", 1), ("f.saving", 3), ("f.keeping", 2)], [2, 1]),
            (vec![("f", 3), ("f.undo", 1), ("f.keeping", 2)], [3, 2]),
        ];
        for (left, expected) in steps {
            let folder = tempfile::tempdir().unwrap();
            for (name, value) in left {
                fs::write(folder.path().join(name), to_bytes(&value).unwrap()).unwrap();
            }
            drop(Writer::new(folder.path().join("f")).unwrap());
            assert_eq!(names(folder.path()), ["f", "f.undo"]);
            let values = ["f", "f.undo"].map(|name| load::<u8>(folder.path().join(name)).unwrap());
            assert_eq!(values, expected);
        }
    }

    #[cfg(unix)]
    #[test]
    fn a_link_is_followed_even_to_a_file_not_yet_made_and_the_mode_is_kept() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = tempfile::tempdir().unwrap();
        let [link, real] = ["link", "real"].map(|name| folder.path().join(name));
        symlink("real", &link).unwrap();
        let writer = Writer::new(&link).unwrap();
        writer.save(&1).unwrap();
        assert_eq!(real.metadata().unwrap().permissions().mode() & 0o111, 0);
        fs::set_permissions(&real, fs::Permissions::from_mode(0o600)).unwrap();
        writer.save(&2).unwrap();
        assert!(link.is_symlink() && load::<u8>(&real).unwrap() == 2);
        assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
}
