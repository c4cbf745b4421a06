//! A checkpoint's file and those beside it, changed in steps between which a process may die.
//!
//! A save writes `F.saving` and renames it to `F`. To keep the old `F`, it first gives that the second
//! name `F.keeping`, and afterwards renames that to `F.undo`. So an `F.saving` that is left behind shows
//! that nothing was replaced, and an `F.keeping` without it shows that only the last step is missing.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

#[derive(Debug)]
pub(crate) struct Files {
    /// The path with links followed, so that a link stays one and all names share the lock.
    current: PathBuf,
}

impl Files {
    /// A link may lead to a file that is yet to be made.
    pub(crate) fn at(path: &Path) -> io::Result<Self> {
        let mut current = std::path::absolute(path)?;
        for _ in 0..MOST_LINKS {
            let Ok(target) = current.read_link() else { break };
            current.pop();
            current.push(target);
        }
        if current.symlink_metadata().is_ok_and(|file| !file.is_file()) {
            return Err(io::Error::other("it is not a regular file"));
        }
        Ok(Self { current })
    }

    pub(crate) fn beside(&self, extension: &str) -> PathBuf {
        self.current.with_added_extension(extension)
    }

    /// Finishes or clears away a save that was cut off.
    pub(crate) fn tidy(&self) -> io::Result<()> {
        if self.beside("saving").exists() {
            remove(&self.beside("keeping"))?;
            remove(&self.beside("saving"))
        } else if self.beside("keeping").exists() {
            fs::rename(self.beside("keeping"), self.beside("undo"))
        } else {
            Ok(())
        }
    }

    /// If it fails, the files are as they were or as they would have been.
    pub(crate) fn replace(&self, bytes: &[u8], keeps_old: bool) -> io::Result<()> {
        let replaced = self.write_aside(bytes).and_then(|()| self.swap_in(keeps_old));
        replaced.and(self.tidy())
    }

    fn write_aside(&self, bytes: &[u8]) -> io::Result<()> {
        let mut file = File::create_new(self.beside("saving"))?;
        if let Ok(old) = self.current.metadata() {
            file.set_permissions(old.permissions())?;
            keep_owner(&file, &old);
        }
        file.write_all(bytes)?;
        file.sync_all()
    }

    fn swap_in(&self, keeps_old: bool) -> io::Result<()> {
        if !self.current.exists() {
            remove(&self.beside("undo"))?;
        } else if keeps_old {
            self.duplicate_as("keeping")?;
        }
        fs::rename(self.beside("saving"), &self.current)?;
        self.sync_folder()
    }

    /// Puts `F.undo` or nothing in the place of `F`, and keeps `F` as `F.undone`.
    pub(crate) fn go_back(&self, to_nothing: bool) -> io::Result<()> {
        if !to_nothing {
            self.beside("undo").metadata()?;
        }
        remove(&self.beside("undone"))?;
        if to_nothing {
            fs::rename(&self.current, self.beside("undone"))?;
        } else {
            self.duplicate_as("undone")?;
            fs::rename(self.beside("undo"), &self.current)?;
        }
        self.sync_folder()
    }

    /// Some file systems, such as FAT and many that are mounted from a network, have no hard links.
    fn duplicate_as(&self, extension: &str) -> io::Result<()> {
        let copy = self.beside(extension);
        fs::hard_link(&self.current, &copy).or_else(|_| {
            fs::copy(&self.current, &copy)?;
            File::options().write(true).open(&copy)?.sync_all()
        })
    }

    /// A rename is only on the disk once its folder is. Windows does not open folders as files.
    fn sync_folder(&self) -> io::Result<()> {
        match self.current.parent() {
            Some(folder) if cfg!(unix) => File::open(folder)?.sync_all(),
            _ => Ok(()),
        }
    }
}

fn remove(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed,
    }
}

/// Only a privileged user may give a file away, and the save is good without that.
#[cfg(unix)]
fn keep_owner(file: &File, old: &fs::Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    let _ = fchown(file, None, Some(old.gid()));
    let _ = fchown(file, Some(old.uid()), None);
}

#[cfg(not(unix))]
fn keep_owner(_: &File, _: &fs::Metadata) {}
