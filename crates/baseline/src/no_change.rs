//! The last label, repeated.

use stream::{
    Build, Classifier, Context, MAX_CLASSES, Prediction, Result, WeightedClassifier, check_class,
    check_state, check_values, check_weight,
};

stream::settings! {
    /// Settings for [`NoChange`].
    pub struct NoChangeSettings {}
}

stream::stored! {
    /// Answers with the last label, as a certainty. It is hard to beat where labels come in runs.
    #[derive(Clone, Debug)]
    pub struct NoChange {
        width: usize,
        classes: usize,
        last: usize,
    }
}

impl NoChange {
    fn restore(&mut self) -> Result<()> {
        check_state(self.classes <= MAX_CLASSES, "there are too many classes")
    }
}

impl Build for NoChangeSettings {
    type Model = NoChange;

    fn build(&self, context: &Context) -> Result<NoChange> {
        context.left_after(size_of::<NoChange>())?;
        Ok(NoChange { width: context.shape().width(), classes: 0, last: 0 })
    }
}

impl WeightedClassifier for NoChange {
    fn learn_weighted(&mut self, x: &[f64], class: usize, weight: f64) -> Result<()> {
        self.check_row(x, class)?;
        check_weight(weight)?;
        if weight > 0.0 {
            self.classes = self.classes.max(class + 1);
            self.last = class;
        }
        Ok(())
    }
}

impl Classifier for NoChange {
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
        if let Some(certainty) = out.begin(self.classes).get_mut(self.last) {
            *certainty = 1.0;
        }
        Ok(())
    }

    fn n_classes(&self) -> usize {
        self.classes
    }

    fn memory_bytes(&self) -> usize {
        size_of::<Self>()
    }
}

#[test]
fn conforms() {
    stream::conformance::Conformance::new(NoChangeSettings::default()).baseline().run().unwrap();
}
