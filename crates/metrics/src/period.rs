//! The outcomes of a stretch of a stream, which can be joined with those of others.

use std::collections::BTreeMap;

use crate::{Confusion, Measured, NumberOutcome, NumberScores, Outcome, Scores, Search};

/// It is much smaller than a [`Scorer`](crate::Scorer), so that many can be kept. Its AUC and average
/// precision are coarser, and it knows nothing of the calibration, nor of the baselines of classes.
#[derive(Clone, Debug)]
pub struct Period {
    rows: u64,
    /// The weight of each pair of true and predicted class that has occurred.
    pairs: BTreeMap<(usize, Option<usize>), f64>,
    surprise: f64,
    search: Search,
    /// All that there is, where the answers are numbers.
    numbers: NumberScores,
}

impl Default for Period {
    fn default() -> Self {
        Self {
            rows: 0,
            pairs: BTreeMap::new(),
            surprise: 0.0,
            search: Search::coarse(),
            numbers: NumberScores::default(),
        }
    }
}

impl Period {
    /// Takes an outcome that a [`Scorer`](crate::Scorer) has accepted.
    #[inline]
    pub fn add(&mut self, outcome: &Outcome) {
        self.rows += 1;
        *self.pairs.entry((outcome.truth, outcome.predicted)).or_default() += outcome.weight;
        self.surprise += outcome.weight * outcome.surprise();
        self.search.add(outcome, outcome.weight);
    }

    /// The same for a number.
    #[inline]
    pub fn add_number(&mut self, outcome: &NumberOutcome) {
        self.rows += 1;
        self.numbers.add(outcome);
    }

    /// Some periods together, from the earliest.
    pub fn joined<'a>(periods: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut all = Self::default();
        for period in periods.into_iter().filter(|period| period.rows > 0) {
            all.rows += period.rows;
            for (&pair, weight) in &period.pairs {
                *all.pairs.entry(pair).or_default() += weight;
            }
            all.surprise += period.surprise;
            all.search.absorb(&period.search);
            all.numbers.absorb(&period.numbers);
        }
        all
    }

    /// Makes it small, once it has had its last row.
    pub fn close(&mut self) {
        self.search.close();
    }

    /// The number of its outcomes.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// Their scores, where the answers are numbers.
    pub fn number_scores(&self) -> &NumberScores {
        &self.numbers
    }

    /// Their scores, whichever the answers are.
    pub fn measured(&self) -> Box<dyn Measured> {
        if self.pairs.is_empty() { Box::new(self.numbers) } else { Box::new(self.scores()) }
    }

    /// Their scores, where the answers are classes.
    pub fn scores(&self) -> Scores {
        let mut confusion = Confusion::default();
        // From the highest class down, the matrix seldom has to grow.
        for (&(truth, predicted), &weight) in self.pairs.iter().rev() {
            confusion.add(truth, predicted, weight);
        }
        Scores::of_period(confusion, self.surprise, self.search.clone())
    }
}
