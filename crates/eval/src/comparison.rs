//! Several models on the same rows, in one pass.

use metrics::Metric;
use stream::{Batch, Classifier, Result};
use workers::Workers;

use crate::{Evaluator, Protocol, Standings};

/// Takes each row to all of some models, each of which may come in several seeds.
#[derive(Clone, Debug)]
pub struct Comparison<C> {
    /// Model after model, and seed after seed.
    trials: Vec<(C, Evaluator)>,
    seeds: Vec<usize>,
    workers: Workers,
}

impl<C: Classifier> Comparison<C> {
    /// Takes each model's seeds, for rows of `width` values. The results do not depend on `threads`.
    /// If the protocol sets no batch, all get the longest that any wants to observe. Fails on a bad protocol.
    pub fn new(
        models: Vec<Vec<C>>,
        protocol: &Protocol,
        width: usize,
        threads: usize,
    ) -> Result<Self> {
        let seeds = models.iter().map(Vec::len).collect();
        let wanted = models.iter().flatten().filter_map(C::observed_block).max();
        let protocol = &protocol.clone().batch(protocol.batch.or(wanted));
        let start = |model: C| {
            let mut evaluator = Evaluator::new(protocol, &model, width)?;
            evaluator.keep_chronicle(0);
            Ok((model, evaluator))
        };
        let trials: Vec<_> = models.into_iter().flatten().map(start).collect::<Result<_>>()?;
        Ok(Self { workers: Workers::new(threads.min(trials.len())), trials, seeds })
    }

    /// Each model, in each of its seeds.
    pub fn models(&self) -> impl Iterator<Item = &C> {
        self.trials.iter().map(|trial| &trial.0)
    }

    /// A good number of rows to push next.
    pub fn next_block_rows(&self) -> usize {
        self.trials.iter().map(|trial| trial.1.next_block_rows()).min().unwrap_or(1)
    }

    /// Takes more rows. After an error the models have had different rows, and cannot be compared.
    pub fn push(&mut self, rows: &Batch<Option<usize>>) -> Result<()> {
        self.workers.try_for_each(&mut self.trials, |(model, evaluator)| {
            evaluator.push(model, rows, |_| {})
        })
    }

    /// Ends the stream, and ranks the models by accuracy.
    ///
    /// Fails on a row that a model refuses.
    pub fn finish(&mut self) -> Result<Standings> {
        self.finish_by(Metric::Accuracy)
    }

    /// The same by any metric. Of two classes, the rarer is the positive one.
    pub fn finish_by(&mut self, metric: Metric) -> Result<Standings> {
        let mut summaries =
            self.trials.iter_mut().map(|(model, evaluator)| evaluator.finish(model, |_| {}));
        let runs = self.seeds.iter().map(|&seeds| summaries.by_ref().take(seeds).collect());
        Ok(Standings::by(metric, runs.collect::<Result<_>>()?))
    }
}
