//! Several inputs with the same columns, read a batch of each at a time.

use std::io::Read;

use stream::{Batch, Schema, Source};

use crate::error::quoted;
use crate::{ReadError, ReadOptions, Reader};

/// The next rows of each stream.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StreamBatches {
    /// The labelled rows of each source; none for one that has ended.
    pub sources: Vec<Batch>,
    /// The target's rows, with its labels if it has any.
    pub target: Batch<Option<usize>>,
}

impl StreamBatches {
    /// These batches of the sources and of the target.
    pub fn new(sources: Vec<Batch>, target: Batch<Option<usize>>) -> Self {
        Self { sources, target }
    }
}

/// Labelled sources and a target that need not be. The first source settles the columns, which the
/// others must have under the same names, in any order.
#[derive(Debug)]
pub struct SideBySide<'a> {
    sources: Vec<Reader<'a>>,
    target: Reader<'a>,
    schema: Schema,
    unused: Vec<String>,
}

impl<'a> SideBySide<'a> {
    /// Each input is its bytes and a name for messages. Fails if there is no source, if one has other
    /// columns, no label column or no rows, or if the target lacks a feature.
    pub fn new<R: Read + Send + 'a>(
        sources: Vec<(R, String)>,
        target: (R, String),
        options: &ReadOptions,
    ) -> Result<Self, ReadError> {
        let mut inputs = sources.into_iter();
        let (bytes, name) = inputs
            .next()
            .ok_or_else(|| ReadError::of_options("there is no source").in_input(&target.1))?;
        let mut sources = vec![Reader::new(bytes, &name, options)?];
        let schema = sources[0].schema().clone();
        for (bytes, other) in inputs {
            let (source, extra) = sources[0].open_alike(Box::new(bytes), &other, options)?;
            let fault = |cause: String| Err(ReadError::new(cause).in_input(&other));
            if !source.has_label_column() {
                return fault(format!(
                    "it lacks the label column {} of {name}",
                    quoted(schema.target.as_bytes())
                ));
            }
            if !extra.is_empty() {
                return fault(format!(
                    "it has the column {}, which {name} lacks; --ignore leaves it out",
                    extra.join(", ")
                ));
            }
            sources.push(source);
        }
        let (target, unused) = sources[0].open_alike(Box::new(target.0), &target.1, options)?;
        Ok(Self { sources, target, schema, unused })
    }

    /// The shared columns, with the categories met so far and the sources' classes.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// Up to `rows` more rows of each input; `None` once the target has ended.
    ///
    /// A target label that no source has shown gets a number beyond the schema's for this batch only,
    /// so that not even the numbering of the classes depends on the target's labels.
    ///
    /// Fails on a bad row.
    pub fn read(&mut self, rows: usize) -> stream::Result<Option<StreamBatches>> {
        let read =
            |source: &mut Reader<'_>| Ok(source.read_sharing(&mut self.schema, rows)?.labelled());
        let sources = self.sources.iter_mut().map(read).collect::<stream::Result<_>>()?;
        let known = self.schema.classes.len();
        let target = self.target.read_sharing(&mut self.schema, rows);
        self.schema.classes.truncate(known);
        self.target.follow(&self.schema);
        let target = target?;
        Ok((!target.is_empty()).then_some(StreamBatches { sources, target }))
    }

    /// What was assumed or passed over so far, each with its input's name.
    pub fn warnings(&self) -> Vec<String> {
        let named = |reader: &Reader<'_>| {
            reader
                .warnings()
                .into_iter()
                .map(|warning| format!("{}: {warning}", reader.name()))
                .collect::<Vec<_>>()
        };
        let unused = self.unused.iter().map(|column| {
            format!("{}: the sources lack column {column}, so it is not used", self.target.name())
        });
        self.sources.iter().chain([&self.target]).flat_map(named).chain(unused).collect()
    }
}
