//! Opening a session's inputs, and telling which it has had.

use std::sync::Arc;

use columns::{Binding, ColumnOptions, ContentHasher, Header, Layout, Notice, ReadError};
use eval::Protocol;
use sources::Input;

use crate::error::Result;
use crate::intake::Intake;
use crate::ledger::LearnedInput;
use crate::output::Output;
use crate::predictions::{PredictionColumns, PredictionsWriter};
use crate::progress::Progress;
use crate::state::{Session, Spec};

impl<B: Spec> Session<B> {
    /// The rows read from the current input.
    pub fn rows_of_input(&self) -> u64 {
        self.progress.rows
    }

    /// The latest inputs that runs with a checkpoint have learned, oldest first.
    pub fn inputs(&self) -> &[LearnedInput<B::Task>] {
        &self.ledger.inputs
    }

    /// The last of those, unless the session has taken other rows since.
    pub fn current_input(&self) -> Option<&LearnedInput<B::Task>> {
        self.ledger.inputs.last().filter(|_| self.progress.is_listed)
    }

    pub(crate) fn current_input_mut(&mut self) -> Option<&mut LearnedInput<B::Task>> {
        self.ledger.inputs.last_mut().filter(|_| self.progress.is_listed)
    }

    pub(crate) fn hasher(&self, input: &Input<'_>) -> ContentHasher {
        ContentHasher::beside(input.header(), &self.layout, &input.options().ignore)
    }

    pub(crate) fn current_place(&self) -> Option<usize> {
        self.current_input().map(|_| self.inputs().len() - 1)
    }

    /// Whether it is what `earlier` became by the current input alone, or by that input's growth.
    pub fn follows<C: Spec>(&self, earlier: &Session<C>) -> bool {
        let is_same_model = self.name() == earlier.name() && self.seed() == earlier.seed();
        is_same_model && self.progress.is_listed && self.ledger.follows(&earlier.ledger)
    }

    /// Leaves the last input, finished or not, for one of new rows. Fails on a bad protocol.
    pub fn begin_input(&mut self, protocol: &Protocol) -> stream::Result<()> {
        self.leave_input(protocol).map(drop)
    }

    /// Gives a warning if the last input's last row has to be dropped.
    pub(crate) fn leave_input(&mut self, protocol: &Protocol) -> stream::Result<Option<Notice>> {
        let warning = self.learn_cut_row()?;
        self.evaluator.reschedule(protocol, &mut self.model)?;
        self.progress = Progress::default();
        if let Some(keys) = &mut self.keys {
            keys.inputs += 1;
        }
        Ok(warning)
    }

    /// Takes in the columns of the records that are to come, and the options for them.
    ///
    /// Fails as [`Layout::open`] does, if the first model does not fit its budget, and on weights that
    /// it cannot take.
    pub fn open(&mut self, header: &Header, options: &ColumnOptions) -> Result<Intake> {
        if options.weight.is_some() {
            self.check_weights()?;
        }
        match self.keys {
            Some(_) => self.open_keyed(header, options),
            None => self.open_by(|layout| layout.open(header, options)),
        }
    }

    pub(crate) fn open_by(
        &mut self,
        open: impl FnOnce(&mut Layout) -> Result<Binding, ReadError>,
    ) -> Result<Intake> {
        let before = self.layout.wanted();
        let binding = open(&mut self.layout)?;
        if self.layout.wanted() != before {
            self.update_wanted_features()?;
        }
        Ok(binding.into())
    }

    /// The same for a file or a pipe.
    pub fn open_input(&mut self, input: &Input<'_>) -> Result<Intake> {
        let mut intake = self.open(input.header(), &input.options().columns())?;
        intake.skips_bad_rows = input.options().skip_bad_rows;
        Ok(intake)
    }

    /// What [`open`](Self::open) would give, without any change, for records that are only predicted.
    pub fn bind(&self, header: &Header, options: &ColumnOptions) -> Result<Intake, ReadError> {
        let mut intake = Intake::from(self.layout.bind(header, options)?);
        intake.origin = self.keys.as_ref().map(|_| Arc::new((header.clone(), options.clone())));
        Ok(intake)
    }

    /// A writer for the rest of the current input's predictions. Where they were going to a file, this
    /// must be that file, and is cut back to the checkpoint.
    ///
    /// Fails if it cannot be written, or is another file.
    pub fn predictions(
        &self,
        output: Output,
        mut columns: PredictionColumns,
    ) -> Result<PredictionsWriter> {
        columns.task = self.task();
        match self.progress.predictions.as_ref().filter(|_| output.is_file()) {
            Some(mark) => PredictionsWriter::resume(output, &columns, mark),
            None => PredictionsWriter::new(output, columns),
        }
    }
}
