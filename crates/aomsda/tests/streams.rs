//! AOMSDA across streams: what adaptation gains, and what it must survive.

use aomsda::{Aomsda, AomsdaSettings};
use autoencoder::AutoencoderSettings;
use ciborium::Value;
use eval::MultiStreamEvaluator;
use generators::{Generator, Scenario, ScenarioKind, ScenarioSettings};
use metrics::{CentralMoments, Discrepancy};
use rand::RngExt;
use stream::conformance::Conformance;
use stream::{
    Batch, Build, Classifier, Context, MultiSourceClassifier, Rows, Settings, Source, seeded_rng,
};

fn accuracy(model: &mut dyn MultiSourceClassifier, kind: ScenarioKind, batches: usize) -> f64 {
    let scenario =
        |stream| Scenario::new(ScenarioSettings::default().kind(kind).stream(stream)).unwrap();
    let mut streams = [1, 2, 3, 4].map(|stream| Generator::new(scenario(stream), stream as u64));
    let mut evaluator = MultiStreamEvaluator::default();
    for _ in 0..batches {
        let [sources @ .., target] = streams.each_mut().map(|stream| {
            let mut batch = Batch::new(4);
            stream.read_into(&mut batch, 500).unwrap();
            batch
        });
        evaluator.step(model, &sources.map(|source| source.labelled()), &target, |_| {}).unwrap();
    }
    evaluator.summary(model).scores.accuracy().unwrap()
}

fn built(settings: AomsdaSettings) -> Aomsda {
    settings.build(&Context::numeric(4)).unwrap()
}

#[test]
fn weights_mute_a_far_wrong_source_and_alignment_corrects_an_offset() {
    let plain = || AomsdaSettings::default().agreement(false);
    let mut weighing = built(plain());
    let gain = accuracy(&mut weighing, ScenarioKind::FarFlip, 15)
        - accuracy(&mut built(plain().selectivity(0.0)), ScenarioKind::FarFlip, 15);
    assert!(gain > 0.05 && weighing.source_weights()[2] < 0.3, "{gain}");
    let gain = accuracy(&mut built(plain()), ScenarioKind::Offset, 30)
        - accuracy(&mut built(plain().alignment(0.0)), ScenarioKind::Offset, 30);
    assert!(gain > 0.02, "{gain}");
}

#[test]
fn an_inverted_source_that_looks_like_the_target_is_outvoted() {
    let mut model = built(AomsdaSettings::default());
    let found = accuracy(&mut model, ScenarioKind::HiddenFlip, 15);
    let weights = model.source_weights();
    assert!(found > 0.89 && weights[2] < 0.1, "{found} {weights:?}");
}

#[test]
fn another_discrepancy_plugs_in() {
    #[derive(Clone)]
    struct Blind;

    impl Discrepancy for Blind {
        fn between(&self, _: Rows<'_>, _: Rows<'_>) -> f64 {
            0.0
        }

        fn add_gradients(&self, _: Rows<'_>, _: Rows<'_>, _: f64, _: &mut [f64], _: &mut [f64]) {}
    }

    let mut blind = AomsdaSettings::default()
        .with_parts(AutoencoderSettings::default(), Blind)
        .build(&Context::numeric(4))
        .unwrap();
    let mut off = built(AomsdaSettings::default().selectivity(0.0).alignment(0.0));
    assert_eq!(
        accuracy(&mut blind, ScenarioKind::FarFlip, 3),
        accuracy(&mut off, ScenarioKind::FarFlip, 3)
    );
}

#[test]
fn a_saved_model_resumes_across_streams_and_a_bad_batch_changes_nothing() {
    let mut model = built(AomsdaSettings::default());
    accuracy(&mut model, ScenarioKind::Shift, 2);
    let saved = Value::serialized(&model).unwrap();
    let mut source = Batch::new(4);
    source.push(&[0.0; 4], 7).unwrap();
    assert!(model.learn_streams(&[source], Rows::new(&[0.0, 0.0, 0.0, 5e19], 4).unwrap()).is_err());
    let mut resumed: Aomsda = saved.deserialized().unwrap();
    assert_eq!(
        accuracy(&mut resumed, ScenarioKind::Async, 2),
        accuracy(&mut model, ScenarioKind::Async, 2)
    );
    assert_eq!(Value::serialized(&resumed).unwrap(), Value::serialized(&model).unwrap());
}

#[test]
fn wide_rows_outliers_constants_and_tiny_streams_stay_finite() {
    let paper = AomsdaSettings::paper()
        .with_parts(AutoencoderSettings::paper().components(8), CentralMoments::default());
    let context = Context::numeric(200);
    for mut model in
        [AomsdaSettings::default().build(&context).unwrap(), paper.build(&context).unwrap()]
    {
        let mut rng = seeded_rng(1);
        for _ in 0..150 {
            let [sources @ .., target] = [(); 4].map(|()| {
                let mut batch = Batch::new(200);
                for _ in 0..[0, 1, 2, 70][rng.random_range(0..4)] {
                    let value = |feature| {
                        if feature < 50 {
                            7.0
                        } else if rng.random_bool(0.001) {
                            1e9
                        } else {
                            rng.random()
                        }
                    };
                    batch
                        .push(&(0..200).map(value).collect::<Vec<_>>(), rng.random_range(0..3))
                        .unwrap();
                }
                batch
            });
            model.learn_streams(&sources, target.rows()).unwrap();
            assert!(model.source_weights().iter().all(|weight| (0.0..=1.0).contains(weight)));
        }
        // Loading refuses any weight that is not finite.
        let loaded: Aomsda = Value::serialized(&model).unwrap().deserialized().unwrap();
        assert!(loaded.predict_one(&[0.5; 200]).unwrap().is_some());
    }
}

#[test]
fn the_mixture_option_conforms() {
    let parts = AomsdaSettings::default()
        .with_parts(AutoencoderSettings::default().components(8), CentralMoments::default());
    Conformance::new(parts).needs_dense_rows().smaller(10_000, 100).run().unwrap();
}
