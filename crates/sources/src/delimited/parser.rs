//! From lines to records of cells.

use std::ops::Range;

use columns::{MAX_COLUMNS, Notice, ReadError};
use csv_core::{ReadRecordResult, ReaderBuilder};

use crate::lines::{Found, Lines, MAX_LINE_BYTES};
use crate::options::ReadOptions;
use crate::parser::Parser;
use crate::record::{TextRecord, check_column_count};

/// A quote that is still open after this many lines is a stray one.
const MOST_LINES: usize = 1000;
/// A live input that goes on after bad rows cannot wait so long to find that out.
const MOST_LIVE_LINES: usize = 20;

pub(super) struct Delimited<'a> {
    lines: Lines<'a>,
    parser: csv_core::Reader,
    delimiter: u8,
    line: Vec<u8>,
    ends: Vec<usize>,
    /// The current record's lines after its first.
    further: Vec<Vec<u8>>,
    most_lines: usize,
    keeps_empty_rows: bool,
    has_had_long_record: bool,
    warnings: Vec<Notice>,
}

impl<'a> Delimited<'a> {
    pub(super) fn new(lines: Lines<'a>, delimiter: u8, options: &ReadOptions) -> Self {
        let cannot_wait = options.live && options.skip_bad_rows;
        Self {
            lines,
            parser: ReaderBuilder::new().delimiter(delimiter).build(),
            delimiter,
            line: Vec::new(),
            ends: Vec::new(),
            further: Vec::new(),
            most_lines: if cannot_wait { MOST_LIVE_LINES } else { MOST_LINES },
            keeps_empty_rows: options.keep_empty_rows,
            has_had_long_record: false,
            warnings: Vec::new(),
        }
    }

    /// Parses the record that starts on the current line. An error names a line only if the input
    /// itself has failed.
    #[inline]
    fn parse(&mut self, record: &mut TextRecord) -> Result<(), ReadError> {
        record.cells.clear();
        // Most lines have no quote, and are split where they lie.
        if memchr::memchr(b'"', &self.line).is_none() {
            std::mem::swap(&mut record.bytes, &mut self.line);
            split(&record.bytes, self.delimiter, &mut record.cells);
            check_column_count(record.cells.len())?;
        } else {
            self.parse_quoted(record)?;
        }
        for range in &mut record.cells {
            let cell = record.bytes[range.clone()].trim_ascii_start();
            let first = range.end - cell.len();
            *range = first..first + cell.trim_ascii_end().len();
        }
        if self.delimiter == b' ' {
            record.cells.retain(|cell| !cell.is_empty());
        }
        Ok(())
    }

    /// Goes on to further lines while a quote is open.
    fn parse_quoted(&mut self, record: &mut TextRecord) -> Result<(), ReadError> {
        let (mut bytes, mut cells) = (0, 0);
        loop {
            self.line.push(b'\n');
            record.bytes.resize(bytes + self.line.len(), 0);
            self.ends.resize((cells + self.line.len()).min(MAX_COLUMNS + 1), 0);
            let (result, _, written, ended) = self.parser.read_record(
                &self.line,
                &mut record.bytes[bytes..],
                &mut self.ends[cells..],
            );
            (bytes, cells) = (bytes + written, cells + ended);
            check_column_count(cells)?;
            if result == ReadRecordResult::Record {
                break;
            }
            let goes_on = bytes <= MAX_LINE_BYTES
                && self.further.len() + 1 < self.most_lines
                && self.lines.read(&mut self.line)?;
            self.further.extend(goes_on.then(|| self.line.clone()));
            if !goes_on || self.closes_quote_mid_cell() {
                return Err(Notice::new("a quote opens here and is never closed").into());
            }
        }
        let mut start = 0;
        record
            .cells
            .extend(self.ends[..cells].iter().map(|&end| std::mem::replace(&mut start, end)..end));
        Ok(())
    }

    /// Whether the line, which starts inside a quote, has its first lone quote before more text. That
    /// is a second stray quote, and taking it as the end of the first would swallow the rows between.
    fn closes_quote_mid_cell(&self) -> bool {
        let mut pieces = self.line.split(|&byte| byte == b'"').skip(1);
        while let Some(after) = pieces.next() {
            if !after.is_empty() || pieces.next().is_none() {
                let next = after.iter().find(|&&byte| byte == self.delimiter || byte != b' ');
                return next.is_some_and(|&byte| byte != self.delimiter);
            }
        }
        false
    }
}

/// Adds the cells of a line without quotes, up to one more than there may be columns.
///
/// Cells are too short for a search that starts anew in each, so it marks the delimiters among eight bytes
/// at a time.
#[inline]
fn split(line: &[u8], delimiter: u8, cells: &mut Vec<Range<usize>>) {
    const LOW_BITS: u64 = u64::from_le_bytes([0x7f; 8]);
    let (words, rest) = line.as_chunks::<8>();
    let mut start = 0;
    let mut end_cell = |end: usize| {
        if cells.len() <= MAX_COLUMNS {
            cells.push(start..end);
        }
        start = end + 1;
    };
    for (index, &word) in words.iter().enumerate() {
        let differences = u64::from_le_bytes(word) ^ u64::from_le_bytes([delimiter; 8]);
        // The top bit of each byte in which there is no difference.
        let mut marks = !(((differences & LOW_BITS) + LOW_BITS) | differences | LOW_BITS);
        while marks != 0 {
            end_cell(8 * index + marks.trailing_zeros() as usize / 8);
            marks &= marks - 1;
        }
    }
    for (offset, &byte) in rest.iter().enumerate() {
        if byte == delimiter {
            end_cell(8 * words.len() + offset);
        }
    }
    end_cell(line.len());
}

impl Parser for Delimited<'_> {
    fn read(&mut self, record: &mut TextRecord) -> Result<Found, ReadError> {
        loop {
            let found = self.lines.poll(&mut self.line)?;
            if found != Found::One {
                return Ok(found);
            }
            if self.line.iter().all(|&byte| byte == b' ') {
                continue;
            }
            record.line = self.lines.number();
            let after_first = self.lines.position();
            self.further.clear();
            let parsed = match self.parse(record) {
                Err(failure) if failure.notice.line.is_some() => return Err(failure),
                parsed => parsed,
            };
            if parsed.is_err() {
                // Only the line with the stray quote is bad, and not those that it swallowed.
                self.parser.reset();
                self.lines.unread(after_first, std::mem::take(&mut self.further));
            }
            record.close(parsed, &self.lines);
            let last_line = self.lines.number();
            if last_line > record.line && !std::mem::replace(&mut self.has_had_long_record, true) {
                let lines = format!("lines {} to {last_line}", record.line);
                let cause = format!("{lines} are read as one row, because a quote spans them");
                self.warnings.push(Notice::new(cause));
            }
            if record.flaw.is_some() || record.filled() > 0 || self.keeps_empty_rows {
                return Ok(Found::One);
            }
        }
    }

    fn warnings(&mut self) -> &mut Vec<Notice> {
        &mut self.warnings
    }
}

#[test]
fn a_line_is_split_at_every_delimiter_and_at_no_byte_like_it() {
    let alphabet = [b',', b',' + 1, b',' | 0x80, 0];
    for pattern in 0..1_usize << 16 {
        let letters = (0..8).map(|place| alphabet[(pattern >> (2 * place)) & 3]);
        let line = Vec::from_iter(letters.cycle().take(pattern % 21));
        let mut cells = Vec::new();
        split(&line, b',', &mut cells);
        assert!(cells.into_iter().map(|cell| &line[cell]).eq(line.split(|&byte| byte == b',')));
    }
}
