//! A learner that is replaced when its error rises.

use drift::{Adwin, Detector, Signal};
use serde::{Deserialize, Serialize};
use stream::{
    Build, Classification, Classifier, Context, Example, Explanation, Features, Gauge, LateLabel,
    MAX_CLASSES, Prediction, Result, Rows, Schema, check_state,
};

/// Settings for a [`Reset`]: a detector, and the settings of the learner that it watches.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ResetSettings<B, D = Adwin> {
    detector: D,
    learner: B,
}

impl<B: Build, D: Detector> ResetSettings<B, D> {
    /// The learner is rebuilt from `learner` whenever `detector` sees its error rise.
    pub fn new(detector: D, learner: B) -> Self {
        Self { detector, learner }
    }
}

impl<B: Build + Clone + Send + Sync, D: Detector + Clone> Build for ResetSettings<B, D> {
    type Model = Reset<B, D>;

    fn build(&self, context: &Context) -> Result<Reset<B, D>> {
        let answer_bytes = 2 * (MAX_CLASSES + context.shape().width()) * size_of::<f64>();
        let own_bytes = size_of::<Reset<B, D>>()
            + self.detector.memory_limit(1)
            + context.shape().heap_bytes()
            + answer_bytes;
        let learner = context.build_inner(&self.learner, own_bytes)?;
        let mut detector = self.detector.clone();
        detector.reset();
        Ok(Reset {
            settings: self.learner.clone(),
            context: context.clone().with_budget(context.left_after(own_bytes)?),
            learner,
            detector,
            classes: 0,
            resets: 0,
            answer: Prediction::new(),
        })
    }
}

stream::stored! {
    /// Watches a learner's hits and misses, and starts learner and detector afresh when the misses
    /// rise. The row that raised the alarm is the new learner's first. A falling error resets
    /// nothing.
    #[derive(Clone, Debug)]
    pub struct Reset<B: Build, D: Detector = Adwin> {
        settings: B,
        context: Context,
        learner: B::Model,
        detector: D,
        classes: usize,
        resets: u64,
    }
    transient {
        answer: Prediction,
    }
}

impl<B: Build, D: Detector> Reset<B, D> {
    /// The current learner.
    pub fn learner(&self) -> &B::Model {
        &self.learner
    }

    /// Tests the learner on a row that it is about to learn, and replaces it on an alarm.
    fn watch(&mut self, features: Features<'_>, class: usize) -> Result<()> {
        if class >= self.learner.n_classes() {
            self.learner.check_row(features.x, class)?;
        }
        self.learner.predict_with_tokens(features, &mut self.answer)?;
        let missed = self.answer.class().map_or(f64::NAN, |guess| f64::from(guess != class));
        if self.detector.update(missed)? == Signal::RISE {
            self.learner = self.settings.build(&self.context.part(self.resets))?;
            self.detector.reset();
            self.resets = self.resets.saturating_add(1);
        }
        self.classes = self.classes.max(class + 1);
        Ok(())
    }

    fn restore(&mut self) -> Result<()> {
        let sound = (self.learner.n_classes()..=MAX_CLASSES).contains(&self.classes);
        check_state(sound, "a stage and its learner disagree on the classes")
    }
}

impl<B: Build + Send + Sync, D: Detector> Classifier for Reset<B, D> {
    fn check_row(&self, x: &[f64], class: usize) -> Result<()> {
        self.learner.check_row(x, class)
    }

    fn learn_one(&mut self, x: &[f64], class: usize) -> Result<()> {
        self.learn_example(Example::new(x.into(), class, None))
    }

    fn learn_late(&mut self, x: &[f64], class: usize, memo: &[f64], age: u64) -> Result<()> {
        self.learn_example(Example::new(x.into(), class, Some(LateLabel::new(memo, age))))
    }

    fn predict_into(&self, x: &[f64], out: &mut Prediction) -> Result<()> {
        self.predict_with_tokens(x.into(), out)
    }

    fn reads_tokens(&self) -> bool {
        self.learner.reads_tokens()
    }

    fn minds_age(&self) -> bool {
        self.learner.minds_age()
    }

    fn takes_weights(&self) -> bool {
        self.learner.takes_weights()
    }

    fn learn_example(&mut self, mut example: Example<'_, Classification>) -> Result<()> {
        if !example.counts_for(self)? {
            return self.check_row(example.features.x, example.target);
        }
        let resets = self.resets;
        self.watch(example.features, example.target)?;
        if self.resets != resets {
            example.late = example.late.map(|late| LateLabel::new(&[], late.age));
        }
        self.learner.learn_example(example)
    }

    fn predict_with_tokens(&self, features: Features<'_>, out: &mut Prediction) -> Result<()> {
        self.learner.predict_with_tokens(features, out)?;
        out.pad(self.classes);
        Ok(())
    }

    fn explain(&self, schema: &Schema) -> Option<Explanation> {
        self.learner.explain(schema)
    }

    fn explain_row(&self, schema: &Schema, x: &[f64]) -> Result<Option<Explanation>> {
        self.learner.explain_row(schema, x)
    }

    fn set_threads(&mut self, threads: usize) {
        self.context = self.context.clone().with_threads(threads);
        self.learner.set_threads(threads);
    }

    fn observed_block(&self) -> Option<usize> {
        self.learner.observed_block()
    }

    fn observe(&mut self, rows: Rows<'_>) -> Result<()> {
        self.learner.observe(rows)
    }

    fn n_classes(&self) -> usize {
        self.classes
    }

    fn memory_bytes(&self) -> usize {
        let parts = self.learner.memory_bytes() + self.detector.memory_bytes();
        let heap = self.context.shape().heap_bytes() + self.answer.heap_bytes();
        size_of::<Self>() - size_of::<B::Model>() - size_of::<D>() + parts + heap
    }

    fn gauges(&self) -> Vec<Gauge> {
        let mut gauges = self.learner.gauges();
        gauges.push(Gauge::new("resets", self.resets as f64));
        gauges
    }
}
