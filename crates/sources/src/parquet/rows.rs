//! From batches of Parquet to records.

use columns::{Cell, Fault, Notice, ReadError};
use frames::arrow_schema::Schema;
use frames::{Column, Frame, WholeNumbers};

use super::parts::Parts;
use crate::interrupt::Stopped;
use crate::lines::{Found, Position};
use crate::options::ReadOptions;
use crate::parser::{Follower, Parser};
use crate::record::{Member, TextRecord, check_column_count};

pub(super) struct Rows {
    parts: Parts,
    /// The batch at hand, and its next row.
    frame: Frame,
    next: usize,
    /// The frame's columns in the order in which a record has them.
    order: Vec<usize>,
    are_keyed: bool,
    position: Position,
    keeps_checksum: bool,
    keeps_empty_rows: bool,
    follower: Follower,
    warnings: Vec<Notice>,
}

/// pandas stores its index last, where it would be taken for the label. In a CSV file it comes first.
fn index_first(schema: &Schema, columns: &[Column]) -> Vec<usize> {
    let pandas = schema.metadata().get("pandas").and_then(|text| serde_json::from_str(text).ok());
    let pandas: serde_json::Value = pandas.unwrap_or_default();
    let index = pandas["index_columns"].as_array().map_or(&[][..], Vec::as_slice);
    let mut order = Vec::from_iter(0..columns.len());
    order.sort_by_key(|&place| !index.iter().any(|name| name == columns[place].name()));
    order
}

impl Rows {
    /// Reads the first batch, by which the columns are judged.
    pub(super) fn new(parts: Parts, options: &ReadOptions) -> Result<Self, ReadError> {
        let frame = Frame::new(&parts.schema, WholeNumbers::AsText);
        let mut rows = Self {
            order: index_first(&parts.schema, frame.columns()),
            are_keyed: frame.columns().iter().any(Column::has_items),
            parts,
            frame,
            next: 0,
            position: Position::default(),
            keeps_checksum: !options.is_final,
            keeps_empty_rows: options.keep_empty_rows,
            follower: Box::new(|_| true),
            warnings: Vec::new(),
        };
        rows.has_more()?;
        Ok(rows)
    }

    pub(super) fn columns(&self) -> impl Iterator<Item = &Column> {
        self.order.iter().map(|&place| &self.frame.columns()[place])
    }

    /// Whether the records name their cells.
    pub(super) fn are_keyed(&self) -> bool {
        self.are_keyed
    }

    /// Reads another batch if this one is used up.
    fn has_more(&mut self) -> Result<bool, ReadError> {
        while self.next == self.frame.rows() {
            if !(self.follower)(self.parts.share_read()) {
                return Err(Notice::new(Stopped).fault(Fault::Interrupted));
            }
            let Some(batch) = self.parts.next_batch()? else { return Ok(false) };
            self.frame.clear();
            self.next = 0;
            self.frame.append(&batch)?;
        }
        Ok(true)
    }

    /// Writes the next row, and says whether it has any value.
    fn fill(&self, record: &mut TextRecord) -> bool {
        record.clear();
        let mut has_value = false;
        for (name, cell) in self.columns().flat_map(|column| column.named(self.next)) {
            let start = record.bytes.len();
            let number = match cell {
                Cell::Number(number) if !number.is_nan() => Some(Cell::Number(number)),
                Cell::Text(text) => {
                    record.bytes.extend_from_slice(text.trim_ascii());
                    None
                }
                _ => None,
            };
            has_value |= number.is_some() || record.bytes.len() > start;
            record.cells.push(start..record.bytes.len());
            let name = self.are_keyed.then(|| record.add_name(name));
            record.members.push(Member { name, value: number });
        }
        has_value
    }

    fn count(&mut self, record: &TextRecord) {
        self.position.line += 1;
        if !self.keeps_checksum {
            return;
        }
        self.position.add_to_checksum(&record.bytes);
        for (member, text) in record.members.iter().zip(&record.cells) {
            let mark = match member.value {
                Some(Cell::Number(number)) => number.to_bits(),
                _ => text.len() as u64,
            };
            self.position.add_to_checksum(&mark.to_le_bytes());
        }
    }
}

impl Parser for Rows {
    fn read(&mut self, record: &mut TextRecord) -> Result<Found, ReadError> {
        let next_line = self.position.line + 1;
        let locate = |error: ReadError| error.notice.at_line(next_line).fault(error.fault);
        while self.has_more().map_err(locate)? {
            let has_value = self.fill(record);
            self.next += 1;
            self.count(record);
            record.line = self.position.line;
            record.end = self.position;
            if let Err(too_many) = check_column_count(record.len()) {
                record.reject(too_many);
            }
            if has_value || self.keeps_empty_rows {
                return Ok(Found::One);
            }
        }
        Ok(Found::End)
    }

    fn warnings(&mut self) -> &mut Vec<Notice> {
        &mut self.warnings
    }

    fn follow(&mut self, follower: Follower) {
        self.follower = follower;
    }
}
