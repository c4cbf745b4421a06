//! Rows that are no data: the header again, a row of units, and totals.

use columns::{Notice, ReadError, is_gap, is_number, is_time};

use super::parser::Delimited;
use super::top::{is_word, numeric_columns};
use crate::lines::Found;
use crate::parser::{Parser, Sample};
use crate::record::TextRecord;

const TOTALS: [&str; 9] =
    ["total", "totals", "grand total", "subtotal", "sum", "summe", "gesamt", "totaal", "totale"];
/// By these a live input's first row is known for one of units, without the rows after it.
const UNITS: [&str; 30] = [
    "%", "$", "€", "kg", "mg", "cm", "mm", "km", "ms", "sec", "min", "°c", "°f", "pa", "hpa",
    "kpa", "bar", "kw", "kwh", "hz", "rpm", "m/s", "km/h", "mph", "ml", "ppm", "days", "years",
    "g", "m",
];

/// A parser that passes over such rows, with a warning.
pub(super) struct Trimmed<'a> {
    parser: Delimited<'a>,
    header: Option<TextRecord>,
    has_repeated_header: bool,
    /// The first row of data, by which a total is told from a category of that name.
    first_row: Option<TextRecord>,
    has_total_as_data: bool,
    is_live: bool,
    /// What came after a total, which had to be read to see that it was not the last row.
    following: Option<Result<TextRecord, ReadError>>,
}

impl<'a> Trimmed<'a> {
    /// Also takes such rows out of the sample.
    pub(super) fn new(
        parser: Delimited<'a>,
        header: Option<TextRecord>,
        sample: &mut Sample,
        is_live: bool,
    ) -> Self {
        let mut trimmed = Self {
            parser,
            header,
            has_repeated_header: false,
            first_row: None,
            has_total_as_data: false,
            is_live,
            following: None,
        };
        if trimmed.header.is_some() && starts_with_units(sample, is_live) {
            let units = sample.records.pop_front().unwrap_or_default();
            trimmed.pass_over(&units, "a row of units");
        }
        let last_line = sample.records.back().map(|record| record.line);
        let may_go_on = sample.failure.is_none();
        sample
            .records
            .retain(|record| trimmed.is_data(record, may_go_on && Some(record.line) == last_line));
        trimmed
    }

    fn pass_over(&mut self, record: &TextRecord, what: &str) {
        let notice = Notice::new(format!("this is taken for {what}, and passed over"));
        self.parser.warnings().push(notice.at_line(record.line));
    }

    /// `is_newest` says that no later record has been read.
    #[inline]
    fn is_data(&mut self, record: &TextRecord, is_newest: bool) -> bool {
        // A row of numbers could equal a header of numbers by chance.
        if self.header.as_ref().is_some_and(|header| header.iter().eq(record.iter()))
            && !record.iter().all(is_number)
        {
            if !std::mem::replace(&mut self.has_repeated_header, true) {
                let notice = Notice::new("this repeats the header; such lines are passed over");
                self.parser.warnings().push(notice.at_line(record.line));
            }
            return false;
        }
        let Some(first_row) = &self.first_row else {
            self.first_row = Some(record.clone());
            self.has_total_as_data = total_column(record).is_some();
            return true;
        };
        let Some(column) = total_column(record).filter(|_| !self.has_total_as_data) else {
            return true;
        };
        // Among numbers or dates it can be nothing else. Among words, it is a total only at the end.
        let usual = first_row.cell(column);
        let is_total = is_number(usual) || is_time(usual) || (is_newest && self.is_at_end());
        self.has_total_as_data = !is_total;
        if is_total {
            self.pass_over(record, "a row of totals");
        }
        !is_total
    }

    #[cold]
    fn is_at_end(&mut self) -> bool {
        if self.is_live {
            return false;
        }
        let mut next = TextRecord::default();
        self.following = loop {
            match self.parser.read(&mut next) {
                Ok(Found::One) => break Some(Ok(next)),
                Ok(Found::Pause) => {}
                Ok(Found::End) => break None,
                Err(failure) => break Some(Err(failure)),
            }
        };
        self.following.is_none()
    }
}

impl Parser for Trimmed<'_> {
    fn read(&mut self, record: &mut TextRecord) -> Result<Found, ReadError> {
        loop {
            if let Some(following) = self.following.take() {
                *record = following?;
            } else if let nothing @ (Found::Pause | Found::End) = self.parser.read(record)? {
                return Ok(nothing);
            }
            if self.is_data(record, true) {
                return Ok(Found::One);
            }
        }
    }

    fn warnings(&mut self) -> &mut Vec<Notice> {
        self.parser.warnings()
    }
}

/// The column of a record's first filled cell, if that says `Total`.
#[inline]
fn total_column(record: &TextRecord) -> Option<usize> {
    let column = record.cells.iter().position(|cell| !cell.is_empty())?;
    let cell = Some(record.cell(column)).filter(|cell| cell[0].is_ascii_alphabetic())?;
    let word = cell.strip_suffix(b":").unwrap_or(cell);
    TOTALS.iter().any(|total| word.eq_ignore_ascii_case(total.as_bytes())).then_some(column)
}

/// Whether the first row has words wherever the others have numbers, and shares no value with them.
fn starts_with_units(sample: &Sample, is_live: bool) -> bool {
    let Some(first) = sample.records.front() else { return false };
    if is_live {
        let mut filled = first.iter().filter(|cell| !is_gap(cell));
        return filled.clone().any(|cell| cell.len() > 1) && filled.all(is_usual_unit);
    }
    let numeric = numeric_columns(sample, 1, first.len());
    let could_be_data = |column: usize| {
        let cell = first.cell(column);
        let recurs = || sample.column(column).skip(1).any(|other| other == cell);
        is_number(cell) || is_time(cell) || (!is_gap(cell) && recurs())
    };
    numeric.iter().any(|&column| is_word(first.cell(column)))
        && !(0..first.len()).any(could_be_data)
}

fn is_usual_unit(cell: &[u8]) -> bool {
    let text = String::from_utf8_lossy(cell).to_lowercase();
    let is_bracketed = matches!(cell, [b'[', .., b']'] | [b'(', .., b')']) && !is_number(cell);
    is_bracketed || UNITS.contains(&text.as_str())
}
