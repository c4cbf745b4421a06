//! Adding to a log.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::files::{FRAME_BYTES, checksum, firsts, path_of, sync_folder, write_at};

/// A file grows by so many zeros at a time. To sync what lies within its length takes one write to the disk,
/// and not two.
const GROWTH: usize = 256 << 10;

/// The end of a log, for one writer.
#[derive(Debug)]
pub struct Journal {
    folder: PathBuf,
    file: Arc<File>,
    /// Where the file's entries end, and where it does.
    end: u64,
    length: u64,
    next: u64,
    frame: Vec<u8>,
}

/// Waits for the entries that were appended before it was made, on any thread.
#[derive(Clone, Debug)]
pub struct Syncer(Arc<File>);

impl Syncer {
    /// Fails if they may not be on the disk. A later try would prove nothing.
    pub fn sync(&self) -> io::Result<()> {
        self.0.sync_data()
    }
}

fn new_file(folder: &Path, first: u64) -> io::Result<Arc<File>> {
    let file = File::create(path_of(folder, first))?;
    sync_folder(folder)?;
    Ok(Arc::new(file))
}

impl Journal {
    /// Goes on in a new file, whose first entry has the number `next`. Makes the folder if need be, for its
    /// owner alone. Fails if that cannot be written.
    pub fn create(folder: &Path, next: u64) -> io::Result<Self> {
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(folder)?;
        std::path::absolute(folder)?.parent().map_or(Ok(()), sync_folder)?;
        let file = new_file(folder, next)?;
        Ok(Self { folder: folder.to_owned(), file, end: 0, length: 0, next, frame: Vec::new() })
    }

    /// The number of the next entry.
    pub fn next(&self) -> u64 {
        self.next
    }

    /// The bytes of the entries in the current file.
    pub fn file_bytes(&self) -> u64 {
        self.end
    }

    /// Adds an entry that is these parts joined. Fails, and adds nothing, if it is empty or cannot be written.
    pub fn append(&mut self, parts: &[&[u8]]) -> io::Result<()> {
        self.frame.clear();
        self.frame.resize(FRAME_BYTES, 0);
        parts.iter().for_each(|part| self.frame.extend_from_slice(part));
        let (head, entry) = self.frame.split_at_mut(FRAME_BYTES);
        let length = u32::try_from(entry.len()).ok().filter(|&length| length > 0);
        head[..4].copy_from_slice(&length.ok_or(io::ErrorKind::InvalidInput)?.to_le_bytes());
        head[4..].copy_from_slice(&checksum(self.next, entry).to_le_bytes());

        let end = self.end + self.frame.len() as u64;
        // A full disk shows here, before anything of the entry is written.
        while self.length < end {
            write_at(&self.file, &vec![0; GROWTH], self.length)?;
            self.length += GROWTH as u64;
        }
        write_at(&self.file, &self.frame, self.end)?;
        self.end = end;
        self.next += 1;
        Ok(())
    }

    /// What waits for the entries so far.
    pub fn syncer(&self) -> Syncer {
        Syncer(Arc::clone(&self.file))
    }

    /// Syncs the current file, and goes on in a new one. Fails if either cannot be done.
    pub fn start_file(&mut self) -> io::Result<()> {
        if self.end > 0 {
            self.file.sync_data()?;
            self.file = new_file(&self.folder, self.next)?;
            (self.end, self.length) = (0, 0);
        }
        Ok(())
    }

    /// Removes the files whose entries all come before this number. Fails if one cannot be removed.
    pub fn drop_before(&self, number: u64) -> io::Result<()> {
        let firsts = firsts(&self.folder)?;
        let mut needless = firsts.windows(2).filter(|pair| pair[1] <= number);
        needless.try_for_each(|pair| fs::remove_file(path_of(&self.folder, pair[0])))
    }
}

/// Removes a whole log, which no [`Journal`] may have open. Fails if it cannot.
pub fn remove(folder: &Path) -> io::Result<()> {
    for first in firsts(folder)? {
        fs::remove_file(path_of(folder, first))?;
    }
    fs::remove_dir(folder)?;
    std::path::absolute(folder)?.parent().map_or(Ok(()), sync_folder)
}
