//! The stack's reactions to a scripted detector, and its behaviour at its limits.

use drift::{Detector, Signal};
use dsscn::{Dsscn, DsscnSettings, Watched};
use rand::RngExt;
use scn::EscnSettings;
use serde::{Deserialize, Serialize};
use stream::conformance::Conformance;
use stream::{Build, Classifier, Context, Error, Prediction, Result, seeded_rng};

fn gauge(model: &impl Classifier, name: &str) -> f64 {
    model.gauges().into_iter().find(|gauge| gauge.name == name).unwrap().value
}

/// Gives its signals in turn, one a block.
#[derive(Clone, Serialize, Deserialize)]
struct Script(Vec<Signal>);

impl Detector for Script {
    fn update(&mut self, _: f64) -> Result<Signal> {
        unreachable!("the stack passes whole chunks")
    }

    fn update_block(&mut self, _: &[f64]) -> Result<Signal> {
        Ok(self.0.remove(0))
    }

    fn reset(&mut self) {}

    fn memory_bytes(&self) -> usize {
        size_of::<Self>()
    }
}

/// A stack that has learned a chunk of each class in turn, all on the same rows, with a signal for
/// each chunk after the first.
fn scripted(settings: DsscnSettings, classes: &[usize], signals: &[Signal]) -> Dsscn<Script> {
    let parts = settings
        .chunk(50)
        .early_start(false)
        .correction(false)
        .recall(false)
        .with_parts(EscnSettings::default(), Some(Script(signals.to_vec())));
    let mut model = parts.build(&Context::numeric(1)).unwrap();
    for &class in classes {
        (0..50).for_each(|row| model.learn_one(&[f64::from(row * 7 % 50)], class).unwrap());
    }
    model
}

/// Each class's share of the rows that the top layer has learned, to the nearest tenth.
fn tenths(model: &impl Classifier) -> Vec<u8> {
    let mut answer = Prediction::new();
    model.predict_into(&[25.0], &mut answer).unwrap();
    answer.probabilities().iter().map(|share| (10.0 * share).round() as u8).collect()
}

#[test]
fn a_warning_holds_chunks_for_a_new_layer_and_calm_drops_them() {
    use Signal::{Stable, Warning};
    let plain = DsscnSettings::default;
    let top = |signals: &[Signal]| {
        tenths(&scripted(plain(), &[0, 1, 2, 3, 4][..=signals.len()], signals))
    };
    assert_eq!(top(&[Warning]), [10, 0]);
    assert_eq!(top(&[Warning, Stable]), [5, 0, 5]);
    assert_eq!(top(&[Warning, Signal::FALL]), [5, 0, 5]);
    assert_eq!(top(&[Warning, Signal::RISE]), [0, 5, 5]);
    assert_eq!(top(&[Warning, Warning, Warning, Signal::RISE]), [0, 0, 3, 3, 3]);
}

#[test]
fn layers_are_capped_and_those_that_repeat_a_higher_one_are_pruned() {
    let signals = [[Signal::RISE; 5], [Signal::Stable; 5]].concat();
    let layers = |settings| gauge(&scripted(settings, &[0; 11], &signals), "layers");
    assert_eq!(layers(DsscnSettings::default().pruning(false)), 6.0);
    assert_eq!(layers(DsscnSettings::default().pruning(false).max_layers(4)), 4.0);
    assert_eq!(layers(DsscnSettings::default()), 1.0);
}

#[test]
fn only_a_detector_on_the_errors_sees_the_labels_reverse() {
    let drifts = |watch| {
        let mut model = DsscnSettings::default().watch(watch).build(&Context::numeric(2)).unwrap();
        let mut rng = seeded_rng(1);
        for row in 0..10_000 {
            let x: [f64; 2] = rng.random();
            model.learn_one(&x, usize::from((x[0] > x[1]) == (row < 5000))).unwrap();
        }
        gauge(&model, "drifts")
    };
    assert_eq!([Watched::Errors, Watched::Inputs].map(drifts), [1.0, 0.0]);
}

/// Test-then-train accuracy over the last tenth of a stream that drifts every `period` rows and has
/// a constant and a duplicated feature, asserting the caps on the way.
fn endure(settings: DsscnSettings, width: usize, rows: usize, period: usize) -> f64 {
    let Err(Error::OverBudget { needed, .. }) =
        settings.build(&Context::numeric(width).with_budget(0))
    else {
        panic!()
    };
    let mut model = settings.build(&Context::numeric(width).with_budget(needed)).unwrap();
    let mut rng = seeded_rng(1);
    let mut x = vec![0.0; width];
    let mut answer = Prediction::new();
    let mut right = 0;
    for row in 0..rows {
        x.fill_with(|| rng.random());
        (x[2], x[3]) = (7.0, x[0]);
        let class = usize::from(x[0] + x[1] > [0.7, 1.2][row / period % 2]);
        if row >= rows - rows / 10 {
            model.predict_into(&x, &mut answer).unwrap();
            assert!(answer.probabilities().iter().all(|share| share.is_finite()));
            right += usize::from(answer.class() == Some(class));
        }
        model.learn_one(&x, class).unwrap();
        if row % 500 == 0 {
            assert!(
                model.memory_bytes() <= needed
                    && gauge(&model, "layers") <= 8.0
                    && gauge(&model, "nodes") <= 80.0
            );
        }
    }
    right as f64 / (rows / 10) as f64
}

#[test]
fn a_million_rows_with_a_constant_and_a_copy_stay_finite_and_bounded() {
    for period in [20_000, usize::MAX] {
        assert!(endure(DsscnSettings::default(), 4, 1_000_000, period) > 0.93);
    }
}

#[test]
fn wide_rows_and_one_row_chunks_stay_finite_and_bounded() {
    assert!(endure(DsscnSettings::default(), 256, 4000, usize::MAX) > 0.85);
    assert!(endure(DsscnSettings::default().chunk(1), 4, 3000, usize::MAX) > 0.85);
}

#[test]
fn an_unreasonable_width_or_chunk_is_refused_with_its_size() {
    for (settings, width) in
        [(DsscnSettings::default(), 5000), (DsscnSettings::default().chunk(100_000_000), 8)]
    {
        let refusal = settings.build(&Context::numeric(width));
        assert!(matches!(refusal, Err(Error::OverBudget { needed: 10_000_000_000.., .. })));
    }
}

#[test]
fn the_options_conform_with_another_detector() {
    let settings = DsscnSettings::default().chunk(100).inherit(true).shift(0.3);
    let parts = settings.with_parts(EscnSettings::default().fade(0.9), Some(drift::Ddm::default()));
    Conformance::new(parts).needs_dense_rows().first_chunk(100).smaller(4000, 40).run().unwrap();
}

#[test]
fn a_layer_is_recalled_when_its_concept_returns() {
    let run = |settings: DsscnSettings| {
        let mut model = settings.correction(false).build(&Context::numeric(2)).unwrap();
        let mut rng = seeded_rng(1);
        let mut right = 0;
        for row in 0..18_000 {
            let x: [f64; 2] = rng.random();
            let class = usize::from(if row / 3000 % 2 == 0 { x[0] > x[1] } else { x[1] > 0.5 });
            let has_just_returned = row >= 6000 && row % 3000 < 500;
            right +=
                usize::from(has_just_returned && model.predict_one(&x).unwrap() == Some(class));
            model.learn_one(&x, class).unwrap();
        }
        (right as f64 / 2000.0, gauge(&model, "recalls"), gauge(&model, "layers"))
    };
    let (accuracy, recalls, layers) = run(DsscnSettings::default());
    assert!(accuracy > 0.9, "{accuracy}");
    assert!(recalls >= 3.0 && layers <= 3.0, "{recalls} recalls, {layers} layers");
    assert!(run(DsscnSettings::default().recall(false)).0 < 0.4);
}

#[test]
fn the_correction_follows_a_border_that_moves_within_a_chunk() {
    let [corrected, plain] = [true, false].map(|correction| {
        let settings = DsscnSettings::default().recall(false).correction(correction);
        let mut model = settings.build(&Context::numeric(1)).unwrap();
        let mut rng = seeded_rng(1);
        let mut right = 0;
        for row in 0..10_000 {
            let x = [rng.random()];
            let class = usize::from(x[0] > [0.2, 0.8][row / 200 % 2]);
            right += usize::from(model.predict_one(&x).unwrap() == Some(class));
            model.learn_one(&x, class).unwrap();
        }
        right
    });
    assert!(corrected > plain + 1000, "{corrected} against {plain}");
}
