//! From a line of JSON to a record.

use std::fmt::{self, Write as _};
use std::hash::BuildHasher;
use std::io::Write as _;

use columns::{Cell, Notice, ReadError, quoted};
use foldhash::HashSet;
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use super::quoting::quote_unusual_values;
use crate::lines::{Found, Lines};
use crate::parser::Parser;
use crate::record::{Member, TextRecord, check_column_count};

const DEEPEST: usize = 32;
const LONGEST_PATH: usize = 256;

pub(super) struct Objects<'a> {
    lines: Lines<'a>,
    keeps_empty_objects: bool,
    line: Vec<u8>,
    requoted: Vec<u8>,
    scratch: Scratch,
    warnings: Vec<Notice>,
}

#[derive(Default)]
pub(super) struct Scratch {
    path: String,
    /// The hashes of the object's paths so far.
    paths: HashSet<u64>,
}

impl<'a> Objects<'a> {
    pub(super) fn new(lines: Lines<'a>, keeps_empty_objects: bool) -> Self {
        Self {
            lines,
            keeps_empty_objects,
            line: Vec::new(),
            requoted: Vec::new(),
            scratch: Scratch::default(),
            warnings: Vec::new(),
        }
    }

    fn parse(&mut self, record: &mut TextRecord) -> Result<(), ReadError> {
        let hint = "each row must be one whole object";
        if !self.line.trim_ascii_start().starts_with(b"{") {
            record.cells.clear();
            return Err(Notice::new(format!("this is no JSON object; {hint}")).into());
        }
        if matches!(parse_object(&self.line, record, &mut self.scratch), Ok(Exactness::Exact)) {
            return Ok(());
        }
        quote_unusual_values(&self.line, &mut self.requoted);
        let Err(error) = parse_object(&self.requoted, record, &mut self.scratch) else {
            return Ok(());
        };
        let cause = error.to_string().replace("line 1 column", "character");
        Err(Notice::new(if error.is_eof() { format!("{cause}; {hint}") } else { cause }).into())
    }
}

impl Parser for Objects<'_> {
    fn read(&mut self, record: &mut TextRecord) -> Result<Found, ReadError> {
        loop {
            let found = self.lines.poll(&mut self.line)?;
            if found != Found::One {
                return Ok(found);
            }
            if matches!(self.line.trim_ascii(), b"" | b"[]") {
                continue;
            }
            record.line = self.lines.number();
            let parsed = self.parse(record);
            record.close(parsed, &self.lines);
            // An object shows its own end.
            record.is_cut_short &= record.flaw.is_some();
            if record.flaw.is_some() || record.len() > 0 || self.keeps_empty_objects {
                return Ok(Found::One);
            }
        }
    }

    fn warnings(&mut self) -> &mut Vec<Notice> {
        &mut self.warnings
    }
}

/// Whether a number may have lost digits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Exactness {
    Exact,
    Rounded,
}

fn parse_object(
    line: &[u8],
    record: &mut TextRecord,
    scratch: &mut Scratch,
) -> serde_json::Result<Exactness> {
    let mut row = Row::new(record, scratch);
    let mut parser = serde_json::Deserializer::from_slice(line);
    row.deserialize(&mut parser)?;
    parser.end().map(|()| row.exactness)
}

/// Writes an object's values into a record.
pub(super) struct Row<'a> {
    record: &'a mut TextRecord,
    path: &'a mut String,
    paths: &'a mut HashSet<u64>,
    depth: usize,
    pub(super) exactness: Exactness,
}

impl<'a> Row<'a> {
    /// Empties the record.
    pub(super) fn new(
        record: &'a mut TextRecord,
        Scratch { path, paths }: &'a mut Scratch,
    ) -> Self {
        record.clear();
        path.clear();
        paths.clear();
        Self { record, path, paths, depth: 0, exactness: Exactness::Exact }
    }

    /// Adds a cell with the text that a CSV file would have.
    fn put<E: Error>(&mut self, text: fmt::Arguments<'_>) -> Result<(), E> {
        let start = self.record.bytes.len();
        self.record.bytes.write_fmt(text).map_err(E::custom)?;
        self.add_cell(start, None)
    }

    fn put_value<E: Error>(&mut self, value: Cell<'static>) -> Result<(), E> {
        self.add_cell(self.record.bytes.len(), Some(value))
    }

    fn add_cell<E: Error>(&mut self, start: usize, value: Option<Cell<'static>>) -> Result<(), E> {
        if !self.paths.insert(self.paths.hasher().hash_one(&self.path)) {
            return Err(E::custom(format!("the key {} comes twice", quoted(&self.path))));
        }
        let record = &mut *self.record;
        check_column_count(record.len() + 1).map_err(|error| E::custom(error.notice.cause))?;
        record.cells.push(start..record.bytes.len());
        let name = Some(record.add_name(self.path));
        record.members.push(Member { name, value });
        Ok(())
    }

    /// Takes members for as long as `member` finds one, which it does after adding its name to the path.
    fn members<E: Error>(
        &mut self,
        mut member: impl FnMut(&mut Self) -> Result<bool, E>,
    ) -> Result<(), E> {
        self.depth += 1;
        if self.depth > DEEPEST {
            return Err(E::custom(format!("values are nested deeper than the limit of {DEEPEST}")));
        }
        self.path.extend((self.depth > 1).then_some('.'));
        let stem = self.path.len();
        while member(self)? {
            self.path.truncate(stem);
        }
        self.depth -= 1;
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for &mut Row<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        if self.path.len() > LONGEST_PATH {
            return Err(Error::custom(format!(
                "a key is longer than the limit of {LONGEST_PATH} bytes"
            )));
        }
        parser.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Row<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value")
    }

    fn visit_unit<E: Error>(self) -> Result<(), E> {
        self.put_value(Cell::Missing)
    }

    fn visit_bool<E: Error>(self, value: bool) -> Result<(), E> {
        self.put(format_args!("{value}"))
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<(), E> {
        self.put(format_args!("{value}"))
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<(), E> {
        self.put(format_args!("{value}"))
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<(), E> {
        if value.abs() >= i64::MAX as f64 {
            self.exactness = Exactness::Rounded;
        }
        self.put_value(Cell::Number(value))
    }

    fn visit_str<E: Error>(self, value: &str) -> Result<(), E> {
        self.put(format_args!("{}", value.trim_ascii()))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        self.members(|row| match map.next_key_seed(Key(row.path))? {
            Some(()) => map.next_value_seed(row).map(|()| true),
            None => Ok(false),
        })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let mut numbers = 0_usize..;
        self.members(|row| {
            write!(row.path, "{}", numbers.next().unwrap_or_default()).map_err(Error::custom)?;
            items.next_element_seed(row).map(|item| item.is_some())
        })
    }
}

/// Appends a key to a path.
struct Key<'a>(&'a mut String);

impl<'de> DeserializeSeed<'de> for Key<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        parser.deserialize_str(self)
    }
}

impl Visitor<'_> for Key<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_str<E: Error>(self, key: &str) -> Result<(), E> {
        self.0.push_str(key);
        Ok(())
    }
}
