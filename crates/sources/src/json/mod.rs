//! JSON: an object on each line, or an array of objects. A nested value is named by its path, as in
//! `gps.lat`.

mod array;
mod document;
mod objects;
mod quoting;

use std::collections::HashMap;

use columns::{Header, Key, Notice, ReadError, Record};
use serde::de::IgnoredAny;

use crate::lines::Lines;
use crate::options::ReadOptions;
use crate::parser::{Opened, Sample};
use crate::record::TextRecord;
pub(crate) use array::one_object_a_line;
pub use document::JsonRows;
use objects::Objects;

/// A key that follows the usual last one in fewer records than one in so many is a stray.
const RAREST_LABEL: usize = 10;

/// Whether the text starts like an object, or like an array of them.
pub(crate) fn is_json(start: &[u8]) -> bool {
    let mut marks = start.iter().filter(|byte| !byte.is_ascii_whitespace());
    matches!(
        (marks.next(), marks.next()),
        (Some(b'{'), Some(b'"' | b'}') | None) | (Some(b'['), Some(b'{' | b'[' | b']') | None)
    )
}

/// Refuses objects below some other text, which would be split at their commas like a table's rows.
pub(crate) fn refuse_below_title(start: &[u8], skipped: usize) -> Result<(), ReadError> {
    let is_object = |line: &[u8]| {
        is_json(line) && serde_json::from_slice::<HashMap<String, IgnoredAny>>(line).is_ok()
    };
    let Some(title) = start.split(|&byte| byte == b'\n').take(20).position(is_object) else {
        return Ok(());
    };
    let notice =
        Notice::new(format!("JSON Lines begin at line {}, below other text", skipped + title + 1));
    Err(notice.advising("pass over that with", "skip", (skipped + title).to_string()).into())
}

pub(crate) fn open<'a>(lines: Lines<'a>, options: &ReadOptions) -> Result<Opened<'a>, ReadError> {
    let mut parser = Objects::new(lines, options.keep_empty_rows);
    let sample = Sample::read(&mut parser, options, Sample::ends_well)?;
    Ok(Opened { parser: Box::new(parser), header: Header::keyed(""), sample })
}

/// The label if none is named: the last key of the fullest objects, since those without their label
/// lack a key. One that is seldom last is passed over.
pub(crate) fn usual_last_key(records: &[TextRecord]) -> Option<&str> {
    // For each key: the objects that end in it, the cells of the fullest, and the first of them.
    let mut endings = HashMap::new();
    for (number, record) in records.iter().enumerate() {
        if let Some((Key::Name(name), _)) = record.cells().last() {
            let (count, fullest, _) = endings.entry(name).or_insert((0, 0, number));
            *count += 1;
            *fullest = record.len().max(*fullest);
        }
    }
    let most = endings.values().map(|&(count, ..)| count).max()?;
    endings.retain(|_, (count, ..)| *count * RAREST_LABEL > most);
    let rank = |&(_, (count, fullest, first)): &(&str, (usize, usize, usize))| {
        (fullest, count, std::cmp::Reverse(first))
    };
    endings.into_iter().max_by_key(rank).map(|(name, _)| name)
}
