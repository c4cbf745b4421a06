//! An input and a layout, as a source of rows of one width.

use std::io::Read;
use std::path::Path;

use columns::{Binding, Fault, Layout, Notice, ReadError, Record, listed};
use stream::{Row, Schema, Source};

use crate::input::Input;
use crate::options::ReadOptions;
use crate::parser::SAMPLE_ROWS;

/// A CSV, ARFF or JSON Lines input, as a [`Source`]. After a [bad row](Fault::Row) it can be read on,
/// and that row leaves no trace.
///
/// A source's features are known before its first row, so the first 1,000 rows settle the kinds of the
/// columns, and words, ids and weights are left out. A `session::Run` takes only its records, and needs neither.
#[derive(Debug)]
pub struct Reader<'a> {
    pub(crate) layout: Layout,
    pub(crate) rows: BoundInput<'a>,
}

/// An input that is bound to a layout, which others may share.
#[derive(Debug)]
pub(crate) struct BoundInput<'a> {
    pub(crate) input: Input<'a>,
    pub(crate) binding: Binding,
    row: columns::Row,
    pub(crate) warnings: Vec<Notice>,
    has_had_weight: bool,
}

/// What came of asking for a row.
#[derive(Debug)]
pub enum Next<'a> {
    /// A good one.
    Row(Row<'a>),
    /// A bad one, which was passed over.
    Skipped(ReadError),
    /// The input ended.
    End,
    /// The input was told to stop.
    Interrupted,
}

impl<'a> BoundInput<'a> {
    pub(crate) fn new(input: Input<'a>, binding: Binding) -> Self {
        let row = columns::Row::default();
        let mut bound = Self { input, binding, row, warnings: Vec::new(), has_had_weight: false };
        bound.gather_warnings();
        bound
    }

    #[inline]
    fn gather_warnings(&mut self) {
        self.warnings.extend(self.input.take_warnings());
        self.warnings.extend(self.binding.take_warnings());
    }

    /// Reads a row, and says whether there was one. `accept` can refuse it, which makes it a bad one.
    #[inline]
    fn advance(
        &mut self,
        layout: &mut Layout,
        accept: impl FnOnce(Row<'_>) -> stream::Result<()>,
    ) -> Result<bool, ReadError> {
        let Some(records @ (record, _)) = self.input.peek(1)?.split_first() else {
            return Ok(false);
        };
        let mut read = layout.encode(&mut self.binding, records, &mut self.row);
        if read.is_ok()
            && let Err(refusal) = accept(plain_row(&self.row))
        {
            let notice = Notice::new(refusal).in_input(self.binding.input()).at_line(record.line());
            read = Err(notice.fault(Fault::Row));
        }
        if read.is_ok() {
            layout.observe(&mut self.binding, record, &mut self.row);
        }
        if self.row.weight().is_some() && !std::mem::replace(&mut self.has_had_weight, true) {
            let notice = Notice::new("the rows' weights are not used here: every row counts once");
            self.warnings.push(notice.in_input(self.binding.input()));
        }
        self.input.consume(1);
        self.gather_warnings();
        read.map(|()| true)
    }

    fn skips(&self, error: &ReadError) -> bool {
        error.fault == Fault::Row && self.input.options().skip_bad_rows
    }

    pub(crate) fn next_row(&mut self, layout: &mut Layout) -> Result<Option<Row<'_>>, ReadError> {
        loop {
            match self.advance(layout, |_| Ok(())) {
                Ok(was_read) => return Ok(was_read.then(|| plain_row(&self.row))),
                Err(error) if self.skips(&error) => {}
                Err(error) => return Err(error),
            }
        }
    }
}

#[inline]
fn plain_row(row: &columns::Row) -> Row<'_> {
    Row::new(row.features().x, row.target().map(|class| class as usize))
}

impl<'a> Reader<'a> {
    /// Opens a file and reads its header and first rows.
    ///
    /// Fails if it cannot be read, has no rows or does not fit the options.
    pub fn open(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self, ReadError> {
        Self::try_from(Input::open(path, options, None)?)
    }

    /// The same for any bytes; `name` stands for them in messages.
    pub fn new(
        input: impl Read + Send + 'a,
        name: &str,
        options: &ReadOptions,
    ) -> Result<Self, ReadError> {
        Self::try_from(Input::new(input, name, options, None)?)
    }

    /// Opens a further input of a stream, with the `layout` that earlier ones have left. Columns are
    /// matched by name; the label may be absent, and so may all rows.
    ///
    /// Fails if it cannot be read, or lacks a feature.
    pub fn continuing(
        input: impl Read + Send + 'a,
        name: &str,
        options: &ReadOptions,
        layout: &Layout,
    ) -> Result<Self, ReadError> {
        let input = Input::new(input, name, options, Some(layout))?;
        let mut layout = layout.clone();
        layout.keep_width();
        let binding = input.bind(&mut layout)?;
        Ok(Self { layout, rows: BoundInput::new(input, binding) })
    }

    /// What to keep in order to read further inputs alike.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The id of the row just read, which may be empty; `None` if the input has no id column.
    pub fn id(&self) -> Option<&str> {
        self.rows.binding.has_id().then(|| self.rows.row.id())
    }

    /// The time of the row just read, in seconds since 1970, if a clock was named.
    pub fn time(&self) -> Option<i64> {
        self.rows.row.time()
    }

    /// The name that stands for the input in messages.
    pub fn name(&self) -> &str {
        self.rows.input.name()
    }

    /// Whether the input has the label column.
    pub fn has_label_column(&self) -> bool {
        self.rows.binding.has_label()
    }

    /// What was assumed or passed over so far, which the user should hear of.
    pub fn warnings(&self) -> &[Notice] {
        &self.rows.warnings
    }

    /// Takes those out, so that each is told once.
    #[inline]
    pub fn take_warnings(&mut self) -> impl Iterator<Item = Notice> {
        self.rows.warnings.drain(..)
    }

    /// What comes next. `accept` can refuse a row, which then is a bad one.
    #[doc(hidden)]
    #[inline]
    pub fn next_accepted(
        &mut self,
        accept: impl FnOnce(Row<'_>) -> stream::Result<()>,
    ) -> Result<Next<'_>, ReadError> {
        match self.rows.advance(&mut self.layout, accept) {
            Ok(true) => Ok(Next::Row(plain_row(&self.rows.row))),
            Ok(false) => Ok(Next::End),
            Err(error) if error.fault == Fault::Interrupted => Ok(Next::Interrupted),
            Err(error) if self.rows.skips(&error) => Ok(Next::Skipped(error)),
            Err(error) => Err(error),
        }
    }
}

/// Fails if the options do not fit the input, or if it has no column that gives a feature.
impl<'a> TryFrom<Input<'a>> for Reader<'a> {
    type Error = ReadError;

    fn try_from(mut input: Input<'a>) -> Result<Self, ReadError> {
        let mut layout = input.new_layout()?;
        let binding = input.bind(&mut layout)?;
        let mut trial = binding.clone();
        let mut row = columns::Row::default();
        for record in input.peek(0)?.iter().take(SAMPLE_ROWS) {
            // A bad row is reported when its turn comes.
            if layout.encode_features(&mut trial, (record, &[]), &mut row).is_ok() {
                layout.observe(&mut trial, record, &mut row);
            }
        }
        let layout = layout.fixed();
        if layout.schema().width() == 0 {
            let notice = Notice::new("no column but the label can be a feature");
            return Err(notice
                .advising("keep one with", "nominal", "")
                .in_input(input.name())
                .into());
        }
        let left_out = listed(layout.left_out(&layout.wanted()));
        let mut rows = BoundInput::new(input, binding);
        if !left_out.is_empty() {
            let notice = Notice::new(format!("the words or ids of {left_out} are left out"));
            rows.warnings.push(notice.in_input(rows.input.name()));
        }
        Ok(Self { layout, rows })
    }
}

impl<'a> AsMut<Input<'a>> for Reader<'a> {
    fn as_mut(&mut self) -> &mut Input<'a> {
        &mut self.rows.input
    }
}

impl Source for Reader<'_> {
    fn schema(&self) -> &Schema {
        self.layout.schema()
    }

    fn next_row(&mut self) -> stream::Result<Option<Row<'_>>> {
        Ok(self.rows.next_row(&mut self.layout)?)
    }
}
