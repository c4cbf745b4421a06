//! The most frequent label so far.

use serde::{Deserialize, Serialize};
use stream::{
    Build, ClassCounts, Classifier, Context, MAX_CLASSES, Prediction, Result, WeightedClassifier,
    check_class, check_values, check_weight,
};

stream::settings! {
    /// Settings for [`Majority`].
    pub struct MajoritySettings {}
}

/// Answers with the share of each class so far.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Majority {
    width: usize,
    counts: ClassCounts,
}

impl Build for MajoritySettings {
    type Model = Majority;

    fn build(&self, context: &Context) -> Result<Majority> {
        context.left_after(size_of::<Majority>() + MAX_CLASSES * size_of::<f64>())?;
        Ok(Majority { width: context.shape().width(), counts: ClassCounts::default() })
    }
}

impl WeightedClassifier for Majority {
    fn learn_weighted(&mut self, x: &[f64], class: usize, weight: f64) -> Result<()> {
        self.check_row(x, class)?;
        check_weight(weight)?;
        if weight > 0.0 {
            self.counts.add(class, weight);
        }
        Ok(())
    }
}

impl Classifier for Majority {
    stream::learn_by_weight!();

    fn check_row(&self, x: &[f64], class: usize) -> Result<()> {
        check_values(x, self.width)?;
        check_class(class)
    }

    fn learn_one(&mut self, x: &[f64], class: usize) -> Result<()> {
        self.learn_weighted(x, class, 1.0)
    }

    fn predict_into(&self, x: &[f64], out: &mut Prediction) -> Result<()> {
        check_values(x, self.width)?;
        out.set_proportional(self.counts.weights());
        Ok(())
    }

    fn n_classes(&self) -> usize {
        self.counts.n_classes()
    }

    fn memory_bytes(&self) -> usize {
        size_of::<Self>() + self.counts.heap_bytes()
    }
}

#[test]
fn conforms() {
    stream::conformance::Conformance::new(MajoritySettings::default()).baseline().run().unwrap();
}
