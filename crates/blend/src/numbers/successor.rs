//! Trees that start afresh when the errors jump.
//!
//! After a sudden drift the steady answer is held back by all that it knows. Its successor knows only the
//! rows since the alarm, and has a say for as long as it does better. Nothing is forgotten for its sake, so
//! a false alarm costs little.
//!
//! All is judged by the *step* from one row's error to the next. A spell of high or low targets leaves
//! the steps alone, as it should: it says nothing about what the features mean.

use boost::{BoostSettings, NumberLoss, NumberTrees};
use serde::{Deserialize, Serialize};
use stream::{Context, Moments, Prediction};

/// The usual step remembers so many rows, and raises no alarm before it has had so many.
const STEPS_REMEMBERED: f64 = 2000.0;
const FEWEST_STEPS: f64 = 200.0;

/// No step counts as more than so many usual ones.
const MOST_STEP: f64 = 4.0;

/// The alarm is a CUSUM: what the steps have above this slack, in usual steps, must add up to this much.
const SLACK: f64 = 1.2;
const ALARM: f64 = 60.0;

/// The evidence for the trees remembers a quarter of their life, within these rows.
const LEAST_MEMORY: f64 = 50.0;
const MOST_MEMORY: f64 = 1000.0;

/// So many usual steps' worth of evidence against them is there from the start.
const DOUBT: f64 = 40.0;

/// They get a say once least squares would give them this share, and all of it at that one.
const FIRST_SHARE: f64 = 0.3;
const FULL_SHARE: f64 = 0.9;

/// Trees that have no say at this age go.
const TRIAL_ROWS: u64 = 2048;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Successor {
    trees: NumberTrees,
    trial: Option<Trial>,
    /// The last row's error of the steady answer, the successor's gap from that, and the error of both.
    last: [f64; 3],
    steps: Moments,
    excess: f64,
}

/// How the trees have done since the alarm.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Trial {
    rows: u64,
    /// The fading sums of a regression of the error's steps on the gap's.
    products: f64,
    squares: f64,
}

impl Trial {
    #[inline]
    fn share(&self) -> f64 {
        let fitted = self.products / (self.squares + DOUBT);
        ((fitted - FIRST_SHARE) / (FULL_SHARE - FIRST_SHARE)).clamp(0.0, 1.0)
    }

    #[inline]
    fn weigh(&mut self, error_step: f64, gap_step: f64) {
        let kept = 1.0 - 1.0 / (self.rows as f64 / 4.0).clamp(LEAST_MEMORY, MOST_MEMORY);
        self.products = kept * self.products + error_step * gap_step;
        self.squares = kept * self.squares + gap_step * gap_step;
    }
}

impl Successor {
    /// `None` if the context's budget is too small for trees.
    pub(super) fn new(loss: NumberLoss, context: &Context) -> Option<Self> {
        let settings =
            BoostSettings::default().window(16_384).growth(128).trees(256).depth(4).rate(0.4);
        let trees = NumberTrees::new(&settings.l2(5.0), loss, context).ok()?.timeless();
        Some(Self { trees, trial: None, last: [0.0; 3], steps: Moments::default(), excess: 0.0 })
    }

    /// How far its number is from the steady one; 0 if it has none.
    #[inline]
    pub(super) fn gap(&self, x: &[f64], steady: f64, scratch: &mut Prediction) -> f64 {
        let own = self.trial.as_ref().and_then(|_| self.trees.predict(x, scratch));
        own.map_or(0.0, |own| own - steady)
    }

    /// How much of that gap an answer should go.
    #[inline]
    pub(super) fn share(&self) -> f64 {
        self.trial.as_ref().map_or(0.0, Trial::share)
    }

    /// Takes a row with what was said of it: the steady number, the gap, and the number that both gave.
    #[inline]
    pub(super) fn learn(
        &mut self,
        x: &[f64],
        (target, weight): (f64, f64),
        [steady, gap, joint]: [f64; 3],
    ) {
        let now = [target - steady, gap, target - joint];
        let steps: [f64; 3] = std::array::from_fn(|place| now[place] - self.last[place]);
        self.last = now;
        let usual = self.steps.mean().max(1e-100);
        let [error_step, gap_step, joint_step] =
            steps.map(|step| (step / usual).clamp(-MOST_STEP, MOST_STEP));
        if self.steps.weight() > FEWEST_STEPS {
            self.excess = (self.excess + joint_step.abs() - SLACK).max(0.0);
        }
        self.steps.add_within(steps[2].abs(), STEPS_REMEMBERED);
        if self.excess > ALARM {
            self.start_afresh();
        }
        let Some(trial) = &mut self.trial else { return };
        trial.rows = trial.rows.saturating_add(1);
        // Without a gap, the row was answered before these trees were there.
        let has_answered = gap != 0.0;
        if has_answered {
            trial.weigh(error_step, gap_step);
        }
        let has_failed = has_answered && trial.rows > TRIAL_ROWS && trial.share() == 0.0;
        if has_failed || self.trees.learn(x, target, weight).is_err() {
            self.trees.forget();
            self.trial = None;
        }
    }

    #[cold]
    fn start_afresh(&mut self) {
        self.trees.forget();
        self.trial = Some(Trial::default());
        self.steps = Moments::default();
        self.excess = 0.0;
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.trees.heap_bytes()
    }

    pub(super) fn fits(&self, width: usize) -> bool {
        let is_sound = |trial: &Trial| trial.products.is_finite() && trial.squares >= 0.0;
        self.trees.width() == width.max(1)
            && self.trial.iter().all(is_sound)
            && self.last.iter().chain([&self.excess]).all(|number| number.abs() < 1e25)
    }
}
