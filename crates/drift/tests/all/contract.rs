//! What every detector promises, and what the two without a reference must show.

use drift::*;
use rand::RngExt;
use serde::{Serialize, de::DeserializeOwned};
use stream::seeded_rng;

fn errors(phases: &[(usize, f64)], seed: u64) -> Vec<f64> {
    let mut rng = seeded_rng(seed);
    let rates = phases.iter().flat_map(|&(len, rate)| std::iter::repeat_n(rate, len));
    rates.map(|rate| f64::from(rng.random_bool(rate))).collect()
}

fn signals(detector: &mut impl Detector, values: &[f64]) -> Vec<Signal> {
    values.iter().map(|&value| detector.update(value).unwrap()).collect()
}

fn save(detector: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::new();
    ciborium::into_writer(detector, &mut bytes).unwrap();
    bytes
}

fn keeps_the_contract<D: Detector + Clone + Serialize + DeserializeOwned>(fresh: D) {
    let values = errors(&[(1000, 0.05), (1000, 0.7)], 3);
    let expected = signals(&mut fresh.clone(), &values);
    assert!(expected[1000..1200].contains(&Signal::RISE), "a rise goes unseen");
    assert_eq!(fresh.clone().update_block(&values).unwrap(), Signal::RISE);

    let mut detector = fresh;
    signals(&mut detector, &values[..777]);
    let state = save(&detector);
    assert_eq!(detector.update(f64::NAN).unwrap(), Signal::Stable);
    assert!(detector.update(f64::INFINITY).is_err() && detector.update(-5e19).is_err());
    assert_eq!(save(&detector), state, "a missing or refused value left a trace");

    let mut resumed: D = ciborium::from_reader(state.as_slice()).unwrap();
    assert_eq!(signals(&mut resumed, &values[777..]), expected[777..]);
    assert!(resumed.memory_bytes() <= resumed.memory_limit(1));

    for constant in [0.0, 1.0] {
        resumed.reset();
        assert_eq!(resumed.update_block(&[constant; 3000]).unwrap(), Signal::Stable);
    }
}

#[test]
fn every_detector_keeps_the_contract() {
    keeps_the_contract(Adwin::default());
    keeps_the_contract(Ddm::default());
    keeps_the_contract(Eddm::default());
    keeps_the_contract(HddmA::default());
    keeps_the_contract(HddmW::default());
    keeps_the_contract(PageHinkley::default());
    keeps_the_contract(Ecdd::default());
    keeps_the_contract(Kswin::default());
    keeps_the_contract(Hoeffding::default());
}

fn two_sided() -> [Box<dyn Detector>; 5] {
    [
        Box::new(Adwin::default()),
        Box::new(HddmA::default()),
        Box::new(HddmW::new(HddmWSettings::default().two_sided(true)).unwrap()),
        Box::new(PageHinkley::default()),
        Box::new(Kswin::default()),
    ]
}

#[test]
fn a_step_gives_its_direction_and_then_silence() {
    for (from, to, expected) in [(0.15, 0.85, Signal::RISE), (0.85, 0.15, Signal::FALL)] {
        for mut detector in two_sided() {
            let mut rng = seeded_rng(1);
            let mut feed = |level: f64, len| {
                let values: Vec<f64> =
                    (0..len).map(|_| level + rng.random_range(-0.05..0.05)).collect();
                let found = values.iter().map(|&value| detector.update(value).unwrap());
                found.filter(|signal| signal.is_drift()).collect::<Vec<_>>()
            };
            // KSWIN tests every value, so a rare false alarm is in its nature.
            assert!(feed(from, 1000).len() <= 1);
            assert_eq!(feed(to, 120).first(), Some(&expected));
            feed(to, 400);
            assert!(feed(to, 2500).len() <= 1);
        }
    }
}

#[test]
fn ecdd_raises_a_false_alarm_every_few_hundred_values() {
    for rate in [0.05, 0.1, 0.2, 0.3, 0.4] {
        let found = signals(&mut Ecdd::default(), &errors(&[(400_000, rate)], 1));
        let run_length = found.len() / found.iter().filter(|signal| signal.is_drift()).count();
        assert!((200..800).contains(&run_length), "{run_length} at an error rate of {rate}");
    }
}

#[test]
fn kswin_sees_a_change_of_spread_that_leaves_the_mean() {
    let mut rng = seeded_rng(1);
    let spread = |index| if index < 1000 { 1.0 } else { 100.0 };
    let values: Vec<f64> =
        (0..1200).map(|index| spread(index) * rng.random_range(-1.0..1.0)).collect();
    let settings = KswinSettings::default().window(300).recent(100);
    let found = signals(&mut Kswin::new(settings, 1).unwrap(), &values);
    assert!(matches!(found.iter().position(|signal| signal.is_drift()), Some(1000..1110)));
}

#[test]
fn bad_settings_and_values_are_named() {
    let refusal = Adwin::new(AdwinSettings::default().delta(1.0)).unwrap_err();
    assert_eq!(refusal.to_string(), "`delta` must be above 0 and below 1, got 1");
    assert!(Ddm::new(DdmSettings::default().warning(4.0)).is_err());
    assert!(Kswin::new(KswinSettings::default().recent(51), 1).is_err());
    assert!(Kswin::new(KswinSettings::default().recent(5), 1).is_err());
    let refusal = Eddm::default().update(0.5).unwrap_err();
    assert_eq!(refusal.to_string(), "a value for this detector must be 0 or 1, got 0.5");
}
