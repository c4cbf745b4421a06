//! Online bagging with drift detection.

mod classifier;
mod member;
mod poisson;
mod regressor;
mod settings;
mod voting;

use drift::{Adwin, Detector};
use serde::{Deserialize, Serialize};
use stream::{
    BuildLearner, Context, Gauge, Learner, Prediction, Prior, Result, Rows, Settings, check_state,
    check_weight, heap_bytes,
};
use workers::Workers;

use crate::member_factory::{MemberFactory, PriorOf, TargetOf};
use member::{Member, Recipe};
use poisson::Poisson;
pub use settings::{BaggingBlueprint, BaggingSettings, Replace};
pub use voting::{Voter, Voting};

/// Votes that a member holds for a block of rows; it bounds the block.
const VOTES_HELD: usize = 1024;
/// Rows between replacements of the worst member, which is how often ADWIN tests by default.
const REVIEW_PERIOD: u64 = 32;
/// Fewer rows than this are not worth waking threads for.
const WORTH_THREADS: usize = 16;

stream::stored! {
    /// Members made from a `B`, each of which learns every row a random number of times and is
    /// watched by a `D`. Classifiers learn a block of rows on as many threads as are allowed.
    #[derive(Clone, Debug)]
    pub struct Bagging<B: BuildLearner, D: Detector = Adwin> {
        recipe: Recipe<B, D>,
        #[serde(bound(serialize = "B::Learner: Serialize", deserialize = "B::Learner: Deserialize<'de>"))]
        members: Vec<Member<B::Learner, D>>,
        #[serde(bound = "")]
        counts: PriorOf<B>,
        rows: u64,
    }
    transient {
        workers: Workers,
    }
}

impl<B: BuildLearner, D: Detector> Bagging<B, D> {
    fn restore(&mut self) -> Result<()> {
        self.recipe.settings.validate()?;
        self.recipe.repeats = Poisson::new(self.recipe.settings.lambda);
        check_state(self.members.len() == self.recipe.settings.trees, "members are miscounted")?;
        let mut by_labels = Prediction::new();
        self.counts.write_answer(&mut by_labels);
        let shape = self.recipe.factory.shape();
        let classes = by_labels.probabilities().len();
        self.members.iter().try_for_each(|member| member.check::<B::Task>(shape, classes))
    }
}

impl<B, D> Bagging<B, D>
where
    B: BuildLearner<Task: Voting, Learner: Voter<<B as BuildLearner>::Task>> + Send + Sync,
    D: Detector + Clone,
{
    fn new(blueprint: BaggingBlueprint<B, D>, context: &Context) -> Result<Self> {
        let BaggingBlueprint { settings, base, detector, warning } = blueprint;
        settings.validate()?;
        // A member with a successor takes two places, which share all but their detectors.
        let learners = 1 + usize::from(warning.is_some());
        let shared = size_of::<Member<B::Learner, D>>()
            + (VOTES_HELD + 3 * context.shape().width()) * size_of::<f64>();
        let places = settings.trees * learners;
        let overhead = detector.memory_limit(1) + shared.div_ceil(learners);
        let repeats = Poisson::new(settings.lambda);
        let own = size_of::<Bagging<B, D>>() + repeats.heap_bytes();
        let factory = MemberFactory::new(base, context, places, [own, overhead])?;
        let recipe = Recipe { settings, factory, detector, warning, repeats };
        let mut members = Vec::with_capacity(recipe.settings.trees);
        for number in 0..recipe.settings.trees {
            members.push(Member::new(&recipe, context.part(number as u64).rng())?);
        }
        Ok(Self {
            recipe,
            members,
            counts: Default::default(),
            rows: 0,
            workers: Workers::new(context.threads()),
        })
    }

    /// Lets each member predict and learn checked rows, of which only the last may have a new class.
    fn teach(&mut self, rows: Rows<'_>, labels: &[TargetOf<B>], weight: f64) -> Result<()> {
        let Self { recipe, members, counts, workers, .. } = self;
        let alone = Workers::default();
        let workers = if rows.len() < WORTH_THREADS { &alone } else { workers };
        workers.try_for_each(members, |member| {
            member.teach::<B::Task, B>(recipe, rows.with_labels(labels)?, weight, counts)
        })
    }

    /// Writes the answer for one of the rows just taught, and counts that row.
    #[inline]
    fn close(
        &mut self,
        row: usize,
        (target, weight): (TargetOf<B>, f64),
        out: Option<&mut Prediction>,
    ) -> Result<()> {
        if let Some(out) = out {
            out.with_scratch(|votes, out| {
                votes.resize(B::Task::places(&self.counts), 0.0);
                self.members.iter().for_each(|member| member.add_vote(row, votes));
                B::Task::conclude(votes, &self.counts, out);
            });
        }
        self.counts.add_label(target, weight);
        self.rows = self.rows.wrapping_add(1);
        if self.rows.is_multiple_of(REVIEW_PERIOD) && self.members.iter().any(Member::is_alarmed) {
            self.members.iter_mut().for_each(Member::calm);
            let worst = self
                .members
                .iter_mut()
                .reduce(|worst, next| if next.error() > worst.error() { next } else { worst });
            worst.map_or(Ok(()), |worst| worst.renew(&self.recipe))?;
        }
        Ok(())
    }

    #[inline]
    fn step(
        &mut self,
        x: &[f64],
        target: TargetOf<B>,
        weight: f64,
        out: Option<&mut Prediction>,
    ) -> Result<()> {
        self.recipe.factory.check_row(x, target, &self.counts).and(check_weight(weight))?;
        if weight == 0.0 {
            return out.map_or(Ok(()), |out| self.vote(x, out, |_| {}));
        }
        self.teach(Rows::one(x), &[target], weight)?;
        self.close(0, (target, weight), out)
    }

    /// It lets `note` see each member's answer.
    fn vote(
        &self,
        x: &[f64],
        out: &mut Prediction,
        mut note: impl FnMut(&Prediction),
    ) -> Result<()> {
        self.recipe.factory.shape().check(x)?;
        out.with_scratch(|votes, out| {
            votes.resize(B::Task::places(&self.counts), 0.0);
            for member in &self.members {
                member.vote::<B::Task>(&self.recipe.settings, x, votes, out)?;
                note(out);
            }
            B::Task::conclude(votes, &self.counts, out);
            Ok(())
        })
    }

    fn members_take_weights(&self) -> bool {
        self.members.iter().take(1).all(|member| member.model().weighs_rows())
    }

    fn total_bytes(&self) -> usize {
        size_of::<Self>()
            + self.recipe.factory.heap_bytes()
            + self.recipe.repeats.heap_bytes()
            + self.counts.bytes_on_heap()
            + heap_bytes(&self.members)
            + self.members.iter().map(Member::heap_bytes::<B::Task>).sum::<usize>()
    }

    fn sums_of_gauges(&self) -> Vec<Gauge> {
        let gauges = self.members.iter().flat_map(|member| member.model().read_gauges());
        let nodes = gauges.filter(|gauge| gauge.name == "nodes");
        vec![
            Gauge::new("members", self.members.len() as f64),
            Gauge::new("nodes", nodes.fold(0.0, |sum, gauge| sum + gauge.value)),
            Gauge::new("drifts", self.members.iter().map(Member::renewals).sum()),
        ]
    }
}
