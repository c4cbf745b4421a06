//! Streams written as CSV.

use std::fmt::Write as _;
use std::io::{self, Write};

use stream::Source;

use crate::spreadsheet::spreadsheet_safe;

/// Writes all of `source` as CSV, with a header and the label last, and gives the number of rows.
/// Numbers keep every bit, and a missing value is an empty cell.
///
/// Fails if the source or the output does.
pub fn write_csv(source: impl Source, out: impl Write) -> io::Result<u64> {
    write_spelled_csv(source, out, |_, _, _| false)
}

/// Appends the text of a value of the feature with some name, and says whether it has one of its own.
pub type Spelling = fn(&str, f64, &mut String) -> bool;

/// [`write_csv`] for a source whose numbers may stand for times, ids or text.
pub fn write_spelled_csv(
    mut source: impl Source,
    out: impl Write,
    spell: Spelling,
) -> io::Result<u64> {
    let mut out = csv::Writer::from_writer(out);
    let schema = source.schema();
    let names = schema.features.iter().map(|feature| &feature.name).chain([&schema.target]);
    out.write_record(names.map(|name| spreadsheet_safe(name).into_owned())).map_err(io_error)?;
    let mut x = Vec::new();
    let mut cell = String::new();
    let mut rows = 0;
    while let Some(row) = source.next_row().map_err(io::Error::other)? {
        row.x.clone_into(&mut x);
        let class = row.class;
        let number = row.number;
        let schema = source.schema();
        for (&value, feature) in x.iter().zip(&schema.features) {
            cell.clear();
            match feature.categories.get(value as usize) {
                _ if value.is_nan() || spell(&feature.name, value, &mut cell) => {}
                Some(category) => cell.push_str(&spreadsheet_safe(category)),
                None => write!(cell, "{value}").map_err(io::Error::other)?,
            }
            out.write_field(&cell).map_err(io_error)?;
        }
        cell.clear();
        if let Some(label) = class.and_then(|class| schema.classes.get(class)) {
            cell.push_str(&spreadsheet_safe(label));
        } else if let Some(number) = number {
            write!(cell, "{number}").map_err(io::Error::other)?;
        }
        out.write_record([&cell]).map_err(io_error)?;
        rows += 1;
    }
    out.flush()?;
    Ok(rows)
}

/// A CSV writer's error as an I/O error of the same kind, so that callers can tell a closed pipe.
pub fn io_error(error: csv::Error) -> io::Error {
    let kind = if let csv::ErrorKind::Io(cause) = error.kind() {
        cause.kind()
    } else {
        io::ErrorKind::Other
    };
    io::Error::new(kind, error)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::options::ReadOptions;
    use crate::reader::Reader;

    #[test]
    fn what_is_read_is_written_back_with_formulas_disarmed() {
        let text = "x,kind,y\n0.30000000000000004,\"a,b\",-1\n,=1+1,\n2,,@home()\n";
        let reader = Reader::new(text.as_bytes(), "in", &ReadOptions::default());
        let mut written = Vec::new();
        assert_eq!(write_csv(reader.unwrap(), &mut written).unwrap(), 3);
        assert_eq!(String::from_utf8(written).unwrap(), text.replace('=', "'=").replace('@', "'@"));
    }
}
