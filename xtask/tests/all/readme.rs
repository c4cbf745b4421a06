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
fn the_headline_accuracies_are_those_of_the_results() {
    let rows = README.lines().skip_while(|line| !line.starts_with("| accuracy")).skip(2);
    let rows = Vec::from_iter(rows.take_while(|line| line.starts_with('|')));
    assert!(!rows.is_empty());
    for row in rows {
        let cells = Vec::from_iter(row.trim_matches('|').split('|').map(str::trim));
        let mut results = include_str!("../../../docs/results/auto.md").lines();
        let result = results.find(|line| line.starts_with(&format!("| {} ", cells[0]))).expect(row);
        assert!(cells.iter().all(|cell| result.contains(cell)), "{row} is not in {result}");
    }
}
