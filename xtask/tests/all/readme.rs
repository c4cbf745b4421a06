//! The README's first command, and its headline figures.

use std::process::Command;

const README: &str = include_str!("../../../README.md");

#[test]
fn the_benchmark_runs_with_no_data() {
    assert!(README.contains("\ncargo xtask bench "));
    let folder = tempfile::tempdir().unwrap();
    let mut xtask = Command::new(env!("CARGO_BIN_EXE_xtask"));
    let output = xtask.arg("bench").env("CARGO_TARGET_DIR", folder.path()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let page = std::fs::read_to_string(folder.path().join("bench/overview.md")).unwrap();
    assert!(page.contains("auto") && page.contains("cargo xtask fetch"));
}

#[test]
fn the_headline_figures_are_those_of_the_results() {
    let results = include_str!("../../../docs/results/tables.md").lines();
    let of_classes = results.take_while(|line| !line.starts_with("## Numbers"));
    let means = Vec::from_iter(of_classes.filter(|line| line.starts_with("| geometric mean")));
    for (against, column) in [("the best peer", 4), ("the better of two", 5)] {
        let gain = |line: &&str| {
            let ratio: f64 = line.split('|').nth(column).unwrap().trim().parse().unwrap();
            format!(" {:.0}% lower |", 100.0 * (1.0 - ratio))
        };
        let row = README.lines().find(|line| line.starts_with(&format!("| against {against}")));
        let expected = String::from_iter(means.iter().map(gain));
        assert!(means.len() == 2 && row.unwrap().ends_with(&expected), "{row:?} lacks {expected}");
    }
}
