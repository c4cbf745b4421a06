//! A model that follows the features of its stream.
//!
//! A learner's features are fixed when it is built, but a column may appear, or show its kind, at any
//! row. So the first rows are kept, and a model that is built anew learns them again. Later than that a
//! new model would know less, so it takes over only if it proves clearly better on the latest rows.

use columns::{BUDGET_PARTS, Layout, WantedFeature};
use serde::{Deserialize, Serialize};
use stream::{
    BuildLearner, Context, Error, Example, Features, Gauge, Learner, Prediction, Predictions,
    Result, Rows, Shape, Task, TokenRows, answer_then_teach_singly, check_state, check_weight,
};

use crate::kept_rows::KeptRows;
use crate::selection::Selection;
use crate::weight_unit::WeightUnit;

type Target<B> = <<B as BuildLearner>::Task as Task>::Target;

stream::stored! {
    /// It takes the rows of a layout, however wide they have grown, and gives its learner those features
    /// that it was built for.
    #[derive(Clone, Debug)]
    #[serde(deny_unknown_fields)]
    pub(crate) struct Refitting<B: BuildLearner> {
        pub(crate) spec: B,
        pub(crate) seed: u64,
        pub(crate) budget: usize,
        /// Whether the layout needs its share of the budget.
        shares_budget: bool,
        #[serde(bound(serialize = "B::Learner: Serialize", deserialize = "B::Learner: Deserialize<'de>"))]
        pub(crate) learner: B::Learner,
        pub(crate) features: Selection,
        wanted: Selection,
        /// The learners before this one. A memo ends in it, since it means nothing to another learner.
        generation: u32,
        #[serde(bound = "", rename = "lessons")]
        kept: KeptRows<B::Task>,
        #[serde(default)]
        weight_unit: WeightUnit,
    }
    transient {
        threads: usize,
        lacks_features: bool,
        scratch: Vec<f64>,
        answer: Prediction,
    }
}

/// A context whose model leaves the layout its share of the budget, if it needs one.
pub(crate) fn context_for(shape: Shape, budget: usize, is_shared: bool) -> Context {
    let budget = if is_shared { budget - budget / BUDGET_PARTS } else { budget };
    Context::numeric(0).with_shape(shape).with_budget(budget)
}

/// A refusal by a model, or by a part of it, in terms of the whole budget.
pub(crate) fn of_whole_budget(error: Error, budget: usize, is_shared: bool) -> Error {
    let Error::OverBudget { needed, budget: of_part } = error else { return error };
    let of_layout = if is_shared { budget / BUDGET_PARTS } else { 0 };
    let by_model = needed.saturating_add((budget - of_layout).saturating_sub(of_part));
    let by_layout = if is_shared { by_model / (BUDGET_PARTS - 1) + 1 } else { 0 };
    Error::OverBudget { needed: by_model.saturating_add(by_layout), budget }
}

/// A refusal may state the need of one part alone, and `check_room` finds the whole.
fn build<B: BuildLearner>(spec: &B, context: &Context) -> Result<B::Learner> {
    let whole = |error| spec.check_room(context, Default::default()).err().unwrap_or(error);
    spec.build_learner(context).map_err(whole)
}

impl<B: BuildLearner> Refitting<B> {
    /// One with no features yet, whose learner only shows what kind it is. Fails on a bad setting.
    pub(crate) fn new(spec: B, context: &Context) -> Result<Self> {
        let features = Selection::default();
        let roomy = context.budget().max(Context::DEFAULT_BUDGET);
        let learner =
            build(&spec, &context.clone().with_shape(features.shape()).with_budget(roomy))?;
        Ok(Self {
            spec,
            seed: context.seed(),
            budget: context.budget(),
            shares_budget: false,
            learner,
            wanted: features.clone(),
            features,
            generation: 0,
            kept: KeptRows::new(),
            weight_unit: WeightUnit::default(),
            threads: context.threads(),
            lacks_features: false,
            scratch: Vec::new(),
            answer: Prediction::new(),
        })
    }

    /// Hears which features it should have. Fails if it has had none so far, and these do not fit.
    pub(crate) fn want(&mut self, wanted: Vec<WantedFeature>, shares_budget: bool) -> Result<()> {
        let wanted = Selection(wanted);
        if self.wanted.lacks_any_of(&wanted) {
            self.kept.wait(u64::MAX);
        }
        self.wanted = wanted;
        self.shares_budget = shares_budget;
        self.lacks_features = self.features.lacks_any_of(&self.wanted);
        let is_untaught = self.kept.are_all_it_learned() && self.kept.rows.is_empty();
        if !is_untaught && !self.awaits_first_features() {
            return Ok(());
        }
        match self.replay() {
            Ok((learner, _)) => self.adopt(learner),
            Err(error) if self.awaits_first_features() => return Err(error),
            Err(_) => {}
        }
        Ok(())
    }

    /// Fails if it has had no features so far, and those of this layout would not fit.
    pub(crate) fn check_first_features(&self, layout: &Layout) -> Result<()> {
        if !self.has_had_no_features() {
            return Ok(());
        }
        self.build_for(&Selection(layout.wanted()), layout.needs_room()).map(drop)
    }

    #[inline]
    pub(crate) fn has_had_no_features(&self) -> bool {
        self.features.0.is_empty() && self.kept.are_all_it_learned()
    }

    /// Whether its layout has features, and it has none.
    #[inline]
    pub(crate) fn awaits_first_features(&self) -> bool {
        self.lacks_features && self.has_had_no_features()
    }

    /// Stops keeping the first rows, if the learner has the features that it should.
    pub(crate) fn settle(&mut self) {
        if self.kept.are_all_it_learned() && self.features == self.wanted {
            self.kept.establish();
        }
    }

    /// The learner, to be taught in a way that could not be repeated for a new one.
    pub(crate) fn established_learner(&mut self) -> &mut B::Learner {
        self.kept.establish();
        &mut self.learner
    }

    fn build_for(&self, features: &Selection, shares_budget: bool) -> Result<B::Learner> {
        let context = context_for(features.shape(), self.budget, shares_budget);
        let context = context.with_seed(self.seed).with_threads(self.threads);
        build(&self.spec, &context)
            .map_err(|error| of_whole_budget(error, self.budget, shares_budget))
    }

    /// A new learner for the wanted features that has learned the kept rows, and its loss on each.
    fn replay(&self) -> Result<(B::Learner, Vec<f64>)> {
        let mut learner = self.build_for(&self.wanted, self.shares_budget)?;
        let mut scratch = Vec::new();
        let mut answer = Prediction::new();
        let mut losses = Vec::new();
        for row in &self.kept.rows {
            let features =
                Features::new(self.wanted.of_early_row(&row.x, &mut scratch), &row.tokens);
            if !self.kept.are_all_it_learned() {
                learner.answer(features, &mut answer)?;
                losses.push(B::Task::loss(answer.probabilities(), row.target));
            }
            learner.teach(Example::new(features, row.target, None).weighted(row.weight))?;
        }
        Ok((learner, losses))
    }

    fn adopt(&mut self, learner: B::Learner) {
        self.learner = learner;
        self.features.clone_from(&self.wanted);
        self.lacks_features = false;
        self.generation = self.generation.wrapping_add(1);
    }

    /// Keeps one of the first rows. A learner that cannot be built, as for lack of memory, leaves the old.
    fn keep_early(&mut self, example: Example<'_, B::Task>) {
        self.kept.keep(example, 0.0);
        let is_last_chance = self.kept.are_full(self.budget);
        if self.features != self.wanted
            && (is_last_chance || self.kept.allow_replay())
            && let Ok((learner, _)) = self.replay()
        {
            self.adopt(learner);
        }
        if is_last_chance {
            self.kept.establish();
        }
    }

    fn keep_for_trial(&mut self, example: Example<'_, B::Task>, loss: f64) {
        self.kept.keep(example, loss);
        let is_last_chance = self.kept.are_full(self.budget);
        if (is_last_chance || self.kept.are_due_for_trial())
            && let Ok((learner, losses)) = self.replay()
            && self.kept.are_beaten_by(&losses)
        {
            self.adopt(learner);
            self.kept.establish();
        } else if is_last_chance {
            self.kept.pause();
        }
    }

    /// The rows that can be learned before anything must be done between two of them.
    fn undisturbed_rows(&self) -> u64 {
        match (self.kept.are_all_it_learned(), self.lacks_features) {
            (true, _) if self.features != self.wanted => 0,
            (false, true) => self.kept.pause_left(),
            _ => u64::MAX,
        }
    }

    fn restore(&mut self) -> Result<()> {
        let is_ordered =
            |selection: &Selection| selection.0.is_sorted_by(|a, b| a.position < b.position);
        let is_sound = is_ordered(&self.features) && is_ordered(&self.wanted);
        check_state(is_sound, "the model's features are out of order")?;
        self.lacks_features = self.features.lacks_any_of(&self.wanted);
        self.learner.answer(vec![0.0; self.features.width()][..].into(), &mut Prediction::new())
    }

    pub(crate) fn wait_for_threads(&self) {
        if self.threads > 1 {
            // To be measured, every part must have caught up.
            self.learner.size_in_bytes();
        }
    }

    pub(crate) fn kept_rows(&self) -> usize {
        self.kept.rows.len()
    }

    pub(crate) fn kept_targets(&self) -> impl Iterator<Item = Target<B>> {
        self.kept.rows.iter().map(|row| row.target)
    }

    pub(crate) fn positions(&self) -> impl Iterator<Item = usize> {
        self.features.0.iter().chain(&self.wanted.0).map(|feature| feature.position)
    }
}

impl<B: BuildLearner + Sync> Learner<B::Task> for Refitting<B> {
    #[inline]
    fn answer(&self, features: Features<'_>, out: &mut Prediction) -> Result<()> {
        out.with_scratch(|scratch, out| {
            let x = self.features.of(features.x, scratch);
            self.learner.answer(features.with_x(x), out)
        })?;
        out.sign_memo(self.generation);
        Ok(())
    }

    /// A learner that takes no weights learns each row once, unless its weight is 0.
    fn teach(&mut self, example: Example<'_, B::Task>) -> Result<()> {
        let Example { features, target, weight, late, .. } = example;
        check_weight(weight)?;
        if weight == 0.0 {
            return Ok(());
        }
        let mut unit = self.weight_unit;
        let weight = unit.convert(if self.learner.weighs_rows() { weight } else { 1.0 });
        let example = example.weighted(weight);
        let is_opening = self.kept.are_all_it_learned();
        let is_on_trial = !is_opening && self.undisturbed_rows() == 0;
        let own = features.with_x(self.features.of(features.x, &mut self.scratch));
        if is_on_trial {
            self.learner.answer(own, &mut self.answer)?;
        }
        let late = late.map(|late| late.of_version(self.generation));
        self.learner.teach(Example::new(own, target, late).weighted(weight))?;
        self.weight_unit = unit;
        if is_opening {
            self.keep_early(example);
        } else if is_on_trial {
            self.keep_for_trial(example, B::Task::loss(self.answer.probabilities(), target));
        } else {
            self.kept.wait(1);
        }
        Ok(())
    }

    fn answer_then_teach(
        &mut self,
        rows: Rows<'_>,
        tokens: TokenRows<'_>,
        targets: &[Target<B>],
        out: &mut Predictions,
    ) -> Result<()> {
        if self.undisturbed_rows() < rows.len() as u64 || !self.weight_unit.is_one() {
            return answer_then_teach_singly(self, rows, tokens, targets, out);
        }
        let own = if self.features.is_all_of(rows.width()) {
            rows
        } else {
            self.scratch.clear();
            rows.iter().for_each(|x| self.features.append(x, &mut self.scratch));
            Rows::new(&self.scratch, self.features.width())?
        };
        self.learner.answer_then_teach(own, tokens, targets, out)?;
        self.weight_unit.add_plain(rows.len());
        let mut kept = 0;
        while kept < rows.len() && self.kept.are_all_it_learned() {
            let features = Features::new(rows.row(kept), tokens.row(kept));
            self.keep_early(Example::new(features, targets[kept], None));
            kept += 1;
        }
        self.kept.wait((rows.len() - kept) as u64);
        Ok(())
    }

    fn check_example(&self, x: &[f64], target: Target<B>) -> Result<()> {
        let checked = self.learner.check_example(self.features.of(x, &mut Vec::new()), target);
        checked.map_err(|error| of_whole_budget(error, self.budget, self.shares_budget))
    }

    fn size_in_bytes(&self) -> usize {
        self.learner.size_in_bytes()
    }

    fn read_gauges(&self) -> Vec<Gauge> {
        self.learner.read_gauges()
    }

    fn takes_tokens(&self) -> bool {
        self.learner.takes_tokens()
    }

    fn uses_age(&self) -> bool {
        self.learner.uses_age()
    }

    fn weighs_rows(&self) -> bool {
        self.learner.weighs_rows()
    }

    fn allow_threads(&mut self, threads: usize) {
        self.threads = threads;
        self.learner.allow_threads(threads);
    }

    fn preview_rows(&self) -> Option<usize> {
        self.learner.preview_rows()
    }

    fn preview(&mut self, rows: Rows<'_>) -> Result<()> {
        self.scratch.clear();
        rows.iter().for_each(|x| self.features.append(x, &mut self.scratch));
        self.learner.preview(Rows::new(&self.scratch, self.features.width())?)
    }
}
