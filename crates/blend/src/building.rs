//! Sharing a budget among the parts.

use knn::Recent;
use prep::ScaleSettings;
use steady::{Parts, Residuals, Steady};
use stream::settings::check_range;
use stream::{
    Build, BuildTransformer, ClassCounts, Classifier, Context, Error, Prediction, Result, Settings,
    Transformer, check_budget,
};
use workers::Workers;

use crate::auto::LATER_BANDS;
use crate::experts::Experts;
use crate::forests::Forests;
use crate::history::History;
use crate::linear_experts::LinearExperts;
use crate::neighbours::Neighbours;
use crate::ridge_experts::RidgeExperts;
use crate::sleep::Sleep;
use crate::{Auto, AutoBlueprint, AutoSettings, Mixer};

/// The shares of the budget: for each forest, the neighbours, what grows with the classes, each extra expert, and
/// the steady answer with its recent errors.
const FOREST_SHARES: usize = 6;
const NEIGHBOUR_SHARES: usize = 3;
const GROWING_SHARES: usize = 11;
const EXTRA_EXPERT_SHARES: usize = 10;
const STEADY_SHARES: usize = 16;
/// However large the budget, a tree gets no more than this, so that memory levels off early.
const TREE_BYTES: usize = 3 << 20;
/// Under a small budget the forests have fewer trees, so that each has room for many classes.
const LEAST_TREE_BYTES: usize = 128 << 10;
const MOST_RESIDUAL_BYTES: usize = 4 << 20;
/// Categories of a feature that get their own linear weights, if the budget has room.
const MOST_SLOTS: u32 = 1024;
const FEWEST_ROWS: usize = 16;
/// What the mixers take, with the built-in experts.
pub(crate) const MIXER_BYTES: usize = 20 << 10;

/// The steady answer, and the model of its recent errors, within the context's budget.
pub(crate) fn steady_parts(
    parts: Parts,
    context: &Context,
    classes: usize,
) -> (Steady, Option<Residuals>) {
    let residual_bytes = MOST_RESIDUAL_BYTES.min(context.budget() / 8);
    let mut steady =
        Steady::new(parts, &context.clone().with_budget(context.budget() - residual_bytes));
    steady.expect_classes(classes);
    (steady, parts.linear.then(|| Residuals::new(classes, residual_bytes)))
}

impl<B: Build> Build for AutoBlueprint<B> {
    type Model = Auto<B::Model>;

    fn build(&self, context: &Context) -> Result<Self::Model> {
        let AutoSettings { history, trees, linear, window, .. } = self.settings;
        self.settings.validate()?;
        let shape = context.shape();
        let budget = context.budget();
        let scale = ScaleSettings::default().memory(Some(5000)).clamp(Some(10.0)).build(context)?;
        let is_steady = trees > 0 || linear;
        let shares = GROWING_SHARES
            + 2 * FOREST_SHARES * usize::from(trees > 0)
            + NEIGHBOUR_SHARES * usize::from(window > 0)
            + EXTRA_EXPERT_SHARES * self.experts.len()
            + STEADY_SHARES * usize::from(is_steady);
        let own = size_of::<Self::Model>()
            + shape.heap_bytes()
            + scale.memory_bytes()
            + MIXER_BYTES
            + Forests::AHEAD_BYTES;
        let share = budget.saturating_sub(own) / shares;
        let of_whole = |its_shares: usize| {
            move |error| match error {
                Error::OverBudget { needed, .. } => Error::OverBudget {
                    needed: needed.div_ceil(its_shares).saturating_mul(shares).saturating_add(own),
                    budget,
                },
                other => other,
            }
        };
        let sized = |number, bytes| context.part(number).with_budget(bytes).with_threads(1);

        let halvings = |most: usize| std::iter::successors(Some(most), |size| Some(size / 2));
        let rows = halvings(window)
            .find(|&rows| {
                rows <= FEWEST_ROWS || Recent::bytes_for(shape, rows) <= NEIGHBOUR_SHARES * share
            })
            .unwrap_or(window);
        if window > 0 {
            check_budget(Recent::bytes_for(shape, rows), NEIGHBOUR_SHARES * share)
                .map_err(of_whole(NEIGHBOUR_SHARES))?;
        }
        // There must be room left for many more classes than two.
        let slots = halvings(MOST_SLOTS as usize).find(|&slots| {
            slots <= 16
                || LinearExperts::bytes_for(shape, slots as u32, 64) <= (GROWING_SHARES - 2) * share
        });
        let forest_bytes =
            (FOREST_SHARES * share).min(trees * TREE_BYTES.max(1000 * shape.width()));
        let forests = || {
            let trees = (forest_bytes / LEAST_TREE_BYTES).clamp(1, trees);
            Forests::new(&sized(0, forest_bytes), trees).map_err(of_whole(FOREST_SHARES))
        };
        let build_expert = |(expert, number): (&B, u64)| {
            expert
                .build(&sized(number, EXTRA_EXPERT_SHARES * share))
                .map_err(of_whole(EXTRA_EXPERT_SHARES))
        };
        let steady_context = sized(u64::MAX, STEADY_SHARES * share);
        let parts = Parts { trees: trees > 0, linear };
        let (steady, residuals) =
            is_steady.then(|| steady_parts(parts, &steady_context, 0)).unzip();
        let groups = Experts {
            forests: (trees > 0).then(forests).transpose()?,
            linear: linear
                .then(|| LinearExperts::new(shape, slots.unwrap_or(16) as u32))
                .transpose()?,
            ridge: RidgeExperts::new(shape)?.filter(|_| linear),
            neighbours: (window > 0).then(|| Neighbours::new(shape, rows)).transpose()?,
            history: history.then(History::default),
            extra_experts: self.experts.iter().zip(1..).map(build_expert).collect::<Result<_>>()?,
            residuals: residuals.flatten(),
        };
        let experts = groups.experts();
        check_range("experts", experts, 1..)?;
        let room = GROWING_SHARES * share;
        check_budget(groups.growing_bytes(shape, 2), room).map_err(of_whole(GROWING_SHARES))?;
        let mixer = if is_steady { Mixer::anchored(experts + 1) } else { Mixer::new(experts) };
        let mut auto = Auto {
            shape: shape.clone(),
            scale,
            groups,
            later_mixers: vec![mixer.clone(); if is_steady { LATER_BANDS } else { 0 }],
            mixer,
            steady,
            head_start: 0,
            last_delay: 0,
            sleep: Sleep::default(),
            counts: ClassCounts::default(),
            room,
            budget,
            scratch: Prediction::new(),
            workers: Workers::default(),
        };
        auto.set_threads(context.threads());
        Ok(auto)
    }
}
