//! `driftlearn adapt`, as a user runs it.

use crate::common::{Folder, column, part};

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
    let result = folder.json(ADAPT);
    let pooled = folder.json(&format!("{ADAPT} --model gnb"));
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

#[test]
fn every_target_row_is_answered_with_probabilities() {
    let predictions = scenario().out(&format!("{ADAPT} --predictions - --probabilities"));
    let [first, second] = ["p_0", "p_1"].map(|name| column(&predictions, name));
    assert_eq!(first.len(), 4100);
    for (first, second) in first.iter().zip(&second) {
        let sum = first.parse::<f64>().unwrap() + second.parse::<f64>().unwrap();
        assert!((sum - 1.0).abs() < 1e-3, "{first} {second}");
    }
}

#[test]
fn a_checkpoint_goes_on_where_the_last_inputs_ended() {
    let folder = scenario();
    folder.write("2.csv", folder.read("1.csv"));
    let answers = |flags: &str| {
        column(&folder.out(&format!("{ADAPT} --predictions - {flags}")), "prediction")
    };
    let whole = answers("--limit 4000");
    answers("--limit 2000 --checkpoint m.ckpt");
    assert_eq!(
        column(&folder.out("predict 4.csv --checkpoint m.ckpt"), "prediction")[2000..2500],
        whole[2000..2500]
    );
    for name in ["1.csv", "2.csv", "3.csv", "4.csv"] {
        folder.write(name, part(&folder.read(name), 2000..4000));
    }
    assert_eq!(answers("--checkpoint m.ckpt"), whole[2000..]);
    assert!(
        folder.refusal(&format!("{ADAPT} --checkpoint m.ckpt --model gnb"), 2).contains("aomsda")
    );
}

#[test]
fn a_checkpoint_learns_the_sources_beyond_the_target_and_can_be_taken_back() {
    let folder = Folder::with("");
    let rows = format!("{}{}", "1,low\n9,high\n".repeat(100), "5,middle\n".repeat(50));
    folder.write("1.csv", format!("x,y\n{rows}"));
    folder.write("2.csv", "x\n1\n5\n");
    let adapt = "adapt --source 1.csv --unlabelled 2.csv --model gnb --batch 20 --checkpoint m";
    folder.out(adapt);
    assert_eq!(
        column(&folder.out("predict 2.csv --checkpoint m"), "prediction"),
        ["low", "middle"]
    );
    let first = folder.bytes("m");
    assert!(folder.refusal(&format!("{adapt} --target x"), 2).contains("--target y"));
    folder.out(adapt);
    assert_eq!(folder.json("inspect m")["inputs"][1]["rows"], 252);
    folder.out("undo --checkpoint m");
    assert!(folder.bytes("m") == first);
    assert!(folder.refusal("adapt 1.csv --split 3", 1).contains("smaller --batch"));
}
