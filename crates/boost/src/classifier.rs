//! The trees as a classifier.

use stream::{
    Build, ClassCounts, Classifier, Context, Gauge, MAX_CLASSES, Prediction, Result, Shape,
    WeightedClassifier, check_class, check_state, check_weight,
};

use crate::{BoostSettings, Booster, LogLoss};

stream::stored! {
    /// Boosted trees on the log loss. It takes missing values as they are, and a category as its code.
    #[derive(Clone, Debug)]
    pub struct Boost {
        shape: Shape,
        booster: Booster<LogLoss>,
        counts: ClassCounts,
    }
}

impl Build for BoostSettings {
    type Model = Boost;

    fn build(&self, context: &Context) -> Result<Boost> {
        let shape = context.shape().clone();
        let own = size_of::<Boost>() + shape.heap_bytes() + MAX_CLASSES * size_of::<f64>();
        let build = |inner: &Context| Booster::new(self, LogLoss::default(), inner);
        let booster = context.build_within(own, build)?;
        Ok(Boost { shape, booster, counts: ClassCounts::default() })
    }
}

impl Boost {
    fn restore(&mut self) -> Result<()> {
        let outputs = if self.n_classes() <= 2 { 1 } else { self.n_classes() };
        check_state(self.booster.outputs() == outputs, "boosted trees do not fit their classes")
    }
}

impl WeightedClassifier for Boost {
    fn learn_weighted(&mut self, x: &[f64], class: usize, weight: f64) -> Result<()> {
        self.check_row(x, class)?;
        check_weight(weight)?;
        if weight > 0.0 {
            self.booster.learn(x, class as f64, weight)?;
            self.counts.add(class, weight);
        }
        Ok(())
    }
}

impl Classifier for Boost {
    stream::learn_by_weight!();

    fn check_row(&self, x: &[f64], class: usize) -> Result<()> {
        self.shape.check(x)?;
        check_class(class)?;
        self.booster.check(x.len(), class as f64)
    }

    fn learn_one(&mut self, x: &[f64], class: usize) -> Result<()> {
        self.learn_weighted(x, class, 1.0)
    }

    fn predict_into(&self, x: &[f64], out: &mut Prediction) -> Result<()> {
        self.shape.check(x)?;
        out.with_scratch(|scores, out| {
            scores.resize(self.n_classes().max(2), 0.0);
            let first = scores.len() - self.booster.outputs();
            self.booster.score(x, &mut scores[first..], out);
            let answer = out.begin(self.n_classes());
            answer.copy_from_slice(&scores[..answer.len()]);
            self.counts.rule_out_unseen(answer);
            kernels::softmax(answer);
        });
        Ok(())
    }

    fn n_classes(&self) -> usize {
        self.counts.n_classes()
    }

    fn memory_bytes(&self) -> usize {
        size_of::<Self>()
            + self.shape.heap_bytes()
            + self.counts.heap_bytes()
            + self.booster.heap_bytes()
    }

    fn gauges(&self) -> Vec<Gauge> {
        self.booster.gauges()
    }
}
