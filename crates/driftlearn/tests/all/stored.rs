//! What the checkpoint tests and the program that makes their fixtures share.

use std::path::PathBuf;

use driftlearn::session::{Output, PredictionColumns, Result, Run};
use driftlearn::sources::{ReadOptions, Reader};
use driftlearn::{DetectorSpec, ModelSpec, Session};

pub fn fixtures() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures")
}

/// A file name and a spec for every learner, stage and detector, with settings that keep them small.
pub fn every_kind() -> Vec<(String, String)> {
    let small = |key: &str| match key {
        "chunk" | "block" | "grace" | "calibrate" | "sample" => Some("25"),
        "window" => Some("32"),
        "trees" | "members" | "hidden" | "max_nodes" | "max_layers" => Some("3"),
        "base" => Some("(ht:grace=25,tie=0.5,subspace=0.6,max_nodes=5)"),
        "evaluations" | "vote_evaluations" => Some("40"),
        "tie" => Some("0.5"),
        _ => None,
    };
    let models = ModelSpec::learners().into_iter().map(|learner| (learner, ""));
    let models = models.chain(ModelSpec::stages().into_iter().map(|stage| (stage, "+gnb"))).map(
        |(model, rest)| {
            let keys = Vec::from_iter(
                model
                    .keys
                    .iter()
                    .filter_map(|key| Some(format!("{}={}", key.name, small(key.name)?))),
            );
            let colon = if keys.is_empty() { "" } else { ":" };
            (model.name.to_owned(), format!("{}{colon}{}{rest}", model.name, keys.join(",")))
        },
    );
    let detectors = DetectorSpec::all().into_iter().map(|detector| {
        (detector.name.to_owned(), format!("reset:detector={}+majority", detector.name))
    });
    let variants = ["rd", "pdgl", "pdpms"].map(|variant| {
        (
            format!("neve-{variant}"),
            format!("neve:variant={variant},block=25,members=2,hidden=2,evaluations=40"),
        )
    });
    models.chain(detectors).chain(variants).collect()
}

/// Takes a session through the rows that follow its own, and gives every tenth line of its predictions.
pub fn go_on(mut session: Session) -> Result<Vec<String>> {
    let (rows, file) =
        (include_bytes!("../fixtures/after.arff"), tempfile::NamedTempFile::new().unwrap());
    let mut reader =
        Reader::continuing(&rows[..], "after", &ReadOptions::default(), session.layout())?;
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
