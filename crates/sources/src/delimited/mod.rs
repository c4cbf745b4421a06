//! Delimited text.

mod parser;
mod separator;
mod top;
mod trimmings;

use columns::{Header, Layout, ReadError};

use crate::lines::Lines;
use crate::options::ReadOptions;
use crate::parser::{Opened, Parser, Sample};
use parser::Delimited;
use trimmings::Trimmed;

/// `known` is how an earlier input of the same stream was read.
pub(crate) fn open<'a>(
    lines: Lines<'a>,
    start: &[u8],
    options: &ReadOptions,
    known: Option<&Layout>,
) -> Result<Opened<'a>, ReadError> {
    let delimiter = options.delimiter.unwrap_or_else(|| separator::find(start, options.live));
    let mut parser = Delimited::new(lines, delimiter, options);
    let mut sample =
        Sample::read(&mut parser, options, |sample| top::reaches_a_row(sample, options, known))?;
    let names = top::take_header(&mut sample, options, known, parser.warnings())?;
    let mut header = Header::new("", top::fields(names.as_ref(), &sample)?);
    header.points_are_suspect = delimiter == b';';
    let parser = Trimmed::new(parser, names, &mut sample, options.live);
    Ok(Opened { parser: Box::new(parser), header, sample })
}
