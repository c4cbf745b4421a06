//! Multinomial logistic regression.

use serde::{Deserialize, Serialize};
use stream::settings::{FRACTION, POSITIVE};
use stream::{
    Build, ClassCounts, Classifier, Context, Explanation, Prediction, Result, Schema, Settings,
    WeightedClassifier, check_budget, check_class, check_complete, check_weight, grow_exactly,
    heap_bytes,
};

use crate::Planes;

/// Keeps AdaGrad's first steps finite, and a vanishing gradient from taking full ones.
const LEAST_SQUARES: f64 = 1e-8;

/// Adds a gradient to its fading sum of squares, and gives the step for a rate of 1.
#[inline]
pub(crate) fn adagrad(squares: &mut f64, gradient: f64, fade: f64) -> f64 {
    *squares = (fade * *squares + gradient * gradient).max(LEAST_SQUARES);
    gradient / squares.sqrt()
}

/// How a [`Softmax`] sizes its steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Step {
    /// `rate` over the root of each weight's fading sum of squared gradients.
    Adagrad,
    /// `rate` over the row's squared length, bias included.
    Normalised,
    /// `rate`.
    Constant,
}

stream::settings! {
    /// Settings for [`Softmax`].
    pub struct SoftmaxSettings {
        /// Step size.
        rate: f64 = 0.2, in POSITIVE;
        /// `adagrad`, `normalised` or `constant`.
        step: Step = Step::Adagrad;
        /// Share of AdaGrad's sums kept at each row; below 1, steps never die away.
        fade: f64 = 0.9998, in FRACTION;
    }
}

stream::stored! {
    /// Softmax regression: a plane for each class, trained by gradient descent on the log loss.
    #[derive(Clone, Debug)]
    pub struct Softmax {
        settings: SoftmaxSettings,
        planes: Planes,
        /// AdaGrad's sums, laid out like the planes; empty under the other steps.
        squares: Planes,
        counts: ClassCounts,
        budget: usize,
    }
    transient {
        probabilities: Vec<f64>,
    }
}

impl Build for SoftmaxSettings {
    type Model = Softmax;

    fn build(&self, context: &Context) -> Result<Softmax> {
        self.validate()?;
        let width = context.numeric_width()?;
        context.left_after(Softmax::bytes_for(width, 2))?;
        Ok(Softmax {
            settings: self.clone(),
            planes: Planes::new(width),
            squares: Planes::new(width),
            counts: ClassCounts::default(),
            budget: context.budget(),
            probabilities: Vec::new(),
        })
    }
}

impl Softmax {
    /// The planes, one a class.
    pub fn planes(&self) -> &Planes {
        &self.planes
    }

    /// The number of features.
    pub fn width(&self) -> usize {
        self.planes.width()
    }

    /// Adds features until there are so many, as if they had been 0 so far. The budget is not checked.
    #[inline]
    pub fn widen(&mut self, width: usize) {
        if width > self.width() {
            self.planes.widen(width);
            self.squares.widen(width);
        }
    }

    /// The most bytes that it takes.
    pub fn bytes_for(width: usize, classes: usize) -> usize {
        size_of::<Self>() + 2 * Planes::bytes_for(width + 1, classes)
    }

    fn squared_planes(&self) -> usize {
        if self.settings.step == Step::Adagrad { self.n_classes() } else { 0 }
    }

    /// Moves one class's plane against the gradient `error * (x, 1)`.
    #[inline]
    fn descend(&mut self, class: usize, error: f64, x: &[f64], rate: f64) {
        let (weights, bias) = self.planes.plane_mut(class);
        if self.settings.step != Step::Adagrad {
            kernels::add_scaled(weights, -rate * error, x);
            *bias -= rate * error;
            return;
        }
        let fade = self.settings.fade;
        let adagrad = |weight: &mut f64, squares: &mut f64, gradient| {
            *weight -= rate * adagrad(squares, gradient, fade)
        };
        let (squares, bias_squares) = self.squares.plane_mut(class);
        for ((weight, squares), value) in weights.iter_mut().zip(squares).zip(x) {
            adagrad(weight, squares, error * value);
        }
        adagrad(bias, bias_squares, error);
    }

    fn restore(&mut self) -> Result<()> {
        self.settings.validate()?;
        self.probabilities = vec![0.0; self.n_classes()];
        self.planes.check(self.planes.width(), self.n_classes())?;
        self.squares.check(self.planes.width(), self.squared_planes())
    }
}

#[inline]
fn write_probabilities(planes: &Planes, counts: &ClassCounts, x: &[f64], out: &mut [f64]) {
    planes.scores(x, out);
    counts.rule_out_unseen(out);
    kernels::softmax(out);
}

impl WeightedClassifier for Softmax {
    fn learn_weighted(&mut self, x: &[f64], class: usize, weight: f64) -> Result<()> {
        self.check_row(x, class)?;
        check_weight(weight)?;
        if weight == 0.0 {
            return Ok(());
        }
        self.counts.add(class, weight);
        if class >= self.probabilities.len() {
            grow_exactly(&mut self.probabilities, class + 1, 0.0);
            self.planes.grow(class + 1);
            self.squares.grow(self.squared_planes());
        }
        write_probabilities(&self.planes, &self.counts, x, &mut self.probabilities);
        let rate = match self.settings.step {
            Step::Normalised => self.settings.rate / (kernels::dot(x, x) + 1.0),
            Step::Adagrad | Step::Constant => self.settings.rate,
        };
        for other in 0..self.n_classes() {
            let error = self.probabilities[other] - f64::from(other == class);
            self.descend(other, weight * error, x, rate);
        }
        Ok(())
    }
}

impl Classifier for Softmax {
    stream::learn_by_weight!();

    #[inline]
    fn check_row(&self, x: &[f64], class: usize) -> Result<()> {
        check_complete(x, self.planes.width())?;
        if class >= self.n_classes() {
            check_class(class)?;
            check_budget(Self::bytes_for(x.len(), class + 1), self.budget)?;
        }
        Ok(())
    }

    fn learn_one(&mut self, x: &[f64], class: usize) -> Result<()> {
        self.learn_weighted(x, class, 1.0)
    }

    fn predict_into(&self, x: &[f64], out: &mut Prediction) -> Result<()> {
        check_complete(x, self.planes.width())?;
        write_probabilities(&self.planes, &self.counts, x, out.begin(self.n_classes()));
        Ok(())
    }

    #[inline]
    fn n_classes(&self) -> usize {
        self.counts.n_classes()
    }

    fn explain(&self, schema: &Schema) -> Option<Explanation> {
        Some(self.planes.explain(schema, 0))
    }

    fn memory_bytes(&self) -> usize {
        size_of::<Self>()
            + self.planes.heap_bytes()
            + self.squares.heap_bytes()
            + self.counts.heap_bytes()
            + heap_bytes(&self.probabilities)
    }
}
