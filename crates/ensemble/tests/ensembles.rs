//! Each ensemble's own way of following drift, and the shared contract.

use bayes::GaussianNbSettings;
use drift::{Adwin, AdwinSettings, Ddm};
use ensemble::{BaggingSettings, DwmSettings, LearnNseSettings, RcdSettings};
use rand::RngExt;
use stream::conformance::Conformance;
use stream::{Batch, Build, Classifier, Context, Predictions, likeliest, seeded_rng};
use tree::HoeffdingTreeSettings;

const WIDTH: usize = 3;

fn rows(count: usize, seed: u64, concept: impl Fn(&[f64]) -> bool) -> Batch {
    let mut rng = seeded_rng(seed);
    let mut batch = Batch::new(WIDTH);
    for _ in 0..count {
        let x: [f64; WIDTH] = rng.random();
        batch.push(&x, usize::from(concept(&x))).unwrap();
    }
    batch
}

fn answers(model: &mut impl Classifier, rows: &Batch) -> Predictions {
    let mut answers = Predictions::new();
    model.test_then_train(rows.rows(), rows.labels(), &mut answers).unwrap();
    answers
}

fn accuracy(model: &mut impl Classifier, rows: &Batch) -> f64 {
    let answers = answers(model, rows);
    let right = answers
        .iter()
        .zip(rows.labels())
        .filter(|(answer, class)| likeliest(answer) == Some(**class));
    right.count() as f64 / rows.len() as f64
}

fn gauge(model: &impl Classifier, name: &str) -> f64 {
    model.gauges().into_iter().find(|gauge| gauge.name == name).unwrap().value
}

fn build<B: Build>(settings: B) -> B::Model {
    settings.build(&Context::numeric(WIDTH)).unwrap()
}

fn bayes() -> GaussianNbSettings {
    GaussianNbSettings::default()
}

fn warning() -> Option<Adwin> {
    Adwin::new(AdwinSettings::default().delta(0.01)).ok()
}

/// The accuracy from 1,000 rows after the labels are swapped.
fn after_a_reversal(mut model: impl Classifier) -> f64 {
    accuracy(&mut model, &rows(4000, 1, |x| x[0] > 0.5));
    accuracy(&mut model, &rows(1000, 2, |x| x[0] < 0.5));
    accuracy(&mut model, &rows(500, 3, |x| x[0] < 0.5))
}

#[test]
fn all_recover_from_a_reversal_that_their_base_learner_does_not() {
    assert!(after_a_reversal(build(bayes())) < 0.2);
    let bagged = |settings: BaggingSettings, warning| {
        build(settings.with_parts(bayes(), Adwin::default(), warning))
    };
    let found = [
        after_a_reversal(bagged(BaggingSettings::default(), warning())),
        after_a_reversal(bagged(BaggingSettings::random_patches(), warning())),
        // One alarm replaces one member, however many it concerns.
        after_a_reversal(bagged(BaggingSettings::leveraging().trees(3), None)),
        after_a_reversal(build(DwmSettings::default().with_parts(bayes()))),
        after_a_reversal(build(LearnNseSettings::default().chunk(200).with_parts(bayes()))),
        after_a_reversal(build(RcdSettings::default().with_parts(bayes(), Ddm::default()))),
    ];
    assert!(found.iter().all(|&accuracy| accuracy > 0.9), "{found:?}");
}

#[test]
fn blocks_on_several_threads_give_the_bits_of_one() {
    let rows = rows(3000, 1, |x| x[0] + x[1] > 1.0);
    for settings in [BaggingSettings::random_patches(), BaggingSettings::leveraging()] {
        let forest = settings.with_parts(
            HoeffdingTreeSettings::default().grace(50),
            Adwin::default(),
            warning(),
        );
        let on = |threads| {
            answers(
                &mut forest.build(&Context::numeric(WIDTH).with_threads(threads)).unwrap(),
                &rows,
            )
        };
        assert!(on(1).iter().eq(on(4).iter()));
    }
}

#[test]
fn members_are_capped_on_noise() {
    let noise = rows(5000, 1, |x| (x[0] * 1e6).fract() > 0.5);
    let mut dwm = build(DwmSettings::default().period(1).beta(0.99).members(4).with_parts(bayes()));
    let mut nse = build(LearnNseSettings::default().chunk(50).members(3).with_parts(bayes()));
    answers(&mut dwm, &noise);
    answers(&mut nse, &noise);
    assert_eq!((gauge(&dwm, "members"), gauge(&nse, "members")), (4.0, 3.0));
}

#[test]
fn rcd_takes_up_the_learner_of_a_concept_that_returns() {
    let mut model = build(RcdSettings::default().with_parts(bayes(), Ddm::default()));
    for phase in 0..8 {
        let noisy = |x: &[f64]| ((x[0] > 0.5) == (phase % 2 == 0)) != ((x[1] * 1e6).fract() < 0.1);
        answers(&mut model, &rows(2000, phase, noisy));
    }
    let [drifts, reuses, members] = ["drifts", "reuses", "members"].map(|name| gauge(&model, name));
    assert!(drifts >= 7.0 && reuses >= 5.0 && members <= 4.0, "{drifts} {reuses} {members}");
}

#[test]
fn oversampling_finds_more_of_a_rare_class() {
    let rare = |x: &[f64]| x[0] + x[1] > 1.65;
    let found = |smote| {
        let mut model = build(LearnNseSettings::default().smote(smote).with_parts(bayes()));
        answers(&mut model, &rows(3000, 1, rare));
        let fresh = rows(5000, 2, rare);
        fresh
            .iter()
            .filter(|&(x, class)| class == 1 && model.predict_one(x).unwrap() == Some(1))
            .count()
    };
    assert!(found(3.0) > found(0.0) + 20);
}

#[test]
fn conform_over_parts_of_ones_own_choice() {
    let forest = BaggingSettings::default().trees(3).with_parts(bayes(), Ddm::default(), None);
    Conformance::new(forest).smaller(20_000, 100).run().unwrap();
    Conformance::new(DwmSettings::default().with_parts(HoeffdingTreeSettings::default()))
        .smaller(20_000, 100)
        .run()
        .unwrap();
}
