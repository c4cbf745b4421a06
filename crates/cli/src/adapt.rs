//! `driftlearn adapt`

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::Args;
use clap::builder::RangedU64ValueParser as Ranged;
use driftlearn::columns::class_of_yes;
use driftlearn::eval::{MultiStreamEvaluator, gaussian_split};
use driftlearn::report::Block;
use driftlearn::session::PredictionsWriter;
use driftlearn::sources::{Layout, Reader, SideBySide, StreamBatches};
use driftlearn::stream::{Batch, MultiSourceClassifier};
use driftlearn::{Build, Classifier, Context, Model, ModelSpec, Schema, Source};
use indicatif::HumanCount;
use serde_json::json;

use crate::exit::{Usage, tell, warn};
use crate::input::{self, Reading, is_standard};
use crate::predictions::Formatting;
use crate::reports::Reports;
use crate::{outputs, summary};

/// Predict an unlabelled stream from labelled ones that may differ from it
#[derive(Args)]
#[command(
    after_help = "Example:\n  driftlearn adapt --source a.csv --source b.csv --unlabelled c.csv --predictions out.csv"
)]
pub struct Adapt {
    /// One labelled file, to be divided by --split
    #[arg(requires = "split", conflicts_with_all = ["source", "unlabelled"])]
    data: Option<PathBuf>,
    /// Divide each batch of DATA into S sources and a stream to predict, from the densest rows to the outermost
    #[arg(long, value_name = "S", requires = "data", value_parser = Ranged::<usize>::new().range(1..=1000))]
    split: Option<usize>,
    /// A labelled stream; give it once for each
    #[arg(long, value_name = "FILE", required_unless_present = "data")]
    source: Vec<PathBuf>,
    /// The stream to predict; if it has the label column, that is used for the score alone
    #[arg(long, value_name = "FILE", required_unless_present = "data")]
    unlabelled: Option<PathBuf>,
    /// `aomsda` with its keys, or any other model, which then learns the sources pooled
    #[arg(long, value_name = "SPEC", default_value = "aomsda")]
    model: ModelSpec,
    /// Rows of each stream that are taken at a time; the first batch is learned and not scored
    #[arg(long, value_name = "N", default_value_t = 500, value_parser = Ranged::<usize>::new().range(1..=10_000_000))]
    batch: usize,
    /// Stop after this many rows of each input
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// The seed of the model's random choices
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Write each unlabelled row's prediction and confidence; `-` is standard output
    #[arg(long, value_name = "FILE")]
    predictions: Option<PathBuf>,
    #[command(flatten)]
    formatting: Formatting,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reports: Reports,
    #[command(flatten)]
    reading: Reading,
}

struct Session {
    model: Model,
    evaluator: MultiStreamEvaluator,
    file: Option<PredictionsWriter>,
}

impl Session {
    /// `rows` gives the number in its input of each target row.
    fn step(
        &mut self,
        batches: &StreamBatches,
        schema: &Schema,
        mut rows: impl Iterator<Item = usize>,
    ) -> Result<()> {
        self.evaluator.set_positive(class_of_yes(&schema.classes));
        self.evaluator.step(&mut self.model, &batches.sources, &batches.target, |answer| {
            let row = rows.next().unwrap_or_default() as u64;
            self.file
                .iter_mut()
                .for_each(|file| file.write(row, "", answer.probabilities, &schema.classes));
        })?;
        Ok(self.file.iter_mut().try_for_each(PredictionsWriter::flush)?)
    }
}

impl Adapt {
    pub fn execute(self) -> Result<()> {
        match (self.data.as_deref().zip(self.split), &self.unlabelled) {
            (Some((data, sources)), _) => self.split_one_file(data, sources),
            (None, Some(target)) => self.read_side_by_side(target),
            (None, None) => {
                bail!(Usage("give --source and --unlabelled, or DATA and --split".into()))
            }
        }
    }

    fn inputs(&self) -> Vec<&Path> {
        self.data.iter().chain(&self.source).chain(&self.unlabelled).map(PathBuf::as_path).collect()
    }

    fn start(&self, schema: &Schema) -> Result<Session> {
        let model = self.model.build(&Context::new(schema).with_seed(self.seed))?;
        let outputs = Vec::from_iter(self.reports.paths().chain(self.predictions.as_deref()));
        outputs::check_paths(&outputs, &self.inputs())?;
        self.reports.check()?;
        let file = match &self.predictions {
            Some(path) => {
                Some(PredictionsWriter::new(outputs::output(path)?, self.formatting.columns(path))?)
            }
            None => None,
        };
        let mut evaluator = MultiStreamEvaluator::default();
        if self.reports.are_wanted() {
            evaluator.keep_chronicle();
        }
        Ok(Session { model, evaluator, file })
    }

    fn read_side_by_side(&self, target: &Path) -> Result<()> {
        if self.inputs().into_iter().filter(|path| is_standard(path)).count() > 1 {
            bail!(Usage("only one input can be standard input".into()));
        }
        let sources =
            self.source.iter().map(|path| input::open(path)).collect::<Result<Vec<_>>>()?;
        let names = sources.iter().map(|(_, name)| name.clone()).collect();
        let (target, bar) = input::open_with_progress(target)?;
        let mut streams = SideBySide::new(sources, target, &self.reading.options())?;
        let (mut session, mut done) = (self.start(streams.schema())?, 0);
        let mut feed = || {
            while let Some(batches) =
                streams.read(self.batch.min(self.limit.unwrap_or(usize::MAX) - done))?
            {
                session.step(&batches, streams.schema(), done..)?;
                done += batches.target.len();
                bar.suspend(|| streams.take_warnings().for_each(|warning| warn(&warning)));
                bar.set_message(format!("{} rows", HumanCount(done as u64)));
            }
            anyhow::Ok(())
        };
        let fed = feed();
        bar.finish_and_clear();
        streams.take_warnings().for_each(|warning| warn(&warning));
        fed.and_then(|()| self.report(&session, streams.layout(), names))
    }

    fn split_one_file(&self, data: &Path, sources: usize) -> Result<()> {
        let ((bytes, name), bar) = input::open_with_progress(data)?;
        let mut reader = Reader::new(bytes, &name, &self.reading.options())?;
        let (shape, size) = (reader.schema().shape(), self.batch * (sources + 1));
        let (mut session, mut batch, mut done) =
            (self.start(reader.schema())?, Batch::new(shape.width()), 0);
        let mut feed = || {
            while reader.read_into(&mut batch, size.min(self.limit.unwrap_or(usize::MAX) - done))?
                == size
            {
                let parts = gaussian_split(batch.rows(), &shape, sources)?;
                let rows = |part: &Vec<usize>| batch.select(part.iter().copied());
                let labelled = parts[..sources].iter().map(|part| rows(part).labelled()).collect();
                let batches = StreamBatches::new(labelled, rows(&parts[sources]));
                session.step(
                    &batches,
                    reader.schema(),
                    parts[sources].iter().map(|row| done + row),
                )?;
                done += size;
                bar.suspend(|| reader.take_warnings().for_each(|warning| warn(&warning)));
                bar.set_message(format!("{} rows", HumanCount(done as u64)));
                batch.clear();
            }
            anyhow::Ok(())
        };
        let fed = feed();
        bar.finish_and_clear();
        reader.take_warnings().for_each(|warning| warn(&warning));
        fed?;
        if !batch.is_empty() {
            tell(
                "warning",
                &format!(
                    "the last {} rows do not fill a batch of {size}, and are left out",
                    batch.len()
                ),
            );
        }
        self.report(
            &session,
            reader.layout(),
            (1..=sources).map(|part| format!("part {part}")).collect(),
        )
    }

    fn report(
        &self,
        Session { model, evaluator, .. }: &Session,
        layout: &Layout,
        names: Vec<String>,
    ) -> Result<()> {
        let schema = layout.schema();
        let (result, means) = (evaluator.summary(model), evaluator.mean_source_weights());
        if (1..=self.batch as u64).contains(&result.rows) {
            tell(
                "warning",
                "the target fits in the first batch, which is predicted before anything is learned; use a smaller --batch",
            );
        }
        let trust = names.iter().enumerate().map(|(index, name)| {
            (name, means.get(index).copied().flatten(), model.source_weights().get(index))
        });
        let mut report = summary::Report::new(&self.model.to_string(), layout, &result);
        report.json["sources"] = (trust.clone()).map(|(name, mean, last)| json!({ "name": name, "mean_weight": mean, "last_weight": last })).collect();
        for (name, mean) in trust.filter_map(|(name, mean, _)| Some((name, mean?))) {
            report.add_line("mean trust", &format!("{mean:.2} for {name}"));
        }
        let numbered =
            names.iter().zip(1..).map(|(name, number)| (format!("source {number}"), name.clone()));
        let sources = vec![Block::Facts(numbered.collect())];
        let blocks = || {
            [sources, report.blocks(schema, &result), summary::rules(model.explain(schema))]
                .concat()
        };
        let target =
            self.unlabelled.iter().chain(&self.data).map(|path| path.display().to_string());
        let title = format!("{} on {}", self.model, String::from_iter(target));
        self.reports.write((title, self.seed), blocks, || summary::curve(&result))?;
        summary::print(&report.render(self.json), self.predictions.as_deref())
    }
}
