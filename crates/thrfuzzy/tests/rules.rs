//! The presets' promises, the response to drift, and the exported rules.

use approx::assert_abs_diff_eq;
use drift::Adwin;
use fuzzy::Clustering;
use rand::RngExt;
use stream::conformance::Conformance;
use stream::{Build, Classifier, Context, Feature, Prediction, Schema, seeded_rng};
use thrfuzzy::{ThrFuzzyBlueprint, ThrFuzzySettings};

#[test]
fn the_default_conforms() {
    Conformance::new(ThrFuzzySettings::default())
        .first_chunk(100)
        .smaller(20_000, 200)
        .run()
        .unwrap();
}

/// Two rules a class that test every feature leave some rows uncovered, and nearly all wide ones.
#[test]
fn the_published_presets_conform() {
    for preset in [ThrFuzzyBlueprint::paper(), ThrFuzzyBlueprint::hrfuzzy()] {
        let checks = Conformance::new(preset).first_chunk(100);
        checks.clone().weak(0.7).smaller(2000, 3).run().unwrap();
        checks.weak(0.0).smaller(20_000, 200).run().unwrap();
    }
}

/// The chunks that raised an alarm, and the accuracy before and after the labels are inverted.
fn inversion(settings: impl Build, seed: u64) -> (Vec<usize>, [f64; 2]) {
    let mut model = settings.build(&Context::numeric(3).with_seed(seed)).unwrap();
    let mut rng = seeded_rng(100 + seed);
    let mut alarms = Vec::new();
    let mut accuracies = [0.0; 2];
    for row in 0..6000 {
        let x: [f64; 3] = rng.random();
        let class = usize::from((x[0] + x[1] > 1.0) ^ rng.random_bool(0.1) ^ (row >= 3000));
        accuracies[row / 3000] +=
            f64::from(row % 3000 >= 100 && model.predict_one(&x).unwrap() == Some(class)) / 2900.0;
        model.learn_one(&x, class).unwrap();
        if model
            .gauges()
            .iter()
            .any(|gauge| gauge.name == "drifts" && gauge.value > alarms.len() as f64)
        {
            alarms.push(row / 100);
        }
    }
    (alarms, accuracies)
}

#[test]
fn inverted_labels_raise_one_alarm_on_their_chunk() {
    for seed in 1..=3 {
        let (alarms, accuracies) = inversion(ThrFuzzySettings::default(), seed);
        assert_eq!(alarms, [30]);
        assert_abs_diff_eq!(accuracies[..], [0.82; 2], epsilon = 0.025);
        assert!(inversion(ThrFuzzyBlueprint::paper(), seed).0.len() > 50);
    }
}

#[test]
fn any_detector_of_errors_can_stand_in() {
    let (alarms, accuracies) =
        inversion(ThrFuzzySettings::default().with_parts(Adwin::default(), Clustering::Kmeans), 1);
    assert!(alarms[0] == 30 && accuracies[1] > 0.78, "{alarms:?} {accuracies:?}");
}

#[test]
fn the_exported_rules_alone_give_the_models_answers() {
    let features = vec![
        Feature::numeric("heat"),
        Feature::with_categories("line", ["a", "b", "c"]),
        Feature::numeric("load"),
    ];
    let schema = Schema::new(features, "fault").with_numbered_classes(3);
    let mut model = ThrFuzzySettings::default().rules(3).build(&Context::new(&schema)).unwrap();
    let mut rng = seeded_rng(1);
    let mut answer = Prediction::new();
    for row in 0..3000 {
        let mut x = [
            rng.random::<f64>().powi(3),
            f64::from(rng.random_range(0..3)),
            rng.random_range(-9.0..9.0),
        ];
        let class = if x[1] == 1.0 && x[0] > 0.1 { 2 } else { usize::from(x[2] > 4.0) };
        if rng.random_bool(0.2) {
            x[rng.random_range(0..3)] = f64::NAN;
        }
        model.predict_into(&x, &mut answer).unwrap();
        let exported = model.explain(&schema).unwrap();
        let mut scores = [0.0; 3];
        for rule in &exported.rules {
            scores[rule.class] +=
                rule.weight * rule.conditions.iter().map(|one| one.degree(&x)).product::<f64>();
        }
        let total = scores.iter().sum::<f64>();
        let fired = model.explain_row(&schema, &x).unwrap().unwrap();
        assert_abs_diff_eq!(
            fired.rules.iter().map(|rule| rule.weight * rule.strength.unwrap()).sum::<f64>(),
            total,
            epsilon = 1e-12
        );
        if row >= 100 {
            let odds = scores.map(|score| 10.0_f64.powf(score / 0.25));
            let expected = odds.map(|own| own / odds.iter().sum::<f64>());
            assert_abs_diff_eq!(answer.probabilities(), &expected[..], epsilon = 1e-9);
        }
        model.learn_one(&x, class).unwrap();
    }
    assert!(model.explain(&schema).unwrap().to_string().contains("line is b"));
}

#[test]
fn a_rare_class_gets_a_rule_at_its_border_which_stays() {
    let schema = Schema::numeric(3, 2);
    let mut model = ThrFuzzySettings::default().build(&Context::new(&schema)).unwrap();
    let mut rng = seeded_rng(1);
    let mut answer = Prediction::new();
    for row in 1..=8000 {
        let x: [f64; 3] = rng.random();
        let class = usize::from(rng.random_bool(if x[1] > 0.9 { 0.3 } else { 0.005 }));
        model.learn_one(&x, class).unwrap();
        if row >= 2000 && row % 1000 == 0 {
            let [low, high] = [0.7, 0.97].map(|value| {
                model.predict_into(&[0.5, value, 0.5], &mut answer).unwrap();
                answer.probabilities()[1]
            });
            assert!(low < 0.03 && high > 0.15, "{low} and {high} at row {row}");
        }
    }
}
