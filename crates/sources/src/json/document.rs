//! A whole JSON text in memory, such as a request's body: one object, or an array of them.

use std::fmt;

use columns::{Fault, Notice, ReadError};
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use super::objects::{Exactness, Row, Scratch};
use super::quoting::quote_unusual_values;
use crate::record::TextRecord;

/// Nested values repeat their path in their names, so a short text could otherwise fill the memory.
const MOST_NAME_BYTES: usize = 16 << 20;

/// The rows of a JSON text. Their lines are their places in it, from 1.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct JsonRows {
    /// The rows. Of too many, it has one more than the most.
    pub records: Vec<TextRecord>,
    /// Whether they came as an array.
    pub is_array: bool,
}

impl JsonRows {
    /// Reads a text, and stops once it has more rows than the `most`. Fails on anything but an object or
    /// an array of objects.
    pub fn parse(text: &[u8], most: usize) -> Result<Self, ReadError> {
        let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
        let mut reader = Reader::new(most);
        if reader.read(text).is_ok() && reader.is_exact {
            return Ok(reader.rows);
        }
        let mut requoted = Vec::new();
        quote_unusual_values(text, &mut requoted);
        reader = Reader::new(most);
        reader.read(&requoted).map_err(|error| Notice::new(error).fault(Fault::Input))?;
        Ok(reader.rows)
    }
}

struct Reader {
    rows: JsonRows,
    most: usize,
    name_bytes: usize,
    is_exact: bool,
    scratch: Scratch,
}

impl Reader {
    fn new(most: usize) -> Self {
        Self {
            rows: JsonRows::default(),
            most,
            name_bytes: 0,
            is_exact: true,
            scratch: Scratch::default(),
        }
    }

    fn read(&mut self, text: &[u8]) -> serde_json::Result<()> {
        let mut parser = serde_json::Deserializer::from_slice(text);
        let read = parser.deserialize_any(&mut *self).and_then(|()| parser.end());
        if self.rows.records.len() > self.most { Ok(()) } else { read }
    }
}

impl<'de> DeserializeSeed<'de> for &mut Reader {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        parser.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for &mut Reader {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a row as a JSON object")
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<(), A::Error> {
        let mut record = TextRecord::default();
        let mut row = Row::new(&mut record, &mut self.scratch);
        row.visit_map(map)?;
        self.is_exact &= row.exactness == Exactness::Exact;
        self.name_bytes += record.names.len();
        if self.name_bytes > MOST_NAME_BYTES {
            return Err(Error::custom(
                "the names of the values take more than the limit of 16 MiB",
            ));
        }
        record.line = self.rows.records.len() as u64 + 1;
        self.rows.records.push(record);
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        self.rows.is_array = true;
        while self.rows.records.len() <= self.most && items.next_element_seed(&mut *self)?.is_some()
        {
        }
        Ok(())
    }
}
