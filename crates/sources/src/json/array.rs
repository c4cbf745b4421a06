//! An array of objects, or objects of several lines each, as JSON Lines.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use super::quoting::Strings;
use crate::lines::Bytes;

/// No more white space than this is looked through for the first object.
const LONGEST_START: usize = 4096;

/// The same bytes, but that each object has a line to itself if they start as such JSON does.
pub(crate) fn one_object_a_line(bytes: Bytes<'_>) -> io::Result<Bytes<'_>> {
    let mut input = BufReader::new(bytes);
    let mut start = Vec::new();
    let is_array_or_spread = loop {
        if start.len() == LONGEST_START {
            break false;
        }
        let Some(byte) = input.by_ref().bytes().next().transpose()? else { break false };
        start.push(byte);
        match start.trim_ascii_start() {
            [] | [b'[' | b'{'] => {}
            [b'[', .., b'{'] | [b'{', b'\n' | b'\r'] => break true,
            [b'[', .., last] if last.is_ascii_whitespace() => {}
            _ => break false,
        }
    };
    let whole = Cursor::new(start).chain(input);
    if !is_array_or_spread {
        return Ok(Box::new(whole));
    }
    Ok(Box::new(Flattened { input: whole, strings: Strings::default(), depth: 0, owed_lines: 0 }))
}

/// Drops what stands between objects, and moves the line ends within one to after it. So an object keeps
/// the number of its first line; where several share a line, they are numbered on.
struct Flattened<R> {
    input: R,
    strings: Strings,
    depth: usize,
    /// The line ends that have been read and not written, less those written ahead.
    owed_lines: i64,
}

impl<R> Flattened<R> {
    fn translate(&mut self, byte: u8) -> Option<u8> {
        if self.strings.contains(byte) {
            return Some(byte);
        }
        self.owed_lines += i64::from(byte == b'\n');
        match byte {
            b'{' => self.depth += 1,
            b'}' => self.depth = self.depth.saturating_sub(1),
            b'[' | b']' | b',' if self.depth == 0 => return None,
            _ if byte.is_ascii_whitespace() => return (self.depth > 0).then_some(b' '),
            _ => {}
        }
        Some(byte)
    }
}

impl<R: BufRead> Read for Flattened<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let mut len = 0;
        // It returns after each object, so that a live input is never waited on for the next.
        while len + 1 < out.len() {
            if self.depth == 0 && self.owed_lines > 0 {
                out[len] = b'\n';
                self.owed_lines -= 1;
                len += 1;
                continue;
            }
            let byte = match self.input.fill_buf() {
                Ok([]) => break,
                Ok(buffer) => buffer[0],
                // The bytes so far must not be lost to a pause.
                Err(error) if error.kind() == io::ErrorKind::Interrupted && len > 0 => break,
                Err(error) => return Err(error),
            };
            self.input.consume(1);
            let was_inside = self.depth > 0;
            if let Some(kept) = self.translate(byte) {
                out[len] = kept;
                len += 1;
            }
            if was_inside && self.depth == 0 {
                out[len] = b'\n';
                self.owed_lines -= 1;
                return Ok(len + 1);
            }
        }
        Ok(len)
    }
}
