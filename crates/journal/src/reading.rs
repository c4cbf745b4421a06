//! Reading a log back.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use crate::files::{FRAME_BYTES, checksum, firsts, path_of};

/// Gives `take` each entry from the one numbered `from`, and says which number comes next. The log ends at an
/// entry that was only half written. All that was taken is then on the disk.
///
/// Fails where `take` does, if the log cannot be read, and if it has a gap or does not reach `from`.
pub fn replay<E: From<io::Error>>(
    folder: &Path,
    from: u64,
    mut take: impl FnMut(&[u8]) -> Result<(), E>,
) -> Result<u64, E> {
    let mut next = from;
    let mut number = from;
    let mut entry = Vec::new();
    for first in firsts(folder)? {
        if first > next {
            return Err(lacks(next).into());
        }
        // Windows only syncs a file that is open for writing.
        let file = File::options().read(true).write(true).open(path_of(folder, first))?;
        file.sync_data()?;
        let mut file = BufReader::new(file);
        number = first;
        while read_entry(&mut file, number, &mut entry)? {
            if number == next {
                take(&entry)?;
                next += 1;
            }
            number += 1;
        }
    }
    if number < from { Err(lacks(from).into()) } else { Ok(next) }
}

fn lacks(number: u64) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, format!("the log does not go on at entry {number}"))
}

/// Says whether there was a whole one.
fn read_entry(file: &mut impl Read, number: u64, entry: &mut Vec<u8>) -> io::Result<bool> {
    entry.clear();
    file.take(FRAME_BYTES as u64).read_to_end(entry)?;
    let ([length, sum], _) = entry.as_chunks() else { return Ok(false) };
    let length = u32::from_le_bytes(*length);
    let sum = u32::from_le_bytes(*sum);
    entry.clear();
    let read = file.take(length.into()).read_to_end(entry)?;
    Ok(length > 0 && read == length as usize && checksum(number, entry) == sum)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::Journal;

    fn entries(folder: &Path, from: u64) -> io::Result<Vec<u8>> {
        let mut entries = Vec::new();
        replay(folder, from, |entry| {
            entries.push(entry[0]);
            Ok::<_, io::Error>(())
        })?;
        Ok(entries)
    }

    #[test]
    fn a_log_that_is_cut_anywhere_gives_its_whole_entries() {
        let folder = tempfile::tempdir().unwrap();
        let mut journal = Journal::create(folder.path(), 5).unwrap();
        (0..3).for_each(|entry| journal.append(&[&[entry; 4]]).unwrap());
        let path = path_of(folder.path(), 5);
        let bytes = fs::read(&path).unwrap();
        for length in 0..=36 {
            for rest in [&[][..], &[0; 40], &[255; 40]] {
                fs::write(&path, [&bytes[..length], rest].concat()).unwrap();
                let written = fs::read(&path).unwrap();
                let whole = (0..3).take_while(|entry| {
                    written.get(..12 * (entry + 1)) == bytes.get(..12 * (entry + 1))
                });
                assert_eq!(
                    entries(folder.path(), 5).unwrap(),
                    Vec::from_iter(whole.map(|entry| entry as u8))
                );
            }
        }
    }

    #[test]
    fn files_go_once_they_are_not_needed_and_a_gap_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let mut journal = Journal::create(folder.path(), 0).unwrap();
        for entry in 0..6 {
            journal.append(&[&[entry]]).unwrap();
            if entry % 2 == 1 {
                journal.start_file().unwrap();
            }
        }
        assert_eq!(entries(folder.path(), 1).unwrap(), [1, 2, 3, 4, 5]);
        journal.drop_before(3).unwrap();
        assert_eq!(firsts(folder.path()).unwrap(), [2, 4, 6]);
        assert_eq!(entries(folder.path(), 3).unwrap(), [3, 4, 5]);
        assert!(entries(folder.path(), 1).is_err() && entries(folder.path(), 7).is_err());
    }
}
