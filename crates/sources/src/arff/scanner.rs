//! The words of an ARFF row or declaration.

use std::ops::Range;

use columns::{Notice, ReadError, utf8};

/// White space between words is passed over, and so is a comment, from `%` to the end of its line.
pub(super) struct Scanner<'a> {
    rest: &'a [u8],
}

impl<'a> Scanner<'a> {
    pub(super) fn new(line: &'a [u8]) -> Self {
        let mut scanner = Self { rest: line };
        scanner.advance(0);
        scanner
    }

    pub(super) fn at_end(&self) -> bool {
        self.rest.is_empty()
    }

    pub(super) fn is_at(&self, mark: u8) -> bool {
        self.rest.first() == Some(&mark)
    }

    /// Passes over `mark` if it is next, and says whether it was.
    pub(super) fn eat(&mut self, mark: u8) -> bool {
        let found = self.is_at(mark);
        self.advance(usize::from(found));
        found
    }

    fn advance(&mut self, bytes: usize) {
        self.rest = self.rest[bytes..].trim_ascii_start();
        while self.is_at(b'%') {
            let end = memchr::memchr(b'\n', self.rest).unwrap_or(self.rest.len());
            self.rest = self.rest[end..].trim_ascii_start();
        }
    }

    /// Appends the next word to `out`, without its quotes and escapes, and gives its place there.
    pub(super) fn value(&mut self, out: &mut Vec<u8>) -> Result<Range<usize>, ReadError> {
        let start = out.len();
        if self.is_at(b'\'') || self.is_at(b'"') {
            self.unquote(out)?;
        } else {
            let ends_word = |byte: &u8| byte.is_ascii_whitespace() || b",{}%".contains(byte);
            let len = self.rest.iter().position(ends_word).unwrap_or(self.rest.len());
            out.extend_from_slice(&self.rest[..len]);
            self.advance(len);
        }
        Ok(start..out.len())
    }

    /// The same for a row's value, where a `?` without quotes is a gap, and so has no text.
    pub(super) fn cell(&mut self, out: &mut Vec<u8>) -> Result<Range<usize>, ReadError> {
        let may_be_gap = self.is_at(b'?');
        let place = self.value(out)?;
        Ok(if may_be_gap && place.len() == 1 { place.end..place.end } else { place })
    }

    fn unquote(&mut self, out: &mut Vec<u8>) -> Result<(), ReadError> {
        let mut bytes = self.rest.iter().copied().enumerate().skip(1);
        while let Some((position, byte)) = bytes.next() {
            if byte == self.rest[0] {
                self.advance(position + 1);
                return Ok(());
            }
            out.push(match (byte == b'\\').then(|| bytes.next()).flatten() {
                Some((_, b'n')) => b'\n',
                Some((_, b'r')) => b'\r',
                Some((_, b't')) => b'\t',
                Some((_, escaped)) => escaped,
                None => byte,
            });
        }
        Err(Notice::new("a quote opens here and is never closed").into())
    }

    /// The next word as text.
    pub(super) fn word(&mut self) -> Result<String, ReadError> {
        let mut bytes = Vec::new();
        self.value(&mut bytes)?;
        utf8(&bytes).map(String::from).map_err(|notice| (*notice).into())
    }
}
