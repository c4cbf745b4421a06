//! `driftlearn models`

use std::io::{self, Write};

use anyhow::Result;
use clap::Args;
use driftlearn::{Description, Key, ModelSpec, StreamSpec, WatchSpec};

/// List every model, stage, detector and synthetic stream, with its keys and their defaults
#[derive(Args)]
#[command(after_help = "Example:\n  driftlearn models")]
pub struct Models {}

impl Models {
    pub fn execute(self) -> Result<()> {
        let mut out = io::stdout().lock();
        for (heading, listed) in [
            ("Learners, as in --model knn:k=5,window=200", ModelSpec::learners()),
            ("Learners of a number, as in --task regress --model linear", regressors()),
            ("Stages, which go before a learner, as in --model scale+sgd", ModelSpec::stages()),
            ("Detectors, as in --model 'reset:detector=(ddm:drift=4)+gnb'", WatchSpec::all()),
            ("Streams, as in driftlearn generate sea:threshold=9", StreamSpec::all()),
        ] {
            writeln!(out, "{heading}")?;
            for description in listed {
                writeln!(out, "  {:<14}{}", description.name, description.summary)?;
                write_keys(&mut out, &description.keys)?;
            }
            writeln!(out)?;
        }
        writeln!(out, "Keys of every stream")?;
        Ok(write_keys(&mut out, &StreamSpec::shared_keys())?)
    }
}

/// Those that also classify have had their keys listed.
fn regressors() -> Vec<Description> {
    let classifiers = ModelSpec::learners();
    let mut regressors = ModelSpec::regressors();
    for regressor in &mut regressors {
        if classifiers.iter().any(|classifier| classifier.name == regressor.name) {
            regressor.keys.clear();
        }
    }
    regressors
}

fn write_keys(out: &mut impl Write, keys: &[Key]) -> io::Result<()> {
    keys.iter().try_for_each(|key| writeln!(out, "      {:<22}  {}", key.to_string(), key.about))
}
