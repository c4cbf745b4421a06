//! Loan applicants.

use rand::RngExt;
use stream::{Feature, Result, Rng, Schema, Settings};

use crate::Concept;

/// The position and the range of each numeric feature but the house's value, whose range varies.
const RANGES: [(usize, f64, f64); 5] =
    [(0, 20e3, 150e3), (1, 0.0, 75e3), (2, 20.0, 80.0), (7, 1.0, 30.0), (8, 0.0, 500e3)];

stream::settings! {
    /// Settings for [`Agrawal`].
    pub struct AgrawalSettings {
        /// Which of the paper's ten rules picks group A, which is class 0.
        function: u8 = 1, in 1..=10;
        /// Share of its range by which each number may be off, once the class is fixed.
        perturbation: f64 = 0.0, in 0.0..=1.0;
    }
}

/// Agrawal, Imielinski and Swami (1993): six numeric and three nominal facts about a person, and ten
/// rules that range from one threshold to sums of several facts.
#[derive(Clone, Debug)]
pub struct Agrawal(AgrawalSettings);

impl Agrawal {
    /// Fails on a bad setting.
    pub fn new(settings: AgrawalSettings) -> Result<Self> {
        settings.validate().map(|()| Self(settings))
    }
}

fn in_group_a(function: u8, x: [f64; 9]) -> bool {
    let [salary, commission, age, education, _car, _zipcode, house, years, loan] = x;
    let income = salary + commission;
    let generation = usize::from(age >= 40.0) + usize::from(age >= 60.0);
    let in_band = |value: f64, low: f64| (low..=low + 50e3).contains(&value);
    let schooled = |levels: [(f64, f64); 3]| {
        (levels[generation].0..=levels[generation].1).contains(&education)
    };
    let usual_pay = [50e3, 75e3, 25e3][generation];
    match function {
        1 => generation != 1,
        2 => in_band(salary, usual_pay),
        3 => schooled([(0.0, 1.0), (1.0, 3.0), (2.0, 4.0)]),
        4 if schooled([(0.0, 1.0), (1.0, 3.0), (2.0, 4.0)]) => {
            in_band(salary, [25e3, 50e3, 50e3][generation])
        }
        4 => in_band(salary, usual_pay),
        5 => {
            let bands = if in_band(salary, usual_pay) {
                [100e3, 200e3, 300e3]
            } else {
                [200e3, 300e3, 100e3]
            };
            (bands[generation]..=bands[generation] + 200e3).contains(&loan)
        }
        6 => in_band(income, usual_pay),
        7 => 0.67 * income - 0.2 * loan > 20e3,
        8 => 0.67 * income - 5e3 * education > 20e3,
        9 => 0.67 * income - 5e3 * education - 0.2 * loan > 10e3,
        _ => {
            let equity = 0.1 * house * (years - 20.0).max(0.0);
            0.67 * income - 5e3 * education + 0.2 * equity > 10e3
        }
    }
}

impl Concept for Agrawal {
    fn schema(&self) -> Schema {
        let coded = |name, prefix, codes: std::ops::Range<u8>| {
            Feature::with_categories(name, codes.map(|code| format!("{prefix}{code}")))
        };
        let mut features = ["salary", "commission", "age"].map(Feature::numeric).to_vec();
        features.extend([
            coded("education", "level", 0..5),
            coded("car", "make", 1..21),
            coded("zipcode", "zip", 1..10),
        ]);
        features.extend(["house_value", "house_years", "loan"].map(Feature::numeric));
        Schema::new(features, "class").with_numbered_classes(2)
    }

    fn sample(&mut self, _row: u64, rng: &mut Rng, x: &mut [f64]) -> usize {
        let salary = rng.random_range(20e3..150e3);
        let commission = if salary < 75e3 { rng.random_range(10e3..75e3) } else { 0.0 };
        let [age, education, car, zipcode, years] =
            [20..81, 0..5, 0..20, 0..9, 1..31].map(|range| f64::from(rng.random_range(range)));
        let typical_house = (9.0 - zipcode) * 100e3;
        let house = typical_house * rng.random_range(0.5..1.5);
        let loan = rng.random_range(0.0..500e3);
        let person = [salary, commission, age, education, car, zipcode, house, years, loan];
        x.copy_from_slice(&person);
        if self.0.perturbation > 0.0 {
            let ranges = RANGES.into_iter().chain([(6, 0.5 * typical_house, 1.5 * typical_house)]);
            for (feature, low, high) in ranges.filter(|&(feature, ..)| person[feature] != 0.0) {
                let shift = self.0.perturbation * (high - low) * rng.random_range(-0.5..0.5);
                x[feature] = (x[feature] + shift).clamp(low, high);
            }
        }
        usize::from(!in_group_a(self.0.function, person))
    }
}
