//! The files of a Parquet table, batch by batch.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use columns::{Notice, ReadError, quoted};
use frames::arrow_array::RecordBatch;
use frames::arrow_schema::{DataType, FieldRef, Schema, SchemaRef, TimeUnit};
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader,
    ParquetRecordBatchReaderBuilder,
};
use parquet::basic::Type as Physical;
use parquet::errors::ParquetError;
use parquet::schema::types::TypePtr;

use crate::input::unopened;

/// A batch has so many rows, or fewer if they have more than so many cells.
const BATCH_ROWS: usize = 1024;
const BATCH_CELLS: usize = 1 << 18;

pub(super) struct Parts {
    pub(super) schema: SchemaRef,
    reader: ParquetRecordBatchReader,
    /// The parts after the one at hand.
    later: std::vec::IntoIter<PathBuf>,
    count: usize,
    /// The rows of the part at hand, and how many of them have been read.
    rows: i64,
    rows_read: usize,
}

fn refusal(cause: impl ToString) -> ReadError {
    Notice::new(cause).into()
}

/// Names the file of a folder that an error is about.
fn in_part(path: &Path, error: ReadError) -> ReadError {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    refusal(format!("its part {}: {}", quoted(&*name), error.notice.cause))
}

impl Parts {
    /// Those of a file or a folder.
    pub(super) fn at(path: &Path) -> Result<Self, ReadError> {
        if !path.is_dir() {
            return Self::of_path(path);
        }
        let mut paths = parts_in(path)?.into_iter();
        let count = paths.len();
        let first =
            paths.next().ok_or_else(|| refusal("this is a folder, with no Parquet files"))?;
        let part = Self::of_path(&first).map_err(|error| in_part(&first, error))?;
        Ok(Self { later: paths, count, ..part })
    }

    fn of_path(path: &Path) -> Result<Self, ReadError> {
        Self::of_file(File::open(path).map_err(unopened)?)
    }

    pub(super) fn of_file(file: File) -> Result<Self, ReadError> {
        let damaged = |cause: ParquetError| {
            refusal(format!("this Parquet file is cut short or damaged ({cause})"))
        };
        let metadata = read_metadata(&file).map_err(damaged)?;
        let schema = metadata.schema().clone();
        let rows = metadata.metadata().file_metadata().num_rows();
        let batch_rows = BATCH_CELLS / metadata.parquet_schema().num_columns().max(1);
        let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(file, metadata);
        let reader = builder.with_batch_size(batch_rows.clamp(1, BATCH_ROWS)).build();
        let later = Vec::new().into_iter();
        Ok(Self { schema, reader: reader.map_err(damaged)?, later, count: 1, rows, rows_read: 0 })
    }

    /// The next rows, if there are any.
    pub(super) fn next_batch(&mut self) -> Result<Option<RecordBatch>, ReadError> {
        loop {
            let damaged = |cause| refusal(format!("this Parquet file cannot be read on ({cause})"));
            if let Some(batch) = self.reader.next().transpose().map_err(damaged)? {
                self.rows_read += batch.num_rows();
                return Ok(Some(batch));
            }
            let Some(path) = self.later.next() else { return Ok(None) };
            self.go_on_with(&path).map_err(|error| in_part(&path, error))?;
        }
    }

    fn go_on_with(&mut self, path: &Path) -> Result<(), ReadError> {
        let Self { schema, reader, rows, .. } = Self::of_path(path)?;
        // A column's type may differ, as where one part has only gaps in it.
        if paths_in(&schema) != paths_in(&self.schema) {
            return Err(refusal("it has other columns than the first"));
        }
        self.reader = reader;
        self.rows = rows;
        self.rows_read = 0;
        Ok(())
    }

    /// About how much of the table has been read, from 0 to 1.
    pub(super) fn share_read(&self) -> f64 {
        let whole_parts = self.count - self.later.len() - 1;
        (whole_parts as f64 + self.rows_read as f64 / self.rows.max(1) as f64) / self.count as f64
    }
}

/// The name of each column, and whether it has lists or maps.
fn paths_in(schema: &Schema) -> Vec<(String, bool)> {
    let frame = frames::Frame::new(schema, frames::WholeNumbers::AsText);
    frame.columns().iter().map(|column| (column.name().to_owned(), column.has_items())).collect()
}

/// In the order of their names, in which a number counts by its value.
fn parts_in(folder: &Path) -> Result<Vec<PathBuf>, ReadError> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder).map_err(unopened)? {
        let path = entry.map_err(unopened)?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        if name == "_spark_metadata" || name == "_delta_log" {
            let why = "only its log says which of its files count; write it out as plain Parquet";
            return Err(refusal(format!("this folder has {}, and {why}", quoted(&name))));
        }
        // Writers keep their marks and checksums under such names.
        if name.starts_with(['_', '.']) {
            continue;
        }
        if path.is_dir() {
            let advice = "give one partition at a time";
            return Err(refusal(format!("this folder has the folder {}; {advice}", quoted(&name))));
        }
        if !crate::binary::is_parquet(&path) {
            return Err(refusal(format!("this is a folder, and {} is not Parquet", quoted(&name))));
        }
        names.push((with_padded_numbers(&name), path));
    }
    names.sort();
    Ok(names.into_iter().map(|(_, path)| path).collect())
}

/// So that `part-10` comes after `part-9`.
fn with_padded_numbers(name: &str) -> Vec<u8> {
    let mut padded = Vec::new();
    for run in name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            padded.resize(padded.len() + 20_usize.saturating_sub(run.len()), b'0');
        }
        padded.extend(run);
    }
    padded
}

/// Spark's INT96 times are read in microseconds, since nanoseconds reach only the year 2262.
fn read_metadata(file: &File) -> Result<ArrowReaderMetadata, ParquetError> {
    let found = ArrowReaderMetadata::load(file, ArrowReaderOptions::new())?;
    let widen = |(field, stored): (&FieldRef, &TypePtr)| match field.data_type() {
        DataType::Timestamp(TimeUnit::Nanosecond, zone)
            if stored.is_primitive() && stored.get_physical_type() == Physical::INT96 =>
        {
            let kind = DataType::Timestamp(TimeUnit::Microsecond, zone.clone());
            Arc::new(field.as_ref().clone().with_data_type(kind))
        }
        _ => field.clone(),
    };
    let schema = found.schema();
    let stored = found.parquet_schema().root_schema().get_fields();
    let fields = Vec::from_iter(schema.fields().iter().zip(stored).map(widen));
    if fields[..] == schema.fields()[..] {
        return Ok(found);
    }
    let wider = Schema::new_with_metadata(fields, schema.metadata().clone());
    let options = ArrowReaderOptions::new().with_schema(wider.into());
    ArrowReaderMetadata::try_new(found.metadata().clone(), options)
}
