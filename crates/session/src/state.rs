//! What a checkpoint holds.

use std::collections::{BTreeMap, VecDeque};

use eval::{Evaluator, Protocol, Summary};
use serde::{Deserialize, Serialize};
use sources::{Layout, Position, Reader};
use stream::{Build, Classifier, Context, Schema, check_state};

use crate::predictions::Mark;
use crate::{Output, PredictionColumns, PredictionsWriter, Result};

/// How far the current input has got.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Progress {
    pub(crate) position: Position,
    /// Its rows that were read, bad ones included.
    pub(crate) rows: u64,
    /// The numbers of those that wait for an answer.
    pub(crate) unanswered: VecDeque<u64>,
    /// Its rows that have their line among the predictions.
    pub(crate) lines: u64,
    pub(crate) predictions: Option<Mark>,
}

impl Progress {
    /// Counts further rows, none of them bad, after which the last `unanswered` wait.
    pub(crate) fn count(&mut self, rows: usize, unanswered: usize) {
        self.rows += rows as u64;
        self.lines = self.rows - unanswered as u64;
        self.unanswered.clear();
        self.unanswered.extend(self.lines..self.rows);
    }
}

stream::stored! {
    /// A model made from a `B`, with its columns, its scores, the labels on their way, and the position
    /// in its input.
    #[derive(Clone, Debug)]
    pub struct Session<B: Build> {
        name: String,
        spec: B,
        seed: u64,
        budget: usize,
        pub(crate) layout: Layout,
        #[serde(bound(serialize = "B::Model: Serialize", deserialize = "B::Model: Deserialize<'de>"))]
        pub(crate) model: B::Model,
        pub(crate) evaluator: Evaluator,
        pub(crate) skipped: u64,
        pub(crate) progress: Progress,
        notes: BTreeMap<String, String>,
    }
}

impl<B: Build> Session<B> {
    /// A model that has learned nothing, for rows of this layout. The context gives its seed, budget
    /// and threads. Fails on a bad setting or too small a budget.
    pub fn new(
        spec: B,
        context: &Context,
        layout: Layout,
        protocol: &Protocol,
    ) -> stream::Result<Self> {
        let model = spec.build(&context.clone().with_shape(layout.schema().shape()))?;
        let evaluator = Evaluator::new(protocol, &model, layout.schema().width())?;
        let (seed, budget) = (context.seed(), context.budget());
        Ok(Self {
            name: String::new(),
            spec,
            seed,
            budget,
            layout,
            model,
            evaluator,
            skipped: 0,
            progress: Progress::default(),
            notes: BTreeMap::new(),
        })
    }

    /// Gives it a name for reports, such as its spec as the user wrote it.
    #[must_use]
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Its name; empty unless it was [given one](Self::named).
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What the model was made from.
    pub fn spec(&self) -> &B {
        &self.spec
    }

    /// The model's seed.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The model's memory budget in bytes.
    pub fn budget(&self) -> usize {
        self.budget
    }

    /// How the stream's columns are read.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The columns, with the categories and classes so far.
    pub fn schema(&self) -> &Schema {
        self.layout.schema()
    }

    /// The model.
    pub fn model(&self) -> &B::Model {
        &self.model
    }

    /// The text that a program has stored under this key.
    pub fn note(&self, key: &str) -> Option<&str> {
        self.notes.get(key).map(String::as_str)
    }

    /// Stores a text with the session. Other programs pass it on untouched.
    pub fn set_note(&mut self, key: impl Into<String>, text: impl Into<String>) {
        self.notes.insert(key.into(), text.into());
    }

    /// Sets the most threads that the model may use, which is not stored.
    pub fn set_threads(&mut self, threads: usize) {
        self.model.set_threads(threads);
    }

    /// Keeps a [`Chronicle`](eval::Chronicle) of the rest of this input for the summary. It is not stored.
    pub fn keep_chronicle(&mut self) {
        self.evaluator.keep_chronicle(self.progress.lines);
    }

    /// The protocol in force.
    pub fn protocol(&self) -> &Protocol {
        self.evaluator.protocol()
    }

    /// The scores over all inputs.
    pub fn summary(&self) -> Summary {
        self.evaluator.summary(&self.model)
    }

    /// The bad rows that were passed over in all inputs.
    pub fn skipped(&self) -> u64 {
        self.skipped
    }

    /// The rows read from the current input.
    pub fn rows_of_input(&self) -> u64 {
        self.progress.rows
    }

    /// Leaves the last input, finished or not, for one of new rows. Fails on a bad protocol.
    pub fn begin_input(&mut self, protocol: &Protocol) -> stream::Result<()> {
        self.evaluator.reschedule(protocol, &mut self.model)?;
        self.progress = Progress::default();
        Ok(())
    }

    /// Takes a fresh reader of the interrupted input to where the session left it. Fails if it is
    /// another input.
    pub fn resume_input(&self, reader: &mut Reader<'_>) -> Result<()> {
        Ok(reader.seek(self.progress.position)?)
    }

    /// Whether the predictions so far of the current input went to a file, which can be continued.
    #[doc(hidden)]
    pub fn has_predictions_file(&self) -> bool {
        self.progress.predictions.is_some()
    }

    /// A writer for the rest of the current input's predictions. Where they were going to a file, this
    /// must be that file, and is cut back to the checkpoint.
    ///
    /// Fails if it cannot be written, or is another file.
    pub fn predictions(
        &self,
        output: Output,
        columns: PredictionColumns,
    ) -> Result<PredictionsWriter> {
        match self.progress.predictions.as_ref().filter(|_| output.is_file()) {
            Some(mark) => PredictionsWriter::resume(output, columns, mark),
            None => PredictionsWriter::new(output, columns),
        }
    }

    pub(crate) fn check_against(&self, schema: &Schema) -> stream::Result<()> {
        self.evaluator.check(schema)?;
        self.model.predict_one(&vec![0.0; schema.width()])?;
        let named = self.model.n_classes() <= schema.classes.len();
        check_state(named, "a class of the model has no name")
    }

    fn restore(&mut self) -> stream::Result<()> {
        self.check_against(self.layout.schema())?;
        let Progress { rows, unanswered, lines, .. } = &self.progress;
        let sound = (rows | self.skipped) < u64::MAX / 2
            && unanswered.len() == self.evaluator.unanswered()
            && unanswered.iter().is_sorted_by(|a, b| a < b)
            && unanswered.back().is_none_or(|last| last < rows)
            && lines == unanswered.front().unwrap_or(rows);
        check_state(sound, "the position in the input is impossible")
    }
}
