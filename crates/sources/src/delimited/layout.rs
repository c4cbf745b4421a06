//! Finding a CSV file's separator, header and decimal mark from its first rows.

use std::collections::{BTreeMap, HashSet};

use crate::cell::{is_missing, number, resembles_number};
use crate::columns::{Column, Declared, holds_numbers};
use crate::error::{quoted, text};
use crate::record::{Record, Sample};
use crate::{Decimal, Layout, ReadError, ReadOptions};

/// The header is looked for within this many records of the top.
const LONGEST_TITLE: usize = 20;

/// A tab or a semicolon that is on every line equally often settles it, however many decimal commas
/// there are. A live input has only its last line to go by.
pub(super) fn delimiter(start: &[u8], live: bool) -> u8 {
    let lines = start.split(|byte| b"\r\n".contains(byte)).filter(|line| !line.is_empty());
    let count = |line: &[u8], mark: u8| {
        line.split(|&byte| byte == b'"').step_by(2).flatten().filter(|&&byte| byte == mark).count()
    };
    let divides_evenly = |&mark: &u8| {
        let mut counts = lines.clone().map(|line| count(line, mark));
        counts.next().is_some_and(|first| first > 0 && counts.all(|count| count == first))
    };
    if !start.iter().any(|byte| b",;\t|".contains(byte)) {
        return b' ';
    }
    if let Some(last) = lines.clone().next_back().filter(|_| live) {
        return b"\t;,|".iter().copied().find(|&mark| count(last, mark) > 0).unwrap_or(b',');
    }
    let sniffed =
        || csv_nose::Sniffer::new().sniff_bytes(start).ok().map(|found| found.dialect.delimiter);
    let found = [b'\t', b';'].into_iter().find(divides_evenly).or_else(sniffed);
    found.filter(|delimiter| b",;\t| ".contains(delimiter)).unwrap_or(b',')
}

fn is_phrase(record: &Record) -> bool {
    record.filled() == 1 && is_word(record.cell(0))
}

/// Whether a record has the name of a known feature that could not be a value.
fn has_known_names(record: &Record, known: Option<&Layout>) -> bool {
    let features = known.iter().flat_map(|known| &known.schema().features);
    let mut names = features
        .map(|feature| feature.name.as_bytes())
        .filter(|name| is_word(name))
        .take(3)
        .peekable();
    names.peek().is_some()
        && names.all(|name| record.iter().any(|cell| cell.eq_ignore_ascii_case(name)))
}

/// The place of a live input's first full record, and whether it is a header. One that has a number is not.
fn live_top(
    sample: &Sample,
    options: &ReadOptions,
    known: Option<&Layout>,
) -> Option<(usize, bool)> {
    if let Some(header) = options.header {
        return Some((0, header));
    }
    let may_be_title = options.skip.is_none() && options.only.is_empty();
    let top = sample.records.iter().position(|record| !(may_be_title && is_phrase(record)))?;
    let record = &sample.records[top];
    Some((top, has_known_names(record, known) || !record.iter().any(resembles_number)))
}

/// Whether a live input has been read as far as its first row.
pub(super) fn reaches_a_row(
    sample: &Sample,
    options: &ReadOptions,
    known: Option<&Layout>,
) -> bool {
    let Some((top, header)) = live_top(sample, options, known) else {
        return sample.records.len() > LONGEST_TITLE;
    };
    let fits = |last: &Record| {
        !options.skip_bad_rows || last.check_width(sample.records[top].len()).is_ok()
    };
    sample.records.len() > top + usize::from(header) && sample.records.back().is_some_and(fits)
}

/// Removes the title and the header from the sample, and gives the header.
pub(super) fn take_header(
    sample: &mut Sample,
    options: &ReadOptions,
    known: Option<&Layout>,
    warnings: &mut Vec<String>,
) -> Result<Option<Record>, ReadError> {
    if sample.records.is_empty() {
        return Err(ReadError::new("the input is empty"));
    }
    if let Some(header) = options.header {
        return Ok(sample.records.pop_front_if(|_| header));
    }
    let searched = if options.skip.is_none() { LONGEST_TITLE } else { 1 };
    let named =
        sample.records.iter().take(searched).position(|record| has_known_names(record, known));
    let settled = named
        .map(|top| (top, true))
        .or_else(|| live_top(sample, options, known).filter(|_| options.live));
    let title = settled
        .map_or_else(|| if options.skip.is_none() { title_length(sample) } else { 0 }, |top| top.0);
    if title > 0 {
        warnings.push(format!(
            "what stands above line {} is taken for a title; --skip overrides",
            sample.records[title].line
        ));
    }
    sample.records.drain(..title);
    sample.records[0].check_width(sample.records[0].len())?;
    let header = settled.map_or_else(|| starts_with_header(sample), |top| top.1);
    if !header {
        warnings.push(
            "the first row looks like data, so the columns are numbered; --header overrides".into(),
        );
    } else if named.is_none() && sample.records[0].iter().any(resembles_number) {
        warnings.push(
            "the first row is taken for the header, though it has numbers; --no-header overrides"
                .into(),
        );
    }
    Ok(sample.records.pop_front_if(|_| header))
}

pub(super) fn columns(header: Option<&Record>, sample: &Sample) -> Result<Vec<Column>, ReadError> {
    let mut names = match header {
        Some(header) => header
            .iter()
            .map(text)
            .collect::<Result<_, _>>()
            .map_err(|error| error.at_line(header.line))?,
        None => vec![""; sample.records.front().map_or(0, Record::len)],
    };
    // Some programs end every line with a separator.
    while names.len() > 1
        && names[names.len() - 1].is_empty()
        && sample.column(names.len() - 1).all(<[u8]>::is_empty)
    {
        names.pop();
    }
    let indexed = names.len() > 2 && names[0].is_empty() && !names[1].is_empty();
    let column = |(index, name): (usize, &str)| Column {
        name: if name.is_empty() { format!("column{}", index + 1) } else { name.to_owned() },
        declared: if indexed && index == 0 {
            Declared::Unusable("it has no name, like a row index")
        } else {
            Declared::Nothing
        },
    };
    Ok(names.into_iter().enumerate().map(column).collect())
}

/// The columns in which most of the records from `first` on have numbers.
fn numeric_columns(sample: &Sample, first: usize, width: usize) -> Vec<usize> {
    let numeric = |&column: &usize| {
        let cells = sample.column(column).skip(first).take(100);
        cells.clone().any(|cell| !is_missing(cell)) && holds_numbers(cells)
    };
    (0..width).filter(numeric).collect()
}

fn is_word(cell: &[u8]) -> bool {
    !is_missing(cell) && !resembles_number(cell)
}

/// The number of records above the table. Only those that cannot be its header or a row count, so
/// that a damaged first row is reported and not dropped.
fn title_length(sample: &Sample) -> usize {
    let mut widths = BTreeMap::new();
    sample.records.iter().for_each(|record| *widths.entry(record.len()).or_insert(0) += 1);
    let width = widths.into_iter().max_by_key(|&(_, count)| count).map_or(0, |(width, _)| width);
    let top = sample.records.iter().take(LONGEST_TITLE.min(sample.records.len() - 1));

    let phrases = top.clone().take_while(|record| is_phrase(record) && width > 1).count();
    let fullest = sample
        .records
        .iter()
        .filter(|record| record.len() == width)
        .map(Record::filled)
        .max()
        .unwrap_or(0);
    let is_scrap = |record: &&Record| {
        record.len() != width
            || (2 * record.filled() <= fullest && !record.iter().take(1).any(resembles_number))
    };
    let partial = top.take_while(is_scrap).count();
    let numeric = numeric_columns(sample, partial + 1, width);
    let next = &sample.records[partial];
    let header_follows =
        !numeric.is_empty() && numeric.iter().all(|&column| is_word(next.cell(column)));
    if header_follows { partial } else { phrases }
}

fn starts_with_header(sample: &Sample) -> bool {
    let first = &sample.records[0];
    if sample.records.len() == 1 {
        return first.iter().all(|cell| !resembles_number(cell));
    }
    let recurs =
        |column: &usize| sample.column(*column).skip(1).any(|cell| cell == first.cell(*column));
    let numeric = numeric_columns(sample, 1, first.len());
    if numeric.is_empty() {
        return 2 * (0..first.len()).filter(recurs).count() < first.len();
    }
    // Names can be numbers too: 0, 1, 2, ... from a data frame, or years above a text label.
    let counts_up = first.len() > 2
        && (first.iter().skip_while(|cell| cell.is_empty()).enumerate())
            .all(|(index, cell)| cell == index.to_string().as_bytes())
        && !(0..first.len()).all(|column| recurs(&column));
    let repetitive = |column: &usize| {
        10 * sample.column(*column).collect::<HashSet<_>>().len() <= sample.records.len()
    };
    let mut categories = (0..first.len())
        .filter(|column| numeric.binary_search(column).is_err())
        .filter(repetitive)
        .peekable();
    let names_categories = categories.peek().is_some()
        && categories.all(|column| is_word(first.cell(column)) && !recurs(&column));
    counts_up || names_categories || numeric.iter().any(|&column| is_word(first.cell(column)))
}

/// The mark that most fractions use. Fails where it could as well group thousands: any comma, and a
/// point among whole numbers in a file with semicolons, which is how some locales write them.
/// The `usual` mark of the stream settles such a doubt, and stands if there are no fractions.
pub(super) fn decimal(
    sample: &Sample,
    width: usize,
    delimiter: u8,
    usual: Option<Decimal>,
) -> Result<Decimal, ReadError> {
    let numeric = numeric_columns(sample, 0, width);
    let cells = sample
        .records
        .iter()
        .flat_map(|record| numeric.iter().map(move |&column| (record.cell(column), record.line)));
    let needing = |mark, other| {
        cells
            .clone()
            .filter(move |(cell, _)| number(cell, other).is_none() && number(cell, mark).is_some())
    };
    let (commas, points) =
        (needing(Decimal::Comma, Decimal::Point), needing(Decimal::Point, Decimal::Comma));
    let (decimal, name, mut fractions) = if commas.clone().count() > points.clone().count() {
        (Decimal::Comma, "comma", commas)
    } else {
        (Decimal::Point, "point", points)
    };
    let could_be_thousands = |cell: &[u8]| {
        let digits = cell.strip_prefix(b"-").unwrap_or(cell);
        (5..=7).contains(&digits.len())
            && digits[0] != b'0'
            && b",.".contains(&digits[digits.len() - 4])
    };
    let is_whole = |cell: &[u8]| !cell.is_empty() && cell.iter().all(u8::is_ascii_digit);
    let mixed = |&column: &usize| {
        sample.column(column).any(is_whole) && sample.column(column).any(could_be_thousands)
    };
    let doubtful = decimal == Decimal::Comma || (delimiter == b';' && numeric.iter().any(mixed));
    match fractions.clone().next() {
        None if delimiter != b',' => Ok(usual.unwrap_or(decimal)),
        Some((cell, line))
            if doubtful
                && usual != Some(decimal)
                && fractions.all(|(cell, _)| could_be_thousands(cell)) =>
        {
            let cause = format!(
                "the {name} in {} may mark decimals or thousands; if decimals, use --decimal {name}",
                quoted(cell)
            );
            Err(ReadError::new(cause).at_line(line))
        }
        _ => Ok(decimal),
    }
}
