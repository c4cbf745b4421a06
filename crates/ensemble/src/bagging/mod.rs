//! Online bagging with drift detection.

mod member;
mod poisson;
mod settings;

use drift::{Adwin, Detector};
use serde::{Deserialize, Serialize};
use stream::{
    Build, ClassCounts, Classification, Classifier, Context, Example, Gauge, Prediction,
    Predictions, Result, Rows, Settings, WeightedClassifier, check_state, check_weight, heap_bytes,
};
use workers::Workers;

use crate::nursery::{Nursery, conclude};
use member::{Member, Recipe};
use poisson::Poisson;
pub use settings::{BaggingBlueprint, BaggingSettings, Replace};

/// Votes that a member holds for a block of rows; it bounds the block.
const VOTES_HELD: usize = 1024;
/// Rows between replacements of the worst member, which is how often ADWIN tests by default.
const REVIEW_PERIOD: u64 = 32;
/// Fewer rows than this are not worth waking threads for.
const WORTH_THREADS: usize = 16;

stream::stored! {
    /// Members made from a `B`, each of which learns every row a random number of times and is
    /// watched by a `D`. They learn a block of rows on as many threads as are allowed.
    #[derive(Clone, Debug)]
    pub struct Bagging<B: Build, D: Detector = Adwin> {
        recipe: Recipe<B, D>,
        #[serde(bound(serialize = "B::Model: Serialize", deserialize = "B::Model: Deserialize<'de>"))]
        members: Vec<Member<B::Model, D>>,
        counts: ClassCounts,
        rows: u64,
    }
    transient {
        workers: Workers,
    }
}

impl<B, D> Build for BaggingBlueprint<B, D>
where
    B: Build<Model: WeightedClassifier> + Clone + Send + Sync,
    D: Detector + Clone,
{
    type Model = Bagging<B, D>;

    fn build(&self, context: &Context) -> Result<Bagging<B, D>> {
        let Self { settings, base, detector, warning } = self.clone();
        settings.validate()?;
        // A member with a successor takes two places, which share all but their detectors.
        let learners = 1 + usize::from(warning.is_some());
        let shared = size_of::<Member<B::Model, D>>()
            + (VOTES_HELD + 3 * context.shape().width()) * size_of::<f64>();
        let (places, overhead) =
            (settings.trees * learners, detector.memory_limit(1) + shared.div_ceil(learners));
        let repeats = Poisson::new(settings.lambda);
        let own = size_of::<Bagging<B, D>>() + repeats.heap_bytes();
        let nursery = Nursery::new(base, context, places, [own, overhead])?;
        let recipe = Recipe { settings, nursery, detector, warning, repeats };
        let mut members = Vec::with_capacity(recipe.settings.trees);
        for number in 0..recipe.settings.trees {
            members.push(Member::new(&recipe, context.part(number as u64).rng())?);
        }
        Ok(Bagging {
            recipe,
            members,
            counts: ClassCounts::default(),
            rows: 0,
            workers: Workers::new(context.threads()),
        })
    }
}

impl<B: Build, D: Detector> Bagging<B, D> {
    fn restore(&mut self) -> Result<()> {
        self.recipe.settings.validate()?;
        self.recipe.repeats = Poisson::new(self.recipe.settings.lambda);
        check_state(self.members.len() == self.recipe.settings.trees, "members are miscounted")?;
        self.members
            .iter()
            .try_for_each(|member| member.check(self.recipe.nursery.shape(), &self.counts))
    }
}

impl<B: Build<Model: WeightedClassifier> + Send + Sync, D: Detector + Clone> Bagging<B, D> {
    /// How many rows the members can take before they must meet again.
    fn stint(&self) -> usize {
        let until_review = match self.recipe.settings.replace {
            Replace::Alarmed => usize::MAX,
            Replace::Worst => (REVIEW_PERIOD - self.rows % REVIEW_PERIOD) as usize,
        };
        (VOTES_HELD / self.n_classes().max(1)).clamp(1, until_review)
    }

    /// Lets each member predict and learn checked rows, of which only the last may have a new class.
    fn teach(&mut self, rows: Rows<'_>, labels: &[usize], weight: f64) -> Result<()> {
        let (Self { recipe, members, counts, workers, .. }, alone) = (self, Workers::default());
        let workers = if rows.len() < WORTH_THREADS { &alone } else { workers };
        workers.try_for_each(members, |member| {
            member.teach(recipe, rows.with_labels(labels)?, weight, counts.n_classes())
        })
    }

    /// Writes the answer for one of the rows just taught, and counts that row.
    #[inline]
    fn close(
        &mut self,
        row: usize,
        (class, weight): (usize, f64),
        out: Option<&mut Prediction>,
    ) -> Result<()> {
        if let Some(out) = out {
            out.with_scratch(|votes, out| {
                votes.resize(self.counts.n_classes(), 0.0);
                self.members.iter().for_each(|member| member.add_vote(row, votes));
                conclude(votes, &self.counts, out);
            });
        }
        self.counts.add(class, weight);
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
        class: usize,
        weight: f64,
        out: Option<&mut Prediction>,
    ) -> Result<()> {
        self.check_row(x, class).and(check_weight(weight))?;
        if weight == 0.0 {
            return out.map_or(Ok(()), |out| self.predict_into(x, out));
        }
        self.teach(Rows::one(x), &[class], weight)?;
        self.close(0, (class, weight), out)
    }
}

impl<B: Build<Model: WeightedClassifier> + Send + Sync, D: Detector + Clone> WeightedClassifier
    for Bagging<B, D>
{
    fn learn_weighted(&mut self, x: &[f64], class: usize, weight: f64) -> Result<()> {
        self.step(x, class, weight, None)
    }

    fn test_then_train_weighted(
        &mut self,
        x: &[f64],
        class: usize,
        weight: f64,
        out: &mut Prediction,
    ) -> Result<()> {
        self.step(x, class, weight, Some(out))
    }
}

impl<B: Build<Model: WeightedClassifier> + Send + Sync, D: Detector + Clone> Classifier
    for Bagging<B, D>
{
    #[inline]
    fn check_row(&self, x: &[f64], class: usize) -> Result<()> {
        self.recipe.nursery.check_row(x, class, &self.counts)
    }

    fn learn_one(&mut self, x: &[f64], class: usize) -> Result<()> {
        self.step(x, class, 1.0, None)
    }

    fn takes_weights(&self) -> bool {
        self.members.iter().take(1).all(Member::takes_weights)
    }

    fn learn_example(&mut self, example: Example<'_, Classification>) -> Result<()> {
        example.counts_for(self)?;
        self.step(example.features.x, example.target, example.weight, None)
    }

    fn predict_into(&self, x: &[f64], out: &mut Prediction) -> Result<()> {
        self.recipe.nursery.shape().check(x)?;
        out.with_scratch(|votes, out| {
            votes.resize(self.n_classes(), 0.0);
            self.members
                .iter()
                .try_for_each(|member| member.vote(&self.recipe.settings, x, votes, out))?;
            conclude(votes, &self.counts, out);
            Ok(())
        })
    }

    fn test_then_train(
        &mut self,
        rows: Rows<'_>,
        labels: &[usize],
        out: &mut Predictions,
    ) -> Result<()> {
        let (mut labelled, mut start) = (rows.with_labels(labels)?, 0);
        while let Some((x, class)) = labelled.clone().next() {
            self.check_row(x, class)?;
            let is_usual = |&(x, class): &(&[f64], usize)| {
                class < self.n_classes() && self.check_row(x, class).is_ok()
            };
            let end =
                start + labelled.clone().take(self.stint()).take_while(is_usual).count().max(1);
            self.teach(rows.slice(start..end), &labels[start..end], 1.0)?;
            for (row, (_, class)) in labelled.by_ref().take(end - start).enumerate() {
                out.push_with(|answer| self.close(row, (class, 1.0), Some(answer)))?;
            }
            start = end;
        }
        Ok(())
    }

    fn set_threads(&mut self, threads: usize) {
        self.workers = Workers::new(threads);
    }

    #[inline]
    fn n_classes(&self) -> usize {
        self.counts.n_classes()
    }

    fn memory_bytes(&self) -> usize {
        let members =
            heap_bytes(&self.members) + self.members.iter().map(Member::heap_bytes).sum::<usize>();
        size_of::<Self>()
            + self.recipe.nursery.heap_bytes()
            + self.recipe.repeats.heap_bytes()
            + self.counts.heap_bytes()
            + members
    }

    fn gauges(&self) -> Vec<Gauge> {
        let sum = |figure: fn(&Member<B::Model, D>) -> f64| self.members.iter().map(figure).sum();
        let figures = [
            ("members", sum(|_| 1.0)),
            ("nodes", sum(Member::nodes)),
            ("drifts", sum(Member::renewals)),
        ];
        figures.map(|(name, value)| Gauge::new(name, value)).into()
    }
}
