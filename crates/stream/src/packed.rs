//! Storing a list of numbers as one string of bytes.
//!
//! Waiting rows and windows hold millions of values, which take seconds to load one by one.
//! Formats for people to read, such as JSON, still get a plain list.

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::SeqAccessDeserializer;
use serde::de::{DeserializeOwned, Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Role, Token};

/// A value of a fixed number of bytes, which are stored little-endian.
///
/// The loops are not generic, so that they are optimised here whoever loads them.
pub trait Packed: Serialize + DeserializeOwned {
    /// The bytes of all.
    fn pack(values: &[Self]) -> Vec<u8>;

    /// The values; `None` if the last is cut short.
    fn unpack(bytes: &[u8]) -> Option<Vec<Self>>;
}

macro_rules! packed_numbers {
    ($($number:ty),+) => {$(
        impl Packed for $number {
            #[inline(never)]
            fn pack(values: &[Self]) -> Vec<u8> {
                values.iter().flat_map(|value| value.to_le_bytes()).collect()
            }

            #[inline(never)]
            fn unpack(bytes: &[u8]) -> Option<Vec<Self>> {
                let (words, []) = bytes.as_chunks() else { return None };
                Some(words.iter().map(|&word| Self::from_le_bytes(word)).collect())
            }
        }
    )+};
}
packed_numbers!(f64, f32, u32, u8);

impl Packed for Token {
    #[inline(never)]
    fn pack(tokens: &[Self]) -> Vec<u8> {
        let words = |token: &Self| [token.hash, token.value.to_bits(), token.role.into()];
        tokens.iter().flat_map(words).flat_map(u32::to_le_bytes).collect()
    }

    #[inline(never)]
    fn unpack(bytes: &[u8]) -> Option<Vec<Self>> {
        let words = u32::unpack(bytes)?;
        let (tokens, []) = words.as_chunks() else { return None };
        let token = |&[hash, value, role]: &[u32; 3]| {
            Self::new(hash, f32::from_bits(value)).as_a(Role::from(role))
        };
        Some(tokens.iter().map(token).collect())
    }
}

/// For `#[serde(with = "packed")]`.
pub fn serialize<T: Packed, S: Serializer>(values: &[T], out: S) -> Result<S::Ok, S::Error> {
    if out.is_human_readable() {
        values.serialize(out)
    } else {
        out.serialize_bytes(&T::pack(values))
    }
}

/// For `#[serde(with = "packed")]`.
pub fn deserialize<'de, T: Packed, D: Deserializer<'de>>(input: D) -> Result<Vec<T>, D::Error> {
    input.deserialize_byte_buf(Unpacker(PhantomData))
}

struct Unpacker<T>(PhantomData<T>);

impl<'de, T: Packed> Visitor<'de> for Unpacker<T> {
    type Value = Vec<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list, or the bytes of whole values")
    }

    fn visit_bytes<E: Error>(self, bytes: &[u8]) -> Result<Vec<T>, E> {
        T::unpack(bytes).ok_or_else(|| E::invalid_length(bytes.len(), &self))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Vec<T>, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(items))
    }
}
