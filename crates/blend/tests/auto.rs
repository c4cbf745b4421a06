//! The mixer, and what `auto` makes of streams that each suit one of its experts.

use approx::assert_abs_diff_eq;
use bayes::GaussianNbSettings;
use blend::{AutoSettings, Mixer};
use rand::RngExt;
use stream::conformance::Conformance;
use stream::{
    Build, Classifier, Context, Example, FeatureKind, Features, Prediction, Rng, Role, Token,
    seeded_rng,
};

/// The accuracy on the second half of the rows.
fn accuracy(
    model: &mut impl Classifier,
    rows: usize,
    mut row: impl FnMut(usize, &mut Rng) -> (Vec<f64>, usize),
) -> f64 {
    let mut rng = seeded_rng(1);
    let mut right = 0;
    for number in 0..rows {
        let (x, class) = row(number, &mut rng);
        right += usize::from(number >= rows / 2 && model.predict_one(&x).unwrap() == Some(class));
        model.learn_one(&x, class).unwrap();
    }
    right as f64 / (rows / 2) as f64
}

#[test]
fn the_mixer_learns_whom_to_trust_and_how_sure_to_be() {
    let mut mixer = Mixer::new(3);
    let mut rng = seeded_rng(1);
    let mut answer = Prediction::new();
    let sure_of = |class: bool| [f64::from(!class), f64::from(class)];
    for _ in 0..20_000 {
        let class: bool = rng.random();
        // Right four times in five, at random, and right two times in five.
        let guesses = [class == rng.random_bool(0.8), rng.random(), class == rng.random_bool(0.4)];
        mixer.mix(guesses.map(sure_of).as_flattened(), &mut answer).unwrap();
        mixer.learn(answer.memo(), usize::from(class), 0).unwrap();
    }
    let trust = mixer.trust();
    assert!(trust[0] > trust[1] && trust[1] > trust[2], "{trust:?}");
    mixer.mix([true, true, false].map(sure_of).as_flattened(), &mut answer).unwrap();
    // Odds of 4 to 1 times 3 to 2.
    assert_abs_diff_eq!(answer.probabilities()[1], 6.0 / 7.0, epsilon = 0.04);
}

#[test]
fn the_mixer_refuses_what_are_not_probabilities() {
    for opinions in [&[0.5; 3][..], &[0.5, 0.5, 2.0, -1.0], &[f64::NAN; 4]] {
        assert!(Mixer::new(2).mix(opinions, &mut Prediction::new()).is_err());
    }
}

#[test]
fn a_cycle_of_labels_is_found_by_the_history_alone() {
    let cycle = |number: usize, rng: &mut Rng| (vec![rng.random()], number % 5);
    let on = |history| {
        let settings = AutoSettings::default().history(history).trees(0).window(0);
        accuracy(&mut settings.build(&Context::numeric(1)).unwrap(), 1000, cycle)
    };
    assert!(on(true) > 0.99 && on(false) < 0.9);
}

#[test]
fn many_categories_are_told_apart() {
    let context = Context::numeric(1).with_shape(vec![FeatureKind::NOMINAL].into());
    let found = accuracy(&mut AutoSettings::default().build(&context).unwrap(), 4000, |_, rng| {
        let code = rng.random_range(0..200_u32);
        (vec![f64::from(code)], code.count_ones() as usize % 2)
    });
    assert!(found > 0.98, "{found}");
}

#[test]
fn an_expert_of_ones_own_is_mixed_in_and_has_a_gauge() {
    let none = AutoSettings::default().trees(0).linear(false).window(0).history(false);
    assert!(none.build(&Context::numeric(1)).is_err());
    let mut model =
        none.with_experts(vec![GaussianNbSettings::default()]).build(&Context::numeric(1)).unwrap();
    let found = accuracy(&mut model, 1000, |number, rng| {
        (vec![(number % 2) as f64 + 0.1 * rng.random::<f64>()], number % 2)
    });
    assert!(found > 0.99 && model.gauges()[0].name == "trust_expert_1");
}

/// Labels in runs of about 200 rows, of which one feature tells the class 84% of the time.
fn runs(rows: usize) -> Vec<(f64, usize)> {
    let mut rng = seeded_rng(1);
    let mut class = 0;
    let mut row = || {
        class ^= usize::from(rng.random_bool(0.005));
        (class as f64 + 1.15 * (rng.random::<f64>() + rng.random::<f64>()), class)
    };
    (0..rows).map(|_| row()).collect()
}

#[test]
fn the_newest_labels_count_only_at_ages_where_they_have_helped() {
    let rows = runs(20_000);
    let mut model = AutoSettings::default().build(&Context::numeric(1)).unwrap();
    let mut answer = Prediction::new();
    let mut right = 0;
    for &(x, class) in &rows[..10_000] {
        right += usize::from(model.predict_one(&[x]).unwrap() == Some(class));
        model.learn_one(&[x], class).unwrap();
    }
    assert!(right > 9750, "{right}");
    for age in [2, 500, Features::STALE] {
        let (mut accuracy, mut confidence) = (0.0, 0.0);
        for &(x, class) in &rows[10_000..] {
            model.predict_with_tokens(Features::from(&[x][..]).aged(age), &mut answer).unwrap();
            accuracy += f64::from(answer.class() == Some(class)) / 10_000.0;
            confidence += answer.probabilities()[answer.class().unwrap()] / 10_000.0;
        }
        assert!(
            accuracy > 0.8 && (confidence - accuracy).abs() < 0.05,
            "{accuracy} at {confidence}"
        );
    }
}

#[test]
fn labels_that_are_a_little_late_still_help_if_their_memos_are_kept() {
    const DELAY: usize = 10;
    let rows = runs(8000);
    let late = |keeps_memos: bool| {
        let mut model = AutoSettings::default().build(&Context::numeric(1)).unwrap();
        let mut answers = vec![Prediction::new(); rows.len()];
        let mut right = 0;
        for (number, &(x, class)) in rows.iter().enumerate() {
            model.predict_into(&[x], &mut answers[number]).unwrap();
            right += usize::from(number >= 4000 && answers[number].class() == Some(class));
            if let Some(then) = number.checked_sub(DELAY) {
                let memo = if keeps_memos { answers[then].memo() } else { &[] };
                model.learn_late(&[rows[then].0], rows[then].1, memo, DELAY as u64).unwrap();
            }
        }
        right as f64 / 4000.0
    };
    let with = late(true);
    let without = late(false);
    assert!(with > 0.92 && without > 0.8, "{with} against {without}");
}

#[test]
fn two_ids_that_matter_only_together_are_found_among_useless_ones() {
    let mut model = AutoSettings::default().build(&Context::numeric(1)).unwrap();
    let mut rng = seeded_rng(1);
    let mut answer = Prediction::new();
    let mut right = 0;
    for row in 0..4000 {
        let ids = [10, 10, 500, 500].map(|ids| rng.random_range(0..ids));
        let token = |column: u16| {
            Token::new(1000 * u32::from(column) + ids[usize::from(column)], 1.0)
                .as_a(Role::Id(column))
        };
        let tokens = [0, 1, 2, 3].map(token);
        let features = Features::new(&[1.0], &tokens);
        let class = (ids[0] + ids[1]) as usize % 2;
        model.predict_with_tokens(features.aged(Features::STALE), &mut answer).unwrap();
        right += usize::from(row >= 3000 && answer.class() == Some(class));
        model.learn_example(Example::new(features, class, None)).unwrap();
    }
    assert!(right > 980, "{right}");
}

#[test]
fn conforms_with_an_expert_added() {
    let settings = AutoSettings::default().with_experts(vec![GaussianNbSettings::default()]);
    Conformance::new(settings).smaller(20_000, 100).run().unwrap();
}
