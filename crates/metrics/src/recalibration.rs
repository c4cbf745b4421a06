//! What a model's probabilities have turned out to mean.

use crate::curve::{Curve, Step};

/// With less weight of either kind of row, their shares say less than the probabilities do.
const LEAST_WEIGHT: f64 = 50.0;

/// The isotonic regression of a curve's labels on its probabilities.
#[derive(Clone, Debug)]
pub struct Recalibration {
    /// Each starts at its probability, and has a higher share of positives than the one before.
    pools: Vec<Step>,
}

fn share(step: Step) -> f64 {
    step.positives / step.weight()
}

impl Recalibration {
    /// None if the curve has too few rows to tell.
    pub fn of(curve: &Curve) -> Option<Self> {
        let mut pools: Vec<Step> = Vec::new();
        for mut step in curve.steps().into_iter().filter(|step| step.weight() > 0.0) {
            while let Some(last) = pools.pop_if(|last| share(*last) >= share(step)) {
                step = last.with(step);
            }
            pools.push(step);
        }
        let total = pools.iter().copied().reduce(Step::with)?;
        (total.positives.min(total.negatives) >= LEAST_WEIGHT).then_some(Self { pools })
    }

    /// The share of positives among the rows that had about this probability.
    pub fn share_at(&self, probability: f64) -> f64 {
        let above = self.pools.partition_point(|pool| pool.probability <= probability);
        share(self.pools[above.saturating_sub(1)])
    }
}

#[test]
fn neighbours_that_are_out_of_order_are_pooled() {
    let mut curve = Curve::default();
    for (probability, positives) in [(0.1, 10.0), (0.5, 70.0), (0.9, 50.0)] {
        assert_eq!(Recalibration::of(&curve).is_some(), probability == 0.9);
        curve.add(probability, true, positives);
        curve.add(probability, false, 100.0 - positives);
    }
    let recalibration = Recalibration::of(&curve).unwrap();
    assert_eq!([0.0, 0.3, 0.5, 1.0].map(|at| recalibration.share_at(at)), [0.1, 0.1, 0.6, 0.6]);
}
