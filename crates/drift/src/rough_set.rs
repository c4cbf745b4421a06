//! Drift as a loss of rough-set accuracy, judged a chunk at a time.

use serde::{Deserialize, Serialize};
use stream::{Result, Settings};

use crate::{Detector, Signal};

/// What a model made of one labelled row before it learned it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Case {
    /// A number that is the same for rows which the model cannot tell apart.
    pub cell: usize,
    /// The class that it named.
    pub predicted: usize,
    /// The true class.
    pub class: usize,
}

impl Case {
    /// A case with these parts.
    pub fn new(cell: usize, predicted: usize, class: usize) -> Self {
        Self { cell, predicted, class }
    }
}

/// Judges a model a chunk at a time. Any [`Detector`] is one, which watches the errors.
pub trait ChunkDetector: Send + Sync {
    /// Takes a chunk's cases in order. [`Signal::RISE`] says that the model is stale. Fails on a
    /// bad setting.
    fn judge(&mut self, cases: &[Case]) -> Result<Signal>;

    /// As [`Detector::memory_bytes`]; the names differ because one type can have both.
    fn chunk_memory_bytes(&self) -> usize;

    /// As [`Detector::memory_limit`].
    fn chunk_memory_limit(&self, _chunk: usize) -> usize {
        self.chunk_memory_bytes()
    }
}

impl<D: Detector> ChunkDetector for D {
    fn judge(&mut self, cases: &[Case]) -> Result<Signal> {
        self.update_block(&Vec::from_iter(
            cases.iter().map(|case| f64::from(case.predicted != case.class)),
        ))
    }

    fn chunk_memory_bytes(&self) -> usize {
        self.memory_bytes()
    }

    fn chunk_memory_limit(&self, chunk: usize) -> usize {
        self.memory_limit(chunk)
    }
}

/// Which rows a [`RoughSet`] takes together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Granules {
    /// Those with the same prediction, which is sure if it is right for most of them. It suits any
    /// classifier, and misses mild drift.
    Predicted,
    /// Those in the same cell, which is sure if they have one class (Pawlak). This measures how the
    /// classes overlap, and not change: swapping the labels leaves it as it was.
    Cells,
}

stream::settings! {
    /// Raises an alarm when too few of a chunk's rows lie in granules that are sure of their class.
    pub struct RoughSet {
        /// The accuracy of approximation below which a chunk is drift.
        threshold: f64 = 0.6, in 0.0..=1.0;
        /// Which rows are taken together: by their `predicted` class, or by their `cells`.
        granules: Granules = Granules::Predicted;
    }
    paper Self::default().threshold(0.4).granules(Granules::Cells);
    preset "hrfuzzy" => Self::paper();
}

impl RoughSet {
    /// The size of the classes' lower approximations over that of the upper ones; 1 for no cases.
    pub fn accuracy(&self, cases: &[Case]) -> f64 {
        let by_cell = self.granules == Granules::Cells;
        let pair = |case: &Case| (if by_cell { case.cell } else { case.predicted }, case.class);
        let mut pairs = Vec::from_iter(cases.iter().map(pair));
        pairs.sort_unstable();
        let (mut lower, mut upper) = (0, 0);
        for granule in pairs.chunk_by(|a, b| a.0 == b.0) {
            let claimants = match self.granules {
                Granules::Cells => granule.chunk_by(PartialEq::eq).count(),
                Granules::Predicted => {
                    let right =
                        granule.iter().filter(|(predicted, class)| predicted == class).count();
                    if 2 * right > granule.len() { 1 } else { 2 }
                }
            };
            lower += if claimants == 1 { granule.len() } else { 0 };
            upper += claimants * granule.len();
        }
        if upper == 0 { 1.0 } else { lower as f64 / upper as f64 }
    }
}

impl ChunkDetector for RoughSet {
    fn judge(&mut self, cases: &[Case]) -> Result<Signal> {
        self.validate()?;
        Ok(Signal::of_rise(self.accuracy(cases) < self.threshold, false))
    }

    fn chunk_memory_bytes(&self) -> usize {
        size_of::<Self>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn accuracies_match_the_worked_example() {
        for (table, predicted) in
            [([6, 0, 1, 3], 1.0), ([0, 6, 3, 1], 0.0), ([6, 0, 2, 2], 3.0 / 7.0)]
        {
            let cases = Vec::from_iter(
                (0..4).flat_map(|at| vec![Case::new(at / 2, at / 2, at % 2); table[at]]),
            );
            assert_eq!(RoughSet::paper().accuracy(&cases), 3.0 / 7.0);
            assert_eq!(RoughSet::default().accuracy(&cases), predicted);
            assert_eq!(RoughSet::default().judge(&cases).unwrap().is_drift(), predicted < 1.0);
        }
    }
}
