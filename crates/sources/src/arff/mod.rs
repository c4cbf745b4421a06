//! Weka's attribute-relation file format, dense and sparse.

mod header;
mod scanner;

use columns::{Declared, Field, Header, Notice, ReadError, quoted};

use crate::lines::{Found, Lines};
use crate::options::ReadOptions;
use crate::parser::{Opened, Parser, Sample};
use crate::record::{TextRecord, check_column_count};
use scanner::Scanner;

/// Whether the first line that is no comment is an ARFF declaration.
pub(crate) fn is_arff(start: &[u8]) -> bool {
    let mut lines = start
        .split(|byte| matches!(byte, b'\n' | b'\r'))
        .map(<[u8]>::trim_ascii)
        .filter(|line| !line.is_empty())
        .peekable();
    let commented = lines.peek().is_some_and(|line| line.starts_with(b"%"));
    lines.find(|line| !line.starts_with(b"%")).map_or(commented, |line| {
        let line = line.to_ascii_lowercase();
        line.starts_with(b"@relation") || line.starts_with(b"@attribute")
    })
}

pub(crate) fn open<'a>(
    mut lines: Lines<'a>,
    options: &ReadOptions,
) -> Result<Opened<'a>, ReadError> {
    let fields = header::read(&mut lines)?;
    let omitted = omitted_values(&fields);
    let mut parser = Instances { lines, line: Vec::new(), omitted, warnings: Vec::new() };
    let sample = Sample::read(&mut parser, options, Sample::ends_well)?;
    Ok(Opened { parser: Box::new(parser), header: Header::new("", fields), sample })
}

/// What a sparse row means by leaving a value out: 0, or a nominal attribute's first value.
fn omitted_values(fields: &[Field]) -> TextRecord {
    let mut record = TextRecord::default();
    for field in fields {
        let start = record.bytes.len();
        match &field.declared {
            Declared::Numeric => record.bytes.push(b'0'),
            Declared::Categories(names) => {
                record.bytes.extend(names.iter().take(1).flat_map(|name| name.bytes()))
            }
            _ => {}
        }
        record.cells.push(start..record.bytes.len());
    }
    record
}

struct Instances<'a> {
    lines: Lines<'a>,
    line: Vec<u8>,
    omitted: TextRecord,
    warnings: Vec<Notice>,
}

impl Parser for Instances<'_> {
    fn read(&mut self, record: &mut TextRecord) -> Result<Found, ReadError> {
        loop {
            let found = self.lines.poll(&mut self.line)?;
            if found != Found::One {
                return Ok(found);
            }
            let mut scanner = Scanner::new(&self.line);
            if scanner.at_end() {
                continue;
            }
            record.line = self.lines.number();
            let row = if scanner.eat(b'{') {
                sparse(&mut scanner, &self.omitted, record)
            } else {
                dense(&mut scanner, record)
            };
            let parsed = row.and_then(|()| weight(&mut scanner, record));
            record.weight = parsed.as_ref().ok().copied().flatten();
            record.close(parsed.map(drop), &self.lines);
            return Ok(Found::One);
        }
    }

    fn warnings(&mut self) -> &mut Vec<Notice> {
        &mut self.warnings
    }
}

fn dense(scanner: &mut Scanner<'_>, record: &mut TextRecord) -> Result<(), ReadError> {
    record.bytes.clear();
    record.cells.clear();
    while !scanner.at_end() && !scanner.is_at(b'{') && !scanner.is_at(b'}') {
        record.cells.push(scanner.cell(&mut record.bytes)?);
        check_column_count(record.len())?;
        scanner.eat(b',');
    }
    Ok(())
}

fn sparse(
    scanner: &mut Scanner<'_>,
    omitted: &TextRecord,
    record: &mut TextRecord,
) -> Result<(), ReadError> {
    record.bytes.clone_from(&omitted.bytes);
    record.cells.clone_from(&omitted.cells);
    while !scanner.eat(b'}') {
        if scanner.at_end() {
            return Err(Notice::new("the sparse row has no closing `}`").into());
        }
        let index = scanner.value(&mut record.bytes)?;
        let index = &record.bytes[index];
        let column = str::from_utf8(index).ok().and_then(|index| index.parse::<usize>().ok());
        let column = column.filter(|&column| column < omitted.len()).ok_or_else(|| {
            Notice::new(format!(
                "{} is no attribute index from 0 to {}",
                quoted(index),
                omitted.len() - 1
            ))
        })?;
        if scanner.is_at(b',')
            || scanner.is_at(b'}')
            || record.cells[column] != omitted.cells[column]
        {
            return Err(Notice::new(format!("index {column} must have exactly one value")).into());
        }
        record.cells[column] = scanner.cell(&mut record.bytes)?;
        scanner.eat(b',');
    }
    scanner.eat(b',');
    Ok(())
}

/// Reads the end of a row, which may have a weight, such as `{2.5}`.
fn weight(scanner: &mut Scanner<'_>, record: &mut TextRecord) -> Result<Option<f64>, ReadError> {
    let misplaced = || Notice::new("a brace is out of place").into();
    if !scanner.eat(b'{') {
        return if scanner.at_end() { Ok(None) } else { Err(misplaced()) };
    }
    let place = scanner.value(&mut record.bytes).map_err(|_| misplaced())?;
    if !(scanner.eat(b'}') && scanner.at_end()) {
        return Err(misplaced());
    }
    let text = &record.bytes[place];
    let weight = str::from_utf8(text).ok().and_then(|text| text.parse().ok());
    let cause = || format!("{} is no weight, which is a number from 0", quoted(text));
    let weight = weight.filter(|&weight| stream::check_weight(weight).is_ok());
    weight.map(Some).ok_or_else(|| Notice::new(cause()).into())
}
