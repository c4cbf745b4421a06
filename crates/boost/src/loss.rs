//! What the trees are to make small.

use serde::{Deserialize, Serialize};
use stream::MAX_CLASSES;

use crate::window::Column;

/// The rows of a window, as a loss sees them.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Rows<'a> {
    /// Each row's target; for a class, its number.
    pub targets: &'a [f32],
    /// Each row's weight, near 1.
    pub weights: &'a [f32],
    /// Output after output, the trees' sum for each row.
    pub scores: &'a [Column],
    /// What each output starts from, before the trees.
    pub levels: &'a [f32],
}

/// What a loss writes: output after output, a value for each row, times the row's weight.
#[derive(Debug)]
#[non_exhaustive]
pub struct Slopes<'a> {
    /// How fast the loss falls as the score rises.
    pub gradients: &'a mut [f32],
    /// How fast that slope flattens.
    pub hessians: &'a mut [f32],
    /// Room for one value a row.
    pub scratch: &'a mut [f32],
}

/// A loss of some scores, the *outputs*, against a target.
pub trait Loss: Clone + Send + Sync + 'static {
    /// The number of scores for each row.
    fn outputs(&self) -> usize;

    /// Hears of a target before it is learned, and says whether it is possible. The outputs may grow: if
    /// there was only one, it becomes the second.
    fn admit(&mut self, target: f32) -> bool;

    /// Whether a target is possible, and to [admit](Self::admit) it would change nothing.
    fn has_admitted(&self, target: f32) -> bool;

    /// Writes the best scores for a model that knows nothing of the features.
    fn levels(&self, targets: &[f32], weights: &[f32], levels: &mut [f32]);

    /// Writes the slopes, and gives the score that a gradient of 1 stands for.
    fn slopes(&self, rows: Rows<'_>, out: Slopes<'_>) -> f32;
}

/// The sum of a function of each row's two values.
#[inline]
pub(crate) fn sum_by(first: &[f32], second: &[f32], function: impl Fn(f32, f32) -> f32) -> f64 {
    let mut values = [0.0; 1024];
    let mut sum = 0.0;
    for (first, second) in first.chunks(values.len()).zip(second.chunks(values.len())) {
        for ((value, &first), &second) in values.iter_mut().zip(first).zip(second) {
            *value = function(first, second);
        }
        sum += kernels::sum_of(&values[..first.len()]);
    }
    sum
}

/// The log loss of a softmax. Two classes share one output, the log odds of the second.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LogLoss {
    classes: u16,
}

impl Loss for LogLoss {
    fn outputs(&self) -> usize {
        if self.classes <= 2 { 1 } else { self.classes.into() }
    }

    fn admit(&mut self, target: f32) -> bool {
        let is_class = (0.0..MAX_CLASSES as f32).contains(&target) && target.fract() == 0.0;
        if is_class {
            self.classes = self.classes.max(target as u16 + 1);
        }
        is_class
    }

    fn has_admitted(&self, target: f32) -> bool {
        (0..self.classes).contains(&(target as u16)) && target == f32::from(target as u16)
    }

    fn levels(&self, targets: &[f32], weights: &[f32], levels: &mut [f32]) {
        // Each class has half a row more, so that none is impossible.
        if let [odds] = levels {
            let total = |class: f32| {
                0.5 + sum_by(
                    targets,
                    weights,
                    |target, weight| if target == class { weight } else { 0.0 },
                )
            };
            *odds = kernels::ln(total(1.0) / total(0.0)) as f32;
            return;
        }
        levels.fill(0.5);
        for (&target, weight) in targets.iter().zip(weights) {
            levels[target as usize] += weight;
        }
        let most = levels.iter().copied().fold(0.0, f32::max);
        levels.iter_mut().for_each(|total| *total = kernels::ln(f64::from(*total / most)) as f32);
    }

    fn slopes(&self, rows: Rows<'_>, Slopes { gradients, hessians, scratch }: Slopes<'_>) -> f32 {
        let count = rows.targets.len();
        // Of two classes, the first has odds of 1 and no output.
        let first_class = usize::from(self.outputs() == 1);
        let totals = scratch;
        totals.fill(first_class as f32);
        for ((odds, scores), &level) in hessians.chunks_mut(count).zip(rows.scores).zip(rows.levels)
        {
            kernels::add_odds(scores, level, odds, totals);
        }
        let outputs = hessians.chunks_mut(count).zip(gradients.chunks_mut(count));
        for (class, (odds, gradients)) in (first_class..).zip(outputs) {
            let labels = (class as f32, rows.targets, rows.weights);
            kernels::log_loss_gradients((odds, totals), labels, gradients);
        }
        1.0
    }
}
