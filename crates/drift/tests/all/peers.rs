//! The detectors against the outputs of MOA 24.07 and River 0.27 on stored synthetic inputs.

use approx::assert_relative_eq;
use drift::*;
use serde_json::{Value, from_value};

/// Each input sequence, by name, with what the peer reported on it.
fn cases(peer: &str) -> Vec<(String, Vec<f64>, Value)> {
    let inputs: Value = serde_json::from_str(include_str!("../reference/inputs.json")).unwrap();
    let alarms: Value = serde_json::from_str(include_str!("../reference/alarms.json")).unwrap();
    let results = alarms[peer].as_object().unwrap().clone();
    assert!(results.len() >= 3);
    let case = |(name, result): (String, Value)| {
        (format!("{peer} on {name}"), from_value(inputs[&name].clone()).unwrap(), result)
    };
    results.into_iter().map(case).collect()
}

fn positions(signals: &[Signal], wanted: impl Fn(Signal) -> bool) -> Vec<usize> {
    (0..signals.len()).filter(|&index| wanted(signals[index])).collect()
}

fn run(mut detector: impl Detector, values: &[f64]) -> Vec<Signal> {
    values.iter().map(|&value| detector.update(value).unwrap()).collect()
}

fn compare(peer: &str, detector: impl Detector + Clone, is_alarm: fn(Signal) -> bool) {
    for (case, values, expected) in cases(peer) {
        let signals = run(detector.clone(), &values);
        let alarms: Vec<usize> = from_value(expected["alarms"].clone()).unwrap();
        assert_eq!(positions(&signals, is_alarm), alarms, "{case}");
        let ranges: Option<Vec<(usize, usize)>> = from_value(expected["warnings"].clone()).unwrap();
        let warnings: Vec<usize> = ranges.into_iter().flatten().flat_map(|(a, b)| a..=b).collect();
        assert_eq!(positions(&signals, |signal| signal == Signal::Warning), warnings, "{case}");
    }
}

#[test]
fn adwin_keeps_the_window_that_moa_keeps() {
    compare("adwin/moa", Adwin::default(), Signal::is_drift);
    compare("adwin/moa_increase_only", Adwin::default(), |signal| signal == Signal::RISE);
    for (case, values, expected) in cases("adwin/moa") {
        let mut adwin = Adwin::default();
        let mut width_on_alarm =
            |value| adwin.update(value).unwrap().is_drift().then(|| adwin.window().weight());
        let widths: Vec<f64> = values.into_iter().filter_map(&mut width_on_alarm).collect();
        assert_eq!(
            widths,
            from_value::<Vec<f64>>(expected["width_after_alarm"].clone()).unwrap(),
            "{case}"
        );
        let last = |key: &str| expected["final"][key].as_f64().unwrap();
        assert_eq!(adwin.window().weight(), last("width"));
        assert_relative_eq!(adwin.window().mean(), last("mean"), epsilon = 1e-9);
        assert_relative_eq!(adwin.window().variance(), last("variance"), epsilon = 1e-9);
    }
}

#[test]
fn adwin_reset_after_each_alarm_is_rivers() {
    for (case, values, expected) in cases("adwin/river") {
        let mut adwin = Adwin::default();
        let mut alarms = Vec::new();
        for (index, value) in values.into_iter().enumerate() {
            if adwin.update(value).unwrap().is_drift() {
                alarms.push(index);
                adwin.reset();
            }
        }
        assert_eq!(alarms, from_value::<Vec<usize>>(expected["alarms"].clone()).unwrap(), "{case}");
    }
}

#[test]
fn ddm() {
    compare("ddm/moa", Ddm::default(), Signal::is_drift);
}

#[test]
fn eddm() {
    compare("eddm/moa", Eddm::default(), Signal::is_drift);
}

#[test]
fn hddm_a() {
    // River also warns of a fall; we warn only of a rise, as MOA does.
    for (case, values, expected) in cases("hddm_a/river_two_sided") {
        let alarms: Vec<usize> = from_value(expected["alarms"].clone()).unwrap();
        assert_eq!(positions(&run(HddmA::default(), &values), Signal::is_drift), alarms, "{case}");
    }
    compare("hddm_a/moa", HddmA::default(), |signal| signal == Signal::RISE);
    let one_sided = HddmA::new(HddmASettings::default().two_sided(false)).unwrap();
    compare("hddm_a/river", one_sided, Signal::is_drift);
}

#[test]
fn hddm_w() {
    compare("hddm_w/moa", HddmW::default(), Signal::is_drift);
}

#[test]
fn page_hinkley() {
    compare("page_hinkley/river", PageHinkley::default(), Signal::is_drift);
    let one_sided = PageHinkley::new(PageHinkleySettings::default().two_sided(false)).unwrap();
    compare("page_hinkley/river_up", one_sided, Signal::is_drift);
}
