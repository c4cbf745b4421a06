//! From predictions in JSON Lines to Parquet, and back to the same bytes.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Write};
use std::path::Path;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type};
use arrow_array::{Array, ArrayRef, Float64Array, Int64Array, RecordBatch, StringArray};
use arrow_schema::{DataType, Field, Schema};
use atomic_write_file::AtomicWriteFile;
use foldhash::HashSet;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_reader::ParquetRecordBatchReader;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;
use serde_json::{Map, Value};
use stream::TaskKind;

use super::columns::PredictionColumns;

const BATCH_ROWS: usize = 256;
/// A row group stays in memory until it has about so many cells.
const GROUP_CELLS: usize = 1 << 20;

type Line = Map<String, Value>;

fn lines_of(path: &Path) -> io::Result<impl Iterator<Item = io::Result<Line>>> {
    let lines = serde_json::Deserializer::from_reader(BufReader::new(File::open(path)?));
    Ok(lines.into_iter().map(|line| Ok(line?)))
}

/// Whether a line has a key only if it has a value for it.
fn is_optional(name: &str) -> bool {
    name == "error" || name.starts_with("p_")
}

/// A class gets a column if any line has its probability.
fn schema_of(lines: &Path, columns: &PredictionColumns) -> io::Result<Schema> {
    let mut names = columns.first_names();
    let mut known = HashSet::from_iter(names.clone());
    let mut has_errors = columns.error;
    for line in lines_of(lines)? {
        for (name, _) in line? {
            if name == "error" {
                has_errors = true;
            } else if known.insert(name.clone()) {
                names.push(name);
            }
        }
    }
    names.extend(has_errors.then(|| "error".into()));
    let field = |name: String| {
        let kind = match name.as_str() {
            "row" | "flag" => DataType::Int64,
            "id" | "error" => DataType::Utf8,
            name if name.starts_with("reason_") => DataType::Utf8,
            "prediction" if columns.task == TaskKind::Classify => DataType::Utf8,
            _ => DataType::Float64,
        };
        Field::new(name, kind, true)
    };
    Ok(Schema::new(Vec::from_iter(names.into_iter().map(field))))
}

fn array_of(field: &Field, lines: &[Line]) -> ArrayRef {
    let values = lines.iter().map(|line| line.get(field.name()).unwrap_or(&Value::Null));
    match field.data_type() {
        DataType::Int64 => Arc::new(Int64Array::from_iter(values.map(Value::as_i64))),
        DataType::Utf8 => Arc::new(StringArray::from_iter(values.map(Value::as_str))),
        _ => Arc::new(Float64Array::from_iter(values.map(Value::as_f64))),
    }
}

/// Replaces the table, whole or not at all.
pub(super) fn from_lines(
    lines: &Path,
    table: &Path,
    columns: &PredictionColumns,
) -> io::Result<()> {
    let schema = Arc::new(schema_of(lines, columns)?);
    let group_rows = (GROUP_CELLS / schema.fields().len()).max(BATCH_ROWS);
    let properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_max_row_group_row_count(Some(group_rows));
    let file = AtomicWriteFile::open(table.canonicalize().as_deref().unwrap_or(table))?;
    let mut writer = ArrowWriter::try_new(file, schema.clone(), Some(properties.build()))?;
    let mut lines = lines_of(lines)?.peekable();
    while lines.peek().is_some() {
        let batch = lines.by_ref().take(BATCH_ROWS).collect::<io::Result<Vec<_>>>()?;
        let arrays = schema.fields().iter().map(|field| array_of(field, &batch)).collect();
        writer.write(&RecordBatch::try_new(schema.clone(), arrays).map_err(io::Error::other)?)?;
    }
    writer.into_inner()?.commit()
}

fn value_of(array: &dyn Array, row: usize) -> Value {
    match array.data_type() {
        _ if array.is_null(row) => Value::Null,
        DataType::Int64 => array.as_primitive::<Int64Type>().value(row).into(),
        DataType::Float64 => array.as_primitive::<Float64Type>().value(row).into(),
        DataType::Utf8 => array.as_string::<i32>().value(row).into(),
        _ => Value::Null,
    }
}

pub(super) fn to_lines(table: &Path, lines: &Path) -> io::Result<()> {
    let batches = ParquetRecordBatchReader::try_new(File::open(table)?, BATCH_ROWS)?;
    let mut out = BufWriter::new(AtomicWriteFile::open(lines)?);
    for batch in batches {
        let batch = batch.map_err(io::Error::other)?;
        for row in 0..batch.num_rows() {
            let columns = batch.schema_ref().fields().iter().zip(batch.columns());
            let cells = columns.map(|(field, array)| (field.name().clone(), value_of(array, row)));
            let line = cells.filter(|(name, value)| !(value.is_null() && is_optional(name)));
            serde_json::to_writer(&mut out, &Line::from_iter(line))?;
            out.write_all(b"\n")?;
        }
    }
    out.into_inner()?.commit()
}
