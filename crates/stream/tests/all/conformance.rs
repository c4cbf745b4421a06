//! The conformance checks pass a sound model and catch each kind of fault.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use serde::{Deserialize, Serialize};
use stream::conformance::Conformance;
use stream::{Build, ClassCounts, Classifier, Context, Prediction, Result, Shape, check_class};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Fault {
    None,
    Guesses,
    CountsPredictions,
    DependsOnThreads,
    ForgetsOnLoad,
    LearnsBeforeChecking,
    NeverForgets,
}

#[derive(Clone, Serialize, Deserialize)]
struct Prior {
    fault: Fault,
    shape: Shape,
    counts: ClassCounts,
    weight: f64,
    log: Vec<f64>,
    #[serde(skip)]
    unsaved_rows: u64,
    #[serde(skip)]
    predictions: Arc<AtomicU64>,
}

impl Build for Fault {
    type Model = Prior;

    fn build(&self, context: &Context) -> Result<Prior> {
        context.left_after(size_of::<Prior>())?;
        Ok(Prior {
            fault: *self,
            shape: context.shape().clone(),
            counts: ClassCounts::default(),
            weight: if *self == Fault::DependsOnThreads { context.threads() as f64 } else { 1.0 },
            log: Vec::new(),
            unsaved_rows: 0,
            predictions: Arc::default(),
        })
    }
}

impl Classifier for Prior {
    fn learn_one(&mut self, x: &[f64], class: usize) -> Result<()> {
        check_class(class)?;
        if self.fault == Fault::LearnsBeforeChecking {
            self.counts.add(class, 1.0);
        }
        self.shape.check(x)?;
        self.unsaved_rows += 1;
        let extra = match self.fault {
            Fault::CountsPredictions => self.predictions.load(Ordering::Relaxed),
            Fault::ForgetsOnLoad => self.unsaved_rows,
            _ => 0,
        };
        if self.fault == Fault::NeverForgets {
            self.log.push(1.0);
        }
        self.counts.add(class, self.weight + extra as f64);
        Ok(())
    }

    fn predict_into(&self, x: &[f64], out: &mut Prediction) -> Result<()> {
        self.shape.check(x)?;
        self.predictions.fetch_add(1, Ordering::Relaxed);
        out.set_proportional(self.counts.weights());
        if self.fault == Fault::Guesses && self.n_classes() == 0 {
            out.set_proportional(&[1.0]);
        }
        Ok(())
    }

    fn n_classes(&self) -> usize {
        self.counts.n_classes()
    }

    fn memory_bytes(&self) -> usize {
        size_of::<Self>() + stream::heap_bytes(&self.log)
    }
}

#[test]
fn a_sound_baseline_passes() {
    Conformance::new(Fault::None).baseline().run().unwrap();
}

#[test]
fn a_baseline_is_not_taken_for_a_learner() {
    assert!(Conformance::new(Fault::None).run().unwrap_err().detail.contains("accuracy"));
}

#[test]
fn each_fault_is_caught_by_its_own_check() {
    for (fault, check) in [
        (Fault::Guesses, "a new model has no opinion"),
        (Fault::CountsPredictions, "predicting changes nothing"),
        (Fault::DependsOnThreads, "the same seed gives the same bits"),
        (Fault::ForgetsOnLoad, "a saved model resumes exactly"),
        (Fault::LearnsBeforeChecking, "an error leaves the model as it was"),
        (Fault::NeverForgets, "memory levels off within the budget"),
    ] {
        assert_eq!(Conformance::new(fault).baseline().run().unwrap_err().check, check);
    }
}
