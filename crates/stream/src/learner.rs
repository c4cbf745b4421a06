//! Learners of any kind of target, as the harness sees them.

use crate::{
    Build, Classification, Classifier, Context, Error, Explanation, Features, Gauge, LateLabel,
    Prediction, Predictions, Result, Rows, Schema, Task, TokenRows, check_weight,
};

/// A row to be learned.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Example<'a, T: Task> {
    /// Its features.
    pub features: Features<'a>,
    /// Its label.
    pub target: T::Target,
    /// How much it counts.
    pub weight: f64,
    /// How late the label is, if the row was predicted earlier.
    pub late: Option<LateLabel<'a>>,
}

impl<'a, T: Task> Example<'a, T> {
    /// A row with its label, which may be late.
    #[inline]
    pub fn new(features: Features<'a>, target: T::Target, late: Option<LateLabel<'a>>) -> Self {
        Self { features, target, weight: 1.0, late }
    }

    /// Makes it count `weight` times.
    #[inline]
    #[must_use]
    pub fn weighted(self, weight: f64) -> Self {
        Self { weight, ..self }
    }

    /// Whether there is anything to learn from it, which there is not at weight 0. Fails on a weight
    /// that is impossible, or that the model cannot take.
    #[inline]
    pub fn counts_for(&self, model: &(impl Learner<T> + ?Sized)) -> Result<bool> {
        check_weight(self.weight)?;
        let is_plain = self.weight == 1.0 || self.weight == 0.0;
        if is_plain || model.weighs_rows() { Ok(self.weight > 0.0) } else { Err(Error::Unweighted) }
    }

    /// The same row with other fixed features, as a stage passes it on.
    #[inline]
    #[must_use]
    pub fn with_x<'b>(self, x: &'b [f64]) -> Example<'b, T>
    where
        'a: 'b,
    {
        Example { features: self.features.with_x(x), ..self }
    }
}

/// A model for some [`Task`]. Every [`Classifier`] and [`Regressor`](crate::Regressor) is one, with the same promises and errors.
pub trait Learner<T: Task>: Sync {
    /// Writes the answer for a row, and changes nothing.
    fn answer(&self, features: Features<'_>, out: &mut Prediction) -> Result<()>;

    /// Learns a row.
    fn teach(&mut self, example: Example<'_, T>) -> Result<()>;

    /// Answers and then learns each row in turn, appending the answers to `out`.
    fn answer_then_teach(
        &mut self,
        rows: Rows<'_>,
        tokens: TokenRows<'_>,
        targets: &[T::Target],
        out: &mut Predictions,
    ) -> Result<()> {
        answer_then_teach_singly(self, rows, tokens, targets, out)
    }

    /// Refuses a row that [`teach`](Self::teach) would refuse.
    fn check_example(&self, x: &[f64], target: T::Target) -> Result<()>;

    /// The bytes that the model holds.
    fn size_in_bytes(&self) -> usize;

    /// Figures about its structure.
    fn read_gauges(&self) -> Vec<Gauge> {
        Vec::new()
    }

    /// Its rules or weights in the names of `schema`, if it can be put that way.
    fn describe(&self, _schema: &Schema) -> Option<Explanation> {
        None
    }

    /// Whether tokens mean anything to it.
    fn takes_tokens(&self) -> bool {
        false
    }

    /// Whether its answers depend on a row's [age](Features::age).
    fn uses_age(&self) -> bool {
        false
    }

    /// Whether it can learn a row whose weight is not 0 or 1.
    fn weighs_rows(&self) -> bool {
        false
    }

    /// Sets the most threads that it may use.
    fn allow_threads(&mut self, _threads: usize) {}

    /// The number of rows that it wants to [`preview`](Self::preview) at a time, if any.
    fn preview_rows(&self) -> Option<usize> {
        None
    }

    /// Shows it unlabelled rows that it is about to answer.
    fn preview(&mut self, _rows: Rows<'_>) -> Result<()> {
        Ok(())
    }
}

/// [`Learner::answer_then_teach`] for a model that shares no work between the rows.
pub fn answer_then_teach_singly<T: Task>(
    model: &mut (impl Learner<T> + ?Sized),
    rows: Rows<'_>,
    tokens: TokenRows<'_>,
    targets: &[T::Target],
    out: &mut Predictions,
) -> Result<()> {
    for (index, (x, target)) in rows.with_labels(targets)?.enumerate() {
        let features = Features::new(x, tokens.row(index));
        out.push_with(|answer| {
            model.answer(features, answer)?;
            model.teach(Example::new(features, target, None))
        })?;
    }
    Ok(())
}

impl<C: Classifier + ?Sized> Learner<Classification> for C {
    #[inline]
    fn answer(&self, features: Features<'_>, out: &mut Prediction) -> Result<()> {
        self.predict_with_tokens(features, out)
    }

    #[inline]
    fn teach(&mut self, example: Example<'_, Classification>) -> Result<()> {
        self.learn_example(example)
    }

    fn answer_then_teach(
        &mut self,
        rows: Rows<'_>,
        tokens: TokenRows<'_>,
        targets: &[usize],
        out: &mut Predictions,
    ) -> Result<()> {
        self.test_then_train_with_tokens(rows, tokens, targets, out)
    }

    fn check_example(&self, x: &[f64], class: usize) -> Result<()> {
        self.check_row(x, class)
    }

    fn size_in_bytes(&self) -> usize {
        self.memory_bytes()
    }

    fn read_gauges(&self) -> Vec<Gauge> {
        self.gauges()
    }

    fn describe(&self, schema: &Schema) -> Option<Explanation> {
        self.explain(schema)
    }

    fn takes_tokens(&self) -> bool {
        self.reads_tokens()
    }

    fn uses_age(&self) -> bool {
        self.minds_age()
    }

    fn weighs_rows(&self) -> bool {
        self.takes_weights()
    }

    fn allow_threads(&mut self, threads: usize) {
        self.set_threads(threads);
    }

    fn preview_rows(&self) -> Option<usize> {
        self.observed_block()
    }

    fn preview(&mut self, rows: Rows<'_>) -> Result<()> {
        self.observe(rows)
    }
}

/// Settings from which [`Learner`]s are made. Every [`Build`] is one.
pub trait BuildLearner {
    /// What the learners predict.
    type Task: Task;
    /// The learner that these settings describe.
    type Learner: Learner<Self::Task>;

    /// Makes one that has learned nothing. Fails on a bad setting or too small a budget. A refusal may
    /// state the need of one part alone.
    fn build_learner(&self, context: &Context) -> Result<Self::Learner>;

    /// Fails unless the budget holds the whole learner, once it has had this label. The error's `needed`
    /// is a budget that would do.
    fn check_room(&self, context: &Context, target: <Self::Task as Task>::Target) -> Result<()> {
        let x = vec![0.0; context.shape().width()];
        context.check_room_by(|trial| self.build_learner(trial)?.check_example(&x, target))
    }
}

impl<B: Build> BuildLearner for B {
    type Task = Classification;
    type Learner = B::Model;

    fn build_learner(&self, context: &Context) -> Result<B::Model> {
        self.build(context)
    }
}
