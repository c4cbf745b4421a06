//! Who won a comparison, and whether that could be chance.

use metrics::{Tally, blocked_t, holm};
use stream::Moments;

use crate::{Chronicle, Summary};

/// The stream is tested in this many blocks, or fewer if they would have less than [`LEAST_ROWS`] each.
const BLOCKS: usize = 16;
const LEAST_ROWS: usize = 25;

/// One model's runs in a [`Comparison`](crate::Comparison).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Standing {
    /// Its position among the models as they were given.
    pub model: usize,
    /// One for each seed.
    pub runs: Vec<Summary>,
}

impl Standing {
    /// A figure over the seeds for which it is defined.
    pub fn over_seeds(&self, figure: impl Fn(&Summary) -> Option<f64>) -> Moments {
        self.runs.iter().filter_map(figure).collect()
    }

    /// The accuracy over the seeds.
    pub fn accuracy(&self) -> Moments {
        self.over_seeds(|run| run.scores.accuracy())
    }

    /// The hits in each period of the chronicles, over all seeds.
    pub fn hits(&self) -> Vec<Tally> {
        self.pooled(|kept| kept.hits())
    }

    fn pooled(&self, hits: impl Fn(&Chronicle) -> &[Tally]) -> Vec<Tally> {
        let seeds = Vec::from_iter(self.runs.iter().flat_map(|run| &run.chronicle).map(hits));
        let periods = seeds.iter().map(|hits| hits.len()).min().unwrap_or(0);
        (0..periods).map(|period| seeds.iter().map(|hits| hits[period]).sum()).collect()
    }

    fn block_accuracies(&self) -> Vec<f64> {
        let hits = self.pooled(Chronicle::scored_hits);
        let rows = self.runs.first().map_or(0, |run| run.scored as usize);
        let blocks = BLOCKS.min(rows / LEAST_ROWS).min(hits.len());
        let block = |index| &hits[index * hits.len() / blocks..(index + 1) * hits.len() / blocks];
        (0..blocks).filter_map(|index| block(index).iter().copied().sum::<Tally>().mean()).collect()
    }
}

/// How two models differ.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// The place, from 0, of the more accurate.
    pub ahead: usize,
    /// The place of the other.
    pub behind: usize,
    /// The gap between their accuracies.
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
/// A stream's rows are not independent, so each pair of models is tested on its accuracies in 16 long
/// blocks, by [`blocked_t`], with the variance over the seeds added.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Standings {
    /// From the most accurate down.
    pub places: Vec<Standing>,
    /// Every pair of them; none if no row was scored.
    pub differences: Vec<Difference>,
}

impl Standings {
    /// Ranks models by their runs on the same rows, one for each seed, each with its chronicle.
    pub fn of(runs: Vec<Vec<Summary>>) -> Self {
        let mut places =
            Vec::from_iter(runs.into_iter().zip(0..).map(|(runs, model)| Standing { model, runs }));
        places.sort_by(|a, b| b.accuracy().mean().total_cmp(&a.accuracy().mean()));
        let mut figures =
            Vec::from_iter(places.iter().map(|place| (place.accuracy(), place.block_accuracies())));
        figures.retain(|(accuracy, _)| accuracy.weight() > 0.0);
        let mut differences = Vec::new();
        for (ahead, (first, first_blocks)) in figures.iter().enumerate() {
            for (behind, (second, second_blocks)) in figures.iter().enumerate().skip(ahead + 1) {
                let gaps =
                    Vec::from_iter(first_blocks.iter().zip(second_blocks).map(|(a, b)| a - b));
                let by_seed = [first, second].map(|seeds| seeds.sample_variance() / seeds.weight());
                let p = blocked_t(&gaps, by_seed[0] + by_seed[1]).map(|test| test.p_value);
                differences.push(Difference {
                    ahead,
                    behind,
                    lead: first.mean() - second.mean(),
                    p_value: p,
                });
            }
        }
        let corrected = holm(&Vec::from_iter(differences.iter().filter_map(|pair| pair.p_value)));
        differences
            .iter_mut()
            .flat_map(|pair| &mut pair.p_value)
            .zip(corrected)
            .for_each(|(p, corrected)| *p = corrected);
        Self { places, differences }
    }

    /// The places of the models that the one in this place is significantly ahead of.
    pub fn beaten_by(&self, place: usize) -> impl Iterator<Item = usize> {
        let won = move |pair: &&Difference| pair.ahead == place && pair.is_significant();
        self.differences.iter().filter(won).map(|pair| pair.behind)
    }
}
