//! From records of text to rows of numbers.

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use stream::{Batch, MAX_CATEGORIES, MAX_CLASSES, Row, Schema, Source};

use crate::cell::is_missing;
use crate::dictionary::{Dictionary, MAX_NAME_BYTES};
use crate::error::{quoted, text};
use crate::field::{Field, other_quantity, plain_quantity};
use crate::layout::{Places, listed};
use crate::lines::Bytes;
use crate::opened::Opened;
use crate::record::Record;
use crate::{Fault, Layout, Position, ReadError, ReadOptions};

/// A CSV, ARFF or JSON Lines input, as a [`Source`]. After a [bad row](crate::Fault::Row) it can be
/// read on, and that row leaves no trace.
pub struct Reader<'a> {
    name: String,
    input: Opened<'a>,
    layout: Layout,
    features: Vec<Field>,
    target: Field,
    id: Option<usize>,
    record: Record,
    /// The position after the last row that was good or passed over.
    position: Position,
    x: Vec<f64>,
    live: bool,
    skip_bad_rows: bool,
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

impl<'a> Reader<'a> {
    /// Opens a file and reads its header and first rows.
    ///
    /// Fails if it cannot be read, has no rows or does not fit the options.
    pub fn open(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self, ReadError> {
        let name = path.as_ref().display().to_string();
        let file = File::open(path).map_err(|error| {
            ReadError::new(format!("cannot be opened: {error}")).in_input(&name)
        })?;
        Self::new(file, &name, options)
    }

    /// The same for any bytes; `name` stands for them in messages.
    pub fn new(
        input: impl Read + Send + 'a,
        name: &str,
        options: &ReadOptions,
    ) -> Result<Self, ReadError> {
        let named = |error: ReadError| error.in_input(name);
        let mut input = Opened::new(Box::new(input), options, None).map_err(named)?;
        let (layout, places) = Layout::infer(&mut input, options).map_err(named)?;
        let mut reader = Self::assemble(name, input, layout, &places, options);
        for field in &mut reader.features {
            field.unseen = reader.input.sample.column(field.column).all(is_missing);
        }
        Ok(reader)
    }

    /// Opens a further input of a stream. The `layout` wins over the options and over what the rows
    /// look like. Columns are matched by name; the label may be absent, and so may all rows.
    ///
    /// Fails if it cannot be read, or lacks a feature.
    pub fn continuing(
        input: impl Read + Send + 'a,
        name: &str,
        options: &ReadOptions,
        layout: &Layout,
    ) -> Result<Self, ReadError> {
        let (mut reader, foreign) =
            Self::alike(Box::new(input), name, options, layout, "the model")?;
        if !foreign.is_empty() {
            reader
                .input
                .warnings
                .push(format!("the model has no column {}, so it is not used", listed(&foreign)));
        }
        Ok(reader)
    }

    fn alike(
        input: Bytes<'a>,
        name: &str,
        options: &ReadOptions,
        layout: &Layout,
        origin: &str,
    ) -> Result<(Self, Vec<String>), ReadError> {
        let (named, mut layout) = (|error: ReadError| error.in_input(name), layout.clone());
        let input = Opened::new(input, options, Some(&layout)).map_err(named)?;
        let places = layout.locate(&input.columns, options, origin).map_err(named)?;
        Ok((Self::assemble(name, input, layout, &places, options), places.foreign))
    }

    /// Opens another input, which must have rows, with this one's features. Also gives the names of
    /// its columns that this one does not have.
    pub(crate) fn open_alike(
        &self,
        input: Bytes<'a>,
        name: &str,
        options: &ReadOptions,
    ) -> Result<(Self, Vec<String>), ReadError> {
        let (reader, foreign) = Self::alike(input, name, options, &self.layout, &self.name)?;
        reader.input.check_rows().map_err(|error| error.in_input(name))?;
        Ok((reader, foreign))
    }

    fn assemble(
        name: &str,
        input: Opened<'a>,
        layout: Layout,
        places: &Places,
        options: &ReadOptions,
    ) -> Self {
        let Layout { schema, literal, .. } = &layout;
        let literal: HashSet<&String> = literal.iter().collect();
        let field = |column, name, dictionary| Field {
            column,
            dictionary,
            literal: literal.contains(name),
            ..Field::default()
        };
        let features = schema.features.iter().zip(&places.features).map(|(feature, &column)| {
            let dictionary = || Dictionary::new(&feature.categories, MAX_CATEGORIES);
            field(column, &feature.name, feature.kind.is_nominal().then(dictionary))
        });
        let target = |column| {
            field(column, &schema.target, Some(Dictionary::new(&schema.classes, MAX_CLASSES)))
        };
        Self {
            name: name.to_owned(),
            input,
            features: features.collect(),
            target: places.target.map(target).unwrap_or_default(),
            id: places.id,
            record: Record::default(),
            position: Position::default(),
            x: vec![f64::NAN; schema.width()],
            layout,
            live: options.live,
            skip_bad_rows: options.skip_bad_rows,
        }
    }

    /// What to keep in order to read further inputs alike.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// Reads every row as unlabelled from now on, whatever its label cell holds.
    #[doc(hidden)]
    pub fn ignore_labels(&mut self) {
        self.target = Field::default();
    }

    /// The id of the row just read, which may be empty; `None` if the input has no id column.
    pub fn id(&self) -> Option<&str> {
        self.id.map(|column| text(self.record.cell(column)).unwrap_or_default())
    }

    /// How far the rows have been read. A bad row counts only if it was skipped.
    pub fn position(&self) -> Position {
        self.position
    }

    /// Passes over the rows up to a position from an earlier reading. Fails if this input does not
    /// start with the same lines; it may have more.
    pub fn seek(&mut self, position: Position) -> Result<(), ReadError> {
        while self.position.line < position.line
            && self.input.read(&mut self.record).map_err(|error| error.in_input(&self.name))?
        {
            self.position = self.record.end;
        }
        if self.position == position {
            return Ok(());
        }
        let cause = format!(
            "this is not the input that was interrupted: its first {} lines differ; if its rows are new, leave out --resume",
            position.line
        );
        Err(ReadError::new(cause).in_input(&self.name))
    }

    /// The classes of all good rows, as far as the input can be read.
    #[doc(hidden)]
    pub fn into_classes(mut self) -> Vec<String> {
        self.skip_bad_rows = true;
        while let Ok(Some(_)) = self.next_row() {}
        self.layout.schema.classes
    }

    /// Whether each row is to be answered before the next is read.
    pub fn is_live(&self) -> bool {
        self.live
    }

    /// What comes next. `accept` can refuse a row, which then is a bad one.
    #[doc(hidden)]
    #[inline]
    pub fn next_accepted(
        &mut self,
        accept: impl FnOnce(Row<'_>) -> stream::Result<()>,
    ) -> Result<Next<'_>, ReadError> {
        match self.advance(accept) {
            Ok(Some(class)) => Ok(Next::Row(Row::new(&self.x, class))),
            Ok(None) => Ok(Next::End),
            Err(error) if error.fault == Fault::Interrupted => Ok(Next::Interrupted),
            Err(error) => self.skip(error).map(Next::Skipped),
        }
    }

    /// Counts a bad row as read, if such rows are to be skipped.
    fn skip(&mut self, error: ReadError) -> Result<ReadError, ReadError> {
        if error.fault != Fault::Row || !self.skip_bad_rows {
            return Err(error);
        }
        self.position = self.record.end;
        Ok(error)
    }

    /// Reads a row into `self.x`, and gives its class; `None` at the end.
    #[inline]
    fn advance(
        &mut self,
        accept: impl FnOnce(Row<'_>) -> stream::Result<()>,
    ) -> Result<Option<Option<usize>>, ReadError> {
        if !self.input.read(&mut self.record).map_err(|error| error.in_input(&self.name))? {
            return Ok(None);
        }
        self.features.iter_mut().chain([&mut self.target]).for_each(|field| field.grew = false);
        let class = self.convert().and_then(|class| {
            accept(Row::new(&self.x, class)).map(|()| class).map_err(ReadError::new)
        });
        let class = class.map_err(|error| {
            let Schema { features, classes, .. } = &mut self.layout.schema;
            self.target.retract(classes);
            self.features
                .iter_mut()
                .zip(features)
                .for_each(|(field, feature)| field.retract(&mut feature.categories));
            error.of_row(self.record.line).in_input(&self.name)
        })?;
        self.position = self.record.end;
        Ok(Some(class))
    }

    /// The name that stands for the input in messages.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether the input has the label column.
    pub fn has_label_column(&self) -> bool {
        self.target.dictionary.is_some()
    }

    /// Reads up to `rows` rows, numbering categories and classes by a schema that several readers share.
    pub(crate) fn read_sharing(
        &mut self,
        shared: &mut Schema,
        rows: usize,
    ) -> stream::Result<Batch<Option<usize>>> {
        let mut batch = Batch::new(shared.width());
        self.follow(shared);
        std::mem::swap(&mut self.layout.schema, shared);
        let read = self.read_into(&mut batch, rows);
        std::mem::swap(&mut self.layout.schema, shared);
        read.map(|_| batch)
    }

    pub(crate) fn follow(&mut self, shared: &Schema) {
        let names =
            shared.features.iter().map(|feature| &feature.categories).chain([&shared.classes]);
        for (field, names) in self.features.iter_mut().chain([&mut self.target]).zip(names) {
            field.dictionary.iter_mut().for_each(|dictionary| dictionary.follow(names));
        }
    }

    /// What was assumed or passed over so far, which the user should hear of.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = self.input.warnings.clone();
        warnings.extend(self.input.records.warnings());
        warnings.extend(self.target.missing_word.iter().map(|word| {
            format!("the label {word} is read as missing; if it is a class, name the column with --nominal")
        }));
        for (_, feature) in self
            .features
            .iter()
            .zip(&self.layout.schema.features)
            .filter(|(field, _)| field.overflowed)
        {
            let name = quoted(feature.name.as_bytes());
            warnings.push(format!(
                "column {name} has over {MAX_CATEGORIES} categories; the rest are read as missing"
            ));
        }
        let texts =
            self.layout.schema.features.iter().map(|feature| (&feature.name, &feature.categories));
        for (column, names) in
            texts.chain([(&self.layout.schema.target, &self.layout.schema.classes)])
        {
            let mut folded = HashSet::new();
            if let Some(name) = names.iter().find(|name| !folded.insert(name.to_lowercase())) {
                let (column, name) = (quoted(column.as_bytes()), quoted(name.as_bytes()));
                warnings.push(format!("in column {column}, {name} differs from another value only in letter case; they count as two"));
            }
        }
        warnings
    }

    fn convert(&mut self) -> Result<Option<usize>, ReadError> {
        let (record, Opened { columns, decimal, .. }) = (&self.record, &self.input);
        record.check_width(columns.len())?;
        let place =
            |column: usize| move |error: ReadError| error.in_column(column, &columns[column].name);
        for ((field, feature), value) in
            self.features.iter_mut().zip(&mut self.layout.schema.features).zip(&mut self.x)
        {
            let cell = record.cell(field.column);
            if field.dictionary.is_none()
                && let Some(plain) = plain_quantity(cell, *decimal)
            {
                *value = plain;
                continue;
            }
            let declared = &columns[field.column].declared;
            *value = match field.dictionary {
                None => other_quantity(cell, *decimal).map_err(|mut error| {
                    error.cause += if field.unseen {
                        " (it was empty in the first rows, so it is read as numeric)"
                    } else {
                        ""
                    };
                    error
                }),
                Some(_) => field
                    .code(cell, declared, &mut feature.categories)
                    .map(|code| code.map_or(f64::NAN, |code| code as f64)),
            }
            .map_err(place(field.column))?;
        }
        if let Some(column) = self.id
            && text(record.cell(column)).map_err(place(column))?.len() > MAX_NAME_BYTES
        {
            return Err(place(column)(ReadError::new(format!(
                "the id is longer than the limit of {MAX_NAME_BYTES} bytes"
            ))));
        }
        if !self.has_label_column() {
            return Ok(None);
        }
        let column = self.target.column;
        let class = self.target.class(
            record.cell(column),
            &columns[column].declared,
            &mut self.layout.schema.classes,
            *decimal,
        );
        class.map_err(place(column))
    }
}

impl Source for Reader<'_> {
    fn schema(&self) -> &Schema {
        &self.layout.schema
    }

    fn next_row(&mut self) -> stream::Result<Option<Row<'_>>> {
        loop {
            match self.advance(|_| Ok(())) {
                Ok(class) => return Ok(class.map(|class| Row::new(&self.x, class))),
                Err(error) => drop(self.skip(error)?),
            }
        }
    }
}

impl std::fmt::Debug for Reader<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Reader").field("name", &self.name).finish_non_exhaustive()
    }
}
