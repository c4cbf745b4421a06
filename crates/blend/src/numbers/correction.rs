//! What the newest labels add to the steady number.
//!
//! A mixer for each band of age weighs the history's hints, and that of *quick* trees, which learn the
//! steady answer's errors on the last few hundred rows and so follow a sudden drift. If the very last label
//! is there, *fresh* trees learn what all that leaves, from the hints, the row, and how it differs from the last.

use boost::{BoostSettings, Booster, NumberLoss, Warp};
use serde::{Deserialize, Serialize};
use steady::{NumberMixer, SteadyNumber};
use stream::{Context, MAX_MAGNITUDE, Prediction, Result, Shape, heap_bytes};

use super::history::{HINTED_BANDS, HISTORY_HINTS, History};
use super::probation::Probation;

/// The quick trees' hint comes last.
const HINTS: usize = HISTORY_HINTS + 1;

/// It goes stale more slowly than the others. So in each later band it is so many times as large, which
/// makes the mixer doubt it less.
const QUICK_GROWTH: f64 = 1.7;

/// The first band's mixer doubts its hints for so many rows, and each later one for so many times as long.
const FIRST_DOUBT: f64 = 50.0;
const DOUBT_GROWTH: f64 = 5.0;
const MIXER_MEMORY: u32 = 10_000;

/// No hint is larger than so many of the steady answer's typical errors.
const MOST_ERRORS: f64 = 15.0;

/// The fresh trees get the hints, the mixer's correction, the steady answer and the last target, before the rows.
const SIGNALS: usize = HINTS + 3;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Correction {
    history: History,
    mixers: Vec<NumberMixer>,
    quick: Option<Booster<NumberLoss>>,
    fresh: Option<Booster<NumberLoss>>,
    probation: Probation,
}

fn inputs_for(shape: &Shape) -> usize {
    SIGNALS + 2 * shape.width()
}

#[inline]
fn score(trees: Option<&Booster<NumberLoss>>, x: &[f64], scratch: &mut Prediction) -> f64 {
    let mut score = [0.0];
    if let Some(trees) = trees {
        trees.score(x, &mut score, scratch);
    }
    score[0]
}

impl Correction {
    /// What it takes beside its trees.
    pub(super) fn least_bytes(width: usize) -> usize {
        HINTED_BANDS * NumberMixer::bytes_for(HINTS) + width * size_of::<f64>()
    }

    /// The context's budget is that of the trees.
    pub(super) fn new(loss: NumberLoss, has_trees: bool, context: &Context) -> Result<Self> {
        let doubts = std::iter::successors(Some(FIRST_DOUBT), |doubt| Some(doubt * DOUBT_GROWTH));
        let mut mixers = Vec::with_capacity(HINTED_BANDS);
        for doubt in doubts.take(HINTED_BANDS) {
            mixers.push(NumberMixer::new(loss, HINTS, doubt, MIXER_MEMORY)?);
        }
        let trees = |settings: BoostSettings, context: Context| {
            let context = context.clone().with_budget(context.budget() / 2);
            Booster::new(&settings, loss, &context).ok().filter(|_| has_trees)
        };
        let usual = BoostSettings::default;
        let quick = usual().window(512).growth(32).trees(64).depth(4).rate(0.4);
        let fresh = usual().growth(128).trees(256).rate(0.2).l2(30.0);
        let inputs = Shape::numeric(inputs_for(context.shape()));
        Ok(Self {
            history: History::default(),
            mixers,
            quick: trees(quick, context.part(0)),
            fresh: trees(fresh, context.part(1).with_shape(inputs)),
            probation: Probation::default(),
        })
    }

    /// What to add to a row's steady number. It appends the `memo` that [`learn`](Self::learn) wants back.
    #[inline]
    pub(super) fn of(
        &self,
        (x, band): (&[f64], usize),
        (number, steady): (f64, &SteadyNumber),
        memo: &mut Vec<f64>,
        scratch: &mut Prediction,
    ) -> f64 {
        let Some(mixer) = self.mixers.get(band) else { return 0.0 };
        let most = (MOST_ERRORS * steady.typical_error()).min(MAX_MAGNITUDE);
        let cut = |hint: f64| hint.min(most).max(-most);
        let start = memo.len();
        memo.extend(self.history.hints(number, steady.warp(), band).map(cut));
        let quick = cut(score(self.quick.as_ref(), x, scratch));
        memo.push((0..band).fold(quick, |hint, _| hint * QUICK_GROWTH));
        let mixed = mixer.correction(&memo[start..]).clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE);
        if band > 0 || self.fresh.is_none() {
            return mixed;
        }
        memo.extend([mixed, number, self.history.last()]);
        memo.extend_from_slice(x);
        memo.extend(x.iter().zip(&self.history.x).map(|(now, then)| now - then));
        mixed + score(self.fresh.as_ref(), &memo[start..], scratch)
    }

    /// Takes the newest labelled row, with its target and its steady number.
    #[inline]
    pub(super) fn follow(
        &mut self,
        x: &[f64],
        [target, steady]: [f64; 2],
        weight: f64,
        warp: Warp,
    ) {
        self.history.add(x, [target, steady], warp);
        let error = (target - steady).clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE);
        self.quick.take_if(|trees| trees.learn(x, error, weight).is_err());
    }

    /// Learns the error of a steady answer in this band. A memo that is not its own teaches nothing.
    #[inline]
    pub(super) fn learn(&mut self, (memo, band): (&[f64], usize), error: f64, weight: f64) {
        let (Some(hints), Some(mixer)) = (memo.get(..HINTS), self.mixers.get_mut(band)) else {
            return;
        };
        let is_wild = |value: &f64| value.abs() > 1e25;
        if memo.iter().take(SIGNALS).any(|signal| signal.is_nan()) || memo.iter().any(is_wild) {
            return;
        }
        mixer.learn(hints, error, weight);
        if let Some(mixed) = memo.get(HINTS) {
            let rest = (error - mixed).clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE);
            self.fresh.take_if(|trees| {
                memo.len() <= trees.width() && trees.learn(memo, rest, weight).is_err()
            });
        }
    }

    /// Takes the error of a steady answer of age 1, and what it had added to that.
    #[inline]
    pub(super) fn review(&mut self, error: f64, added: f64) {
        if self.probation.has_failed_after(error, added) {
            self.history = History::default();
            self.mixers.iter_mut().for_each(NumberMixer::forget);
            self.quick.iter_mut().chain(&mut self.fresh).for_each(Booster::forget);
            self.probation = Probation::default();
        }
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.history.heap_bytes()
            + heap_bytes(&self.mixers)
            + self.mixers.iter().map(NumberMixer::heap_bytes).sum::<usize>()
            + self.quick.iter().chain(&self.fresh).map(Booster::heap_bytes).sum::<usize>()
    }

    pub(super) fn fits(&self, shape: &Shape) -> bool {
        self.history.is_sound()
            && (self.history.x.is_empty() || shape.check(&self.history.x).is_ok())
            && self.mixers.len() == HINTED_BANDS
            && self.mixers.iter().all(|mixer| mixer.hints() == HINTS)
            && self.quick.iter().all(|trees| trees.width() == shape.width().max(1))
            && self.fresh.iter().all(|trees| trees.width() == inputs_for(shape))
    }
}
