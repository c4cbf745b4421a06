//! Where rows come from.

use crate::{Batch, Result, Row, Schema};

/// A stream of rows, read once and in order.
pub trait Source {
    /// The columns, with the classes and categories met so far.
    fn schema(&self) -> &Schema;

    /// The next row, or `None` at the end. Fails on a row that cannot be read.
    fn next_row(&mut self) -> Result<Option<Row<'_>>>;

    /// Appends up to `rows` rows to `batch`, fewer only at the end, and says how many. After an
    /// error the batch holds the rows before the bad one.
    fn read_into(&mut self, batch: &mut Batch<Option<usize>>, rows: usize) -> Result<usize> {
        for read in 0..rows {
            let Some(row) = self.next_row()? else { return Ok(read) };
            batch.push(row.x, row.class)?;
        }
        Ok(rows)
    }

    /// The same stream, ended after at most `rows` rows.
    fn limit(self, rows: u64) -> Limited<Self>
    where
        Self: Sized,
    {
        Limited { source: self, left: rows }
    }
}

/// The first rows of a [`Source`].
#[derive(Clone, Debug)]
pub struct Limited<S> {
    source: S,
    left: u64,
}

impl<S: Source> Source for Limited<S> {
    fn schema(&self) -> &Schema {
        self.source.schema()
    }

    fn next_row(&mut self) -> Result<Option<Row<'_>>> {
        let Some(left) = self.left.checked_sub(1) else { return Ok(None) };
        self.left = left;
        self.source.next_row()
    }
}

impl<S: Source + ?Sized> Source for &mut S {
    fn schema(&self) -> &Schema {
        (**self).schema()
    }

    fn next_row(&mut self) -> Result<Option<Row<'_>>> {
        (**self).next_row()
    }
}

impl<S: Source + ?Sized> Source for Box<S> {
    fn schema(&self) -> &Schema {
        (**self).schema()
    }

    fn next_row(&mut self) -> Result<Option<Row<'_>>> {
        (**self).next_row()
    }
}

/// A stream held in memory, so that it can be read more than once.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Table {
    /// The columns and classes.
    pub schema: Schema,
    /// The rows.
    pub batch: Batch<Option<usize>>,
}

impl Table {
    /// These rows under this schema.
    pub fn new(schema: Schema, batch: Batch<Option<usize>>) -> Self {
        Self { schema, batch }
    }

    /// Reads at most `limit` rows of `source`. Fails if the source does.
    pub fn collect(mut source: impl Source, limit: usize) -> Result<Self> {
        let mut batch = Batch::new(source.schema().width());
        source.read_into(&mut batch, limit)?;
        Ok(Self { schema: source.schema().clone(), batch })
    }

    /// The rows as a stream, from the first.
    pub fn source(&self) -> TableRows<'_> {
        TableRows { table: self, next: 0 }
    }
}

/// A pass over a [`Table`].
#[derive(Clone, Debug)]
pub struct TableRows<'a> {
    table: &'a Table,
    next: usize,
}

impl Source for TableRows<'_> {
    fn schema(&self) -> &Schema {
        &self.table.schema
    }

    fn next_row(&mut self) -> Result<Option<Row<'_>>> {
        let batch = &self.table.batch;
        let Some(&class) = batch.labels().get(self.next) else { return Ok(None) };
        self.next += 1;
        Ok(Some(Row::new(batch.rows().row(self.next - 1), class)))
    }
}
