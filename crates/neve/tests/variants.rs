//! The four variants: their promises, and what sets them apart.

use drift::DetectA;
use generators::{Generator, Jumps, JumpsSettings};
use neve::{Neve, NeveSettings, Variant};
use qiea::Mixed;
use stream::conformance::Conformance;
use stream::{Batch, Build, Classifier, Context, Error, Settings, Source};

const VARIANTS: [Variant; 4] = [Variant::Nd, Variant::Rd, Variant::Pdgl, Variant::Pdpms];

fn blocks(count: usize) -> Vec<Batch> {
    let mut rows = Generator::new(Jumps::new(JumpsSettings::default()).unwrap(), 1);
    let mut block = |_| {
        let mut block = Batch::new(3);
        rows.read_into(&mut block, 200).unwrap();
        block.labelled()
    };
    (0..count).map(&mut block).collect()
}

fn model(settings: NeveSettings, variant: Variant, threads: usize) -> Neve {
    settings.variant(variant).block(200).build(&Context::numeric(3).with_threads(threads)).unwrap()
}

/// Observes, predicts and learns a block, and gives the accuracy.
fn step(model: &mut Neve, block: &Batch) -> f64 {
    model.observe(block.rows()).unwrap();
    let right =
        block.iter().filter(|&(x, class)| model.predict_one(x).unwrap() == Some(class)).count();
    block.iter().for_each(|(x, class)| model.learn_one(x, class).unwrap());
    right as f64 / block.len() as f64
}

fn gauge(model: &Neve, name: &str) -> f64 {
    model.gauges().iter().find(|gauge| gauge.name == name).unwrap().value
}

fn save(model: &Neve) -> Vec<u8> {
    let mut bytes = Vec::new();
    ciborium::into_writer(model, &mut bytes).unwrap();
    bytes
}

#[test]
fn every_variant_conforms() {
    for variant in VARIANTS {
        let checks = Conformance::new(NeveSettings::default().variant(variant));
        checks.needs_dense_rows().first_chunk(100).smaller(4000, 60).run().unwrap();
    }
}

#[test]
fn only_the_proactive_variants_are_ready_for_a_jump() {
    let blocks = blocks(41);
    let on_jumps = VARIANTS.map(|variant| {
        let mut model = model(NeveSettings::default().early_start(false), variant, 1);
        let accuracies: Vec<f64> = blocks.iter().map(|block| step(&mut model, block)).collect();
        assert!(gauge(&model, "members") <= 11.0);
        assert_eq!(gauge(&model, "trained") == 41.0, variant == Variant::Nd, "{variant:?}");
        accuracies[5..].iter().step_by(5).sum::<f64>() / 8.0
    });
    assert!(on_jumps[2].min(on_jumps[3]) > on_jumps[0].max(on_jumps[1]) + 0.15, "{on_jumps:?}");
}

#[test]
fn as_published_a_detector_alone_adds_networks() {
    let blocks = blocks(11);
    for variant in [Variant::Rd, Variant::Pdgl] {
        let mut model = model(NeveSettings::paper().members(2), variant, 1);
        blocks.iter().for_each(|block| _ = step(&mut model, block));
        assert!(gauge(&model, "drifts") >= 2.0);
        assert_eq!(gauge(&model, "trained"), 1.0 + gauge(&model, "drifts"));
        assert_eq!(gauge(&model, "members"), 2.0);
    }
}

#[test]
fn observing_adds_one_network_at_most_and_is_stored() {
    let blocks = blocks(7);
    for variant in [Variant::Pdgl, Variant::Pdpms] {
        let mut model = model(NeveSettings::default().fill(false), variant, 1);
        blocks[..5].iter().for_each(|block| _ = step(&mut model, block));
        let before = gauge(&model, "trained");
        (0..3).for_each(|_| model.observe(blocks[5].rows()).unwrap());
        assert!(gauge(&model, "trained") <= before + 1.0);

        let mut resumed: Neve = ciborium::from_reader(&save(&model)[..]).unwrap();
        assert!(
            blocks[5]
                .iter()
                .all(|(x, _)| resumed.predict_one(x).unwrap() == model.predict_one(x).unwrap())
        );
        assert_eq!(step(&mut resumed, &blocks[6]), step(&mut model, &blocks[6]));
        assert_eq!(save(&resumed), save(&model));
    }
}

#[test]
fn threads_change_no_bit_when_they_are_used() {
    let [one, three] = [1, 3].map(|threads| {
        let mut model = model(NeveSettings::default().hidden(30), Variant::Nd, threads);
        blocks(3).iter().for_each(|block| _ = step(&mut model, block));
        save(&model)
    });
    assert_eq!(one, three);
}

#[test]
fn zeros_and_endless_searches_are_refused_when_the_model_is_built() {
    let settings = NeveSettings::default;
    let context = Context::numeric(2);
    let nobody =
        settings().with_parts(Mixed::default().population(0), Mixed::default(), DetectA::default());
    let bad = [
        settings().block(0),
        settings().evaluations(0),
        settings().evaluations(9),
        settings().evaluations(1_000_000_000_000),
        settings().vote_evaluations(0),
    ];
    for result in
        bad.map(|settings| settings.build(&context)).into_iter().chain([nobody.build(&context)])
    {
        assert!(matches!(result, Err(Error::InvalidSetting { .. })));
    }
}
