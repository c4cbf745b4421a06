//! The conformance checks, on every registered model.

use driftlearn::stream::conformance::{Conformance, RegressorConformance};
use driftlearn::{Build, Context, DetectorSpec, ModelSpec};

/// No registered model buffers more rows than this before it learns.
const LONGEST_FIRST_CHUNK: usize = 500;

fn check(
    spec: &str,
    adjust: fn(Conformance<ModelSpec>) -> Conformance<ModelSpec>,
) -> Option<String> {
    let checks =
        Conformance::new(spec.parse::<ModelSpec>().unwrap()).first_chunk(LONGEST_FIRST_CHUNK);
    adjust(checks).run().err().map(|failure| format!("{spec}: {failure}"))
}

/// Whether a model needs over a megabyte for 60 features, and so would take minutes on 1,000.
fn is_heavy(spec: &str) -> bool {
    spec.parse::<ModelSpec>().unwrap().build(&Context::numeric(60).with_budget(1_000_000)).is_err()
}

#[test]
fn every_learner_conforms() {
    let failures = ModelSpec::learners().into_iter().filter_map(|learner| match learner.name {
        "majority" | "no-change" => check(learner.name, Conformance::baseline),
        "hrfuzzy" => check(learner.name, |checks| checks.weak(0.7).smaller(20_000, 3)),
        "neve" | "thrfuzzy" => check(learner.name, |checks| checks.smaller(20_000, 100)),
        name if is_heavy(name) => check(name, |checks| checks.smaller(20_000, 100)),
        name => check(name, |checks| checks.smaller(40_000, 300)),
    });
    assert_eq!(failures.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn every_stage_and_detector_conforms_before_a_learner() {
    let stages = ModelSpec::stages().into_iter().map(|stage| format!("{}+softmax", stage.name));
    let detectors = DetectorSpec::all()
        .into_iter()
        .map(|detector| format!("reset:detector={}+gnb", detector.name));
    let chain = "scale:calibrate=30+grf:calibrate=0+reset+hat".to_owned();
    let specs = stages.chain(detectors).chain([chain]);
    let failures = specs.filter_map(|spec| check(&spec, |checks| checks.smaller(40_000, 200)));
    assert_eq!(failures.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn every_regressor_conforms_alone_and_behind_each_stage() {
    let small = |name: &str| match name {
        "ht" => "ht:grace=50,delta=0.01".to_owned(),
        "arf" | "srp" | "levbag" => format!("{name}:trees=3,patch=1"),
        _ => name.to_owned(),
    };
    let learners = ModelSpec::regressors().into_iter().map(|learner| small(learner.name));
    let others =
        ["auto:loss=squared", "boost:loss=squared", "grf+linear", "scale+minmax+dense+knn"];
    let failures = learners.chain(others.map(String::from)).filter_map(|spec| {
        let checks = RegressorConformance::new(spec.parse::<ModelSpec>().unwrap());
        let checks = if matches!(&*spec, "mean" | "last") { checks.baseline() } else { checks };
        checks.run().err().map(|failure| format!("{spec}: {failure}"))
    });
    assert_eq!(failures.collect::<Vec<_>>(), [""; 0]);
}
