//! `driftlearn adapt`, as a user runs it.

use crate::common::Folder;

const ADAPT: &str = "adapt --source 1.csv --source 2.csv --source 3.csv --unlabelled 4.csv";

/// The four streams of the far-flip scenario; the second ends early.
fn scenario() -> Folder {
    let folder = Folder::with("");
    for (stream, rows) in [(1, 4000), (2, 1200), (3, 5000), (4, 4100)] {
        let (_, text, _) =
            folder.run(&format!("generate scenario:stream={stream} --rows {rows} --seed {stream}"));
        folder.write(&format!("{stream}.csv"), &text);
    }
    folder
}

fn rewrite(folder: &Folder, name: &str, line: impl Fn(usize, Vec<&str>) -> Vec<&str>) {
    let text = folder.read(name);
    let lines = text
        .lines()
        .enumerate()
        .map(|(number, cells)| line(number, cells.split(',').collect()).join(",") + "\n");
    folder.write(name, lines.collect::<String>());
}

#[test]
fn the_target_is_scored_from_its_second_batch_and_the_wrong_source_is_distrusted() {
    let folder = scenario();
    let (result, pooled) = (folder.json(ADAPT), folder.json(&format!("{ADAPT} --model gnb")));
    assert_eq!((&result["rows"], &result["scored"]), (&4100.into(), &3600.into()));
    assert!(
        result["accuracy"].as_f64() > Some(0.88)
            && result["accuracy"].as_f64() > pooled["accuracy"].as_f64()
    );
    assert!(
        result["sources"][2]["mean_weight"].as_f64().unwrap() < 0.3
            && pooled["sources"][2]["mean_weight"].is_null()
    );
    assert!(folder.run(ADAPT).1.contains("for 3.csv"));
}

#[test]
fn predictions_depend_on_neither_the_targets_labels_nor_the_order_of_columns() {
    let folder = scenario();
    let predictions = || folder.run(&format!("{ADAPT} --predictions -")).1;
    let expected = predictions();
    assert_eq!(expected.lines().count(), 4101);
    rewrite(&folder, "4.csv", |number, cells| {
        [&cells[..4], &[if number == 0 { "class" } else { ["p", "q"][number % 2] }]].concat()
    });
    assert!(predictions() == expected && folder.json(ADAPT)["accuracy"] == 0.0);
    rewrite(&folder, "4.csv", |_, cells| cells[..4].iter().rev().copied().collect());
    rewrite(&folder, "2.csv", |_, cells| cells.into_iter().rev().collect());
    assert!(predictions() == expected && folder.json(ADAPT)["accuracy"].is_null());
}

#[test]
fn categories_and_classes_mean_the_same_in_every_file() {
    let folder = Folder::with("");
    for (name, rows) in [
        ("1.csv", "red,stop\ngreen,go\n"),
        ("2.csv", "blue,wait\ngreen,go\n"),
        ("3.csv", "green,go\nblue,wait\nred,stop\n"),
    ] {
        folder.write(name, format!("Light,act\n{}", rows.repeat(100)));
    }
    assert_eq!(
        folder
            .json("adapt --source 1.csv --source 2.csv --unlabelled 3.csv --model gnb --batch 20")
            ["accuracy"],
        1.0
    );
}

#[test]
fn a_source_that_differs_is_named_with_the_difference() {
    let folder = scenario();
    for (text, message) in [
        (
            "x1,x2,x3,speed,class\n1,2,3,4,0\n",
            "2.csv: it lacks the column `x4` of 1.csv, and has `speed` instead",
        ),
        ("x1,x2,x3,x4,x5,class\n1,2,3,4,5,0\n", "2.csv: it has the column `x5`, which 1.csv lacks"),
        ("x1,x2,x3,x4\n1,2,3,4\n", "2.csv: it lacks the label column `class` of 1.csv"),
        ("x1,x2,x3,x4,class\n", "2.csv: there are no rows"),
        (
            "x1,x2,x3,x4,class\n1,2,3,4,0\n1,2,high,4,0\n",
            "2.csv, line 3, column 3 (`x3`): `high` is not a number",
        ),
    ] {
        folder.write("2.csv", text);
        let (code, _, errors) = folder.run(&format!("{ADAPT} --strict"));
        assert!(code == 1 && errors.contains(message), "{errors}");
    }
    assert_eq!(folder.run("adapt --source 1.csv").0, 2);
    assert_eq!(folder.run("adapt --source 1.csv --unlabelled 4.csv --predictions 1.csv").0, 2);
}

#[test]
fn one_file_is_split_by_the_papers_protocol() {
    let result = scenario().json("adapt 1.csv --split 3 --batch 250");
    assert_eq!((&result["rows"], &result["scored"]), (&1000.into(), &750.into()));
    assert!(result["accuracy"].as_f64() > Some(0.9));
}
