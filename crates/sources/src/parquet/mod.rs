//! Parquet: a file, or a folder of parts as Spark writes them. A row's number, from 1, stands for its line.

mod parts;
mod rows;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use columns::{Declared, Field, Header, Notice, ReadError};
use frames::Column;

use self::parts::Parts;
use self::rows::Rows;
use crate::lines::unreadable;
use crate::options::ReadOptions;
use crate::parser::{Opened, Sample};
use crate::record::check_column_count;

/// How pandas starts the name of an index that has none.
const UNNAMED_INDEX: &str = "__index_level_";

pub(crate) fn open_path<'a>(path: &Path, options: &ReadOptions) -> Result<Opened<'a>, ReadError> {
    open(Parts::at(path)?, options)
}

/// Parquet describes itself at its end, so bytes that cannot be read twice go to a temporary file first.
pub(crate) fn open_bytes<'a>(
    mut bytes: impl Read,
    options: &ReadOptions,
) -> Result<Opened<'a>, ReadError> {
    let uncopied = |cause| Notice::new(format!("cannot be copied to a temporary file: {cause}"));
    let mut copy: File = tempfile::tempfile().map_err(uncopied)?;
    io::copy(&mut bytes, &mut copy).map_err(unreadable)?;
    open(Parts::of_file(copy)?, options)
}

fn open<'a>(parts: Parts, options: &ReadOptions) -> Result<Opened<'a>, ReadError> {
    let mut rows = Rows::new(parts, options)?;
    check_column_count(rows.columns().count())?;
    // Rows with lists or maps name their cells, as JSON's objects do, and bring the other fields.
    let fields = rows.columns().filter(|column| !column.has_items()).map(field_of);
    let mut header = Header::new("", fields.collect());
    header.is_keyed = rows.are_keyed();
    let sample = Sample::read(&mut rows, options, |_| false)?;
    Ok(Opened { parser: Box::new(rows), header, sample })
}

fn field_of(column: &Column) -> Field {
    let mut field = Field::new(column.name());
    field.declared = match column.name().starts_with(UNNAMED_INDEX) {
        true => Declared::Unusable("it is a row index"),
        false => column.declared(),
    };
    field
}
