//! Several inputs with the same columns, read a batch of each at a time.

use std::io::Read;

use columns::{Fault, Layout, Notice, ReadError, listed, quoted};
use stream::{Batch, Schema};

use crate::input::Input;
use crate::options::ReadOptions;
use crate::reader::{BoundInput, Reader};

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
    layout: Layout,
    sources: Vec<BoundInput<'a>>,
    target: BoundInput<'a>,
}

impl<'a> SideBySide<'a> {
    /// Each input is its bytes and a name for messages. Fails if there is no source, if one has other
    /// columns, no label column or no rows, or if the target lacks a feature.
    pub fn new<R: Read + Send + 'a>(
        sources: Vec<(R, String)>,
        target: (R, String),
        options: &ReadOptions,
    ) -> Result<Self, ReadError> {
        Self::continuing(sources, target, options, None)
    }

    /// The same, with the `layout` that earlier inputs have left, if there were any.
    pub fn continuing<R: Read + Send + 'a>(
        sources: Vec<(R, String)>,
        target: (R, String),
        options: &ReadOptions,
        layout: Option<&Layout>,
    ) -> Result<Self, ReadError> {
        let mut inputs = sources.into_iter();
        let none = || Notice::new("there is no source").in_input(&target.1).fault(Fault::Options);
        let (bytes, first) = inputs.next().ok_or_else(none)?;
        let Reader { mut layout, rows } = match layout {
            Some(layout) => Reader::continuing(bytes, &first, options, layout)?,
            None => Reader::new(bytes, &first, options)?,
        };
        layout.close();
        let mut open = |(bytes, name): (R, String)| {
            let mut input = Input::new(bytes, &name, options, Some(&layout))?;
            let binding = layout.open_beside(input.header(), &options.columns(), &first)?;
            input.check_rows()?;
            let extra = listed(layout.unknown_fields(input.header(), &options.ignore));
            Ok::<_, ReadError>((BoundInput::new(input, binding), extra))
        };
        let mut sources = vec![rows];
        let mut extras = vec![String::new()];
        for input in inputs {
            let (source, extra) = open(input)?;
            extras.push(extra);
            sources.push(source);
        }
        let (mut target, extra) = open(target)?;
        let origin = |source: &BoundInput<'_>| {
            if source.input.name() == first { String::new() } else { format!(" of {first}") }
        };
        for (source, extra) in sources.iter().zip(extras) {
            let notice = if !source.binding.has_label() {
                let label = quoted(&layout.schema().target);
                Notice::new(format!("it lacks the label column {label}{}", origin(source)))
            } else if !extra.is_empty() {
                let cause = format!("it has the column {extra}, which {first} lacks");
                Notice::new(cause).advising("leave it out with", "ignore", "")
            } else {
                continue;
            };
            return Err(notice.in_input(source.input.name()).into());
        }
        if !extra.is_empty() {
            let notice = Notice::new(format!("the sources lack column {extra}, so it is not used"));
            target.warnings.push(notice.in_input(target.input.name()));
        }
        Ok(Self { layout, sources, target })
    }

    /// The shared columns, with the categories met so far and the sources' classes.
    pub fn schema(&self) -> &Schema {
        self.layout.schema()
    }

    /// How the shared columns are read.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// Up to `rows` more rows of each input; `None` once all have ended.
    ///
    /// A target label that no source has shown gets a number beyond the schema's for this batch only,
    /// so that not even the numbering of the classes depends on the target's labels.
    ///
    /// Fails on a bad row.
    pub fn read(&mut self, rows: usize) -> stream::Result<Option<StreamBatches>> {
        let mut sources = Vec::new();
        let mut has_rows = false;
        for source in &mut self.sources {
            let batch = read_batch(source, &mut self.layout, rows)?;
            has_rows |= !batch.is_empty();
            sources.push(batch.labelled());
        }
        let known = self.layout.schema().classes.len();
        let target = read_batch(&mut self.target, &mut self.layout, rows);
        self.layout.truncate_classes(known);
        let target = target?;
        Ok((has_rows || !target.is_empty()).then_some(StreamBatches { sources, target }))
    }

    /// Takes out what was assumed or passed over since the last call, which the user should hear of.
    pub fn take_warnings(&mut self) -> impl Iterator<Item = Notice> {
        let inputs = self.sources.iter_mut().chain([&mut self.target]);
        inputs.flat_map(|input| input.warnings.drain(..))
    }
}

fn read_batch(
    input: &mut BoundInput<'_>,
    layout: &mut Layout,
    rows: usize,
) -> stream::Result<Batch<Option<usize>>> {
    let mut batch = Batch::new(layout.schema().width());
    while batch.len() < rows
        && let Some(row) = input.next_row(layout)?
    {
        batch.push(row.x, row.class)?;
    }
    Ok(batch)
}
