//! `driftlearn adapt`

mod progress;

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::Args;
use clap::builder::RangedU64ValueParser as Ranged;
use driftlearn::checkpoint::Writer;
use driftlearn::eval::gaussian_split;
use driftlearn::report::Block;
use driftlearn::session::PredictionsWriter;
use driftlearn::sources::{Layout, Reader, SideBySide, StreamBatches};
use driftlearn::stream::{Batch, MultiSourceClassifier};
use driftlearn::{AnySession, ModelSpec, Session, Source};
use indicatif::HumanCount;
use serde_json::json;

use self::progress::Progress;
use crate::exit::{Usage, tell, warn};
use crate::input::{self, Reading};
use crate::predictions::Formatting;
use crate::reports::Reports;
use crate::standard::is_standard;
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
    /// `aomsda` with its keys, or any other model, which then learns the sources pooled [default: aomsda]
    #[arg(long, value_name = "SPEC")]
    model: Option<ModelSpec>,
    /// Rows of each stream that are taken at a time; the first batch is not scored
    #[arg(long, value_name = "N", default_value_t = 500, value_parser = Ranged::<usize>::new().range(1..=10_000_000))]
    batch: usize,
    /// Stop after this many rows of each input
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// The seed of the model's random choices [default: 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Go on from FILE if it exists, and save to it once all the inputs are learned
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// Write each unlabelled row's prediction and confidence; `-` is standard output
    #[arg(long, value_name = "FILE")]
    predictions: Option<PathBuf>,
    #[command(flatten)]
    formatting: Formatting,
    /// Add every class's probability to the predictions
    #[arg(long, requires = "predictions")]
    probabilities: bool,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reports: Reports,
    #[command(flatten)]
    reading: Reading,
}

impl Adapt {
    pub fn execute(self) -> Result<()> {
        if self.checkpoint.as_deref().is_some_and(is_standard) {
            bail!(Usage("--checkpoint needs a file".into()));
        }
        let files = self.checkpoint.iter().chain(&self.predictions).map(PathBuf::as_path);
        outputs::check_paths(&Vec::from_iter(files.chain(self.reports.paths())), &self.inputs())?;
        self.reports.check()?;
        let writer = self.checkpoint.as_deref().map(Writer::new).transpose()?;
        let stored = writer.as_ref().map_or(Ok(None), loader::load_locked)?;
        stored.iter().try_for_each(crate::checkpointing::check_is_model)?;
        let stored = match stored {
            Some(AnySession::Numbers(_)) => {
                bail!(Usage(
                    "`adapt` is for classes, and the checkpoint's model predicts a number".into()
                ))
            }
            Some(AnySession::Classes(session)) => {
                session.check_has_one_model().map(|()| Some(session))?
            }
            None => None,
        };
        let is_first = stored.is_none();
        let (mut progress, names) = match (self.data.as_deref().zip(self.split), &self.unlabelled) {
            (Some((data, sources)), _) => self.split_one_file(data, sources, stored)?,
            (None, Some(target)) => self.read_side_by_side(target, stored)?,
            (None, None) => {
                bail!(Usage("give --source and --unlabelled, or DATA and --split".into()))
            }
        };
        progress.file.take().map_or(Ok(()), PredictionsWriter::finish)?;
        if let Some(writer) = writer {
            let inputs =
                Vec::from_iter(self.inputs().iter().map(|path| path.display().to_string()));
            progress.session.list_streams(inputs.join(", "), progress.rows, is_first);
            writer.save_with_undo_point(&progress.session)?;
        }
        self.report(&progress, names, is_first)
    }

    fn inputs(&self) -> Vec<&Path> {
        self.data.iter().chain(&self.source).chain(&self.unlabelled).map(PathBuf::as_path).collect()
    }

    fn reader(
        &self,
        (bytes, name): (impl Read + Send + 'static, String),
        known: Option<&Layout>,
    ) -> Result<Reader<'static>> {
        let options = self.reading.options();
        Ok(match known {
            Some(layout) => Reader::continuing(bytes, &name, &options, layout)?,
            None => Reader::new(bytes, &name, &options)?,
        })
    }

    /// Gives the sources' names too.
    fn read_side_by_side(
        &self,
        target: &Path,
        stored: Option<Session>,
    ) -> Result<(Progress, Vec<String>)> {
        if self.inputs().into_iter().filter(|path| is_standard(path)).count() > 1 {
            bail!(Usage("only one input can be standard input".into()));
        }
        let sources =
            self.source.iter().map(|path| input::open(path)).collect::<Result<Vec<_>>>()?;
        let names = sources.iter().map(|(_, name)| name.clone()).collect();
        let (target, bar) = input::open_with_progress(target)?;
        let known = stored.as_ref().map(Session::layout);
        let mut streams = SideBySide::continuing(sources, target, &self.reading.options(), known)?;
        let mut progress = self.start(stored, streams.layout())?;
        let (mut asked, mut done) = (0, 0);
        let mut feed = || {
            loop {
                let size = self.batch.min(self.limit.unwrap_or(usize::MAX) - asked);
                asked += size;
                // Without a checkpoint, nothing comes of the sources' rows after the target's last.
                let is_of_use = |batches: &StreamBatches| {
                    self.checkpoint.is_some() || !batches.target.is_empty()
                };
                let Some(batches) = streams.read(size)?.filter(is_of_use) else {
                    return anyhow::Ok(());
                };
                let rows = done..done + batches.target.len();
                done = rows.end;
                progress.step(&batches, streams.layout(), rows)?;
                bar.suspend(|| streams.take_warnings().for_each(|warning| warn(&warning)));
                bar.set_message(format!("{} rows", HumanCount(done as u64)));
            }
        };
        let fed = feed();
        bar.finish_and_clear();
        streams.take_warnings().for_each(|warning| warn(&warning));
        fed.map(|()| (progress, names))
    }

    fn split_one_file(
        &self,
        data: &Path,
        sources: usize,
        stored: Option<Session>,
    ) -> Result<(Progress, Vec<String>)> {
        let (opened, bar) = input::open_with_progress(data)?;
        let mut reader = self.reader(opened, stored.as_ref().map(Session::layout))?;
        let shape = reader.schema().shape();
        let size = self.batch * (sources + 1);
        let mut progress = self.start(stored, reader.layout())?;
        let mut batch = Batch::new(shape.width());
        let mut done = 0;
        let mut feed = || {
            while reader.read_into(&mut batch, size.min(self.limit.unwrap_or(usize::MAX) - done))?
                == size
            {
                let parts = gaussian_split(batch.rows(), &shape, sources)?;
                let rows = |part: &Vec<usize>| batch.select(part.iter().copied());
                let labelled = parts[..sources].iter().map(|part| rows(part).labelled()).collect();
                let batches = StreamBatches::new(labelled, rows(&parts[sources]));
                progress.step(
                    &batches,
                    reader.layout(),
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
        if done == 0 {
            bail!(
                "{}: its {} rows do not fill a batch of {size}; give a smaller --batch",
                data.display(),
                batch.len()
            );
        }
        if !batch.is_empty() {
            let left = batch.len();
            tell(
                "warning",
                &format!("the last {left} rows do not fill a batch of {size}, and are left out"),
            );
        }
        Ok((progress, (1..=sources).map(|part| format!("part {part}")).collect()))
    }

    fn report(
        &self,
        Progress { session, evaluator, .. }: &Progress,
        names: Vec<String>,
        is_first: bool,
    ) -> Result<()> {
        let model = session.model();
        let layout = session.layout();
        let schema = layout.schema();
        let result = evaluator.summary(model);
        let means = evaluator.mean_source_weights();
        if is_first && (1..=self.batch as u64).contains(&result.rows) {
            tell(
                "warning",
                "the target fits in the first batch, so it is answered from one batch of each source, and not scored",
            );
        }
        let trust = names.iter().enumerate().map(|(index, name)| {
            (name, means.get(index).copied().flatten(), model.source_weights().get(index))
        });
        let mut report = summary::Report::new(session.name(), layout, &result);
        report.json["sources"] = (trust.clone()).map(|(name, mean, last)| json!({ "name": name, "mean_weight": mean, "last_weight": last })).collect();
        for (name, mean) in trust.filter_map(|(name, mean, _)| Some((name, mean?))) {
            report.add_line("mean trust", &format!("{mean:.2} for {name}"));
        }
        let numbered =
            names.iter().zip(1..).map(|(name, number)| (format!("source {number}"), name.clone()));
        let sources = vec![Block::Facts(numbered.collect())];
        let blocks = || report.blocks(schema, &result, sources, summary::rules(session.explain()));
        let target =
            self.unlabelled.iter().chain(&self.data).map(|path| path.display().to_string());
        let title = format!("{} on {}", session.name(), String::from_iter(target));
        self.reports.write((title, session.seed()), blocks, || summary::curve(&result))?;
        summary::print(&report.render(self.json), self.predictions.as_deref())
    }
}
