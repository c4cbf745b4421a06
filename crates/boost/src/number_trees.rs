//! Trees for one number.

use backlog::Helpers;
use stream::{Context, Gauge, MAX_MAGNITUDE, Prediction, Result, check_state};

use crate::{BackgroundBooster, BoostSettings, Booster, NumberLoss, Warp};

/// The scale is chosen after so many rows, then whenever they have doubled, and at last after every so many.
const FIRST_REVIEW: u64 = 64;
const LONGEST_WAIT: u64 = 16_384;

/// It is chosen on no more rows than this.
const SAMPLED_ROWS: usize = 2048;

stream::stored! {
    /// A [`Booster`] for a number. Under the absolute loss it works on a [`Warp`] that suits its window.
    #[derive(Clone, Debug)]
    #[serde(deny_unknown_fields)]
    pub struct NumberTrees {
        booster: BackgroundBooster<NumberLoss>,
        warp: Warp,
        rows: u64,
    }
}

impl NumberTrees {
    /// As [`Booster::new`].
    pub fn new(settings: &BoostSettings, loss: NumberLoss, context: &Context) -> Result<Self> {
        let booster = Booster::new(settings, loss, context)?.into();
        Ok(Self { booster, warp: Warp::default(), rows: 0 })
    }

    /// Keeps the trees from splitting on a feature that only rises or only falls, such as the time. Their
    /// answers then do not lean on the latest rows.
    #[must_use]
    pub fn timeless(mut self) -> Self {
        self.booster.deferred.change(|booster| booster.binning.hides_clocks = true);
        self
    }

    /// Drops its rows, its trees and its scale.
    pub fn forget(&mut self) {
        self.booster.deferred.change(Booster::forget);
        self.warp = Warp::default();
        self.rows = 0;
    }

    /// The number of features.
    pub fn width(&self) -> usize {
        self.booster.width()
    }

    /// The scale on which it works.
    #[inline]
    pub fn warp(&self) -> Warp {
        self.warp
    }

    /// A row's number, or `None` before any row has been learned.
    #[inline]
    pub fn predict(&self, x: &[f64], scratch: &mut Prediction) -> Option<f64> {
        let mut score = [0.0];
        self.booster.score(x, &mut score, scratch);
        (self.rows > 0).then(|| self.warp.undo(score[0]).clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE))
    }

    /// As [`Booster::learn`].
    #[inline]
    pub fn learn(&mut self, x: &[f64], target: f64, weight: f64) -> Result<()> {
        self.booster.learn(x, self.warp.apply(target), weight)?;
        self.rows = self.rows.saturating_add(1);
        let is_due = self.rows.is_power_of_two() || self.rows.is_multiple_of(LONGEST_WAIT);
        if is_due && self.rows >= FIRST_REVIEW && self.booster.loss != NumberLoss::Squared {
            self.review_warp();
        }
        Ok(())
    }

    /// The trees stay, since all scales agree near the median, and further ones mend the rest.
    #[cold]
    fn review_warp(&mut self) {
        let old = self.warp;
        self.warp = self.booster.deferred.change(|booster| {
            let targets = &mut booster.window.targets.0;
            let step = targets.len().div_ceil(SAMPLED_ROWS) | 1;
            let sample = targets.iter().step_by(step).map(|&target| old.undo(target.into()));
            let new = Warp::suiting(&mut Vec::from_iter(sample));
            for target in targets {
                *target = new.apply(old.undo((*target).into())) as f32;
            }
            new
        });
    }

    /// As [`BackgroundBooster::set_helpers`].
    pub fn set_helpers(&mut self, helpers: &Helpers) {
        self.booster.set_helpers(helpers);
    }

    /// As [`Booster::gauges`].
    pub fn gauges(&self) -> Vec<Gauge> {
        self.booster.gauges()
    }

    /// The bytes held on the heap.
    pub fn heap_bytes(&self) -> usize {
        self.booster.heap_bytes()
    }

    fn restore(&mut self) -> Result<()> {
        check_state(self.warp.is_sound(), "the scale of boosted trees is impossible")
    }
}
