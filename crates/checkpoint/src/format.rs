//! The bytes: a mark, the version, the content's length and its checksum, and the content as CBOR.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, FileError, migration};

/// The format version that is written. Every earlier one can be read.
pub const VERSION: u32 = 2;

/// Its first byte is no text, and its line ending shows a transfer that changed such endings.
const MARK: &[u8; 12] = b"\x89driftlearn\n";
const HEADER_BYTES: usize = MARK.len() + 16;

/// A value as a checkpoint. Fails only if the value refuses to be serialised.
pub fn to_bytes(value: &impl Serialize) -> Result<Vec<u8>, Error> {
    let mut bytes = vec![0; HEADER_BYTES];
    ciborium::into_writer(value, &mut bytes).map_err(|error| Error::Invalid(error.to_string()))?;
    let (header, content) = bytes.split_at_mut(HEADER_BYTES);
    let length = content.len() as u64;
    let checksum = crc32fast::hash(content);
    header.copy_from_slice(
        &[&MARK[..], &VERSION.to_le_bytes(), &length.to_le_bytes(), &checksum.to_le_bytes()]
            .concat(),
    );
    Ok(bytes)
}

/// The value in a checkpoint's bytes.
///
/// Fails if they are truncated, altered, foreign or newer, or hold another type.
pub fn from_bytes<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Error> {
    Content::from_bytes(bytes)?.decode()
}

/// The value in a checkpoint file. It needs no lock, because a writer replaces the file in one step.
///
/// Fails if it cannot be read, and as [`from_bytes`] does.
pub fn load<T: DeserializeOwned>(path: impl AsRef<Path>) -> Result<T, FileError> {
    let path = path.as_ref();
    Content::load(path)?.decode().map_err(|error| error.at(path))
}

/// What a checkpoint holds, checked and in today's format, for a reader that must look before it knows the type.
#[derive(Clone, Debug)]
pub struct Content(Vec<u8>);

impl Content {
    /// That of some bytes. Fails if they are truncated, altered, foreign or newer.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        content_of(&mut &*bytes).map(Self)
    }

    /// That of a file. It also fails if that cannot be read.
    pub fn load(path: &Path) -> Result<Self, FileError> {
        let content =
            File::open(path).map_err(Error::Unreadable).and_then(|mut file| content_of(&mut file));
        content.map(Self).map_err(|error| error.at(path))
    }

    /// The value. Fails if it is of another type.
    pub fn decode<T: DeserializeOwned>(&self) -> Result<T, Error> {
        ciborium::from_reader(&self.0[..]).map_err(|error| match error {
            ciborium::de::Error::Semantic(_, cause) => {
                Error::Invalid(cause.chars().take(300).collect())
            }
            _ => Error::Invalid("it is malformed".into()),
        })
    }
}

/// The checked content, in today's format.
fn content_of(input: &mut dyn Read) -> Result<Vec<u8>, Error> {
    let mut take = |len: u64| {
        let mut bytes = Vec::new();
        input.take(len).read_to_end(&mut bytes).map(|_| bytes).map_err(Error::Unreadable)
    };
    if !MARK.starts_with(&take(MARK.len() as u64)?) {
        return Err(Error::Foreign);
    }
    let version = match u32::from_le_bytes(whole(take(4)?)?) {
        0 => return Err(Error::Altered),
        known @ 1..=VERSION => known,
        later => return Err(Error::Newer(later)),
    };
    let length = u64::from_le_bytes(whole(take(8)?)?);
    let checksum = u32::from_le_bytes(whole(take(4)?)?);
    let content = take(length.saturating_add(1))?;
    if (content.len() as u64) < length {
        return Err(Error::Truncated);
    }
    if content.len() as u64 > length || crc32fast::hash(&content) != checksum {
        return Err(Error::Altered);
    }
    if version == VERSION {
        return Ok(content);
    }
    migration::upgrade(&content, version).ok_or_else(|| Error::Invalid("it is malformed".into()))
}

fn whole<const N: usize>(bytes: Vec<u8>) -> Result<[u8; N], Error> {
    bytes.try_into().map_err(|_| Error::Truncated)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_layout_is_the_documented_one() {
        let expected = b"\x89driftlearn\n\x02\0\0\0\x01\0\0\0\0\0\0\0\x2e\x7a\x66\x4c\x07";
        assert_eq!(to_bytes(&7).unwrap(), expected);
    }

    #[test]
    fn every_cut_and_every_flipped_bit_is_refused() {
        let bytes = to_bytes(&[1.5, -0.0, 1e-300]).unwrap();
        let read = from_bytes::<Vec<f64>>;
        assert!((0..bytes.len()).all(|len| matches!(read(&bytes[..len]), Err(Error::Truncated))));
        for bit in 0..8 * bytes.len() {
            let mut changed = bytes.clone();
            changed[bit / 8] ^= 1 << (bit % 8);
            assert!(read(&changed).is_err(), "bit {bit}");
        }
        assert!(matches!(read(&[&bytes[..], b"\n"].concat()), Err(Error::Altered)));
        assert!(matches!(read(b"a,b\n1,2\n"), Err(Error::Foreign)));
        assert!(matches!(read(b"\x89driftlearn\n\x03\0\0\0"), Err(Error::Newer(3))));
        assert!(matches!(from_bytes::<String>(&bytes), Err(Error::Invalid(_))));
    }
}
