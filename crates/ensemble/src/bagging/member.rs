//! One place in a bagging ensemble. It depends on no other, so it can have its own thread.

use drift::{Detector, Signal};
use rand::Rng as _;
use serde::{Deserialize, Serialize};
use stream::{
    BuildLearner, Error, Example, Learner, Moments, Prediction, Regression, Result, Rng, Shape,
    Task, check_state, draw_distinct, heap_bytes,
};

use super::poisson::Poisson;
use super::voting::{Voter, Voting};
use super::{BaggingSettings, Replace};
use crate::member_factory::{MemberFactory, heap_of};

const MOST_REPEATS: f64 = 1000.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Recipe<B, D> {
    pub(super) settings: BaggingSettings,
    #[serde(rename = "nursery")]
    pub(super) factory: MemberFactory<B>,
    pub(super) detector: D,
    pub(super) warning: Option<D>,
    #[serde(skip)]
    pub(super) repeats: Poisson,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Patched<M> {
    model: M,
    /// The features that it sees; none if all.
    patch: Vec<usize>,
}

impl<M> Patched<M> {
    fn new<B: BuildLearner<Learner = M>, D>(
        Recipe { settings, factory, .. }: &Recipe<B, D>,
        rng: &mut Rng,
    ) -> Result<Self> {
        let width = factory.shape().width();
        let count = ((settings.patch * width as f64).round() as usize).max(2);
        if count >= width {
            return Ok(Self { model: factory.spawn(rng.next_u64())?, patch: Vec::new() });
        }
        let mut patch = draw_distinct(rng, width, count);
        patch.sort_unstable();
        Ok(Self { model: factory.spawn_on(&patch, rng.next_u64())?, patch })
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
fn teach_drawn<T: Task>(
    model: &mut impl Voter<T>,
    x: &[f64],
    (target, draws): (T::Target, f64),
    answer: Option<&mut Prediction>,
) -> Result<()> {
    let learned = model.take_row(x, (target, draws), answer);
    if !matches!(learned, Err(Error::Unweighted)) {
        return learned;
    }
    let repeats = draws.min(MOST_REPEATS).round() as usize;
    (0..repeats).try_for_each(|_| model.teach(Example::new(x.into(), target, None)))
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Member<M, D> {
    current: Patched<M>,
    successor: Option<Patched<M>>,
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

impl<M, D: Detector> Member<M, D> {
    /// Refuses a loaded one that does not fit the features, or knows more than so many classes.
    pub(super) fn check<T: Task>(&self, shape: &Shape, classes: usize) -> Result<()>
    where
        M: Learner<T>,
    {
        let mut features = self.learners().flat_map(|learner| &learner.patch);
        let fits = features.all(|&feature| feature < shape.width());
        let is_sound = fits && (0.0..=1.0).contains(&self.hits.mean());
        check_state(is_sound, "a member does not fit the features")?;
        let blank = vec![0.0; shape.width()];
        let mut answer = Prediction::new();
        self.learners().try_for_each(|Patched { model, patch }| {
            model.answer(view(patch, &blank, &mut Vec::new()).into(), &mut answer)?;
            check_state(
                T::is_answer(answer.probabilities(), classes),
                "a member has an unknown class",
            )
        })
    }

    pub(super) fn model(&self) -> &M {
        &self.current.model
    }

    fn learners(&self) -> impl Iterator<Item = &Patched<M>> {
        [&self.current].into_iter().chain(&self.successor)
    }
}

impl<M, D: Detector + Clone> Member<M, D> {
    pub(super) fn new<B: BuildLearner<Learner = M>>(
        recipe: &Recipe<B, D>,
        mut rng: Rng,
    ) -> Result<Self> {
        Ok(Self {
            current: Patched::new(recipe, &mut rng)?,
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
    pub(super) fn vote<T: Voting>(
        &self,
        settings: &BaggingSettings,
        x: &[f64],
        votes: &mut [f64],
        out: &mut Prediction,
    ) -> Result<()>
    where
        M: Learner<T>,
    {
        let Patched { model, patch } = &self.current;
        out.with_scratch(|row, out| model.answer(view(patch, x, row).into(), out))?;
        T::cast(out, self.trust(settings), votes);
        Ok(())
    }

    /// Adds what it said of one of the rows that it was last taught.
    #[inline]
    pub(super) fn add_vote(&self, row: usize, votes: &mut [f64]) {
        let own = &self.votes[row * votes.len()..];
        votes.iter_mut().zip(own).for_each(|(vote, own)| *vote += own);
    }

    pub(super) fn teach<'a, T: Voting, B: BuildLearner<Learner = M>>(
        &mut self,
        recipe: &Recipe<B, D>,
        rows: impl ExactSizeIterator<Item = (&'a [f64], T::Target)>,
        weight: f64,
        labels: &T::Prior,
    ) -> Result<()>
    where
        M: Voter<T>,
    {
        let places = T::places(labels);
        self.votes.clear();
        self.votes.reserve_exact(rows.len() * places);
        self.votes.resize(rows.len() * places, 0.0);
        for (row, (x, target)) in rows.enumerate() {
            self.learn(recipe, x, (target, weight), true)?;
            let trust = self.trust(&recipe.settings);
            T::cast(&self.answer, trust, &mut self.votes[row * places..][..places]);
            self.judge::<T, B>(recipe, target, labels)?;
        }
        Ok(())
    }

    /// Learns a row that it has just answered with this number.
    #[inline]
    pub(super) fn teach_answered<B: BuildLearner<Learner = M>>(
        &mut self,
        recipe: &Recipe<B, D>,
        (x, number): (&[f64], f64),
        (target, weight): (f64, f64),
        targets: &Moments,
    ) -> Result<()>
    where
        M: Voter<Regression>,
    {
        self.learn(recipe, x, (target, weight), false)?;
        self.answer.set_number(Some(number));
        self.judge::<Regression, B>(recipe, target, targets)
    }

    /// Learns a row a random number of times, after keeping its answer if it `must_answer`.
    #[inline]
    fn learn<T: Task, B>(
        &mut self,
        recipe: &Recipe<B, D>,
        x: &[f64],
        (target, weight): (T::Target, f64),
        must_answer: bool,
    ) -> Result<()>
    where
        M: Voter<T>,
    {
        let weight = (weight * recipe.repeats.draw(&mut self.rng)).min(stream::MAX_MAGNITUDE);
        self.answer.with_scratch(|scratch, answer| {
            if let Some(Patched { model, patch }) = &mut self.successor {
                teach_drawn(model, view(patch, x, scratch), (target, weight), None)?;
            }
            let Patched { model, patch } = &mut self.current;
            let answer = must_answer.then_some(answer);
            teach_drawn(model, view(patch, x, scratch), (target, weight), answer)
        })
    }

    /// Counts the error of the answer that it has kept.
    #[inline]
    fn judge<T: Voting, B: BuildLearner<Learner = M>>(
        &mut self,
        recipe: &Recipe<B, D>,
        target: T::Target,
        labels: &T::Prior,
    ) -> Result<()> {
        let Some(error) = T::error(&self.answer, target, labels) else { return Ok(()) };
        let memory = recipe.settings.memory.map_or(f64::INFINITY, f64::from);
        self.hits.add_within(1.0 - error, memory);
        self.watch(recipe, error)
    }

    #[inline]
    fn watch<B: BuildLearner<Learner = M>>(
        &mut self,
        recipe: &Recipe<B, D>,
        error: f64,
    ) -> Result<()> {
        if let Some(warning) = &mut self.warning
            && warning.update(error)? == Signal::RISE
        {
            warning.reset();
            self.successor = Some(Patched::new(recipe, &mut self.rng)?);
        }
        match (self.detector.update(error)?, recipe.settings.replace) {
            (Signal::RISE, Replace::Alarmed) => self.renew(recipe)?,
            (Signal::RISE, Replace::Worst) => self.alarmed = true,
            _ => {}
        }
        Ok(())
    }

    #[cold]
    pub(super) fn renew<B: BuildLearner<Learner = M>>(
        &mut self,
        recipe: &Recipe<B, D>,
    ) -> Result<()> {
        self.current =
            self.successor.take().map_or_else(|| Patched::new(recipe, &mut self.rng), Ok)?;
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

    pub(super) fn heap_bytes<T: Task>(&self) -> usize
    where
        M: Learner<T>,
    {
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
