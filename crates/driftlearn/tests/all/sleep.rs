//! `auto`'s experts sleep while late labels leave them nothing to add.

use driftlearn::eval::{Evaluator, Protocol};
use driftlearn::stream::Batch;
use driftlearn::{Build, Classifier, Context, ModelSpec, Source, StreamSpec};

/// Whether they are asleep after each thousand rows, of which the first eight are before a sharp drift.
/// `later` is the protocol of the eighth thousand and after.
fn sleep_with(protocol: &Protocol, later: &Protocol) -> Vec<bool> {
    let stream = "agrawal:function=1,noise=0.05,to=(agrawal:function=4),at=8000";
    let mut source = stream.parse::<StreamSpec>().unwrap().generator(1).unwrap();
    let width = source.schema().width();
    let context = Context::new(source.schema());
    let mut model = "auto".parse::<ModelSpec>().unwrap().build(&context).unwrap();
    let mut evaluator = Evaluator::new(protocol, &model, width).unwrap();
    let after_a_block = |number| {
        if number == 7 {
            evaluator.reschedule(later, &mut model).unwrap();
        }
        let mut block = Batch::new(width);
        source.read_into(&mut block, 1000).unwrap();
        evaluator.push(&mut model, &block, |_| {}).unwrap();
        let gauges = model.gauges();
        gauges.iter().find(|gauge| gauge.name == "experts_asleep").unwrap().value == 1.0
    };
    (0..9).map(after_a_block).collect()
}

#[test]
fn late_labels_put_them_to_sleep_and_a_drift_wakes_them() {
    let late = Protocol::default().delay(500);
    let asleep = sleep_with(&late, &late);
    assert_eq!([asleep[0], asleep[7], asleep[8]], [false, true, false], "{asleep:?}");
}

#[test]
fn with_fresh_labels_they_never_sleep() {
    let fresh = Protocol::default().delay(100);
    assert_eq!(sleep_with(&fresh, &fresh), [false; 9]);
}

#[test]
fn fresh_labels_wake_them() {
    for fresh in [Protocol::default(), Protocol::default().delay(50)] {
        let asleep = sleep_with(&Protocol::default().delay(500), &fresh);
        assert_eq!([asleep[6], asleep[7]], [true, false], "{asleep:?}");
    }
}
