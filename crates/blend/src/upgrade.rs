//! Giving a steady answer to a model of checkpoint format 1, which had the experts alone.
//!
//! It learns the neighbours' rows. Until it has caught up with the experts, those with the longest
//! memories stand in for the rows that it has missed.

use steady::Parts;
use stream::{Classifier, Context, Prediction, Result};

use crate::Mixer;
use crate::auto::Auto;
use crate::auto::LATER_BANDS;
use crate::building::{MIXER_BYTES, steady_parts};
use crate::expert_group::{ExpertGroup, Query};

/// The steady answer leaves room for this many classes that have not come yet.
const SPARE_CLASSES: usize = 16;
/// The experts remember no more rows than this.
const LONGEST_HEAD_START: u64 = 50_000;
/// They also make more of the first few hundred.
const SHORTEST_HEAD_START: u64 = 1000;

impl<E: Classifier> Auto<E> {
    /// Does nothing to a model that has a steady answer, or is not meant to.
    pub(crate) fn upgrade(&mut self) {
        let parts =
            Parts { trees: self.groups.forests.is_some(), linear: self.groups.linear.is_some() };
        if self.steady.is_some() || !(parts.trees || parts.linear) {
            return;
        }
        let classes = self.n_classes();
        let needed = self.groups.growing_bytes(&self.shape, classes + SPARE_CLASSES);
        let bytes = self.room.saturating_sub(needed) / 2;
        self.room -= bytes;
        let context = Context::numeric(0)
            .with_shape(self.shape.clone())
            .with_budget(bytes.saturating_sub(MIXER_BYTES));
        let (mut steady, residuals) = steady_parts(parts, &context, classes);
        for (x, class) in self.groups.neighbours.iter().flat_map(|neighbours| neighbours.rows()) {
            if self.shape.check(&x).is_ok() {
                let query = Query::new(x[..].into(), &self.shape, &self.scale, classes);
                steady.learn(query.row(), (class, 1.0), (&[], 0));
            }
        }
        let missed = (self.counts.total() as u64).saturating_sub(steady.rows());
        self.head_start = missed.clamp(SHORTEST_HEAD_START, LONGEST_HEAD_START);
        self.steady = Some(steady);
        self.groups.residuals = residuals;
        let experts = self.groups.experts() + 1;
        self.mixer.add_untrusted_experts(experts);
        self.later_mixers = vec![Mixer::anchored(experts); LATER_BANDS];
    }

    /// Mixes the steady forest and the steady linear model into a steady answer that has learned so many rows.
    #[cold]
    pub(crate) fn stand_in(
        &self,
        query: Query<'_>,
        (answer, rows): (&mut [f64], u64),
        scratch: &mut Prediction,
    ) -> Result<()> {
        let forests = self.groups.forests.as_ref().map(|group| (group as &dyn ExpertGroup, 0));
        let linear = self.groups.linear.as_ref().map(|group| (group as &dyn ExpertGroup, 1));
        // The steady answer makes about twice as much of a row as they do together.
        answer.iter_mut().for_each(|share| *share *= 4.0 * rows as f64 + 1.0);
        for (group, expert) in forests.into_iter().chain(linear) {
            scratch.with_scratch(|opinions, scratch| {
                opinions.resize(group.len() * query.classes, 0.0);
                let predicted = group.predict(query, opinions, scratch);
                kernels::add_scaled(
                    answer,
                    self.head_start as f64,
                    &opinions[expert * query.classes..][..query.classes],
                );
                predicted
            })?;
        }
        let total: f64 = answer.iter().sum();
        answer.iter_mut().for_each(|share| *share /= total);
        Ok(())
    }
}
