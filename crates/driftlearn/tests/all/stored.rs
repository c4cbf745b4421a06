//! What the checkpoint tests and the program that makes their fixtures share.

use std::path::PathBuf;

use driftlearn::session::{Output, PredictionColumns, Result, Run, Session};
use driftlearn::sources::{Input, ReadOptions};
use driftlearn::{Description, DetectorSpec, Key, ModelSpec, TaskSpec};

pub fn fixtures() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures")
}

/// A file name and a spec, with settings that keep the model small.
fn shrunk(model: &Description, rest: &str) -> (String, String) {
    let small = |key: &str| match key {
        "chunk" | "block" | "grace" | "calibrate" | "sample" => Some("25"),
        "window" => Some("32"),
        "trees" | "members" | "hidden" | "max_nodes" | "max_layers" => Some("3"),
        "base" => Some("(ht:grace=25,tie=0.5,subspace=0.6,max_nodes=5)"),
        "evaluations" | "vote_evaluations" => Some("40"),
        "tie" => Some("0.5"),
        _ => None,
    };
    let given = |key: &Key| Some(format!("{}={}", key.name, small(key.name)?));
    let keys = Vec::from_iter(model.keys.iter().filter_map(given));
    let colon = if keys.is_empty() { "" } else { ":" };
    (model.name.to_owned(), format!("{}{colon}{}{rest}", model.name, keys.join(",")))
}

/// The file names of the models of a number start so.
pub const OF_NUMBER: &str = "number-";

/// A file name and a spec for every learner, stage and detector.
pub fn every_kind() -> Vec<(String, String)> {
    let learners = ModelSpec::learners().into_iter().map(|learner| shrunk(&learner, ""));
    let stages = |rest| ModelSpec::stages().into_iter().map(move |stage| shrunk(&stage, rest));
    let regressors = ModelSpec::regressors().into_iter().map(|learner| shrunk(&learner, ""));
    let of_numbers = regressors.chain(stages("+mean").filter(|(name, _)| name != "reset"));
    let of_numbers = of_numbers.map(|(name, spec)| (format!("{OF_NUMBER}{name}"), spec));
    let detectors = DetectorSpec::all().into_iter().map(|detector| {
        (detector.name.to_owned(), format!("reset:detector={}+majority", detector.name))
    });
    let variants = ["rd", "pdgl", "pdpms"].map(|variant| {
        (
            format!("neve-{variant}"),
            format!("neve:variant={variant},block=25,members=2,hidden=2,evaluations=40"),
        )
    });
    learners.chain(stages("+gnb")).chain(detectors).chain(variants).chain(of_numbers).collect()
}

/// Takes a session through the rows that follow its own, and gives every tenth line of its predictions.
pub fn go_on<B: TaskSpec>(mut session: Session<B>) -> Result<Vec<String>> {
    let rows = include_bytes!("../fixtures/after.arff");
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut reader =
        Input::new(&rows[..], "after", &ReadOptions::default(), Some(session.layout()))?;
    session.begin_input(&session.protocol().clone())?;
    let mut run = Run::default();
    run.predictions =
        Some(session.predictions(Output::file(file.path())?, PredictionColumns::default())?);
    run.feed(&mut session, &mut reader, |_| {})?;
    Ok(std::fs::read_to_string(&file)
        .unwrap()
        .lines()
        .skip(1)
        .step_by(10)
        .map(String::from)
        .collect())
}
