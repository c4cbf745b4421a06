//! Finding a CSV file's title and header from its first rows.

use std::collections::{BTreeMap, HashSet};

use columns::{Declared, Field, Layout, Notice, ReadError, is_gap, is_number, utf8};

use crate::options::ReadOptions;
use crate::parser::Sample;
use crate::record::TextRecord;

/// The header is looked for within this many records of the top.
const LONGEST_TITLE: usize = 20;

fn is_phrase(record: &TextRecord) -> bool {
    record.filled() == 0 || (record.filled() == 1 && is_word(record.cell(0)))
}

/// Whether a record has the name of a known feature that could not be a value.
fn has_known_names(record: &TextRecord, known: Option<&Layout>) -> bool {
    let names = known.into_iter().flat_map(Layout::names).map(str::as_bytes);
    let mut names = names.filter(|name| is_word(name)).take(3).peekable();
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
    Some((top, has_known_names(record, known) || !record.iter().any(is_number)))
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
    let fits = |last: &TextRecord| {
        !options.skip_bad_rows || last.check_width(sample.records[top].len()).is_ok()
    };
    sample.records.len() > top + usize::from(header) && sample.records.back().is_some_and(fits)
}

/// Removes the title and the header from the sample, and gives the header.
pub(super) fn take_header(
    sample: &mut Sample,
    options: &ReadOptions,
    known: Option<&Layout>,
    warnings: &mut Vec<Notice>,
) -> Result<Option<TextRecord>, ReadError> {
    while sample
        .records
        .pop_front_if(|record| record.fits(0) && options.header != Some(false))
        .is_some()
    {}
    if sample.records.is_empty() {
        return Err(Notice::new("the input is empty").into());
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
        let cause =
            format!("what stands above line {} is taken for a title", sample.records[title].line);
        warnings.push(Notice::new(cause).advising("if it is not, use", "skip", "0"));
    }
    sample.records.drain(..title);
    sample.records[0].check_width(sample.records[0].len())?;
    let header = settled.map_or_else(|| starts_with_header(sample), |top| top.1);
    if !header {
        let notice = Notice::new("the first row looks like data, so the columns are numbered");
        warnings.push(notice.advising("if it names them, use", "header", ""));
    } else if named.is_none() && sample.records[0].iter().any(is_number) {
        let notice = Notice::new("the first row is taken for the header, though it has numbers");
        warnings.push(notice.advising("if it is data, use", "no-header", ""));
    }
    Ok(sample.records.pop_front_if(|_| header))
}

pub(super) fn fields(
    header: Option<&TextRecord>,
    sample: &Sample,
) -> Result<Vec<Field>, ReadError> {
    let mut names = match header {
        Some(header) => header
            .iter()
            .map(|name| utf8(name).map(str::trim))
            .collect::<Result<_, _>>()
            .map_err(|notice| notice.at_line(header.line))?,
        None => vec![""; sample.records.front().map_or(0, TextRecord::len)],
    };
    // Some programs end every line with a separator.
    while names.len() > 1
        && names[names.len() - 1].is_empty()
        && sample.column(names.len() - 1).all(<[u8]>::is_empty)
    {
        names.pop();
    }
    let indexed = names.len() > 2 && names[0].is_empty() && !names[1].is_empty();
    let field = |(index, name): (usize, &str)| match name {
        "" => Field::new(format!("column{}", index + 1)),
        name => Field::new(name),
    };
    let mut fields = Vec::from_iter(names.into_iter().enumerate().map(field));
    if indexed {
        fields[0].declared = Declared::Unusable("it has no name, like a row index");
    }
    Ok(fields)
}

/// The columns in which most of the records from `first` on have numbers.
pub(super) fn numeric_columns(sample: &Sample, first: usize, width: usize) -> Vec<usize> {
    let numeric = |&column: &usize| {
        let values = sample.column(column).skip(first).take(100).filter(|cell| !is_gap(cell));
        let numbers = values.clone().filter(|cell| is_number(cell)).count();
        numbers > 0 && 2 * numbers >= values.count()
    };
    (0..width).filter(numeric).collect()
}

pub(super) fn is_word(cell: &[u8]) -> bool {
    !is_gap(cell) && !is_number(cell)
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
        .map(TextRecord::filled)
        .max()
        .unwrap_or(0);
    let is_scrap = |record: &&TextRecord| {
        record.len() != width
            || (2 * record.filled() <= fullest && !record.iter().take(1).any(is_number))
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
        return first.iter().all(|cell| !is_number(cell));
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
