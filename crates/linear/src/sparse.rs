//! Softmax regression on rows in which few inputs are not 0.

use stream::{
    MAX_CLASSES, Result, Settings, check_parameters, check_state, grow_exactly, heap_bytes,
};

use crate::softmax::adagrad;
use crate::{SoftmaxSettings, Step};

/// A class whose probability is this near the truth is left alone, which spares most of the work.
const NEGLIGIBLE: f64 = 2e-3;

/// The inputs of a row that are not 0.
#[derive(Clone, Copy, Debug)]
pub struct SparseRow<'a> {
    /// The number of each.
    pub indices: &'a [u32],
    /// The value of each.
    pub values: &'a [f64],
}

stream::stored! {
    /// Softmax regression whose cost follows the inputs that a row lists, and not how many there could be.
    ///
    /// It is a building block. It has no bias, does not check rows, and grows to the highest input and
    /// class that it learns.
    #[derive(Clone, Debug)]
    pub struct SparseSoftmax {
        settings: SoftmaxSettings,
        classes: usize,
        /// Input after input, each with a weight for every class.
        weights: Vec<f64>,
        /// AdaGrad's sums, which fade only when their weight moves; empty under the other steps.
        squares: Vec<f64>,
    }
}

impl SparseSoftmax {
    /// A model with no classes yet. Fails on a bad setting.
    pub fn new(settings: SoftmaxSettings) -> Result<Self> {
        settings.validate()?;
        Ok(Self { settings, classes: 0, weights: Vec::new(), squares: Vec::new() })
    }

    /// The most heap bytes that it takes for inputs below `inputs`.
    pub fn bytes_for(inputs: usize, classes: usize) -> usize {
        inputs.saturating_mul(2 * classes * size_of::<f64>())
    }

    /// One more than the highest class learned.
    pub fn n_classes(&self) -> usize {
        self.classes
    }

    /// Writes the probabilities. Panics unless `out` has a place for each class.
    #[inline]
    pub fn probabilities(&self, SparseRow { indices, values }: SparseRow<'_>, out: &mut [f64]) {
        assert_eq!(out.len(), self.classes);
        let rows = indices.iter().map(|&input| input as usize).zip(values);
        if let [first, second] = out {
            // Two classes keep their sums in registers.
            let pairs = self.weights.as_chunks::<2>().0;
            [*first, *second] = rows.fold([0.0; 2], |[first, second], (input, value)| {
                pairs
                    .get(input)
                    .map_or([first, second], |[a, b]| [first + a * value, second + b * value])
            });
        } else {
            out.fill(0.0);
            for (input, value) in rows {
                let weights = self.weights.get(input * self.classes..).unwrap_or_default();
                out.iter_mut().zip(weights).for_each(|(score, weight)| *score += weight * value);
            }
        }
        kernels::softmax(out);
    }

    /// Takes a step, given the [`probabilities`](Self::probabilities) that it had for the row.
    #[inline]
    pub fn learn(&mut self, row: SparseRow<'_>, class: usize, probabilities: &[f64]) {
        self.learn_weighted(row, (class, 1.0), probabilities);
    }

    /// The same for a row that counts `weight` times.
    #[inline]
    pub fn learn_weighted(
        &mut self,
        SparseRow { indices, values }: SparseRow<'_>,
        (class, weight): (usize, f64),
        probabilities: &[f64],
    ) {
        let end = indices.iter().fold(0, |end, &input| end.max(input as usize + 1));
        if class >= self.classes || end * self.classes > self.weights.len() {
            self.grow(end, self.classes.max(class + 1));
        }
        let SoftmaxSettings { rate, step, fade, .. } = self.settings;
        let rate = if step == Step::Normalised {
            rate / kernels::dot(values, values).max(1e-12)
        } else {
            rate
        };
        let error_of =
            |other| weight * (probabilities.get(other).unwrap_or(&0.0) - f64::from(other == class));
        if self.classes == 2 && probabilities.len() == 2 {
            return self.learn_pair(SparseRow { indices, values }, error_of(1), rate);
        }
        for other in 0..self.classes {
            let error = error_of(other);
            if error.abs() < NEGLIGIBLE {
                continue;
            }
            for (&input, &value) in indices.iter().zip(values) {
                let place = input as usize * self.classes + other;
                let gradient = error * value;
                let squares = self.squares.get_mut(place);
                self.weights[place] -=
                    rate * squares.map_or(gradient, |squares| adagrad(squares, gradient, fade));
            }
        }
    }

    /// Two classes have opposite errors, and so can share one root and one division.
    #[inline]
    fn learn_pair(&mut self, SparseRow { indices, values }: SparseRow<'_>, error: f64, rate: f64) {
        if error.abs() < NEGLIGIBLE {
            return;
        }
        let weights = self.weights.as_chunks_mut::<2>().0;
        let squares = self.squares.as_chunks_mut::<2>().0;
        for (input, value) in indices.iter().map(|&input| input as usize).zip(values) {
            let step = rate
                * squares.get_mut(input).map_or(error * value, |[first, second]| {
                    let step = adagrad(second, error * value, self.settings.fade);
                    *first = *second;
                    step
                });
            let [first, second] = weights[input];
            weights[input] = [first + step, second - step];
        }
    }

    #[cold]
    fn grow(&mut self, inputs: usize, classes: usize) {
        let len = inputs.max(self.weights.len() / self.classes.max(1)) * classes;
        let tables = [&mut self.weights]
            .into_iter()
            .chain((self.settings.step == Step::Adagrad).then_some(&mut self.squares));
        for table in tables {
            if classes > self.classes {
                let narrow = std::mem::replace(table, vec![0.0; len]);
                let rows = table.chunks_mut(classes).zip(narrow.chunks(self.classes.max(1)));
                rows.for_each(|(wide, narrow)| wide[..narrow.len()].copy_from_slice(narrow));
            }
            grow_exactly(table, len, 0.0);
        }
        self.classes = classes;
    }

    /// The bytes held on the heap.
    pub fn heap_bytes(&self) -> usize {
        heap_bytes(&self.weights) + heap_bytes(&self.squares)
    }

    fn restore(&mut self) -> Result<()> {
        self.settings.validate()?;
        let len = self.weights.len();
        check_state(
            self.classes <= MAX_CLASSES && len.is_multiple_of(self.classes),
            "a table of weights is ragged",
        )?;
        check_parameters(&self.weights, len)?;
        check_parameters(&self.squares, if self.settings.step == Step::Adagrad { len } else { 0 })
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use stream::{Build, Classifier, Context, Prediction};

    use super::*;

    #[test]
    fn it_learns_as_the_dense_model_does() {
        for step in [Step::Adagrad, Step::Normalised, Step::Constant] {
            let settings = SoftmaxSettings::default().step(step).fade(1.0);
            let mut dense = settings.build(&Context::numeric(3)).unwrap();
            let mut sparse = SparseSoftmax::new(settings).unwrap();
            sparse.grow(0, 2);
            stream::WeightedClassifier::learn_weighted(&mut dense, &[0.0; 3], 0, 1e-300).unwrap();
            stream::WeightedClassifier::learn_weighted(&mut dense, &[0.0; 3], 1, 1e-300).unwrap();
            let mut expected = Prediction::new();
            let mut found = [0.0; 2];
            for row in 0..30 {
                let input = row % 3;
                let value = row as f64 / 20.0 - 0.7;
                let mut x = [0.0; 3];
                x[input] = value;
                let listed = SparseRow { indices: &[input as u32, 3], values: &[value, 1.0] };
                dense.predict_into(&x, &mut expected).unwrap();
                sparse.probabilities(listed, &mut found);
                assert_abs_diff_eq!(expected.probabilities(), &found[..], epsilon = 1e-7);
                dense.learn_one(&x, row % 2).unwrap();
                sparse.learn(listed, row % 2, &found);
            }
        }
    }
}
