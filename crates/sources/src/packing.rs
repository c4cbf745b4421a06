//! Bytes that may be compressed.

use std::io::{self, Cursor, Read};

use flate2::read::MultiGzDecoder;

use crate::lines::Bytes;

const GZIP: &[u8] = b"\x1f\x8b";
#[cfg(feature = "zstd")]
const ZSTD: &[u8] = b"\x28\xb5\x2f\xfd";

/// Whether the bytes start with a mark. It reads no further than it must, since they may be slow in coming.
pub(crate) fn starts_with(bytes: &mut Bytes<'_>, mark: &[u8]) -> io::Result<bool> {
    let mut start = Vec::new();
    while start.len() < mark.len() && mark.starts_with(&start) {
        if bytes.by_ref().take(1).read_to_end(&mut start)? == 0 {
            break;
        }
    }
    let has_mark = start == mark;
    let rest = std::mem::replace(bytes, Box::new(io::empty()));
    *bytes = Box::new(Cursor::new(start).chain(rest));
    Ok(has_mark)
}

pub(crate) fn unpacked(mut bytes: Bytes<'_>) -> io::Result<Bytes<'_>> {
    if starts_with(&mut bytes, GZIP)? {
        return Ok(Box::new(MultiGzDecoder::new(bytes)));
    }
    #[cfg(feature = "zstd")]
    if starts_with(&mut bytes, ZSTD)? {
        return Ok(Box::new(zstd::Decoder::new(bytes)?));
    }
    Ok(bytes)
}
