//! Storing a list of numbers as one string of bytes.
//!
//! A hundred thousand waiting rows hold millions of values, which take seconds to load one by one.
//! Formats for people to read, such as JSON, still get a plain list.

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::SeqAccessDeserializer;
use serde::de::{DeserializeOwned, Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use stream::Token;

/// A value of eight bytes, which are stored little-endian.
///
/// The loops are not generic, so that they are optimised here whoever loads them.
pub(crate) trait Packed: Serialize + DeserializeOwned {
    fn pack(values: &[Self]) -> Vec<u8>;

    fn unpack(words: &[[u8; 8]]) -> Vec<Self>;
}

impl Packed for f64 {
    fn pack(values: &[Self]) -> Vec<u8> {
        values.iter().flat_map(|value| value.to_le_bytes()).collect()
    }

    #[inline(never)]
    fn unpack(words: &[[u8; 8]]) -> Vec<Self> {
        words.iter().map(|&word| Self::from_le_bytes(word)).collect()
    }
}

impl Packed for Token {
    fn pack(tokens: &[Self]) -> Vec<u8> {
        let halves = tokens.iter().flat_map(|token| [token.hash, token.value.to_bits()]);
        halves.flat_map(u32::to_le_bytes).collect()
    }

    #[inline(never)]
    fn unpack(words: &[[u8; 8]]) -> Vec<Self> {
        let bits = words.iter().map(|&word| u64::from_le_bytes(word));
        bits.map(|bits| Self::new(bits as u32, f32::from_bits((bits >> 32) as u32))).collect()
    }
}

pub(crate) fn serialize<T: Packed, S: Serializer>(values: &[T], out: S) -> Result<S::Ok, S::Error> {
    if out.is_human_readable() {
        values.serialize(out)
    } else {
        out.serialize_bytes(&T::pack(values))
    }
}

pub(crate) fn deserialize<'de, T: Packed, D: Deserializer<'de>>(
    input: D,
) -> Result<Vec<T>, D::Error> {
    input.deserialize_byte_buf(Unpacker(PhantomData))
}

struct Unpacker<T>(PhantomData<T>);

impl<'de, T: Packed> Visitor<'de> for Unpacker<T> {
    type Value = Vec<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list, or eight bytes for each value")
    }

    fn visit_bytes<E: Error>(self, bytes: &[u8]) -> Result<Vec<T>, E> {
        match bytes.as_chunks() {
            (words, []) => Ok(T::unpack(words)),
            _ => Err(E::invalid_length(bytes.len(), &self)),
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Vec<T>, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(items))
    }
}
