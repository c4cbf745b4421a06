//! The contract of every learner.

use ndarray::{Array2, ArrayView1, ArrayView2, s};
use serde::{Deserialize, Serialize};

use crate::{
    Classification, Error, Example, Explanation, Features, Prediction, Predictions, Result, Rows,
    Schema, TokenRows, check_class, check_weight,
};

/// A named figure about a model's structure, such as its number of nodes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Gauge {
    /// What is measured, in `snake_case`.
    pub name: String,
    /// Its current value.
    pub value: f64,
}

impl Gauge {
    /// A gauge with this name and value.
    pub fn new(name: impl Into<String>, value: f64) -> Self {
        Self { name: name.into(), value }
    }
}

/// What comes with a label whose row was predicted earlier.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct LateLabel<'a> {
    /// The [memo](Prediction::memo) of that prediction; empty if another model made it.
    pub memo: &'a [f64],
    /// The rows that have been predicted since.
    pub age: u64,
}

impl<'a> LateLabel<'a> {
    /// A label that comes `age` rows after a prediction with this memo.
    #[inline]
    pub fn new(memo: &'a [f64], age: u64) -> Self {
        Self { memo, age }
    }

    /// For a wrapper that [signs](Prediction::sign_memo) its model's memos: the label with that model's
    /// own, or with none if another version of it gave the answer.
    #[inline]
    #[must_use]
    pub fn of_version(self, version: u32) -> Self {
        match self.memo.split_last() {
            Some((&signed, memo)) if signed == f64::from(version) => Self { memo, ..self },
            _ => Self { memo: &[], ..self },
        }
    }
}

/// A classifier that learns one row at a time.
///
/// Every implementation keeps these promises, which the `conformance` feature checks:
///
/// 1. Predicting changes nothing.
/// 2. The same seed and rows give the same bits, on any thread count and across save and load.
/// 3. Rows learned one by one or in blocks give the same model.
/// 4. Memory and time per row level off.
/// 5. A class or a category may first appear at any row. NaN means missing.
/// 6. Bad input gives an [`Error`] and leaves the model as it was.
/// 7. It does no I/O.
///
/// A row is bad if it has the wrong width, a value beyond [`MAX_MAGNITUDE`](crate::MAX_MAGNITUDE), a
/// nominal value that is no code, or a missing value where the model needs all. Every method that
/// takes rows fails on one, and every method that learns fails as [`learn_one`](Self::learn_one) does.
pub trait Classifier: Send + Sync {
    /// Learns that `x` belongs to `class`.
    ///
    /// Fails on a bad row or class, and with [`Error::OverBudget`] on a new class that does not fit.
    fn learn_one(&mut self, x: &[f64], class: usize) -> Result<()>;

    /// Writes the probability of each class so far into `out`. A model that has learned nothing
    /// writes none: it has no opinion. Fails on a bad row.
    fn predict_into(&self, x: &[f64], out: &mut Prediction) -> Result<()>;

    /// One more than the highest class learned.
    fn n_classes(&self) -> usize;

    /// The bytes that the model holds, itself and its heap.
    fn memory_bytes(&self) -> usize;

    /// Refuses a row that [`learn_one`](Self::learn_one) would refuse, and changes nothing.
    ///
    /// Blocks and stages ask first, so that they never stop half-way. The provided form tries a
    /// prediction, which allocates; a model that sits behind a stage should check directly.
    fn check_row(&self, x: &[f64], class: usize) -> Result<()> {
        check_class(class)?;
        self.predict_into(x, &mut Prediction::new())
    }

    /// Figures about the model's structure, for reports.
    fn gauges(&self) -> Vec<Gauge> {
        Vec::new()
    }

    /// The model's rules or weights in the names of `schema`, if it can be put that way.
    fn explain(&self, _schema: &Schema) -> Option<Explanation> {
        None
    }

    /// The part of [`explain`](Self::explain) that bears on `x`, such as the rules that fire.
    fn explain_row(&self, schema: &Schema, x: &[f64]) -> Result<Option<Explanation>> {
        self.predict_one(x)?;
        Ok(self.explain(schema).map(|all| all.for_row(x)))
    }

    /// Sets the most threads that the model may use, which is not stored with it. Results never
    /// depend on it.
    fn set_threads(&mut self, _threads: usize) {}

    /// The number of rows that the model wants to [`observe`](Self::observe) at a time, if it has
    /// any use for them.
    fn observed_block(&self) -> Option<usize> {
        None
    }

    /// Shows the model a block of unlabelled rows that it is about to predict.
    fn observe(&mut self, _rows: Rows<'_>) -> Result<()> {
        Ok(())
    }

    /// Learns a label that comes `age` rows after its prediction, with that prediction's memo.
    fn learn_late(&mut self, x: &[f64], class: usize, _memo: &[f64], _age: u64) -> Result<()> {
        self.learn_one(x, class)
    }

    /// Predicts and then learns each row in turn, appending the answers to `out`.
    ///
    /// It stops at a bad row: the rows before it stay learned, and `out` has their answers.
    fn test_then_train(
        &mut self,
        rows: Rows<'_>,
        labels: &[usize],
        out: &mut Predictions,
    ) -> Result<()> {
        rows.with_labels(labels)?.try_for_each(|(x, class)| {
            out.push_with(|answer| {
                self.predict_into(x, answer)?;
                self.learn_one(x, class)
            })
        })
    }

    /// Whether the model makes use of [tokens](crate::Token). One that does overrides
    /// [`predict_with_tokens`](Self::predict_with_tokens) and [`learn_example`](Self::learn_example).
    fn reads_tokens(&self) -> bool {
        false
    }

    /// Whether its answers depend on a row's [age](Features::age).
    fn minds_age(&self) -> bool {
        false
    }

    /// [`predict_into`](Self::predict_into) for a row with its tokens and its age.
    fn predict_with_tokens(&self, features: Features<'_>, out: &mut Prediction) -> Result<()> {
        self.predict_into(features.x, out)
    }

    /// Whether a row can count for more or less than one. A model that says so overrides
    /// [`learn_example`](Self::learn_example), as [`learn_by_weight!`](crate::learn_by_weight) does.
    fn takes_weights(&self) -> bool {
        false
    }

    /// Learns a row with all that is known of it: its tokens, its weight, and how late its label is.
    ///
    /// Weight 0 changes nothing. The provided form passes over the tokens, and fails with
    /// [`Error::Unweighted`] on any other weight but 1.
    fn learn_example(&mut self, example: Example<'_, Classification>) -> Result<()> {
        let Example { features: Features { x, .. }, target, weight, late } = example;
        check_weight(weight)?;
        match late {
            _ if weight == 0.0 => self.check_row(x, target),
            _ if weight != 1.0 => Err(Error::Unweighted),
            Some(late) => self.learn_late(x, target, late.memo, late.age),
            None => self.learn_one(x, target),
        }
    }

    /// [`test_then_train`](Self::test_then_train) for rows with tokens.
    fn test_then_train_with_tokens(
        &mut self,
        rows: Rows<'_>,
        tokens: TokenRows<'_>,
        labels: &[usize],
        out: &mut Predictions,
    ) -> Result<()> {
        if tokens.is_empty() || !self.reads_tokens() {
            return self.test_then_train(rows, labels, out);
        }
        crate::answer_then_teach_singly(self, rows, tokens, labels, out)
    }

    /// The likeliest class, or `None` for no opinion. It allocates.
    fn predict_one(&self, x: &[f64]) -> Result<Option<usize>> {
        let mut answer = Prediction::new();
        self.predict_into(x, &mut answer)?;
        Ok(answer.class())
    }

    /// Learns the rows of `x` in order. If any is bad, none is learned.
    fn learn(&mut self, x: ArrayView2<'_, f64>, labels: &[usize]) -> Result<()> {
        if x.nrows() != labels.len() {
            return Err(Error::LengthMismatch { rows: x.nrows(), labels: labels.len() });
        }
        each_row(x, |index, row| self.check_row(row, labels[index]))?;
        each_row(x, |index, row| self.learn_one(row, labels[index]))
    }

    /// The likeliest class of each row of `x`, or `None` for no opinion. The rows have no place in the
    /// stream, so they are [stale](Features::STALE).
    fn predict(&self, x: ArrayView2<'_, f64>) -> Result<Vec<Option<usize>>> {
        let mut answer = Prediction::new();
        let mut classes = Vec::with_capacity(x.nrows());
        each_row(x, |_, row| {
            self.predict_with_tokens(Features::from(row).aged(Features::STALE), &mut answer)?;
            classes.push(answer.class());
            Ok(())
        })?;
        Ok(classes)
    }

    /// A row of class probabilities for each such row; all zero for no opinion.
    fn predict_proba(&self, x: ArrayView2<'_, f64>) -> Result<Array2<f64>> {
        let mut answer = Prediction::new();
        let mut table = Array2::zeros((x.nrows(), self.n_classes()));
        each_row(x, |index, row| {
            self.predict_with_tokens(Features::from(row).aged(Features::STALE), &mut answer)?;
            let known = ArrayView1::from(answer.probabilities());
            table.slice_mut(s![index, ..known.len()]).assign(&known);
            Ok(())
        })?;
        Ok(table)
    }
}

fn each_row(
    x: ArrayView2<'_, f64>,
    mut visit: impl FnMut(usize, &[f64]) -> Result<()>,
) -> Result<()> {
    let mut contiguous = Vec::with_capacity(x.ncols());
    x.outer_iter().enumerate().try_for_each(|(index, row)| {
        contiguous.clear();
        contiguous.extend(row);
        visit(index, &contiguous)
    })
}

/// A classifier to which some rows can matter more than others.
pub trait WeightedClassifier: Classifier {
    /// Learns a row that counts `weight` times. Weight 1 is [`Classifier::learn_one`], and weight 0
    /// changes nothing. It also fails on a weight that is negative, NaN or too large.
    fn learn_weighted(&mut self, x: &[f64], class: usize, weight: f64) -> Result<()>;

    /// Predicts a row and then learns it with this weight. A model may share work between the two.
    fn test_then_train_weighted(
        &mut self,
        x: &[f64],
        class: usize,
        weight: f64,
        out: &mut Prediction,
    ) -> Result<()> {
        self.predict_into(x, out)?;
        self.learn_weighted(x, class, weight)
    }
}

/// The methods by which a [`WeightedClassifier`] gets the weights of a session's rows. Call it inside
/// the `impl Classifier`.
#[macro_export]
macro_rules! learn_by_weight {
    () => {
        fn takes_weights(&self) -> bool {
            true
        }

        fn learn_example(
            &mut self,
            example: $crate::Example<'_, $crate::Classification>,
        ) -> $crate::Result<()> {
            let x = example.features.x;
            let class = example.target;
            $crate::WeightedClassifier::learn_weighted(self, x, class, example.weight)
        }
    };
}
