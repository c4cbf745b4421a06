//! One class against the rest, by the sign of a linear score.

use stream::{
    ClassCounts, Classifier, Context, Explanation, Prediction, Predictions, Result, Rows, Schema,
    WeightedClassifier, check_budget, check_class, check_complete, check_weight,
};

use crate::Planes;
use crate::rules::{Move, Rule};

stream::stored! {
    /// A linear classifier that starts at zero and moves only for rows that are on the wrong side
    /// or too near the boundary.
    ///
    /// Two classes share one plane, which is positive for class 1. From the third class on, each has
    /// its own against the rest. Its probabilities are a softmax of the scores: they rank the
    /// classes, and are not calibrated.
    #[derive(Clone, Debug)]
    pub struct MarginClassifier {
        rule: Rule,
        planes: Planes,
        counts: ClassCounts,
        rows_learned: u64,
        budget: usize,
    }
}

#[inline]
fn planes_for(classes: usize) -> usize {
    if classes <= 2 { 1 } else { classes }
}

impl MarginClassifier {
    pub(crate) fn new(rule: Rule, context: &Context) -> Result<Self> {
        rule.validate()?;
        let mut planes = Planes::new(context.numeric_width()?);
        context.left_after(Self::bytes_for(planes.width(), 2))?;
        planes.grow(1);
        Ok(Self {
            rule,
            planes,
            counts: ClassCounts::default(),
            rows_learned: 0,
            budget: context.budget(),
        })
    }

    /// The planes: one for two classes, else one a class.
    pub fn planes(&self) -> &Planes {
        &self.planes
    }

    fn bytes_for(width: usize, classes: usize) -> usize {
        size_of::<Self>()
            + Planes::bytes_for(width, planes_for(classes))
            + classes * size_of::<f64>()
    }

    #[inline(always)]
    fn move_plane(&mut self, plane: usize, sign: f64, score: f64, x: &[f64], weight: f64) {
        let Move { keep, step } = self.rule.respond(sign * score, x, weight, self.rows_learned);
        // With one plane, a step of 0 costs less than a branch that is often mispredicted.
        let moves = self.n_classes() <= 2 || step != 0.0;
        let ((weights, bias), step) = (self.planes.plane_mut(plane), sign * step);
        if moves {
            weights.iter_mut().zip(x).for_each(|(weight, x)| *weight = *weight * keep + x * step);
            *bias += step;
        } else if keep != 1.0 {
            weights.iter_mut().for_each(|weight| *weight *= keep);
        }
    }

    /// Scores and learns a row from one product, once both of two classes have been seen.
    #[inline]
    fn step_of_two(&mut self, x: &[f64], class: usize, out: &mut Prediction) -> Result<()> {
        check_complete(x, self.planes.width())?;
        let score = self.planes.score(0, x);
        self.move_plane(0, f64::from(2 * class as i32 - 1), score, x, 1.0);
        self.counts.add(class, 1.0);
        self.rows_learned = self.rows_learned.saturating_add(1);
        out.begin(2)[1] = score;
        Ok(())
    }

    #[inline]
    fn score<'a>(&self, x: &[f64], out: &'a mut Prediction) -> Result<&'a mut [f64]> {
        check_complete(x, self.planes.width())?;
        let scores = out.begin(self.n_classes());
        match scores {
            [] | [_] => {}
            [_, second] => *second = self.planes.score(0, x),
            _ => self.planes.scores(x, scores),
        }
        self.counts.rule_out_unseen(scores);
        Ok(scores)
    }

    fn restore(&mut self) -> Result<()> {
        self.rule.validate()?;
        self.planes.check(self.planes.width(), planes_for(self.n_classes()))
    }
}

impl WeightedClassifier for MarginClassifier {
    #[inline]
    fn learn_weighted(&mut self, x: &[f64], class: usize, weight: f64) -> Result<()> {
        self.check_row(x, class)?;
        check_weight(weight)?;
        if weight == 0.0 {
            return Ok(());
        }
        if class >= self.n_classes().max(2) {
            if self.n_classes() <= 2 {
                self.planes.mirror();
            }
            self.planes.grow(class + 1);
        }
        self.counts.add(class, weight);
        let planes = planes_for(self.n_classes());
        for plane in 0..planes {
            let favoured = if planes == 1 { 1 } else { plane };
            let sign = if class == favoured { 1.0 } else { -1.0 };
            self.move_plane(plane, sign, self.planes.score(plane, x), x, weight);
        }
        self.rows_learned = self.rows_learned.saturating_add(1);
        Ok(())
    }
}

impl Classifier for MarginClassifier {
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

    #[inline]
    fn learn_one(&mut self, x: &[f64], class: usize) -> Result<()> {
        self.learn_weighted(x, class, 1.0)
    }

    #[inline]
    fn predict_into(&self, x: &[f64], out: &mut Prediction) -> Result<()> {
        kernels::softmax(self.score(x, out)?);
        Ok(())
    }

    fn test_then_train(
        &mut self,
        rows: Rows<'_>,
        labels: &[usize],
        out: &mut Predictions,
    ) -> Result<()> {
        let first = out.len();
        let learned = rows.with_labels(labels)?.try_for_each(|(x, class)| {
            out.push_with(|answer| match self.counts.weights() {
                &[first, second] if class < 2 && first > 0.0 && second > 0.0 => {
                    self.step_of_two(x, class, answer)
                }
                _ => self.score(x, answer).and_then(|_| self.learn_one(x, class)),
            })
        });
        out.finish_from(first, kernels::softmax);
        learned
    }

    #[inline]
    fn n_classes(&self) -> usize {
        self.counts.n_classes()
    }

    fn explain(&self, schema: &Schema) -> Option<Explanation> {
        Some(self.planes.explain(schema, usize::from(self.n_classes() <= 2)))
    }

    fn memory_bytes(&self) -> usize {
        size_of::<Self>() + self.planes.heap_bytes() + self.counts.heap_bytes()
    }
}
