//! How far a target may lie from the earlier ones.

use serde::{Deserialize, Serialize};
use spread::Extent;

/// A target counts as no further from the others than so many times their span. While they are few, it
/// may be so many more times as far, over their number.
const SPANS: f64 = 4.0;
const EARLY_SPANS: f64 = 1000.0;

/// A constant has no span. Once it has come so many times, its size stands for one.
const CONSTANT_ROWS: u8 = 8;

/// The span is that of one or two spells of so many targets.
const SPELL: u32 = 4096;

/// The extent of the latest targets. One that repeats the last is not counted, so that a long run of
/// zeros does not make the next sale look wild.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Fence {
    recent: Extent,
    spell: Extent,
    last: Option<f64>,
    count: u64,
    repeats: u8,
}

impl Fence {
    /// A target, moved in if it is wild. A lasting jump gets through in a few rows, since each of them
    /// widens the fence.
    #[inline]
    pub(crate) fn cut(&self, target: f64) -> f64 {
        if self.recent.span() > 0.0 {
            return self.within(SPANS + EARLY_SPANS / self.count as f64, target);
        }
        match self.last.filter(|&constant| constant != 0.0 && self.repeats >= CONSTANT_ROWS) {
            Some(constant) => {
                let reach = SPANS * constant.abs();
                target.clamp(constant - reach, constant + reach)
            }
            None => target,
        }
    }

    /// The targets that have differed from the one before them.
    pub(crate) fn changes(&self) -> u64 {
        self.count
    }

    /// The nearest value that is no more than so many spans from the targets.
    #[inline]
    pub(crate) fn within(&self, spans: f64, value: f64) -> f64 {
        let reach = spans * self.recent.span();
        value.max(self.recent.min() - reach).min(self.recent.max() + reach)
    }

    /// Takes a target that has been [cut](Self::cut).
    #[inline]
    pub(crate) fn add(&mut self, target: f64) {
        if self.last.replace(target) == Some(target) {
            self.repeats = self.repeats.saturating_add(1);
            return;
        }
        self.recent.add(target);
        self.spell.add(target);
        self.count = self.count.saturating_add(1);
        if self.count.is_multiple_of(SPELL.into()) {
            self.recent = std::mem::take(&mut self.spell);
        }
    }
}
