//! The steady answer, the experts and their mixers, as one classifier.

use backlog::Helpers;
use prep::Scale;
use steady::Steady;
use stream::age::{BANDS, band_of};
use stream::{
    ClassCounts, Classification, Classifier, Error, Example, Features, Gauge, LateLabel,
    Prediction, Predictions, Result, Rows, Shape, TokenRows, Transformer, check_class, check_state,
    check_tokens, heap_bytes,
};
use workers::Workers;

use crate::expert_group::{ExpertGroup, Query};
use crate::experts::Experts;
use crate::forests::Forests;
use crate::runs::Run;
use crate::sleep::Sleep;
use crate::{Mixer, memo};

/// The bands of ages after the first.
pub(crate) const LATER_BANDS: usize = BANDS - 1;

stream::stored! {
    /// The steady answer, the built-in experts, any of type `E` that were added, and their mixers.
    #[derive(Clone, Debug)]
    pub struct Auto<E: Classifier = crate::NoExpert> {
        pub(crate) shape: Shape,
        pub(crate) scale: Scale,
        #[serde(rename = "panels")]
        pub(crate) groups: Experts<E>,
        /// For the row after the newest label; without a steady answer, for all.
        pub(crate) mixer: Mixer,
        /// For each later band of ages.
        #[serde(default)]
        pub(crate) later_mixers: Vec<Mixer>,
        /// There is none if both the trees and the linear models are left out.
        pub(crate) steady: Option<Steady>,
        /// The rows by which the experts of an upgraded model are still ahead of it.
        #[serde(default)]
        pub(crate) head_start: u64,
        /// How many rows late the last label was.
        #[serde(default)]
        pub(crate) last_delay: u64,
        #[serde(default)]
        pub(crate) sleep: Sleep,
        pub(crate) counts: ClassCounts,
        /// What the parts that grow with the classes may take.
        pub(crate) room: usize,
        pub(crate) budget: usize,
    }
    transient {
        pub(crate) scratch: Prediction,
        pub(crate) workers: Workers,
    }
}

impl<E: Classifier> Auto<E> {
    /// Writes the steady answer and its memo, if the model has one and knows a class.
    #[inline]
    pub(crate) fn answer_steadily(
        &self,
        query: Query<'_>,
        (answer, memo): (&mut [f64], &mut Vec<f64>),
        scratch: &mut Prediction,
    ) -> Result<()> {
        let Some(steady) = self.steady.as_ref().filter(|_| query.classes > 0) else {
            return Ok(());
        };
        steady.predict(query.row(), answer, memo, scratch);
        if self.head_start > 0 {
            self.stand_in(query, (answer, steady.rows()), scratch)?;
        }
        Ok(())
    }

    /// The band of an answer of this age, and its mixer if the experts are to be asked.
    #[inline]
    fn mixer_for(&self, age: u64) -> (usize, Option<&Mixer>) {
        let band = band_of(age);
        let Some(steady) = self.steady.as_ref().filter(|_| band > 0) else {
            return (0, Some(&self.mixer));
        };
        let mixer = &self.later_mixers[band - 1];
        let row = steady.rows().wrapping_add(age);
        let is_asked = age != Features::STALE && self.sleep.asks(row, band, mixer);
        (band, is_asked.then_some(mixer))
    }

    fn restore(&mut self) -> Result<()> {
        let classes = self.n_classes();
        self.groups.check(&self.shape, classes)?;
        let experts = self.groups.experts() + usize::from(self.steady.is_some());
        let fits = self.scale.output_shape() == self.shape
            && self
                .later_mixers
                .iter()
                .chain([&self.mixer])
                .all(|mixer| mixer.n_experts() == experts.max(1))
            && self.sleep.is_sound()
            && self.later_mixers.len() == self.steady.as_ref().map_or(0, |_| LATER_BANDS)
            && self.steady.iter().all(|steady| steady.fits(&self.shape, classes))
            && (self.steady.is_some() || self.groups.residuals.is_none());
        check_state(fits, "the experts do not fit their mixer")?;
        self.upgrade();
        Ok(())
    }
}

impl<E: Classifier> Classifier for Auto<E> {
    #[inline]
    fn check_row(&self, x: &[f64], class: usize) -> Result<()> {
        self.shape.check(x)?;
        if class >= self.n_classes() {
            check_class(class)?;
            let needed = self.groups.growing_bytes(&self.shape, class + 1);
            if needed > self.room {
                let needed =
                    (needed as f64 * self.budget as f64 / self.room as f64).ceil() as usize;
                return Err(Error::OverBudget { needed, budget: self.budget });
            }
            if let Some(forests) = &self.groups.forests {
                forests.check_row(x, class)?;
            }
        } else if !x.iter().any(|value| value.is_nan()) {
            return Ok(());
        }
        self.groups.extra_experts.iter().try_for_each(|expert| expert.check_row(x, class))
    }

    fn learn_one(&mut self, x: &[f64], class: usize) -> Result<()> {
        self.learn_example(Example::new(x.into(), class, None))
    }

    fn learn_late(&mut self, x: &[f64], class: usize, memo: &[f64], age: u64) -> Result<()> {
        self.learn_example(Example::new(x.into(), class, Some(LateLabel::new(memo, age))))
    }

    fn predict_into(&self, x: &[f64], out: &mut Prediction) -> Result<()> {
        self.predict_with_tokens(Features::from(x).aged(self.last_delay.saturating_add(1)), out)
    }

    fn reads_tokens(&self) -> bool {
        self.groups.linear.is_some()
    }

    fn minds_age(&self) -> bool {
        self.steady.is_some()
    }

    fn takes_weights(&self) -> bool {
        true
    }

    fn learn_example(&mut self, example: Example<'_, Classification>) -> Result<()> {
        self.check_row(example.features.x, example.target)?;
        check_tokens(example.features.tokens)?;
        if !example.counts_for(self)? {
            return Ok(());
        }
        let mut scratch = std::mem::take(&mut self.scratch);
        let learned = self.step(example, &mut scratch);
        self.scratch = scratch;
        learned
    }

    fn predict_with_tokens(&self, features: Features<'_>, out: &mut Prediction) -> Result<()> {
        self.shape.check(features.x)?;
        check_tokens(features.tokens)?;
        let classes = self.n_classes();
        let query = Query::new(features, &self.shape, &self.scale, classes);
        let (band, mixer) = self.mixer_for(features.age);
        let first_steady = self.groups.experts() * classes;
        out.with_scratch(|opinions, out| {
            out.with_scratch(|steady_memo, out| {
                opinions.resize(self.mixer.n_experts() * classes, 0.0);
                let (of_experts, steady) = opinions.split_at_mut(first_steady);
                self.answer_steadily(query, (steady, steady_memo), out)?;
                if let Some(mixer) = mixer {
                    self.groups.predict(Query { steady, ..query }, of_experts, out)?;
                    mixer.mix(opinions, out)?;
                } else {
                    out.begin(classes).copy_from_slice(steady);
                }
                if classes > 0 {
                    memo::finish(out.memo_mut(), &opinions[first_steady..], steady_memo, band);
                }
                Ok(())
            })
        })
    }

    fn test_then_train(
        &mut self,
        rows: Rows<'_>,
        labels: &[usize],
        out: &mut Predictions,
    ) -> Result<()> {
        self.test_then_train_with_tokens(rows, TokenRows::default(), labels, out)
    }

    fn test_then_train_with_tokens(
        &mut self,
        rows: Rows<'_>,
        tokens: TokenRows<'_>,
        labels: &[usize],
        out: &mut Predictions,
    ) -> Result<()> {
        rows.with_labels(labels).map(drop)?;
        let mut start = 0;
        while start < rows.len() {
            self.check_row(rows.row(start), labels[start])?;
            check_tokens(tokens.row(start))?;
            let is_usual = |&row: &usize| {
                labels[row] < self.n_classes()
                    && self.check_row(rows.row(row), labels[row]).is_ok()
                    && check_tokens(tokens.row(row)).is_ok()
            };
            let most = Forests::rows_ahead(self.n_classes());
            let end = start + (start..rows.len()).take(most).take_while(is_usual).count().max(1);
            let run = Run {
                rows: rows.slice(start..end),
                tokens: tokens.slice(start..end),
                labels: &labels[start..end],
            };
            self.answer_then_learn_run(run, out)?;
            start = end;
        }
        Ok(())
    }

    fn set_threads(&mut self, threads: usize) {
        self.workers = Workers::new(threads.min(2));
        let helpers = Helpers::new(threads.saturating_sub(1));
        if let Some(steady) = &mut self.steady {
            steady.set_helpers(&helpers);
        }
        if let Some(forests) = &mut self.groups.forests {
            forests.set_helpers(&helpers, self.budget);
        }
        self.groups.extra_experts.iter_mut().for_each(|expert| expert.set_threads(threads));
    }

    fn observed_block(&self) -> Option<usize> {
        self.groups.extra_experts.iter().find_map(Classifier::observed_block)
    }

    fn observe(&mut self, rows: Rows<'_>) -> Result<()> {
        self.groups.extra_experts.iter_mut().try_for_each(|expert| expert.observe(rows))
    }

    #[inline]
    fn n_classes(&self) -> usize {
        self.counts.n_classes()
    }

    fn memory_bytes(&self) -> usize {
        let own = self.shape.heap_bytes()
            + self.later_mixers.iter().chain([&self.mixer]).map(Mixer::heap_bytes).sum::<usize>()
            + heap_bytes(&self.later_mixers)
            + self.steady.as_ref().map_or(0, Steady::heap_bytes)
            + self.counts.heap_bytes()
            + self.scratch.heap_bytes();
        size_of::<Self>() - size_of::<Scale>()
            + self.scale.memory_bytes()
            + own
            + self.groups.iter().map(ExpertGroup::heap_bytes).sum::<usize>()
    }

    fn gauges(&self) -> Vec<Gauge> {
        let names = self.groups.iter().flat_map(ExpertGroup::names).chain(["steady_answer".into()]);
        let trust = names
            .zip(self.mixer.trust())
            .map(|(name, trust)| Gauge::new(format!("trust_{name}"), trust));
        let asleep = Gauge::new("experts_asleep", self.sleep.is_asleep().into());
        trust.chain([asleep]).chain(self.steady.iter().flat_map(Steady::gauges)).collect()
    }
}
