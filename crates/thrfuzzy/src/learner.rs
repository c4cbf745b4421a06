//! The paper's algorithm: what happens to the rules when a chunk is full.

use drift::{Case, ChunkDetector, Signal};
use fuzzy::{Clusterer, LOG_ODDS_PER_WEIGHT, Partition, RuleBase};
use serde::{Deserialize, Serialize};
use stream::{Batch, Moments, Result, Rng, Shape, likeliest};

use crate::candidates::Cells;
use crate::{ThrFuzzyBlueprint, ThrFuzzySettings, Update};

/// One of the first chunks needs so many rows to raise an alarm.
const FEWEST_TO_JUDGE: usize = 25;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Learner<D, C> {
    pub(crate) parts: ThrFuzzyBlueprint<D, C>,
    pub(crate) shape: Shape,
    /// Each feature over all chunks; of a nominal one, nothing.
    pub(crate) features: Vec<Moments>,
    /// One more than the highest code of each feature; of a numeric one, 0.
    pub(crate) categories: Vec<u64>,
    /// The latest chunks, with their numeric gaps filled.
    pub(crate) window: Batch,
    /// It has no partitions until the first chunk.
    pub(crate) base: RuleBase,
    /// The classes' shares of the window when the rules were revised, for rows on which none fires.
    pub(crate) fallback: Vec<f64>,
    pub(crate) met: Vec<bool>,
    pub(crate) rng: Rng,
    pub(crate) drifts: u64,
}

impl<D: ChunkDetector, C: Clusterer> Learner<D, C> {
    /// What a missing value counts as. A missing category has no term.
    pub(crate) fn stand_in(&self, feature: usize) -> f64 {
        if self.shape.kinds()[feature].is_nominal() {
            f64::NAN
        } else {
            self.features[feature].mean()
        }
    }

    /// Writes a score for each class, the highest of which is the answer. There must be rules.
    #[inline]
    pub(crate) fn score(&self, x: &[f64], positions: &mut Vec<f64>, scores: &mut [f64]) {
        positions.clear();
        positions.extend(self.base.partitions().iter().zip(x).enumerate().map(
            |(feature, (partition, &value))| {
                partition.position(if value.is_nan() { self.stand_in(feature) } else { value })
            },
        ));
        self.base.scores(positions, scores);
        if self.parts.settings.is_fitted() {
            for (class, score) in scores.iter_mut().enumerate() {
                let is_met = self.met.get(class) == Some(&true);
                *score = if is_met { *score * LOG_ODDS_PER_WEIGHT } else { f64::NEG_INFINITY };
            }
            kernels::softmax(scores);
        }
        match self.parts.settings.decide.class(scores) {
            None => scores[..self.fallback.len()].copy_from_slice(&self.fallback),
            // On one axis the answer need not have the highest score, so it is given that.
            Some(class) if Some(class) != likeliest(scores) => {
                scores[class] += 2.0 * scores.iter().sum::<f64>()
            }
            Some(_) => {}
        }
    }

    pub(crate) fn learn(&mut self, chunk: &Batch) -> Result<()> {
        let ThrFuzzySettings { chunk: size, window_chunks, update, .. } = self.parts.settings;
        let is_early = chunk.len() < size.min(FEWEST_TO_JUDGE);
        let alarm = !is_early && !self.fallback.is_empty() && self.is_stale(chunk)?;
        if alarm {
            self.window.clear();
            self.drifts = self.drifts.saturating_add(1);
        }
        let news = self.take_note(chunk);
        let mut chunk = chunk.clone();
        for (value, feature) in chunk.values_mut().iter_mut().zip((0..self.shape.width()).cycle()) {
            *value = if value.is_nan() { self.stand_in(feature) } else { *value };
        }
        self.window
            .remove_first(self.window.len().saturating_sub(window_chunks * size - chunk.len()));
        self.window.try_reserve_total(self.window.len() + chunk.len())?;
        chunk.iter().try_for_each(|(x, class)| self.window.push(x, class))?;
        if update == Update::Always || is_early || alarm || news {
            self.revise(&chunk)
        } else {
            Ok(())
        }
    }

    fn is_stale(&mut self, chunk: &Batch) -> Result<bool> {
        let mut positions = Vec::new();
        let mut scores = vec![0.0; self.met.len()];
        let mut placed = chunk.clone();
        let mut cases = Vec::with_capacity(chunk.len());
        for (row, (x, class)) in chunk.iter().enumerate() {
            self.score(x, &mut positions, &mut scores);
            placed.values_mut()[row * x.len()..][..x.len()].copy_from_slice(&positions);
            cases.push(Case::new(0, likeliest(&scores).unwrap_or(0), class));
        }
        // Positions are their own codes, so these partitions only round them to terms.
        let cells = Cells::of(placed.rows(), &[Partition::categories()]);
        for (cell, rows) in cells.group(&mut Vec::from_iter(0..chunk.len())).enumerate() {
            rows.iter().for_each(|&row| cases[row].cell = cell);
        }
        Ok(self.parts.detector.judge(&cases)? == Signal::RISE)
    }

    /// Updates the means, and says whether the chunk has a class or a category that is new.
    fn take_note(&mut self, chunk: &Batch) -> bool {
        let mut news = false;
        for (x, class) in chunk.iter() {
            stream::grow_exactly(&mut self.met, class + 1, false);
            news |= !std::mem::replace(&mut self.met[class], true);
            for (feature, &value) in x.iter().enumerate().filter(|(_, value)| !value.is_nan()) {
                if !self.shape.kinds()[feature].is_nominal() {
                    self.features[feature].add(value);
                } else if value as u64 >= self.categories[feature] {
                    (self.categories[feature], news) = (value as u64 + 1, true);
                }
            }
        }
        news
    }
}
