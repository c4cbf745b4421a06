//! The files of a log, and the frame round each entry.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

/// Each entry follows its length and a checksum, both as 4 little-endian bytes.
pub(crate) const FRAME_BYTES: usize = 8;

/// It covers the entry's number too, so that neither zeros nor an entry from elsewhere pass.
pub(crate) fn checksum(number: u64, entry: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(&number.to_le_bytes());
    hasher.update(entry);
    hasher.finalize()
}

pub(crate) fn path_of(folder: &Path, first: u64) -> PathBuf {
    folder.join(format!("{first:020}"))
}

/// The number of each file's first entry, from the lowest.
pub(crate) fn firsts(folder: &Path) -> io::Result<Vec<u64>> {
    let mut firsts = Vec::new();
    for file in fs::read_dir(folder)? {
        firsts.extend(file?.file_name().to_str().and_then(|name| name.parse::<u64>().ok()));
    }
    firsts.sort_unstable();
    Ok(firsts)
}

/// A new file is only on the disk once its folder is. Windows does not open folders as files.
pub(crate) fn sync_folder(folder: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}

#[cfg(unix)]
pub(crate) fn write_at(file: &File, bytes: &[u8], position: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::write_all_at(file, bytes, position)
}

#[cfg(not(unix))]
pub(crate) fn write_at(mut file: &File, bytes: &[u8], position: u64) -> io::Result<()> {
    io::Seek::seek(&mut file, io::SeekFrom::Start(position))?;
    io::Write::write_all(&mut file, bytes)
}
