//! The parts as one model.

use backlog::{Deferred, Helpers};
use boost::{BackgroundBooster, BoostSettings, Booster, LogLoss};
use stream::{Context, Features, Gauge, Prediction, Result, Shape, check_state};

use crate::belief::Label;
use crate::consulting::{consult, for_each_input};
use crate::inputs::Inputs;
use crate::lag::{HeldRow, Lag};
use crate::linear_models::LinearModels;
use crate::link;
use crate::memo::{self, MOST_VALUE, Memo, PARTS};
use crate::pending;
use crate::prior::Prior;
use crate::sampling::Sampling;
use crate::stacker::Stacker;
use crate::terms::Row;

/// However large the budget, the linear models take no more than this.
pub(crate) const MOST_LINEAR_BYTES: usize = 16 << 20;
/// New inputs for the trees are sought in each of so many first rows, and then in one of so many.
const SEARCH_PERIOD: u64 = 64;
/// The parts' scores say nothing before so many rows.
pub(crate) const FEWEST_ROWS_TO_STACK: u64 = 30;

/// Which parts a steady answer has beside what the labels alone tell.
#[derive(Clone, Copy, Debug)]
pub struct Parts {
    /// The boosted trees.
    pub trees: bool,
    /// The linear model and the counts, which alone read tokens.
    pub linear: bool,
}

impl Parts {
    /// Both.
    pub const ALL: Self = Self { trees: true, linear: true };
}

stream::stored! {
    /// The steady answer. It never refuses a row: within a small budget it keeps fewer terms and rows, and
    /// at last goes without its trees.
    #[derive(Clone, Debug)]
    #[serde(deny_unknown_fields)]
    pub struct Steady {
        prior: Prior,
        linear: Option<Deferred<LinearModels>>,
        inputs: Inputs,
        booster: Option<BackgroundBooster<LogLoss>>,
        stacker: Stacker,
        lag: Lag,
    }
    transient {
        scratch: Prediction,
    }
}

impl Steady {
    /// One that has learned nothing, for the context's features, seed and budget.
    pub fn new(parts: Parts, context: &Context) -> Self {
        // Beside linear models this strong, fewer trees do as well as the usual number.
        let settings = BoostSettings::default().growth(128).trees(128).rate(0.25).split_rows(64);
        let eighth = context.budget() / 8;
        let booster =
            Booster::new(&settings, LogLoss::default(), &context.clone().with_budget(4 * eighth));
        Self {
            prior: Prior::default(),
            linear: parts
                .linear
                .then(|| LinearModels::within(MOST_LINEAR_BYTES.min(2 * eighth)).into()),
            inputs: Inputs::default(),
            booster: booster.ok().filter(|_| parts.trees).map(Into::into),
            stacker: Stacker::new(),
            lag: Lag::within(eighth),
            scratch: Prediction::new(),
        }
    }

    /// Lets the parts learn a run of late labels on these threads, while the caller goes on. The rows that
    /// wait for them take up to a fifth beyond its budget.
    pub fn set_helpers(&mut self, helpers: &Helpers) {
        if let Some(booster) = &mut self.booster {
            booster.set_helpers(helpers);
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

    /// Writes a probability for each class so far, and the `memo` that [`learn`](Self::learn) wants back.
    #[inline]
    pub fn predict(
        &self,
        row: Row<'_>,
        probabilities: &mut [f64],
        memo: &mut Vec<f64>,
        scratch: &mut Prediction,
    ) {
        self.assess(row, memo, scratch);
        let (prior, parts) = memo[1..].split_at(self.prior.outputs());
        scratch.with_scratch(|scores, _| {
            scores.extend_from_slice(prior);
            self.stacker.add(parts, scores);
            link::write_probabilities(scores, probabilities);
        });
    }

    /// Writes a row's memo.
    #[inline]
    fn assess(&self, row: Row<'_>, memo: &mut Vec<f64>, scratch: &mut Prediction) {
        let outputs = self.prior.outputs();
        let [prior, parts, inputs] = memo::begin(memo, outputs, self.inputs.len());
        let (trees, rest) = parts.split_at_mut(outputs);
        let (linear_and_odds, bias) = rest.split_at_mut((PARTS - 2) * outputs);
        if let Some(linear) = &self.linear {
            prior.iter_mut().zip(self.prior.shares()).for_each(|(place, share)| *place = share);
            let mut give = |input, value: f64| {
                if let Some(place) = self.inputs.place(input) {
                    inputs[place] = value.clamp(-MOST_VALUE, MOST_VALUE);
                }
            };
            linear.read(|linear| consult(linear, row, prior, linear_and_odds, &mut give));
        }
        prior.iter_mut().zip(self.prior.scores()).for_each(|(place, score)| *place = score);
        if let Some(booster) = &self.booster {
            scratch.with_scratch(|x, scratch| {
                x.extend_from_slice(row.features.x);
                x.extend_from_slice(inputs);
                booster.score(x, trees, scratch);
            });
            trees.iter_mut().zip(&*prior).for_each(|(score, prior)| *score -= prior);
        }
        // Several classes share one weight, so their bias can only stretch the prior.
        for (bias, prior) in bias.iter_mut().zip(&*prior) {
            *bias = if outputs == 1 { 1.0 } else { 0.3 * prior };
        }
        parts.iter_mut().for_each(|score| *score = score.clamp(-MOST_VALUE, MOST_VALUE));
    }

    /// Takes a row's class and weight, with the memo of its answer `delay` rows ago. Without that memo, the
    /// parts are asked now.
    #[inline]
    pub fn learn(
        &mut self,
        row: Row<'_>,
        (class, weight): (usize, f64),
        (memo, delay): (&[f64], u64),
    ) {
        let mut scratch = std::mem::take(&mut self.scratch);
        let mut held_row = std::mem::take(&mut self.lag.spare);
        if self.rows() < SEARCH_PERIOD || self.rows().is_multiple_of(SEARCH_PERIOD) {
            self.add_inputs(row);
        }
        if self.read(memo).is_some() {
            memo.clone_into(&mut held_row.memo);
        } else {
            self.assess(row, &mut held_row.memo, &mut scratch);
        }
        held_row.refill(row.features, class as f64, weight);
        self.expect_classes(class + 1);
        self.lag.push(held_row, delay);
        while let Some(held_row) = self.lag.take_due() {
            scratch.with_scratch(|values, _| self.teach_parts(row, &held_row, values));
            self.lag.spare = held_row;
        }
        self.scratch = scratch;
    }

    #[inline]
    fn read<'a>(&self, memo: &'a [f64]) -> Option<Memo<'a>> {
        Memo::read(memo, self.prior.outputs(), self.inputs.len())
    }

    /// Gives the trees any inputs of this row that they lack, as far as there is room.
    fn add_inputs(&mut self, row: Row<'_>) {
        let Self { booster: Some(booster), linear: Some(_), inputs, prior, .. } = self else {
            return;
        };
        for_each_input(row, prior.outputs(), |input| {
            let width = row.features.x.len() + inputs.len() + 1;
            let is_new = !inputs.is_full() && inputs.place(input).is_none();
            if is_new && booster.expect(width, 0.0).is_ok() {
                inputs.add(input);
            }
        });
    }

    /// Makes room for so many classes.
    #[inline]
    pub fn expect_classes(&mut self, classes: usize) {
        if classes <= self.prior.classes() {
            return;
        }
        self.prior.widen(classes);
        if let Some(linear) = self.linear.as_mut().filter(|_| classes > 2) {
            linear.change(|linear| linear.widen(classes));
        }
        self.booster.take_if(|booster| booster.expect(0, (classes - 1) as f64).is_err());
    }

    /// `latest` is any row of the stream, for its statistics.
    #[inline]
    fn teach_parts(&mut self, latest: Row<'_>, held_row: &HeldRow, values: &mut Vec<f64>) {
        let Some(Memo { prior, parts, inputs }) = self.read(&held_row.memo) else { return };
        let class = held_row.target as usize;
        let weight = held_row.weight;
        let mut error = 1.0;
        if class < prior.len().max(2) && self.rows() > FEWEST_ROWS_TO_STACK {
            prior.clone_into(values);
            error = self.stacker.learn(parts, values, (class, weight));
        }
        let number = self.lag.rows_taken();
        if let Some(rows) = Sampling::FOR_TREES.draw(number, error) {
            values.clone_from(&held_row.x);
            values.extend_from_slice(inputs);
            self.booster.take_if(|booster| {
                booster.learn_drawn(values, class as f64, weight, rows).is_err()
            });
        }
        if let Some(linear) = &mut self.linear
            && let Some(rows) = Sampling::FOR_LINEAR_MODELS.draw(number, error)
        {
            let row = latest.with(Features::new(&held_row.x, &held_row.tokens));
            let label = (Label::Class(class), rows * weight);
            linear.put_off(|pending| pending.add(row, label, self.prior.scores()));
        }
        self.prior.learn(class, weight);
    }

    /// The weight of each part, and the state of the trees.
    pub fn gauges(&self) -> Vec<Gauge> {
        let [trees, adaptive, cautious, words, _] = self.stacker.weights;
        let mut gauges = Vec::new();
        if self.linear.is_some() {
            gauges.extend([
                Gauge::new("steady_linear_weight", adaptive + cautious),
                Gauge::new("steady_words_weight", words),
            ]);
        }
        if let Some(booster) = &self.booster {
            gauges.push(Gauge::new("steady_trees_weight", trees));
            gauges.extend(booster.gauges());
        }
        gauges
    }

    /// The bytes held on the heap.
    pub fn heap_bytes(&self) -> usize {
        self.prior.heap_bytes()
            + self.linear.as_ref().map_or(0, pending::heap_bytes)
            + self.inputs.heap_bytes()
            + self.booster.as_ref().map_or(0, BackgroundBooster::heap_bytes)
            + self.lag.heap_bytes()
            + self.scratch.heap_bytes()
    }

    /// Whether it was made for rows of this shape, and has been given so many classes.
    pub fn fits(&self, shape: &Shape, classes: usize) -> bool {
        let width = shape.width() + self.inputs.len();
        self.prior.classes() == classes
            && self.booster.iter().all(|booster| booster.width() == width.max(1))
            && self.lag.held.iter().all(|held_row| shape.check(&held_row.x).is_ok())
    }

    fn restore(&mut self) -> Result<()> {
        let outputs = self.prior.outputs();
        let is_whole = |held_row: &HeldRow| {
            (0.0..self.prior.classes() as f64).contains(&held_row.target)
                && held_row.is_sound()
                && self.read(&held_row.memo).is_some()
        };
        let is_sound = self.prior.is_sound()
            && self.stacker.is_sound()
            && self.linear.iter().all(|linear| linear.read(|linear| linear.fit(outputs)))
            && self.booster.iter().all(|booster| booster.outputs() == outputs)
            && self.lag.held.iter().all(is_whole);
        check_state(is_sound, "the parts of the steady answer do not fit together")
    }
}
