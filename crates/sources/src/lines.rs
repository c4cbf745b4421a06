//! From bytes to numbered lines of text.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read};

use columns::{Fault, Notice, ReadError};
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::{Deserialize, Serialize};

use crate::binary;
use crate::interrupt::Stopped;
use crate::options::ReadOptions;

/// The longest line, or quoted record of several lines, that is read: 4 MiB.
pub const MAX_LINE_BYTES: usize = 4 << 20;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
const BUFFER_BYTES: usize = 1 << 16;
/// A live input that has shown no separator in this many lines is taken to have spaces.
const LIVE_LINES: usize = 3;
/// After this many pauses, the top of a slow input is judged by the lines that have come.
pub(crate) const PATIENCE: u32 = 4;

pub(crate) type Bytes<'a> = Box<dyn Read + Send + 'a>;

/// How far an input has been read, with a checksum by which it is known again. The default is the top.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    pub(crate) line: u64,
    /// The CRC-32 of the lines so far, each ended by LF.
    checksum: u32,
}

impl Position {
    #[inline]
    pub(crate) fn add_to_checksum(&mut self, bytes: &[u8]) {
        let mut checksum = crc32fast::Hasher::new_with_initial(self.checksum);
        checksum.update(bytes);
        self.checksum = checksum.finalize();
    }
}

/// What came of reading on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Found {
    /// A line, or a record.
    One,
    /// Nothing yet: the input has [paused](crate::Interruptible::pausing).
    Pause,
    End,
}

pub(crate) struct Lines<'a> {
    input: BufReader<Bytes<'a>>,
    /// Lines that were read ahead, and the error that ended them.
    ahead: VecDeque<Vec<u8>>,
    failure: Option<ReadError>,
    position: Position,
    keeps_checksum: bool,
    /// The last line ended in CR, so an LF that follows belongs to it.
    after_return: bool,
    /// The start of a line, from before a pause.
    unfinished: Vec<u8>,
    /// The input has ended, and its last line had no line break.
    ends_mid_line: bool,
}

pub(crate) fn unreadable(error: io::Error) -> ReadError {
    match error.downcast::<Stopped>() {
        Ok(stopped) => Notice::new(stopped).fault(Fault::Interrupted),
        Err(error) => Notice::new(format!("cannot be read: {error}")).into(),
    }
}

fn decoded<'a>(input: Bytes<'a>, options: &ReadOptions) -> Result<Bytes<'a>, ReadError> {
    let unknown = |label| {
        let cause = format!("`{label}` is no known encoding; try utf-8, utf-16le or latin1");
        Notice::new(cause).fault(Fault::Options)
    };
    let encoding = (options.encoding.as_ref())
        .map(|label| Encoding::for_label(label.as_bytes()).ok_or_else(|| unknown(label)))
        .transpose()?;
    Ok(Box::new(
        DecodeReaderBytesBuilder::new()
            .encoding(encoding)
            .utf8_passthru(true)
            .strip_bom(true)
            .build(input),
    ))
}

impl<'a> Lines<'a> {
    /// Also gives the first lines after those skipped, from which to tell the format. `rewrite`
    /// gets the decoded bytes first.
    pub(crate) fn new(
        input: Bytes<'a>,
        options: &ReadOptions,
        rewrite: fn(Bytes<'a>) -> io::Result<Bytes<'a>>,
    ) -> Result<(Self, Vec<u8>), ReadError> {
        let text = rewrite(decoded(input, options)?).map_err(unreadable)?;
        let mut lines = Self {
            input: BufReader::with_capacity(BUFFER_BYTES, text),
            ahead: VecDeque::new(),
            failure: None,
            position: Position::default(),
            keeps_checksum: !options.is_final,
            after_return: false,
            unfinished: Vec::new(),
            ends_mid_line: false,
        };
        let mut line = Vec::new();
        let mut start = Vec::new();
        let mut filled = 0;
        while lines.number() < options.skip.unwrap_or(0) as u64 && lines.read(&mut line)? {}
        let mut has_shown_format = false;
        let mut pauses = 0;
        while start.len() < BUFFER_BYTES {
            match lines.fetch(&mut line) {
                Ok(Found::One) => lines.ahead.push_back(line.clone()),
                Ok(Found::Pause) if pauses < PATIENCE || !has_shown_format => {
                    pauses += 1;
                    continue;
                }
                Ok(Found::Pause | Found::End) => break,
                Err(failure) if start.is_empty() && !line.contains(&0) => return Err(failure),
                Err(failure) => {
                    start.extend(line.iter().take(if line.contains(&0) {
                        BUFFER_BYTES
                    } else {
                        0
                    }));
                    lines.failure = Some(failure);
                    break;
                }
            }
            start.extend(line.iter().chain(b"\n"));
            filled += usize::from(!line.trim_ascii().is_empty());
            let tells =
                options.delimiter.is_some() || line.iter().any(|byte| b",;\t|{".contains(byte));
            if options.live && filled > 0 && (tells || filled == LIVE_LINES) {
                break;
            }
            has_shown_format |= tells && filled > 1;
        }
        match binary::refusal(&start) {
            Some(refusal) => Err(refusal.into()),
            None => Ok((lines, start)),
        }
    }

    /// The number of the last line read, counted from 1.
    pub(crate) fn number(&self) -> u64 {
        self.position.line
    }

    pub(crate) fn position(&self) -> Position {
        self.position
    }

    /// Whether the last line read ends the input without a line break, and so may be only a start.
    pub(crate) fn is_cut_short(&self) -> bool {
        self.ends_mid_line && self.ahead.is_empty()
    }

    /// Goes back to `position`, given the lines that were read since.
    pub(crate) fn unread(&mut self, position: Position, lines: Vec<Vec<u8>>) {
        self.position = position;
        lines.into_iter().rev().for_each(|line| self.ahead.push_front(line));
    }

    /// Replaces `line` with the next one, without its LF, CRLF or CR. Says whether there was one.
    pub(crate) fn read(&mut self, line: &mut Vec<u8>) -> Result<bool, ReadError> {
        loop {
            match self.poll(line)? {
                Found::Pause => {}
                found => return Ok(found == Found::One),
            }
        }
    }

    /// The same, but that it does not wait beyond a pause.
    pub(crate) fn poll(&mut self, line: &mut Vec<u8>) -> Result<Found, ReadError> {
        if let Some(next) = self.ahead.pop_front() {
            *line = next;
        } else if let Some(failure) = &self.failure {
            return Err(failure.clone());
        } else {
            let found = self.fetch(line).inspect_err(|fault| self.failure = Some(fault.clone()))?;
            if found != Found::One {
                return Ok(found);
            }
        }
        self.position.line += 1;
        if self.keeps_checksum {
            line.push(b'\n');
            self.position.add_to_checksum(line);
            line.pop();
        }
        // Files that were joined each bring their own mark.
        if line.starts_with(BYTE_ORDER_MARK) {
            line.drain(..BYTE_ORDER_MARK.len());
        }
        Ok(Found::One)
    }

    fn fetch(&mut self, line: &mut Vec<u8>) -> Result<Found, ReadError> {
        let number = self.number() + self.ahead.len() as u64 + 1;
        line.clear();
        // What a growing file has gained since would be the rest of that line, and not a line.
        if self.ends_mid_line {
            return Ok(Found::End);
        }
        if !self.unfinished.is_empty() {
            std::mem::swap(line, &mut self.unfinished);
        }
        loop {
            let buffer = match self.input.fill_buf() {
                Ok(buffer) => buffer,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {
                    std::mem::swap(line, &mut self.unfinished);
                    return Ok(Found::Pause);
                }
                Err(error) => {
                    let error = unreadable(error);
                    return Err(error.notice.at_line(number).fault(error.fault));
                }
            };
            if buffer.is_empty() {
                self.ends_mid_line = !line.is_empty();
                return Ok(if line.is_empty() { Found::End } else { Found::One });
            }
            let start = usize::from(std::mem::take(&mut self.after_return) && buffer[0] == b'\n');
            let end = memchr::memchr2(b'\n', b'\r', &buffer[start..]).map(|offset| start + offset);
            line.extend_from_slice(&buffer[start..end.unwrap_or(buffer.len())]);
            if line.len() > MAX_LINE_BYTES {
                let cause = format!("the line is longer than the limit of {MAX_LINE_BYTES} bytes");
                return Err(Notice::new(cause).at_line(number).into());
            }
            self.after_return = end.is_some_and(|end| buffer[end] == b'\r');
            let used = end.map_or(buffer.len(), |end| end + 1);
            self.input.consume(used);
            if end.is_some() {
                return Ok(Found::One);
            }
        }
    }
}
