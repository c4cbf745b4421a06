//! What every suite needs: data, seeded runs, and a record of what fell short.

use std::collections::HashMap;
use std::io;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context as _, Result};
use driftlearn::eval::{Answer, Evaluator, Protocol, Summary};
use driftlearn::report::{self, Block};
use driftlearn::stream::{Batch, Moments, Table};
use driftlearn::{Build, Classifier, Context, ModelSpec, Source, StreamSpec};
use rayon::prelude::*;

use super::targets::{Origin, Target, mark};
use super::transcript::Transcript;
use crate::data::{Cache, find, load_supplied};

/// Rows between readings of a model's gauges.
const GAUGE_PERIOD: usize = 500;

pub struct Bench {
    pub cache: Cache,
    /// Files that the user gave, by name.
    pub supplied: Vec<(String, PathBuf)>,
    seeds: u64,
    transcript: Mutex<Transcript>,
}

/// One model on one stream.
pub struct Run {
    pub summary: Summary,
    /// Whether each scored row was predicted rightly.
    pub hits: Vec<bool>,
    gauges: HashMap<String, Moments>,
}

impl Bench {
    pub fn new(seeds: u64, supplied: Vec<(String, PathBuf)>) -> Self {
        Self { cache: Cache::default(), supplied, seeds, transcript: Mutex::default() }
    }

    fn transcript(&self) -> MutexGuard<'_, Transcript> {
        self.transcript.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn add(&self, blocks: impl IntoIterator<Item = Block>) -> io::Result<()> {
        blocks.into_iter().try_for_each(|block| self.transcript().add(block))
    }

    pub fn say(&self, paragraph: &str) -> io::Result<()> {
        self.add([Block::Text(paragraph.into())])
    }

    /// A table whose first column names its rows and whose others hold figures.
    pub fn show(
        &self,
        title: &str,
        header: &[impl ToString],
        rows: Vec<Vec<String>>,
    ) -> io::Result<()> {
        self.transcript().show(title, report::Table::new(header, rows))
    }

    /// At most `limit` rows of a real set; `None`, and advice at the end, if it is not there.
    pub fn load(&self, name: &str, limit: usize) -> Result<Option<Table>> {
        match self.supplied.iter().find(|given| given.0 == name) {
            Some((_, path)) => load_supplied(name, path, limit).map(Some),
            None => self.path(name).map(|_| self.cache.load(name, limit)).transpose(),
        }
    }

    /// The same for its file.
    pub fn path(&self, name: &str) -> Option<PathBuf> {
        let supplied =
            self.supplied.iter().find(|given| given.0 == name).map(|given| given.1.clone());
        let path = supplied.or_else(|| self.cache.has(name).then(|| self.cache.path(name)));
        let lacking = &mut self.transcript().lacking;
        if path.is_none() && !lacking.iter().any(|known| known == name) {
            lacking.push(name.to_owned());
        }
        path
    }

    /// The results of `work` for each item, in order, and within that for each seed.
    pub fn each<I: Sync, T: Send>(
        &self,
        items: &[I],
        work: impl Fn(&I, u64) -> Result<T> + Sync,
    ) -> Result<Vec<Vec<T>>> {
        items
            .par_iter()
            .map(|item| (1..=self.seeds).into_par_iter().map(|seed| work(item, seed)).collect())
            .collect()
    }

    pub fn seeds(&self) -> u64 {
        self.seeds
    }

    /// Holds a figure against its target, and gives the mark to print beside it.
    pub fn check(&self, origin: Origin, claim: String, is_met: bool) -> &'static str {
        self.transcript().targets.push(Target { origin, claim, is_met });
        mark(is_met)
    }

    /// The same for an accuracy in %, and the least that it may be.
    pub fn at_least(&self, origin: Origin, what: &str, found: f64, least: f64) -> &'static str {
        self.check(origin, format!("{what} at least {least:.1}"), found >= least)
    }

    /// Says what was not run, and gives all that was shown.
    pub fn conclude(self) -> Result<Transcript> {
        let mut transcript = std::mem::take(&mut *self.transcript());
        let (fetchable, others): (Vec<_>, Vec<_>) =
            transcript.lacking.clone().into_iter().partition(|name| find(name).is_ok());
        if !fetchable.is_empty() {
            let advice = format!(
                "Not run, for lack of data. To get it: cargo xtask fetch {}",
                fetchable.join(" ")
            );
            transcript.add(Block::Text(advice))?;
        }
        if !others.is_empty() {
            let advice = format!(
                "Not run, because it cannot be fetched: {}. Supply it with --data NAME=PATH.",
                others.join(", ")
            );
            transcript.add(Block::Text(advice))?;
        }
        Ok(transcript)
    }
}

pub fn generate(stream: &str, rows: usize, seed: u64) -> Result<Table> {
    Ok(Table::collect(stream.parse::<StreamSpec>()?.generator(seed)?, rows)?)
}

pub fn run(spec: &str, table: &Table, protocol: &Protocol, seed: u64) -> Result<Run> {
    let model = spec
        .parse::<ModelSpec>()?
        .build(&Context::new(&table.schema).with_seed(seed))
        .context(spec.to_owned())?;
    run_model(model, table, protocol)
}

pub fn run_model(mut model: impl Classifier, table: &Table, protocol: &Protocol) -> Result<Run> {
    let mut evaluator = Evaluator::new(protocol, &model, table.schema.width())?;
    let (mut hits, mut gauges) = (Vec::new(), HashMap::<String, Moments>::new());
    let mut record =
        |answer: Answer<'_>| hits.extend(answer.outcome.map(|outcome| outcome.is_right()));
    let mut source = table.source();
    let mut block = Batch::new(table.schema.width());
    while source.read_into(&mut block, GAUGE_PERIOD)? > 0 {
        evaluator.push(&mut model, &block, &mut record)?;
        model
            .gauges()
            .into_iter()
            .for_each(|gauge| gauges.entry(gauge.name).or_default().add(gauge.value));
        block.clear();
    }
    Ok(Run { summary: evaluator.finish(&mut model, record)?, hits, gauges })
}

/// A table of some rows of another, in the order given.
pub fn reorder(table: &Table, order: impl IntoIterator<Item = usize>) -> Table {
    Table::new(table.schema.clone(), table.batch.select(order))
}

/// KDD Cup 1999 with two classes.
pub fn normal_or_attack(Table { schema, batch: all, .. }: Table) -> Result<Table> {
    let mut batch = Batch::with_capacity(schema.width(), all.len());
    all.iter().try_for_each(|(x, class)| {
        batch.push(x, class.map(|class| usize::from(schema.classes[class] != "normal.")))
    })?;
    Ok(Table::new(schema.with_numbered_classes(2), batch))
}

/// The mean of a figure over seeds; NaN if it was never defined.
pub fn mean<T>(runs: &[T], figure: impl Fn(&T) -> Option<f64>) -> f64 {
    let moments: Moments = runs.iter().filter_map(figure).collect();
    if moments.weight() > 0.0 { moments.mean() } else { f64::NAN }
}

/// The mean accuracy in %.
pub fn accuracy(runs: &[Run]) -> f64 {
    100.0 * mean(runs, Run::accuracy)
}

impl Run {
    pub fn accuracy(&self) -> Option<f64> {
        self.summary.scores.accuracy()
    }

    /// A gauge at the end of the run.
    pub fn last_gauge(&self, name: &str) -> Option<f64> {
        self.summary.gauges.iter().find(|gauge| gauge.name == name).map(|gauge| gauge.value)
    }

    pub fn kappa(&self) -> Option<f64> {
        self.summary.scores.kappa()
    }

    /// A gauge's mean over the run.
    pub fn gauge(&self, name: &str) -> Option<f64> {
        self.gauges.get(name).map(Moments::mean)
    }

    pub fn seconds(&self) -> Option<f64> {
        Some(self.summary.model_time.as_secs_f64())
    }
}
