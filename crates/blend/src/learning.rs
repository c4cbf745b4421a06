//! Teaching every part a row.

use stream::age::typical_gap;
use stream::{Classification, Classifier, Example, Prediction, Result, Transformer};

use crate::auto::Auto;
use crate::expert_group::Query;
use crate::memo::Memo;
use crate::sleep::{Taught, WAKEFUL_BANDS};

/// The errors of a row whose label is later than this have faded by the time that it comes.
const LATEST_RECENT_ERROR: u64 = 512;

impl<E: Classifier> Auto<E> {
    /// Learns a checked row. If its label is prompt and it has no memo, it is answered first, into `out`.
    pub(crate) fn step(
        &mut self,
        example: Example<'_, Classification>,
        out: &mut Prediction,
    ) -> Result<()> {
        let (memo, delay) = example.late.map_or((&[][..], 0), |late| (late.memo, late.age));
        match Memo::read(memo, 1 + self.later_mixers.len(), self.n_classes()) {
            Some(memo) => self.learn_answered(example, (memo, delay), out)?,
            // What the experts say of it now does not show how good they were that long ago.
            None if delay > 0 && self.steady.is_some() => {
                let nothing = Memo { mixer: &[], steady_answer: &[], steady: &[], band: 0 };
                self.learn_answered(example, (nothing, delay), out)?;
            }
            None => self.answer_then_learn(example, delay, out)?,
        }
        self.count_label((example.target, example.weight), delay);
        self.scale.learn_one(example.features.x)
    }

    /// Counts a label that every part has had.
    #[inline]
    pub(crate) fn count_label(&mut self, (class, weight): (usize, f64), delay: u64) {
        self.counts.add(class, weight);
        self.head_start = self.head_start.saturating_sub(1);
        self.last_delay = delay;
    }

    fn learn_answered(
        &mut self,
        Example { features, target, weight, .. }: Example<'_, Classification>,
        (memo, delay): (Memo<'_>, u64),
        scratch: &mut Prediction,
    ) -> Result<()> {
        let label = (target, weight);
        let mixer = match memo.band {
            0 => &mut self.mixer,
            band => &mut self.later_mixers[band - 1],
        };
        if mixer.can_learn(memo.mixer) {
            let staleness = delay.saturating_add(typical_gap(memo.band));
            mixer.learn_weighted(memo.mixer, label, staleness, scratch)?;
        }
        if memo.band >= WAKEFUL_BANDS {
            let probability = memo.steady_answer.get(target).copied().unwrap_or(0.0);
            self.sleep.update(probability, mixer);
        } else {
            self.sleep.count_young();
        }
        // The experts of an upgraded model stand in for its steady answer, and all must know every class.
        let are_needed = self.head_start > 0 || target >= self.counts.n_classes();
        let taught = if are_needed { Taught::All } else { self.sleep.taught(memo.band, delay) };
        let mut query = Query::new(features, &self.shape, &self.scale, self.counts.n_classes());
        if delay <= LATEST_RECENT_ERROR {
            query.steady = memo.steady_answer;
        }
        self.groups.teach(taught, query, label, scratch)?;
        if let Some(steady) = &mut self.steady {
            steady.learn(query.row(), label, (memo.steady, delay));
        }
        Ok(())
    }

    /// It gives the bits that answering and then learning would, and shares their work.
    fn answer_then_learn(
        &mut self,
        Example { features, target, weight, .. }: Example<'_, Classification>,
        delay: u64,
        out: &mut Prediction,
    ) -> Result<()> {
        let label = (target, weight);
        let classes = self.n_classes();
        self.sleep.count_young();
        out.with_scratch(|opinions, out| {
            out.with_scratch(|steady_memo, out| {
                opinions.resize(self.mixer.n_experts() * classes, 0.0);
                let (of_experts, steady_answer) =
                    opinions.split_at_mut(self.groups.experts() * classes);
                let mut query = Query::new(features, &self.shape, &self.scale, classes);
                self.answer_steadily(query, (steady_answer, steady_memo), out)?;
                query.steady = steady_answer;
                self.groups.predict_then_learn(query, label, of_experts, out)?;
                if let Some(steady) = &mut self.steady {
                    steady.learn(query.row(), label, (steady_memo, delay));
                }
                self.mixer.mix_then_learn(opinions, label, delay, out)
            })
        })
    }
}
