//! The model of an `adapt`, with its scores and its predictions.

use anyhow::{Result, bail};
use driftlearn::eval::{MultiStreamEvaluator, Protocol};
use driftlearn::session::{PredictionFormat, PredictionsWriter};
use driftlearn::sources::{Layout, StreamBatches};
use driftlearn::stream::Batch;
use driftlearn::{Context, Session, Source};

use super::Adapt;
use crate::checkpointing::{check_model, check_target};
use crate::input::{self, is_pipe};
use crate::outputs;
use crate::standard::is_standard;

pub(super) struct Progress {
    pub(super) session: Session,
    pub(super) evaluator: MultiStreamEvaluator,
    /// Those of all the streams.
    pub(super) rows: u64,
    pub(super) file: Option<PredictionsWriter>,
}

impl Progress {
    /// `rows` gives the number in its input of each target row.
    pub(super) fn step(
        &mut self,
        batches: &StreamBatches,
        layout: &Layout,
        mut rows: impl Iterator<Item = usize>,
    ) -> Result<()> {
        self.session.follow_layout(layout);
        self.rows += batches
            .sources
            .iter()
            .map(Batch::len)
            .fold(batches.target.len(), usize::saturating_add) as u64;
        let optional = |source: &Batch| {
            Batch::from_rows(source.rows(), source.labels().iter().copied().map(Some).collect())
        };
        let sources = batches.sources.iter().map(optional).collect::<Result<Vec<_>, _>>()?;
        self.session.step_streams(&mut self.evaluator, (&sources, &batches.target), |answer| {
            let row = rows.next().unwrap_or_default() as u64;
            if let Some(file) = &mut self.file {
                file.write(row, "", answer.probabilities, &layout.schema().classes);
            }
        })?;
        Ok(self.file.iter_mut().try_for_each(PredictionsWriter::flush)?)
    }
}

impl Adapt {
    pub(super) fn start(&self, stored: Option<Session>, layout: &Layout) -> Result<Progress> {
        let session = match (stored, &self.checkpoint) {
            (Some(mut session), Some(path)) => {
                check_model(path, &session, self.model.as_ref(), self.seed)?;
                check_target(path, &session, self.reading.options().target)?;
                if session.schema().width() != layout.schema().width() {
                    bail!("{} has other columns than these inputs", path.display());
                }
                session.begin_input(&session.protocol().clone())?;
                session
            }
            _ => {
                let spec = self.model.clone().map_or_else(|| "aomsda".parse(), Ok)?;
                let context = Context::numeric(0).with_seed(self.seed.unwrap_or(1));
                let name = spec.to_string();
                Session::new(spec, &context, layout.clone(), &Protocol::default())?.named(name)
            }
        };
        let mut evaluator = MultiStreamEvaluator::default();
        if self.reports.are_wanted() {
            evaluator.keep_chronicle();
        }
        Ok(Progress { session, evaluator, rows: 0, file: self.open_predictions(layout)? })
    }

    fn open_predictions(&self, layout: &Layout) -> Result<Option<PredictionsWriter>> {
        let Some(path) = &self.predictions else { return Ok(None) };
        let mut columns = self.formatting.columns(path);
        columns.further_classes = self.probabilities;
        if self.probabilities && columns.format == PredictionFormat::Csv {
            let classes = self.classes_to_come(layout)?;
            columns.further_classes = classes.is_none();
            columns.classes = classes.unwrap_or_else(|| layout.schema().classes.clone());
        }
        Ok(Some(PredictionsWriter::new(outputs::output(path)?, columns)?))
    }

    /// Reads the sources beforehand, unless one cannot be read twice. A bad row is left for the reading that
    /// counts.
    fn classes_to_come(&self, layout: &Layout) -> Result<Option<Vec<String>>> {
        let mut layout = layout.clone();
        for path in self.data.iter().chain(&self.source) {
            if is_standard(path) || is_pipe(path) {
                return Ok(None);
            }
            let mut reader = self.reader(input::open(path)?, Some(&layout))?;
            while let Ok(Some(_)) = reader.next_row() {}
            layout = reader.layout().clone();
        }
        Ok(Some(layout.schema().classes.clone()))
    }
}
