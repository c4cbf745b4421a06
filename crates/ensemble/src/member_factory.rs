//! What all ensembles share: making members, checking rows for them, and adding up their votes.

use serde::{Deserialize, Serialize};
use stream::{
    BuildLearner, ClassCounts, Classifier, Context, Error, Learner, Prediction, Prior, Result,
    Shape, Task, check_state,
};

pub(crate) type TargetOf<B> = <<B as BuildLearner>::Task as Task>::Target;
pub(crate) type PriorOf<B> = <<B as BuildLearner>::Task as Task>::Prior;

/// The base learner's settings, and each member's share of the budget.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct MemberFactory<B> {
    base: B,
    context: Context,
    takes_gaps: bool,
}

impl<B: BuildLearner> MemberFactory<B> {
    /// Divides the budget among `places` members, each of which has `overhead` bytes beside its model.
    pub(crate) fn new(
        base: B,
        context: &Context,
        places: usize,
        [own, overhead]: [usize; 2],
    ) -> Result<Self> {
        // Room for the counts of all classes, and for scratch space.
        let own = own.saturating_add(
            2 * context.shape().heap_bytes() + 4 * stream::MAX_CLASSES * size_of::<f64>(),
        );
        let each = (context.budget().saturating_sub(own) / places).saturating_sub(overhead);
        let factory = Self {
            base,
            context: context.clone().with_budget(each).with_threads(1),
            takes_gaps: false,
        };
        match factory.spawn(0) {
            Err(Error::OverBudget { needed, .. }) => {
                let needed =
                    needed.saturating_add(overhead).saturating_mul(places).saturating_add(own);
                Err(Error::OverBudget { needed, budget: context.budget() })
            }
            Ok(member) if member.preview_rows().is_some() => Err(Error::setting(
                "base",
                "a model that need not see rows ahead",
                "a proactive one",
            )),
            built => Ok(Self {
                takes_gaps: built?
                    .check_example(&vec![f64::NAN; context.shape().width()], Default::default())
                    .is_ok(),
                ..factory
            }),
        }
    }

    #[inline]
    pub(crate) fn shape(&self) -> &Shape {
        self.context.shape()
    }

    pub(crate) fn spawn(&self, number: u64) -> Result<B::Learner> {
        self.base.build_learner(&self.context.part(number))
    }

    pub(crate) fn spawn_on(&self, features: &[usize], number: u64) -> Result<B::Learner> {
        self.base
            .build_learner(&self.context.part(number).with_shape(self.shape().select(features)))
    }

    /// Refuses a row that a member would.
    #[inline]
    pub(crate) fn check_row(
        &self,
        x: &[f64],
        target: TargetOf<B>,
        labels: &PriorOf<B>,
    ) -> Result<()> {
        self.shape().check(x)?;
        if labels.covers(target) && (self.takes_gaps || !x.iter().any(|value| value.is_nan())) {
            return Ok(());
        }
        B::Task::check(target)?;
        self.spawn(0)?.check_example(x, target)
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        self.shape().heap_bytes()
    }
}

/// Refuses loaded members that know classes which their ensemble does not.
pub(crate) fn check_members<'a>(
    mut members: impl Iterator<Item = &'a (impl Classifier + 'a)>,
    counts: &ClassCounts,
) -> Result<()> {
    check_state(
        members.all(|member| member.n_classes() <= counts.n_classes()),
        "a member has an unknown class",
    )
}

/// The bytes that a model holds beyond those of the struct that it lies in.
pub(crate) fn heap_of<T: Task, M: Learner<T>>(model: &M) -> usize {
    model.size_in_bytes().saturating_sub(size_of::<M>())
}

/// Answers in proportion to the votes, or to the class counts if nobody voted.
#[inline]
pub(crate) fn conclude(votes: &[f64], counts: &ClassCounts, out: &mut Prediction) {
    out.set_proportional(votes);
    if out.probabilities().is_empty() {
        out.set_proportional(counts.weights());
    }
}

/// A weighted majority: each member gives all its weight to its likeliest class.
pub(crate) fn majority_vote<'a>(
    members: impl Iterator<Item = (&'a (impl Classifier + 'a), f64)>,
    x: &[f64],
    counts: &ClassCounts,
    out: &mut Prediction,
) -> Result<()> {
    out.with_scratch(|votes, out| {
        votes.resize(counts.n_classes(), 0.0);
        for (member, weight) in members {
            member.predict_into(x, out)?;
            if let Some(class) = out.class() {
                votes[class] += weight;
            }
        }
        conclude(votes, counts, out);
        Ok(())
    })
}
