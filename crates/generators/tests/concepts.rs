//! Each concept against the class shares and boundaries that its definition implies.

use approx::assert_abs_diff_eq;
use generators::*;
use stream::{Result, Table};

fn draw(concept: Result<impl Concept>, seed: u64) -> Table {
    let table = Table::collect(Generator::new(concept.unwrap(), seed), 20_000).unwrap();
    let shape = table.schema.shape();
    for (x, class) in table.batch.iter() {
        shape.check(x).unwrap();
        assert!(class.unwrap() < table.schema.classes.len());
    }
    table
}

fn share(table: &Table, holds: impl Fn(&[f64], usize) -> bool) -> f64 {
    table.batch.iter().filter(|(x, class)| holds(x, class.unwrap())).count() as f64
        / table.batch.len() as f64
}

fn assert_share_of_class(concept: Result<impl Concept>, wanted: usize, expected: f64) {
    assert_abs_diff_eq!(
        share(&draw(concept, 1), |_, class| class == wanted),
        expected,
        epsilon = 0.012
    );
}

fn sea() -> Result<Sea> {
    Sea::new(SeaSettings::default())
}

#[test]
fn class_shares_follow_from_the_rules() {
    assert_share_of_class(sea(), 1, 0.32);
    assert_share_of_class(Hyperplane::new(HyperplaneSettings::default().speed(0.01)), 1, 0.5);
    for (function, expected) in [(1, 1.0 / 9.0), (2, 5.0 / 9.0), (3, 2.0 / 3.0)] {
        assert_share_of_class(
            Stagger::new(StaggerSettings::default().function(function)),
            1,
            expected,
        );
    }
    let band = 50.0 / 130.0;
    let by_education = (20.0 * 0.4 + 41.0 * 0.6) / 61.0;
    for (function, expected) in
        [(1, 41.0 / 61.0), (2, band), (3, by_education), (4, band), (5, 0.4)]
    {
        assert_share_of_class(
            Agrawal::new(AgrawalSettings::default().function(function)),
            0,
            expected,
        );
    }
}

#[test]
fn every_agrawal_rule_has_both_classes_and_perturbation_blurs_it() {
    for function in 1..=10 {
        let table = draw(Agrawal::new(AgrawalSettings::default().function(function)), 1);
        assert!((0.0001..0.9999).contains(&share(&table, |_, class| class == 1)), "{function}");
    }
    let blurred = draw(Agrawal::new(AgrawalSettings::default().perturbation(0.2)), 1);
    let agreeing = share(&blurred, |x, class| (40.0..60.0).contains(&x[2]) == (class == 1));
    assert_abs_diff_eq!(agreeing, 0.9, epsilon = 0.02);
}

#[test]
fn minku_labels_alternate_and_respect_the_boundary() {
    type Rule = fn(f64, f64) -> bool;
    let cases: [(_, Rule); 4] = [
        (Minku::circle(CircleSettings::default()), |x, y| {
            (x - 0.5).powi(2) + (y - 0.5).powi(2) <= 0.04
        }),
        (Minku::line(LineSettings::default()), |x, y| y <= 0.4 + 0.1 * x),
        (Minku::sine_v(SineVSettings::default()), |x, y| y <= x.sin() - 2.0),
        (Minku::sine_h(SineHSettings::default().phase(-1.0)), |x, y| {
            y <= 5.0 * (x - 1.0).sin() + 5.0
        }),
    ];
    for (concept, rule) in cases {
        for (row, (x, class)) in draw(concept, 1).batch.iter().enumerate() {
            assert_eq!((class, usize::from(rule(x[0], x[1]))), (Some(row % 2), row % 2));
        }
    }
}

#[test]
fn led_lights_spell_digits_where_they_were_swapped_to() {
    let table = draw(Led::new(LedSettings::default().faults(0.0).swapped(7)), 1);
    let lit = [6.0, 2.0, 5.0, 5.0, 4.0, 5.0, 6.0, 3.0, 7.0, 6.0];
    assert_eq!(share(&table, |x, digit| x[7..14].iter().sum::<f64>() == lit[digit]), 1.0);
    let faulty = draw(Led::new(LedSettings::default()), 1);
    assert_abs_diff_eq!(
        share(&faulty, |x, digit| digit == 8 && x[0] == 0.0),
        0.01,
        epsilon = 0.003
    );
}

#[test]
fn rbf_centres_stay_or_travel() {
    let shift = |speed| {
        let table = draw(Rbf::new(RbfSettings::default().centres(2).speed(speed)), 1);
        let centre = |skip| {
            let rows =
                table.batch.iter().skip(skip).take(5000).filter(|(_, class)| *class == Some(0));
            rows.map(|(x, _)| x[0]).collect::<stream::Moments>().mean()
        };
        (centre(0) - centre(15_000)).abs()
    };
    assert!(shift(0.0) < 0.02 && shift(5e-5) > 0.05, "{} {}", shift(0.0), shift(5e-5));
}

#[test]
fn noise_flips_its_share_and_the_seed_decides_the_rows() {
    let noisy = |seed| draw(Noisy::new(sea().unwrap(), 0.1), seed);
    assert_abs_diff_eq!(
        share(&noisy(1), |x, class| (x[0] + x[1] <= 8.0) != (class == 1)),
        0.1,
        epsilon = 0.01
    );
    assert!(noisy(1) == noisy(1) && noisy(1) != noisy(2));
}

#[test]
fn unlike_concepts_share_the_columns_that_they_can() {
    let agrawal = Agrawal::new(AgrawalSettings::default()).unwrap();
    let table = draw(Drifting::new(sea().unwrap(), agrawal, Transition::default().at(100)), 1);
    let present = |row| table.batch.rows().row(row).iter().filter(|value| !value.is_nan()).count();
    assert_eq!((table.schema.width(), present(99), present(100)), (9, 3, 9));
}

#[test]
fn scenarios_differ_between_streams_as_described() {
    let stream = |kind, stream| {
        draw(Scenario::new(ScenarioSettings::default().kind(kind).stream(stream)), 1)
    };
    let agreement = |kind, number| {
        share(&stream(kind, number), |x, class| {
            (x[0] - x[1] + (x[2] - x[3]) / 2.0 > 0.0) == (class == 1)
        })
    };
    for kind in [ScenarioKind::FarFlip, ScenarioKind::HiddenFlip] {
        assert_abs_diff_eq!(
            [1, 3, 4].map(|number| agreement(kind, number))[..],
            [0.95, 0.05, 0.95],
            epsilon = 0.01
        );
    }
    assert!(agreement(ScenarioKind::Async, 1) + 0.15 < agreement(ScenarioKind::Async, 3));
    let reads_high =
        |number| share(&stream(ScenarioKind::Offset, number), |x, _| x[1] > x[0] + 1.0);
    assert!(reads_high(3) < 0.02 && reads_high(4) > 0.98);
}

#[test]
fn a_turning_plane_ends_inverted() {
    let table = draw(Turning::new(TurningSettings::default().journey(1)), 1);
    assert!(share(&table, |x, class| (x.iter().sum::<f64>() < 2.0) == (class == 1)) > 0.9999);
}
