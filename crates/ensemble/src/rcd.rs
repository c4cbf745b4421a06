//! Recurring Concept Drift: a library of learners, one for each concept so far.

use drift::{Ddm, Detector, Signal};
use serde::{Deserialize, Serialize};
use stream::settings::OPEN_UNIT;
use stream::{
    Batch, Build, ClassCounts, Classification, Classifier, Context, Example, Gauge, Prediction,
    Result, Settings, check_state, heap_bytes,
};

use crate::member_factory::{MemberFactory, check_members, conclude, heap_of};
use crate::neighbours::p_value_of_sameness;

stream::settings! {
    /// Settings for [`Rcd`].
    pub struct RcdSettings {
        /// First rows of a concept that are kept, to know it again by.
        sample: usize = 200, in 1..=1_000_000;
        /// Most concepts; beyond it the one longest unused goes.
        members: usize = 15, in 1..=100_000;
        /// Neighbours of each row in the test of whether two samples are alike.
        k: usize = 5, in 1..=1000;
        /// The p-value above which they count as alike.
        alpha: f64 = 0.01, in OPEN_UNIT;
    }
}

impl RcdSettings {
    /// Adds the learners' settings, and a fresh detector of their errors.
    pub fn with_parts<B: Build, D: Detector>(self, base: B, detector: D) -> RcdBlueprint<B, D> {
        RcdBlueprint { settings: self, base, detector }
    }
}

/// All that an [`Rcd`] is built from; see [`RcdSettings::with_parts`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RcdBlueprint<B, D = Ddm> {
    settings: RcdSettings,
    base: B,
    detector: D,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Concept<M> {
    model: M,
    sample: Batch,
}

impl<M: Classifier> Concept<M> {
    fn learn(&mut self, example: Example<'_, Classification>, sample: usize) -> Result<()> {
        if self.sample.len() < sample {
            self.sample.try_reserve_total(sample)?;
            self.sample.push(example.features.x, example.target)?;
        }
        self.model.learn_example(example)
    }
}

stream::stored! {
    /// The method of Gonçalves and Barros (2013). On a warning a new learner starts beside the current
    /// one. On drift its rows are compared with each stored concept's, and the most alike learner is
    /// taken up again; if none is alike, the new one takes over.
    ///
    /// The comparison includes the labels, without which a change of rule alone would always look
    /// familiar. A detector that never warns leaves no rows to compare, so nothing is reused.
    #[derive(Clone, Debug)]
    pub struct Rcd<B: Build, D: Detector = Ddm> {
        settings: RcdSettings,
        #[serde(rename = "nursery")]
        factory: MemberFactory<B>,
        detector: D,
        #[serde(bound(serialize = "B::Model: Serialize", deserialize = "B::Model: Deserialize<'de>"))]
        current: Concept<B::Model>,
        candidate: Option<Concept<B::Model>>,
        /// In order of last use.
        stored: Vec<Concept<B::Model>>,
        counts: ClassCounts,
        drifts: u64,
        reuses: u64,
    }
    transient {
        answer: Prediction,
    }
}

fn fresh<B: Build>(factory: &MemberFactory<B>, number: u64) -> Result<Concept<B::Model>> {
    Ok(Concept { model: factory.spawn(number)?, sample: Batch::new(factory.shape().width()) })
}

impl<B: Build + Clone + Send + Sync, D: Detector + Clone> Build for RcdBlueprint<B, D> {
    type Model = Rcd<B, D>;

    fn build(&self, context: &Context) -> Result<Rcd<B, D>> {
        let Self { settings, base, detector } = self.clone();
        settings.validate()?;
        let sample = Batch::<usize>::bytes_for(context.shape().width() + 2, settings.sample);
        let own = size_of::<Rcd<B, D>>() + detector.memory_limit(1) + 4 * sample;
        let factory = MemberFactory::new(
            base,
            context,
            settings.members + 1,
            [own, 4 * size_of::<Concept<B::Model>>() + sample],
        )?;
        Ok(Rcd {
            current: fresh(&factory, 0)?,
            settings,
            factory,
            detector,
            candidate: None,
            stored: Vec::new(),
            counts: ClassCounts::default(),
            drifts: 0,
            reuses: 0,
            answer: Prediction::new(),
        })
    }
}

impl<B: Build, D: Detector> Rcd<B, D> {
    fn switch(&mut self, candidate: Concept<B::Model>) -> Result<()> {
        let mut best = (self.settings.alpha, None);
        for (position, concept) in self.stored.iter().chain([&self.current]).enumerate() {
            let p_value = p_value_of_sameness(
                self.factory.shape(),
                [&concept.sample, &candidate.sample],
                self.settings.k,
            )?;
            best = if p_value > best.0 { (p_value, Some(position)) } else { best };
        }
        self.drifts = self.drifts.saturating_add(1);
        self.reuses = self.reuses.saturating_add(best.1.is_some().into());
        self.detector.reset();
        let next = match best.1 {
            Some(position) if position == self.stored.len() => return Ok(()),
            Some(position) => self.stored.remove(position),
            None => candidate,
        };
        self.stored.push(std::mem::replace(&mut self.current, next));
        self.stored.drain(..(self.stored.len() + 1).saturating_sub(self.settings.members));
        Ok(())
    }

    fn concepts(&self) -> impl Iterator<Item = &Concept<B::Model>> {
        self.stored.iter().chain([&self.current]).chain(&self.candidate)
    }

    fn restore(&mut self) -> Result<()> {
        self.settings.validate()?;
        let shape = self.factory.shape();
        check_state(
            self.concepts().all(|concept| concept.sample.rows().width() == shape.width()),
            "a sample has another width",
        )?;
        self.concepts()
            .flat_map(|concept| concept.sample.rows().iter())
            .try_for_each(|x| shape.check(x))?;
        check_members(self.concepts().map(|concept| &concept.model), &self.counts)
    }
}

impl<B: Build + Send + Sync, D: Detector> Classifier for Rcd<B, D> {
    fn check_row(&self, x: &[f64], class: usize) -> Result<()> {
        self.factory.check_row(x, class, &self.counts)
    }

    fn learn_one(&mut self, x: &[f64], class: usize) -> Result<()> {
        self.learn_example(Example::new(x.into(), class, None))
    }

    fn takes_weights(&self) -> bool {
        self.current.model.takes_weights()
    }

    fn learn_example(&mut self, example: Example<'_, Classification>) -> Result<()> {
        let x = example.features.x;
        let class = example.target;
        self.check_row(x, class)?;
        if !example.counts_for(self)? {
            return Ok(());
        }
        // The learner that wrote the memo may no longer be the current one.
        let example = Example::new(x.into(), class, None).weighted(example.weight);
        self.current.model.predict_into(x, &mut self.answer)?;
        let signal = self
            .detector
            .update(self.answer.class().map_or(f64::NAN, |guess| f64::from(guess != class)))?;
        self.counts.add(class, example.weight);
        if let Signal::Warning | Signal::RISE = signal {
            let mut candidate = self
                .candidate
                .take()
                .map_or_else(|| fresh(&self.factory, self.drifts.wrapping_add(1)), Ok)?;
            candidate.learn(example, self.settings.sample)?;
            if signal == Signal::RISE {
                return self.switch(candidate);
            }
            self.candidate = Some(candidate);
            return self.current.model.learn_example(example);
        }
        self.candidate = None;
        self.current.learn(example, self.settings.sample)
    }

    fn predict_into(&self, x: &[f64], out: &mut Prediction) -> Result<()> {
        self.current.model.predict_into(x, out)?;
        out.pad(self.n_classes());
        if out.probabilities().is_empty() {
            conclude(&[], &self.counts, out);
        }
        Ok(())
    }

    fn n_classes(&self) -> usize {
        self.counts.n_classes()
    }

    fn memory_bytes(&self) -> usize {
        let concepts =
            self.concepts().map(|concept| heap_of(&concept.model) + concept.sample.heap_bytes());
        let own = self.factory.heap_bytes()
            + self.counts.heap_bytes()
            + self.answer.heap_bytes()
            + heap_bytes(&self.stored);
        size_of::<Self>() - size_of::<D>()
            + self.detector.memory_bytes()
            + own
            + concepts.sum::<usize>()
    }

    fn gauges(&self) -> Vec<Gauge> {
        let counts = [
            ("members", self.stored.len() as u64 + 1),
            ("drifts", self.drifts),
            ("reuses", self.reuses),
        ];
        counts.map(|(name, count)| Gauge::new(name, count as f64)).into()
    }
}
