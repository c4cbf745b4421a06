//! One place in a bagging ensemble. It depends on no other, so it can have its own thread.

use drift::{Detector, Signal};
use rand::Rng as _;
use serde::{Deserialize, Serialize};
use stream::{
    Build, ClassCounts, Classifier, Error, Moments, Prediction, Result, Rng, Shape,
    WeightedClassifier, check_state, draw_distinct, heap_bytes,
};

use super::poisson::Poisson;
use super::{BaggingSettings, Replace};
use crate::nursery::{Nursery, check_members, heap_of};

const MOST_REPEATS: f64 = 1000.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Recipe<B, D> {
    pub(super) settings: BaggingSettings,
    pub(super) nursery: Nursery<B>,
    pub(super) detector: D,
    pub(super) warning: Option<D>,
    #[serde(skip)]
    pub(super) repeats: Poisson,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Learner<M> {
    model: M,
    /// The features that it sees; none if all.
    patch: Vec<usize>,
}

impl<M> Learner<M> {
    fn new<B: Build<Model = M>, D>(
        Recipe { settings, nursery, .. }: &Recipe<B, D>,
        rng: &mut Rng,
    ) -> Result<Self> {
        let width = nursery.shape().width();
        let count = ((settings.patch * width as f64).round() as usize).max(2);
        if count >= width {
            return Ok(Self { model: nursery.spawn(rng.next_u64())?, patch: Vec::new() });
        }
        let mut patch = draw_distinct(rng, width, count);
        patch.sort_unstable();
        Ok(Self { model: nursery.spawn_on(&patch, rng.next_u64())?, patch })
    }
}

#[inline]
fn view<'a>(patch: &[usize], x: &'a [f64], scratch: &'a mut Vec<f64>) -> &'a [f64] {
    if patch.is_empty() {
        return x;
    }
    scratch.clear();
    scratch.extend(patch.iter().map(|&feature| x[feature]));
    scratch
}

/// A model that takes no weights learns the row as many times as it was drawn.
#[inline]
fn repeat_if_refused(
    learned: Result<()>,
    model: &mut impl Classifier,
    (x, class): (&[f64], usize),
    draws: f64,
) -> Result<()> {
    if !matches!(learned, Err(Error::Unweighted)) {
        return learned;
    }
    (0..draws.min(MOST_REPEATS).round() as usize).try_for_each(|_| model.learn_one(x, class))
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Member<M, D> {
    current: Learner<M>,
    successor: Option<Learner<M>>,
    detector: D,
    warning: Option<D>,
    hits: Moments,
    alarmed: bool,
    renewals: u64,
    rng: Rng,
    /// Its weighted answers for the rows that it was last taught.
    #[serde(skip)]
    votes: Vec<f64>,
    #[serde(skip)]
    answer: Prediction,
}

impl<M: Classifier, D: Detector> Member<M, D> {
    pub(super) fn check(&self, shape: &Shape, counts: &ClassCounts) -> Result<()> {
        let sound = self
            .learners()
            .flat_map(|learner| &learner.patch)
            .all(|&feature| feature < shape.width());
        check_state(
            sound && (0.0..=1.0).contains(&self.hits.mean()),
            "a member does not fit the features",
        )?;
        check_members(self.learners().map(|learner| &learner.model), counts)
    }

    pub(super) fn takes_weights(&self) -> bool {
        self.current.model.takes_weights()
    }

    fn learners(&self) -> impl Iterator<Item = &Learner<M>> {
        [&self.current].into_iter().chain(&self.successor)
    }
}

impl<M: WeightedClassifier, D: Detector + Clone> Member<M, D> {
    pub(super) fn new<B: Build<Model = M>>(recipe: &Recipe<B, D>, mut rng: Rng) -> Result<Self> {
        Ok(Self {
            current: Learner::new(recipe, &mut rng)?,
            successor: None,
            detector: recipe.detector.clone(),
            warning: recipe.warning.clone(),
            hits: Moments::of(0.5),
            alarmed: false,
            renewals: 0,
            rng,
            votes: Vec::new(),
            answer: Prediction::new(),
        })
    }

    #[inline]
    fn trust(&self, settings: &BaggingSettings) -> f64 {
        (0..settings.power).fold(1.0, |trust, _| trust * self.hits.mean())
    }

    #[inline]
    pub(super) fn vote(
        &self,
        settings: &BaggingSettings,
        x: &[f64],
        votes: &mut [f64],
        out: &mut Prediction,
    ) -> Result<()> {
        out.with_scratch(|row, out| {
            self.current.model.predict_into(view(&self.current.patch, x, row), out)
        })?;
        let trust = self.trust(settings);
        votes.iter_mut().zip(out.probabilities()).for_each(|(vote, share)| *vote += trust * share);
        Ok(())
    }

    /// Adds what it said of one of the rows that it was last taught.
    #[inline]
    pub(super) fn add_vote(&self, row: usize, votes: &mut [f64]) {
        let own = &self.votes[row * votes.len()..];
        votes.iter_mut().zip(own).for_each(|(vote, own)| *vote += own);
    }

    pub(super) fn teach<'a, B: Build<Model = M>>(
        &mut self,
        recipe: &Recipe<B, D>,
        rows: impl ExactSizeIterator<Item = (&'a [f64], usize)>,
        weight: f64,
        classes: usize,
    ) -> Result<()> {
        let memory = recipe.settings.memory.map_or(f64::INFINITY, f64::from);
        self.votes.clear();
        self.votes.reserve_exact(rows.len() * classes);
        self.votes.resize(rows.len() * classes, 0.0);
        for (row, (x, class)) in rows.enumerate() {
            let weight = (weight * recipe.repeats.draw(&mut self.rng)).min(stream::MAX_MAGNITUDE);
            self.answer.with_scratch(|scratch, answer| {
                if let Some(Learner { model, patch }) = &mut self.successor {
                    let x = view(patch, x, scratch);
                    let learned = model.learn_weighted(x, class, weight);
                    repeat_if_refused(learned, model, (x, class), weight)?;
                }
                let Learner { model, patch } = &mut self.current;
                let x = view(patch, x, scratch);
                let learned = model.test_then_train_weighted(x, class, weight, answer);
                repeat_if_refused(learned, model, (x, class), weight)
            })?;
            let trust = self.trust(&recipe.settings);
            let votes = self.votes[row * classes..].iter_mut().zip(self.answer.probabilities());
            votes.for_each(|(vote, share)| *vote = trust * share);
            if let Some(guess) = self.answer.class() {
                self.hits.add_within(f64::from(guess == class), memory);
                self.watch(recipe, f64::from(guess != class))?;
            }
        }
        Ok(())
    }

    #[inline]
    fn watch<B: Build<Model = M>>(&mut self, recipe: &Recipe<B, D>, error: f64) -> Result<()> {
        if let Some(warning) = &mut self.warning
            && warning.update(error)? == Signal::RISE
        {
            warning.reset();
            self.successor = Some(Learner::new(recipe, &mut self.rng)?);
        }
        match (self.detector.update(error)?, recipe.settings.replace) {
            (Signal::RISE, Replace::Alarmed) => self.renew(recipe)?,
            (Signal::RISE, Replace::Worst) => self.alarmed = true,
            _ => {}
        }
        Ok(())
    }

    #[cold]
    pub(super) fn renew<B: Build<Model = M>>(&mut self, recipe: &Recipe<B, D>) -> Result<()> {
        self.current =
            self.successor.take().map_or_else(|| Learner::new(recipe, &mut self.rng), Ok)?;
        [&mut self.detector].into_iter().chain(&mut self.warning).for_each(Detector::reset);
        (self.hits, self.renewals) = (Moments::of(0.5), self.renewals.saturating_add(1));
        Ok(())
    }

    pub(super) fn is_alarmed(&self) -> bool {
        self.alarmed
    }

    pub(super) fn calm(&mut self) {
        self.alarmed = false;
    }

    pub(super) fn error(&self) -> f64 {
        self.detector.mean().unwrap_or(1.0 - self.hits.mean())
    }

    pub(super) fn renewals(&self) -> f64 {
        self.renewals as f64
    }

    pub(super) fn nodes(&self) -> f64 {
        self.current
            .model
            .gauges()
            .iter()
            .find(|gauge| gauge.name == "nodes")
            .map_or(0.0, |gauge| gauge.value)
    }

    pub(super) fn heap_bytes(&self) -> usize {
        let learners =
            self.learners().map(|learner| heap_of(&learner.model) + heap_bytes(&learner.patch));
        let detectors = [&self.detector]
            .into_iter()
            .chain(&self.warning)
            .map(|detector| detector.memory_bytes() - size_of::<D>());
        learners.chain(detectors).sum::<usize>()
            + heap_bytes(&self.votes)
            + self.answer.heap_bytes()
    }
}
