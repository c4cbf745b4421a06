//! Fitting trees on another thread, while the caller goes on with other work.

use backlog::{Deferred, Helpers, Update};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use stream::settings::check_range;
use stream::{Gauge, Prediction, Result};

use crate::booster::MOST_ROWS_A_DRAW;
use crate::{Booster, Loss};

/// The rows that wait fill no more than one part in so many of the booster's budget, nor more than this.
const PARTS_OF_BUDGET: usize = 32;
const MOST_BYTES: usize = 4 << 20;

impl<L: Loss> Update for Booster<L> {
    /// Row after row: all its features, its target, its weight and the rows that it stands for.
    type Backlog = Vec<f64>;

    fn apply(&mut self, backlog: &mut Vec<f64>) {
        let width = self.width();
        for row in backlog.chunks_exact(width + 3) {
            self.learn_expected(&row[..width], row[width], row[width + 1], row[width + 2]);
        }
        backlog.clear();
    }

    fn bytes(backlog: &Vec<f64>) -> usize {
        size_of_val(&backlog[..])
    }
}

/// A [`Booster`] that may learn on another thread. Its answers and its stored form are those of a plain one.
#[derive(Clone, Debug)]
pub struct BackgroundBooster<L: Loss> {
    pub(crate) deferred: Deferred<Booster<L>>,
    /// The booster's own, so that a row can be checked without waiting.
    pub(crate) loss: L,
    width: usize,
}

impl<L: Loss> From<Booster<L>> for BackgroundBooster<L> {
    fn from(booster: Booster<L>) -> Self {
        Self { loss: booster.loss.clone(), width: booster.width(), deferred: booster.into() }
    }
}

impl<L: Loss> BackgroundBooster<L> {
    /// Leaves its learning to these threads. The rows that wait take up to an eighth beyond its budget.
    pub fn set_helpers(&mut self, helpers: &Helpers) {
        let budget = self.deferred.read(|booster| booster.budget);
        self.deferred.set_helpers(helpers.clone(), MOST_BYTES.min(budget / PARTS_OF_BUDGET));
    }

    /// The number of features.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of scores for each row.
    pub fn outputs(&self) -> usize {
        self.loss.outputs()
    }

    /// As [`Booster::score`].
    #[inline]
    pub fn score(&self, x: &[f64], scores: &mut [f64], scratch: &mut Prediction) {
        self.deferred.read(|booster| booster.score(x, scores, scratch));
    }

    /// As [`Booster::expect`].
    #[inline]
    pub fn expect(&mut self, width: usize, target: f64) -> Result<()> {
        if width > self.width || !self.loss.has_admitted(target as f32) {
            self.deferred.change(|booster| {
                booster.expect(width, target)?;
                self.loss.clone_from(&booster.loss);
                self.width = booster.width();
                Ok::<(), stream::Error>(())
            })?;
        }
        Ok(())
    }

    /// As [`Booster::learn`].
    #[inline]
    pub fn learn(&mut self, x: &[f64], target: f64, weight: f64) -> Result<()> {
        self.learn_drawn(x, target, weight, 1.0)
    }

    /// The same for a row of a sample, which stands for so many `rows`, from 1 to 1,000. Weights count only
    /// relative to each other, but more rows are more evidence.
    #[inline]
    pub fn learn_drawn(&mut self, x: &[f64], target: f64, weight: f64, rows: f64) -> Result<()> {
        check_range("rows", rows, 1.0..=MOST_ROWS_A_DRAW)?;
        self.expect(x.len(), target)?;
        self.deferred.put_off(|backlog| {
            backlog.extend_from_slice(x);
            backlog.extend(std::iter::repeat_n(f64::NAN, self.width - x.len()));
            backlog.extend([target, weight, rows]);
        });
        Ok(())
    }

    /// As [`Booster::gauges`].
    pub fn gauges(&self) -> Vec<Gauge> {
        self.deferred.read(Booster::gauges)
    }

    /// The bytes held on the heap, without the rows that may wait.
    pub fn heap_bytes(&self) -> usize {
        Deferred::<Booster<L>>::HEAP_BYTES + self.deferred.read(Booster::heap_bytes)
    }
}

impl<L: Loss + Serialize> Serialize for BackgroundBooster<L> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.deferred.serialize(serializer)
    }
}

impl<'de, L: Loss + Deserialize<'de>> Deserialize<'de> for BackgroundBooster<L> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Booster::deserialize(deserializer).map(Self::from)
    }
}
