//! Naming a file that is not text, by its first bytes.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use columns::Notice;

const SAVE_AS_CSV: &str = "save the table as CSV";
const UNPACK: &str = "unpack it first, or use gzip or zstd";

/// A table's first column may be called `PAR1` too, so the byte after that counts.
pub(crate) const PARQUET: &[u8] = b"PAR1\x15";

/// The mark that each format's files start with, its name, and the way out.
const FORMATS: [(&[u8], &str, &str); 11] = [
    (b"PK\x03\x04", "a workbook, such as Excel's .xlsx, or a zip archive", SAVE_AS_CSV),
    (b"\xd0\xcf\x11\xe0", "an Excel workbook (.xls)", SAVE_AS_CSV),
    (PARQUET, "a Parquet file", "build with the feature `parquet`"),
    (b"ARROW1\0", "an Arrow or Feather file", SAVE_AS_CSV),
    (b"SQLite format 3\0", "an SQLite database", SAVE_AS_CSV),
    (b"\x89HDF", "an HDF5 file", SAVE_AS_CSV),
    (b"%PDF-", "a PDF document", SAVE_AS_CSV),
    (b"\x28\xb5\x2f\xfd", "compressed with zstd", "build with the feature `zstd`"),
    (b"\xfd7zXZ", "compressed with xz", UNPACK),
    (b"BZh91AY", "compressed with bzip2", UNPACK),
    (b"\x89driftlearn", "a checkpoint", "give the rows here"),
];

/// Whether a path is a folder, which can only be read as Parquet, or a regular file that starts as Parquet does.
pub fn is_parquet(path: &Path) -> bool {
    let mut start = [0; PARQUET.len()];
    let mut read_start = || File::open(path)?.read_exact(&mut start);
    path.is_dir() || (path.is_file() && read_start().is_ok() && start == PARQUET)
}

/// Why bytes that start like this cannot be read, if they are no text.
pub(crate) fn refusal(start: &[u8]) -> Option<Notice> {
    if let Some((_, name, advice)) = FORMATS.iter().find(|format| start.starts_with(format.0)) {
        return Some(Notice::new(format!("this is {name}, and not CSV, ARFF or JSON; {advice}")));
    }
    // One damaged row does not make a file binary.
    let has_zeros = start.split(|&byte| byte == b'\n').take(2).any(|line| line.contains(&0));
    let notice = || Notice::new("this is not CSV, ARFF or JSON text");
    has_zeros.then(|| notice().advising("if it is UTF-16, use", "encoding", "utf-16le"))
}
