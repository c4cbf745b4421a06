//! What the papers' systems must all withstand: a stream's start, wild values, and columns that come to life.

use driftlearn::stream::{Table, seeded_rng};
use driftlearn::{Build, Classifier, Context, ModelSpec, StreamSpec};
use rand::RngExt;

/// The accuracy on the last `scored` of so many rows, whose class is the higher of two features. `spoil`
/// rewrites a row after that.
fn accuracy(spec: &str, [rows, scored]: [usize; 2], spoil: impl Fn(usize, &mut [f64; 3])) -> f64 {
    let mut model = spec.parse::<ModelSpec>().unwrap().build(&Context::numeric(3)).unwrap();
    let mut rng = seeded_rng(1);
    let mut right = 0;
    for row in 0..rows {
        let mut x: [f64; 3] = rng.random();
        let class = usize::from(x[1] > x[2]);
        spoil(row, &mut x);
        let is_right = model.predict_one(&x).unwrap() == Some(class);
        right += usize::from(is_right && row >= rows - scored);
        model.learn_one(&x, class).unwrap();
    }
    right as f64 / scored as f64
}

#[test]
fn they_answer_well_before_a_whole_chunk_has_come() {
    for (spec, chunk) in [("dsscn", 500), ("escn", 500), ("neve", 100), ("thrfuzzy", 100)] {
        let found = accuracy(spec, [chunk, chunk / 2], |_, _| {});
        assert!(found > 0.7, "{spec} has {found}");
    }
}

#[test]
fn a_wild_value_and_a_change_of_unit_are_forgotten() {
    for spec in ["dsscn", "escn", "neve", "aomsda"] {
        let wild = accuracy(spec, [4000, 1000], |row, x| {
            if row == 50 {
                x[1] = 65_535.0;
            }
        });
        let finer = accuracy(spec, [8000, 1000], |row, x| {
            if row < 2000 {
                x[1] *= 1e6;
            }
        });
        assert!(wild > 0.93 && finer > 0.9, "{spec} has {wild} and {finer}");
    }
}

#[test]
fn a_feature_that_starts_constant_is_used_once_it_varies() {
    for spec in ["grf+softmax", "dsscn", "neve", "aomsda", "thrfuzzy"] {
        let found = accuracy(spec, [5000, 1000], |row, x| {
            if row < 700 {
                x[1..].fill(0.0);
            }
        });
        assert!(found > 0.85, "{spec} has {found}");
    }
}

#[test]
fn a_nominal_column_costs_the_slots_in_use() {
    let generator = "led".parse::<StreamSpec>().unwrap().generator(1).unwrap();
    let table = Table::collect(generator, 1000).unwrap();
    let [spacious, tight] = ["dsscn", "dense:slots=2+dsscn"].map(|spec| {
        let context = Context::new(&table.schema);
        let mut model = spec.parse::<ModelSpec>().unwrap().build(&context).unwrap();
        for (x, class) in table.batch.labelled().iter() {
            model.learn_one(x, class).unwrap();
        }
        model.gauges().iter().find(|gauge| gauge.name == "features_in_use").unwrap().value
    });
    assert_eq!(spacious, tight);
}
