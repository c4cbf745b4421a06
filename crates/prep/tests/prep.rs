//! The transformers on small tables, and the stages around real learners.

use approx::assert_abs_diff_eq;
use bayes::GaussianNbSettings;
use drift::{Adwin, Ddm};
use linear::{PerceptronSettings, SoftmaxSettings};
use prep::*;
use rand::RngExt;
use stream::conformance::Conformance;
use stream::{
    Build, BuildTransformer, Classifier, Context, Error, FeatureKind, Transformer, seeded_rng,
};

const NAN: f64 = f64::NAN;

/// A transformer for two numbers and a category that has learned `rows`.
fn taught<S: BuildTransformer>(settings: S, rows: &[[f64; 3]]) -> S::Transformer {
    let shape = vec![FeatureKind::Numeric, FeatureKind::Numeric, FeatureKind::NOMINAL];
    let mut transformer = settings.build(&Context::numeric(3).with_shape(shape.into())).unwrap();
    rows.iter().for_each(|row| transformer.learn_one(row).unwrap());
    transformer
}

const ROWS: [[f64; 3]; 3] = [[2.0, 7.0, 5.0], [6.0, 7.0, 1.0], [NAN, 7.0, NAN]];

#[test]
fn scalers_map_a_constant_to_zero_and_pass_gaps_and_codes() {
    let scale = taught(ScaleSettings::default(), &ROWS);
    let min_max = taught(MinMaxSettings::default(), &ROWS);
    assert_eq!(scale.transform_one(&[8.0, 7.1, 5.0]).unwrap(), [2.0, 0.0, 5.0]);
    assert_eq!(min_max.transform_one(&[8.0, 7.1, 5.0]).unwrap(), [1.5, 0.0, 5.0]);
    for transformer in [&scale as &dyn Transformer, &min_max] {
        assert!(transformer.transform_one(&[NAN; 3]).unwrap().iter().all(|value| value.is_nan()));
    }
}

#[test]
fn a_fading_scale_follows_a_new_level() {
    let rows: Vec<_> =
        (0..1000).map(|row| [f64::from(row % 2 * 2 + row / 500 * 100), 0.0, 0.0]).collect();
    let scale = taught(ScaleSettings::default().memory(Some(20)), &rows);
    assert_abs_diff_eq!(scale.transform_one(&[102.0, 0.0, 0.0]).unwrap()[0], 1.0, epsilon = 0.05);
}

#[test]
fn gaps_get_the_mean_and_categories_get_slots_in_order_of_appearance() {
    let mut dense = taught(DenseSettings::default().slots(3), &ROWS);
    assert_eq!(dense.transform_one(&[NAN, 1.0, 1.0]).unwrap(), [4.0, 1.0, 0.0, 1.0, 0.0]);
    assert_eq!(dense.transform_one(&[0.0, 0.0, NAN]).unwrap(), [0.0; 5]);
    assert_eq!(dense.transform_one(&[0.0, 0.0, 9.0]).unwrap(), [0.0; 5]);
    dense.learn_one(&[0.0, 0.0, 9.0]).unwrap();
    assert_eq!(dense.transform_one(&[0.0, 0.0, 9.0]).unwrap()[2..], [0.0, 0.0, 1.0]);
    let mut shared = [0.0; 3];
    for code in 10..310 {
        let row = dense.transform_one(&[0.0, 0.0, f64::from(code)]).unwrap();
        shared.iter_mut().zip(&row[2..]).for_each(|(total, slot)| *total += slot);
    }
    assert_abs_diff_eq!(shared[..], [100.0; 3], epsilon = 5.0);
}

#[test]
fn calibration_fixes_the_ranges_and_replays_its_rows() {
    let rows = [([0.0], 0), ([4.0], 1), ([2.0], 0), ([8.0], 1)];
    let settings = StageSettings::new(MinMaxSettings::default(), PerceptronSettings::default());
    let mut staged = settings.calibrate(3).build(&Context::numeric(1)).unwrap();
    let mut plain = PerceptronSettings::default().build(&Context::numeric(1)).unwrap();
    for (index, (x, class)) in rows.into_iter().enumerate() {
        assert_eq!(staged.learner().n_classes() == 0, index < 3);
        staged.learn_one(&x, class).unwrap();
        plain.learn_one(&[x[0] / 4.0], class).unwrap();
    }
    assert_eq!(staged.learner().planes(), plain.planes());
}

#[test]
fn a_class_that_the_learner_refuses_leaves_the_transformer_alone() {
    let settings = StageSettings::new(MinMaxSettings::default(), PerceptronSettings::default());
    let mut model = settings.build(&Context::numeric(1).with_budget(2000)).unwrap();
    model.learn_one(&[0.0], 0).unwrap();
    assert!(matches!(model.learn_one(&[4.0], 500), Err(Error::OverBudget { .. })));
    assert_eq!(model.transformer().transform_one(&[2.0]).unwrap(), [0.0]);
}

/// The number of resets, and the accuracy over the last 1,000 of 4,000 rows, when labels are flipped
/// with one probability in the first 2,000 and another after.
fn resets_and_accuracy(flips: [f64; 2]) -> (f64, f64) {
    let settings = ResetSettings::new(Adwin::default(), GaussianNbSettings::default());
    let mut model = settings.build(&Context::numeric(1)).unwrap();
    let mut rng = seeded_rng(1);
    let mut right = 0;
    for row in 0..4000 {
        let x = [rng.random_range(-1.0..1.0)];
        let class = usize::from((x[0] > 0.0) != rng.random_bool(flips[row / 2000]));
        right += u32::from(row >= 3000 && model.predict_one(&x).unwrap() == Some(class));
        model.learn_one(&x, class).unwrap();
    }
    (model.gauges()[0].value, f64::from(right) / 1000.0)
}

#[test]
fn a_learner_is_reset_once_when_its_error_rises_and_not_when_it_falls() {
    let (resets, accuracy) = resets_and_accuracy([0.02, 0.98]);
    assert!(resets == 1.0 && accuracy > 0.9, "{resets} resets, accuracy {accuracy}");
    assert_eq!(resets_and_accuracy([0.4, 0.02]).0, 0.0);
}

#[test]
fn nested_stages_conform() {
    let dense = StageSettings::new(DenseSettings::default(), SoftmaxSettings::default());
    let reset = ResetSettings::new(Ddm::default(), dense);
    let scaled = StageSettings::new(ScaleSettings::default(), reset).calibrate(50);
    Conformance::new(scaled).first_chunk(50).smaller(20_000, 1000).run().unwrap();
}

#[test]
fn a_clamped_scale_is_not_swamped_by_an_outlier() {
    let mut rows: Vec<_> = (0..1000).map(|row| [f64::from(row % 2 * 2), 0.0, 0.0]).collect();
    rows[500][0] = 1e9;
    let scale = taught(ScaleSettings::default().clamp(Some(5.0)), &rows);
    assert_abs_diff_eq!(scale.transform_one(&[2.0, 0.0, 0.0]).unwrap()[0], 1.0, epsilon = 0.05);
    assert_eq!(scale.transform_one(&[1e9, 0.0, 0.0]).unwrap()[0], 5.0);
}
