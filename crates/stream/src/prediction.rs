//! Reusable buffers for a model's answers.

use crate::heap_bytes;

/// The position of the largest value, the lowest on a tie; `None` if there are no values.
#[inline]
pub fn likeliest(values: &[f64]) -> Option<usize> {
    (0..values.len()).reduce(|best, next| if values[next] > values[best] { next } else { best })
}

/// A model's answer for one row, and the space that it needs to compute one.
///
/// Keep one and pass it again and again: once its buffers have grown, predicting allocates nothing.
#[derive(Clone, Debug, Default)]
pub struct Prediction {
    probabilities: Vec<f64>,
    steady: Option<f64>,
    memo: Vec<f64>,
    spare: Vec<Vec<f64>>,
    singles: Vec<f32>,
    indices: Vec<u32>,
}

impl Prediction {
    /// An empty buffer.
    pub fn new() -> Self {
        Self::default()
    }

    /// One probability for each class so far, summing to 1. Empty means no opinion.
    #[inline]
    pub fn probabilities(&self) -> &[f64] {
        &self.probabilities
    }

    /// The likeliest class, the lowest on a tie; `None` means no opinion.
    #[inline]
    pub fn class(&self) -> Option<usize> {
        likeliest(&self.probabilities)
    }

    /// A regressor's answer; `None` means no opinion.
    #[inline]
    pub fn number(&self) -> Option<f64> {
        self.probabilities.first().copied()
    }

    /// The low and the high end of the interval round that number, if the regressor gives one.
    #[inline]
    pub fn interval(&self) -> Option<[f64; 2]> {
        self.probabilities.get(1..)?.try_into().ok()
    }

    /// What a regressor would have answered if its newest label were [stale](crate::Features::STALE).
    #[inline]
    pub fn steady_number(&self) -> Option<f64> {
        self.number().map(|number| self.steady.unwrap_or(number))
    }

    /// For regressors: starts an answer with an empty memo.
    #[inline]
    pub fn set_number(&mut self, number: Option<f64>) {
        self.begin(0);
        self.probabilities.extend(number);
        self.steady = None;
    }

    /// For regressors that mind the age: adds the [steady number](Self::steady_number) to an answer.
    #[inline]
    pub fn set_steady_number(&mut self, number: f64) {
        self.steady = Some(number);
    }

    /// For regressors: adds an interval to an answer, unless that is no opinion.
    #[inline]
    pub fn set_interval(&mut self, ends: [f64; 2]) {
        if !self.probabilities.is_empty() {
            self.probabilities.truncate(1);
            self.probabilities.extend(ends);
        }
    }

    /// For regressors: rewrites each number of an answer, as into another unit.
    #[inline]
    pub fn map_numbers(&mut self, map: impl Fn(f64) -> f64) {
        for number in self.probabilities.iter_mut().chain(&mut self.steady) {
            *number = map(*number);
        }
    }

    /// What the model wants back with this row's label, in
    /// [`learn_late`](crate::Classifier::learn_late).
    #[inline]
    pub fn memo(&self) -> &[f64] {
        &self.memo
    }

    /// For models: starts an answer with an empty memo, and gives `classes` zeros to fill in.
    #[inline]
    pub fn begin(&mut self, classes: usize) -> &mut [f64] {
        self.memo.clear();
        self.probabilities.clear();
        // The usual length is spelled out, which spares a call to `memset`.
        if classes == 2 {
            self.probabilities.extend([0.0; 2]);
        } else {
            self.probabilities.resize(classes, 0.0);
        }
        &mut self.probabilities
    }

    /// For models: answers in proportion to `weights`, or with no opinion if they sum to 0.
    #[inline]
    pub fn set_proportional(&mut self, weights: &[f64]) {
        let total: f64 = weights.iter().sum();
        let shares = self.begin(if total > 0.0 { weights.len() } else { 0 });
        shares.iter_mut().zip(weights).for_each(|(share, weight)| *share = weight / total);
    }

    /// For models: scales what was filled in to sum to 1, or to no opinion if it sums to 0.
    #[inline]
    pub fn normalise(&mut self) {
        let total: f64 = self.probabilities.iter().sum();
        if total > 0.0 {
            self.probabilities.iter_mut().for_each(|weight| *weight /= total);
        } else {
            self.probabilities.clear();
        }
    }

    /// For models: gives probability 0 to further classes up to `classes`, unless there is no opinion.
    #[inline]
    pub fn pad(&mut self, classes: usize) {
        if (1..classes).contains(&self.probabilities.len()) {
            self.probabilities.resize(classes, 0.0);
        }
    }

    /// For models: the memo, to be written after [`begin`](Self::begin).
    #[inline]
    pub fn memo_mut(&mut self) -> &mut Vec<f64> {
        &mut self.memo
    }

    /// For a wrapper that may replace its model: ends any memo in the version of the one that wrote it.
    #[inline]
    pub fn sign_memo(&mut self, version: u32) {
        if !self.memo.is_empty() {
            self.memo.push(version.into());
        }
    }

    /// For models: lends `work` an empty vector that keeps its allocation between calls. Calls nest.
    #[inline]
    pub fn with_scratch<T>(&mut self, work: impl FnOnce(&mut Vec<f64>, &mut Self) -> T) -> T {
        let mut scratch = self.spare.pop().unwrap_or_default();
        scratch.clear();
        let result = work(&mut scratch, self);
        self.spare.push(scratch);
        result
    }

    /// For models: the same in single precision, with whatever the last call left in it.
    #[inline]
    pub fn with_single_scratch<T>(
        &mut self,
        work: impl FnOnce(&mut Vec<f32>, &mut Self) -> T,
    ) -> T {
        let mut scratch = std::mem::take(&mut self.singles);
        let result = work(&mut scratch, self);
        self.singles = scratch;
        result
    }

    /// For models: the same for whole numbers, with whatever the last call left in it.
    #[inline]
    pub fn with_index_scratch<T>(&mut self, work: impl FnOnce(&mut Vec<u32>, &mut Self) -> T) -> T {
        let mut scratch = std::mem::take(&mut self.indices);
        let result = work(&mut scratch, self);
        self.indices = scratch;
        result
    }

    /// The bytes held on the heap.
    pub fn heap_bytes(&self) -> usize {
        let buffers = self.spare.iter().chain([&self.probabilities, &self.memo]);
        heap_bytes(&self.spare)
            + heap_bytes(&self.singles)
            + heap_bytes(&self.indices)
            + buffers.map(heap_bytes).sum::<usize>()
    }
}

/// The answers for a block of rows. Like [`Prediction`], it is meant to be reused.
#[derive(Clone, Debug, Default)]
pub struct Predictions {
    probabilities: Vec<f64>,
    ends: Vec<usize>,
    current: Prediction,
}

impl Predictions {
    /// An empty buffer.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of answers.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are no answers.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// Removes all answers and keeps the allocation.
    pub fn clear(&mut self) {
        self.probabilities.clear();
        self.ends.clear();
    }

    /// Each row's probabilities, in order. An empty slice means no opinion.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[f64]> {
        let mut start = 0;
        self.ends
            .iter()
            .map(move |&end| &self.probabilities[std::mem::replace(&mut start, end)..end])
    }

    /// One row's probabilities, if there is such a row.
    #[inline]
    pub fn get(&self, row: usize) -> Option<&[f64]> {
        let end = *self.ends.get(row)?;
        Some(&self.probabilities[row.checked_sub(1).map_or(0, |before| self.ends[before])..end])
    }

    /// The bytes held on the heap.
    pub fn heap_bytes(&self) -> usize {
        heap_bytes(&self.probabilities) + heap_bytes(&self.ends) + self.current.heap_bytes()
    }

    /// Appends an answer.
    #[inline]
    pub fn push(&mut self, probabilities: &[f64]) {
        self.probabilities.extend_from_slice(probabilities);
        self.ends.push(self.probabilities.len());
    }

    /// Appends the answer that `predict` writes, unless it fails.
    #[inline]
    pub fn push_with<T, E>(
        &mut self,
        predict: impl FnOnce(&mut Prediction) -> Result<T, E>,
    ) -> Result<T, E> {
        let result = predict(&mut self.current)?;
        match self.current.probabilities[..] {
            // One by one, because a wide load has to wait for the narrow stores that wrote them.
            [first, second] => {
                self.probabilities.push(first);
                self.probabilities.push(second);
            }
            ref many => self.probabilities.extend_from_slice(many),
        }
        self.ends.push(self.probabilities.len());
        Ok(result)
    }

    /// For models: lets `finish` rewrite each answer from row `first` on.
    #[inline]
    pub fn finish_from(&mut self, first: usize, mut finish: impl FnMut(&mut [f64])) {
        let mut start = first.checked_sub(1).map_or(0, |before| self.ends[before]);
        for &end in &self.ends[first..] {
            finish(&mut self.probabilities[std::mem::replace(&mut start, end)..end]);
        }
    }

    /// For models: as [`Prediction::with_scratch`].
    pub fn with_scratch<T>(&mut self, work: impl FnOnce(&mut Vec<f64>, &mut Self) -> T) -> T {
        let mut scratch = self.current.spare.pop().unwrap_or_default();
        scratch.clear();
        let result = work(&mut scratch, self);
        self.current.spare.push(scratch);
        result
    }
}
