//! One suite after another, going on where an earlier run stopped.

use std::fs;
use std::path::Path;

use anyhow::Result;
use driftlearn::report::{Block, Table};

use super::targets::verdict;
use super::transcript::Transcript;

/// Joins what `run` gives for each suite. Finished ones wait in `folder` until all are, and are taken
/// up again by a run with the same `stamp`.
pub fn run_all(
    suites: &[&str],
    folder: &Path,
    stamp: &str,
    mut run: impl FnMut(&str) -> Result<Transcript>,
) -> Result<Transcript> {
    let stamp_file = folder.join("stamp");
    if folder.exists() && !fs::read_to_string(&stamp_file).is_ok_and(|earlier| earlier == stamp) {
        fs::remove_dir_all(folder)?;
    }
    fs::create_dir_all(folder)?;
    fs::write(stamp_file, stamp)?;
    let mut all = Transcript::default();
    let mut blocks = Vec::new();
    let mut rows = Vec::new();
    for &suite in suites {
        let path = folder.join(format!("{suite}.json"));
        let part = match fs::read(&path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok())
        {
            Some(part) => {
                eprintln!("Taking {suite} from the run that stopped.");
                part
            }
            None => run(suite).and_then(|part| part.write_json(&path).map(|()| part))?,
        };
        rows.push(vec![suite.into(), verdict(&part.targets), part.lacking.join(" ")]);
        blocks.push(Block::Heading(format!("Suite {suite}")));
        blocks.extend(part.report.blocks);
        all.targets.extend(part.targets);
        all.lacking.extend(part.lacking);
    }
    fs::remove_dir_all(folder)?;
    all.add(Block::Heading("Verdicts".into()))?;
    all.add(Block::Table(Table::new(&["suite", "verdict", "data lacking"], rows)))?;
    all.report.blocks.extend(blocks);
    Ok(all)
}

#[cfg(test)]
mod tests {
    use anyhow::ensure;

    use super::*;
    use crate::bench::targets::{Origin, Target};

    #[test]
    fn a_second_run_goes_on_only_if_nothing_has_changed() {
        let folder = tempfile::tempdir().unwrap();
        let mut started = String::new();
        let mut attempt = |stamp, broken| {
            started.push('/');
            run_all(&["a", "b"], &folder.path().join("parts"), stamp, |suite| {
                started += suite;
                ensure!(suite != broken);
                let mut part = Transcript::default();
                part.targets.push(Target {
                    origin: Origin::Own,
                    claim: suite.into(),
                    is_met: false,
                });
                Ok(part)
            })
        };
        assert!(attempt("old", "b").is_err() && attempt("new", "b").is_err());
        assert_eq!(attempt("new", "").unwrap().misses(), ["a", "b"]);
        attempt("new", "").unwrap();
        assert_eq!(started, "/ab/ab/b/ab");
    }
}
