//! The parts as one model of a number.
//!
//! There are two sets of trees. The *timed* ones may split on the time and on the row's number, so
//! they follow a trend, and take a passing spell for one too.
//! The *timeless* ones may not. The mixer sees which did better, as far ahead
//! as the rows really were.

use backlog::{Deferred, Helpers};
use boost::{BoostSettings, NumberLoss, NumberTrees, Warp};
use prep::RobustMoments;
use stream::{
    Context, Features, Gauge, MAX_MAGNITUDE, Moments, Prediction, Result, Shape, check_state,
};

use crate::belief::{Label, Number};
use crate::lag::{HeldRow, Lag};
use crate::linear_models::LinearModels;
use crate::model::{FEWEST_ROWS_TO_STACK, MOST_LINEAR_BYTES, Parts};
use crate::number_mixer::NumberMixer;
use crate::pending;
use crate::terms::Row;

/// The mixer has each part's distance from the trees' answer as a hint.
const HINTS: usize = 4;

/// It doubts them for so many rows, since the errors of one block go together.
const DOUBT: f64 = 500.0;
const MIXER_MEMORY: u32 = 20_000;

/// The rows that the targets' mean and deviation remember, and those that the linear models' error does.
const TARGET_MEMORY: f64 = 50_000.0;
const ERROR_MEMORY: f64 = 2000.0;

/// The linear models take the variance of their errors for so many times the square of the mean one.
/// It is three times too much, because neighbouring rows tell much the same.
const NOISE: f64 = 6.0;

/// What each part made of a row before it knew the target. It is the row's memo.
#[derive(Clone, Copy)]
struct Opinions {
    timed: f64,
    timeless: f64,
    adaptive: f64,
    cautious: f64,
    usual: f64,
}

impl Opinions {
    #[inline]
    fn read(memo: &[f64]) -> Option<Self> {
        let &[timed, timeless, adaptive, cautious, usual] = memo else { return None };
        let is_sound = memo.iter().all(|number| number.abs() <= 10.0 * MAX_MAGNITUDE);
        is_sound.then_some(Self { timed, timeless, adaptive, cautious, usual })
    }

    #[inline]
    fn write(self, memo: &mut Vec<f64>) {
        memo.extend([self.timed, self.timeless, self.adaptive, self.cautious, self.usual]);
    }

    /// The trees' answer, and the hints at its error.
    #[inline]
    fn start(self, loss: NumberLoss) -> (f64, [f64; HINTS]) {
        let gap = self.timeless - self.timed;
        let start = self.timed + first_timeless_share(loss) * gap;
        (start, [gap, self.adaptive - start, self.cautious - start, self.usual - start])
    }
}

/// The timed trees always aim at the median, so a mean starts without them.
#[inline]
fn first_timeless_share(loss: NumberLoss) -> f64 {
    if loss == NumberLoss::Squared { 1.0 } else { 0.5 }
}

stream::stored! {
    /// The steady answer for a number whose values lie round 0. It never refuses a row: within a small
    /// budget it keeps fewer terms and rows, and at last goes without its trees.
    #[derive(Clone, Debug)]
    #[serde(deny_unknown_fields)]
    pub struct SteadyNumber {
        /// On the timed trees' scale, on which the linear models work too.
        targets: RobustMoments,
        /// The sizes of the adaptive model's errors, in deviations of those.
        linear_errors: Moments,
        linear: Option<Deferred<LinearModels>>,
        timed: Option<NumberTrees>,
        timeless: Option<NumberTrees>,
        mixer: NumberMixer,
        lag: Lag,
    }
    transient {
        scratch: Prediction,
    }
}

impl SteadyNumber {
    /// The length of its memos.
    pub const MEMO: usize = 5;

    /// One that has learned nothing, for the context's features, seed and budget.
    pub fn new(parts: Parts, loss: NumberLoss, context: &Context) -> Result<Self> {
        let eighth = context.budget() / 8;
        // After the row's own values, the trees get the adaptive model's answer and the row's number.
        let shape = Shape::numeric(context.shape().width() + 2);
        let trees = |number: u64, settings: BoostSettings, loss| {
            let context = context.part(number).with_shape(shape.clone()).with_budget(2 * eighth);
            NumberTrees::new(&settings.rate(0.25), loss, &context).ok().filter(|_| parts.trees)
        };
        let usual = BoostSettings::default;
        Ok(Self {
            targets: RobustMoments::default(),
            linear_errors: Moments::of(1.0),
            linear: parts
                .linear
                .then(|| LinearModels::within(MOST_LINEAR_BYTES.min(2 * eighth)).into()),
            // Even for the mean, the scale that suits the median is worth a hint.
            timed: trees(0, usual().growth(256).l2(5.0), NumberLoss::Absolute),
            timeless: trees(1, usual().growth(128).trees(256).l2(20.0), loss)
                .map(NumberTrees::timeless),
            mixer: NumberMixer::new(loss, HINTS, DOUBT, MIXER_MEMORY)?,
            lag: Lag::within(eighth),
            scratch: Prediction::new(),
        })
    }

    /// As [`Steady::set_helpers`](crate::Steady::set_helpers).
    pub fn set_helpers(&mut self, helpers: &Helpers) {
        for trees in self.timed.iter_mut().chain(&mut self.timeless) {
            trees.set_helpers(helpers);
        }
        if let Some(linear) = &mut self.linear {
            pending::set_helpers(linear, helpers);
        }
    }

    /// The rows that it has been given.
    #[inline]
    pub fn rows(&self) -> u64 {
        self.lag.rows
    }

    /// Whether it has the linear models, which alone read tokens.
    pub fn reads_tokens(&self) -> bool {
        self.linear.is_some()
    }

    /// The size of its errors.
    #[inline]
    pub fn typical_error(&self) -> f64 {
        self.mixer.typical_error()
    }

    /// A scale on which the targets are even.
    #[inline]
    pub fn warp(&self) -> Warp {
        self.timed.as_ref().map(NumberTrees::warp).unwrap_or_default()
    }

    /// Gives a row's number, and appends the `memo` that [`learn`](Self::learn) wants back.
    #[inline]
    pub fn predict(&self, row: Row<'_>, memo: &mut Vec<f64>, scratch: &mut Prediction) -> f64 {
        let opinions = self.assess(row, scratch);
        opinions.write(memo);
        let (start, hints) = opinions.start(self.mixer.loss());
        (start + self.mixer.correction(&hints)).clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE)
    }

    #[inline]
    fn assess(&self, row: Row<'_>, scratch: &mut Prediction) -> Opinions {
        let factor = self.targets.factor();
        let deviation = if factor > 0.0 { factor.recip() } else { 0.0 };
        let number_of = |score: f64| {
            let warped = self.targets.mean() + score * deviation;
            self.warp().undo(warped).clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE)
        };
        let scores = self
            .linear
            .as_ref()
            .map_or([0.0; 2], |linear| linear.read(|linear| linear.scores_of_number(row)));
        let [adaptive, cautious] = scores.map(number_of);
        let [timed, timeless] = scratch.with_scratch(|x, scratch| {
            x.extend_from_slice(row.features.x);
            x.extend([adaptive, self.rows() as f64]);
            [&self.timed, &self.timeless].map(|trees| {
                trees.as_ref().and_then(|trees| trees.predict(x, scratch)).unwrap_or(adaptive)
            })
        });
        Opinions { timed, timeless, adaptive, cautious, usual: number_of(0.0) }
    }

    /// Takes a row's target and weight, with the memo of its answer `delay` rows ago. Without that memo, the
    /// parts are asked now.
    #[inline]
    pub fn learn(
        &mut self,
        row: Row<'_>,
        (target, weight): (f64, f64),
        (memo, delay): (&[f64], u64),
    ) {
        let mut scratch = std::mem::take(&mut self.scratch);
        let mut held_row = std::mem::take(&mut self.lag.spare);
        held_row.memo.clear();
        let opinions = Opinions::read(memo).unwrap_or_else(|| self.assess(row, &mut scratch));
        opinions.write(&mut held_row.memo);
        held_row.refill(row.features, target, weight);
        self.lag.push(held_row, delay);
        while let Some(held_row) = self.lag.take_due() {
            scratch.with_scratch(|x, _| self.teach_parts(row, &held_row, x));
            self.lag.spare = held_row;
        }
        self.scratch = scratch;
    }

    /// `latest` is any row of the stream, for its statistics.
    #[inline]
    fn teach_parts(&mut self, latest: Row<'_>, held_row: &HeldRow, x: &mut Vec<f64>) {
        let Some(opinions) = Opinions::read(&held_row.memo) else { return };
        let HeldRow { target, weight, .. } = *held_row;
        if self.rows() > FEWEST_ROWS_TO_STACK {
            let (start, hints) = opinions.start(self.mixer.loss());
            self.mixer.learn(&hints, target - start, weight);
        }
        x.clone_from(&held_row.x);
        x.extend([opinions.adaptive, self.lag.rows_taken() as f64]);
        for trees in [&mut self.timed, &mut self.timeless] {
            trees.take_if(|trees| trees.learn(x, target, weight).is_err());
        }
        let number = self.standardise(target, opinions.adaptive);
        if let Some(linear) = &mut self.linear {
            let row = latest.with(Features::new(&held_row.x, &held_row.tokens));
            linear.put_off(|pending| {
                pending.add(row, (Label::Number(number), weight), [0.0].into_iter())
            });
        }
    }

    /// Counts a target that the adaptive model had `foreseen` so, and puts it as the linear models take it.
    #[inline]
    fn standardise(&mut self, target: f64, foreseen: f64) -> Number {
        let [target, foreseen] = [target, foreseen].map(|number| self.warp().apply(number));
        self.targets.add(target, TARGET_MEMORY);
        let factor = self.targets.factor();
        let error = ((target - foreseen) * factor).abs().min(10.0 * self.linear_errors.mean());
        self.linear_errors.add_within(error.clamp(0.01, 100.0), ERROR_MEMORY);
        Number {
            standard: ((target - self.targets.mean()) * factor).clamp(-100.0, 100.0),
            noise: NOISE * self.linear_errors.mean() * self.linear_errors.mean(),
            reach: if self.mixer.loss() == NumberLoss::Squared { 10.0 } else { 1.0 },
        }
    }

    /// The weight of the linear models and of the timeless trees, and the state of the timed ones.
    pub fn gauges(&self) -> Vec<Gauge> {
        let [timeless, adaptive, cautious, _] = self.mixer.weights().try_into().unwrap_or([0.0; 4]);
        let mut gauges = Vec::new();
        if self.linear.is_some() {
            gauges.push(Gauge::new("steady_linear_weight", adaptive + cautious));
        }
        if let Some(trees) = &self.timed {
            let share = first_timeless_share(self.mixer.loss()) + timeless;
            gauges.push(Gauge::new("steady_timeless_share", share));
            gauges.extend(trees.gauges());
        }
        gauges
    }

    /// The bytes held on the heap.
    pub fn heap_bytes(&self) -> usize {
        self.linear.as_ref().map_or(0, pending::heap_bytes)
            + self.timed.iter().chain(&self.timeless).map(NumberTrees::heap_bytes).sum::<usize>()
            + self.mixer.heap_bytes()
            + self.lag.heap_bytes()
            + self.scratch.heap_bytes()
    }

    /// Whether it was made for rows of this shape.
    pub fn fits(&self, shape: &Shape) -> bool {
        self.timed.iter().chain(&self.timeless).all(|trees| trees.width() == shape.width() + 2)
            && self.lag.held.iter().all(|held_row| shape.check(&held_row.x).is_ok())
    }

    fn restore(&mut self) -> Result<()> {
        let is_whole =
            |held_row: &HeldRow| held_row.is_sound() && held_row.target.abs() <= MAX_MAGNITUDE;
        let is_sound = self.targets.is_sound()
            && self.linear_errors.mean() > 0.0
            && self.mixer.hints() == HINTS
            && self.linear.iter().all(|linear| linear.read(|linear| linear.fit(1)))
            && self.lag.held.iter().all(is_whole);
        check_state(is_sound, "the parts of the steady answer do not fit together")
    }
}
