//! Who won a comparison, and whether that could be chance.

use metrics::{Metric, Period, Tally, blocked_t, holm};
use stream::{Classification, Moments};

use crate::{ScoredTask, Summary};

/// The stream is tested in this many blocks, or fewer if they would have less than [`LEAST_ROWS`] each.
const BLOCKS: usize = 16;
const LEAST_ROWS: usize = 25;

/// One model's runs in a [`Comparison`](crate::Comparison).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Standing<T: ScoredTask = Classification> {
    /// Its position among the models as they were given.
    pub model: usize,
    /// One for each seed.
    pub runs: Vec<Summary<T>>,
}

impl Standing {
    /// The accuracy over the seeds.
    pub fn accuracy(&self) -> Moments {
        self.over_seeds(|run| run.scores.accuracy())
    }
}

impl<T: ScoredTask> Standing<T> {
    /// A figure over the seeds for which it is defined.
    pub fn over_seeds(&self, figure: impl Fn(&Summary<T>) -> Option<f64>) -> Moments {
        self.runs.iter().filter_map(figure).collect()
    }

    /// A metric over the seeds.
    pub fn score(&self, metric: Metric) -> Moments {
        self.over_seeds(|run| metric.of(&run.scores))
    }

    /// The mean of a metric with the sign by which more is better; minus infinity if it is undefined.
    pub fn merit(&self, metric: Metric) -> f64 {
        let score = self.score(metric);
        if score.weight() > 0.0 { metric.merit(score.mean()) } else { f64::NEG_INFINITY }
    }

    /// The hits in each period of the chronicles, over all seeds.
    pub fn hits(&self) -> Vec<Tally> {
        let chronicles = self.runs.iter().flat_map(|run| &run.chronicle);
        let seeds = Vec::from_iter(chronicles.map(|kept| kept.hits()));
        let periods = seeds.iter().map(|hits| hits.len()).min().unwrap_or(0);
        (0..periods).map(|period| seeds.iter().map(|hits| hits[period]).sum()).collect()
    }

    /// The merit of each block in the mean over the seeds; none if one is undefined.
    fn block_merits(&self, metric: Metric) -> Vec<f64> {
        let seeds = self.runs.iter().map(|run| pseudo_values(run, metric));
        let seeds = seeds.collect::<Option<Vec<_>>>().unwrap_or_default();
        let blocks = seeds.iter().map(Vec::len).min().unwrap_or(0);
        let mean = |block: usize| seeds.iter().map(|own| own[block]).collect::<Moments>().mean();
        (0..blocks).map(|block| metric.merit(mean(block))).collect()
    }
}

/// What each block of a run adds to a metric, by the jackknife: from the metric with the block and
/// without it. For a mean such as accuracy, that is the block's own. But a block may be too short to
/// have an average precision, and the mean of such is not the stream's.
fn pseudo_values<T: ScoredTask>(run: &Summary<T>, metric: Metric) -> Option<Vec<f64>> {
    let periods = run.chronicle.as_ref()?.scored_periods();
    let count = BLOCKS.min(run.scored as usize / LEAST_ROWS).min(periods.len());
    let border = |index: usize| index * periods.len() / count;
    let block = |index: usize| Period::joined(&periods[border(index)..border(index + 1)]);
    let blocks = Vec::from_iter((0..count).map(block));
    let all = Period::joined(&blocks);
    let whole = all.measured().measure(metric)?;
    let pseudo_value = |left_out: usize| {
        let rest = Period::joined(blocks[..left_out].iter().chain(&blocks[left_out + 1..]));
        let others_to_one = rest.rows() as f64 / blocks[left_out].rows() as f64;
        Some(whole + others_to_one * (whole - rest.measured().measure(metric)?))
    };
    (0..count).map(pseudo_value).collect()
}

/// How two models differ.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// The place, from 0, of the better.
    pub ahead: usize,
    /// The place of the other.
    pub behind: usize,
    /// The gap between their scores.
    pub lead: f64,
    /// The p-value, corrected for the number of pairs; `None` if too few rows were scored to tell.
    pub p_value: Option<f64>,
}

impl Difference {
    /// Whether the p-value is below 0.05.
    pub fn is_significant(&self) -> bool {
        self.p_value.is_some_and(|p| p < 0.05)
    }
}

/// The outcome of a [`Comparison`](crate::Comparison).
///
/// A stream's rows are not independent, so each pair of models is tested on what 16 long blocks add
/// to its scores, by [`blocked_t`], with the variance over the seeds added.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Standings<T: ScoredTask = Classification> {
    /// What they are ranked by.
    pub metric: Metric,
    /// From the best down.
    pub places: Vec<Standing<T>>,
    /// Every pair of them; none if no row was scored.
    pub differences: Vec<Difference>,
}

impl<T: ScoredTask> Standings<T> {
    /// Ranks models by their runs on the same rows, one for each seed, each with its chronicle.
    pub fn by(metric: Metric, runs: Vec<Vec<Summary<T>>>) -> Self {
        let mut places =
            Vec::from_iter(runs.into_iter().zip(0..).map(|(runs, model)| Standing { model, runs }));
        places.sort_by(|a, b| b.merit(metric).total_cmp(&a.merit(metric)));
        let mut figures = Vec::from_iter(
            places.iter().map(|place| (place.score(metric), place.block_merits(metric))),
        );
        figures.retain(|(score, _)| score.weight() > 0.0);
        let mut differences = Vec::new();
        for (ahead, (first, first_blocks)) in figures.iter().enumerate() {
            for (behind, (second, second_blocks)) in figures.iter().enumerate().skip(ahead + 1) {
                let gaps =
                    Vec::from_iter(first_blocks.iter().zip(second_blocks).map(|(a, b)| a - b));
                let by_seed = [first, second].map(|seeds| seeds.sample_variance() / seeds.weight());
                // Blocks that favour the other model are no evidence for this one.
                let p_value = blocked_t(&gaps, by_seed[0] + by_seed[1])
                    .map(|test| if test.statistic < 0.0 { 1.0 } else { test.p_value });
                let lead = metric.merit(first.mean() - second.mean());
                differences.push(Difference { ahead, behind, lead, p_value });
            }
        }
        let corrected = holm(&Vec::from_iter(differences.iter().filter_map(|pair| pair.p_value)));
        differences
            .iter_mut()
            .flat_map(|pair| &mut pair.p_value)
            .zip(corrected)
            .for_each(|(p, corrected)| *p = corrected);
        Self { metric, places, differences }
    }

    /// The places of the models that the one in this place is significantly ahead of.
    pub fn beaten_by(&self, place: usize) -> impl Iterator<Item = usize> {
        let won = move |pair: &&Difference| pair.ahead == place && pair.is_significant();
        self.differences.iter().filter(won).map(|pair| pair.behind)
    }
}
