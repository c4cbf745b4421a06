//! A model for each key.

use std::fs;

use driftlearn::stream::seeded_rng;
use rand::RngExt;
use serde_json::Value;

use crate::common::{Folder, column, json_lines, part};

const KEYS: [&str; 7] = ["../up", "a/b", "A/B", "'; DROP TABLE models; --", "7", "", "été"];

/// Each key has a rule of its own.
fn devices(rows: usize, label: fn(f64) -> String) -> String {
    let mut rng = seeded_rng(1);
    let line = |row| {
        let (key, x): (usize, [f64; 2]) = (rng.random_range(0..KEYS.len()), rng.random());
        let colour = ["red", "green", "blue"][rng.random_range(0..3)];
        format!("{row},{},{:.3},{:.3},{colour},{}\n", KEYS[key], x[0], x[1], label(x[key % 2]))
    };
    format!("id,device,a,b,colour,y\n{}", String::from_iter((0..rows).map(line)))
}

fn class(x: f64) -> String {
    ["low", "middle", "high"][(3.0 * x) as usize].into()
}

/// Without the row's number, and the classes that only other keys have had.
fn answers(text: &str) -> Vec<Value> {
    let mut lines = json_lines(text);
    for line in &mut lines {
        line.as_object_mut().unwrap().retain(|name, value| name != "row" && *value != 0.0);
    }
    lines
}

#[test]
fn a_keys_answers_are_those_of_a_run_on_its_rows_alone_however_often_it_is_put_away() {
    let cases = [
        (class as fn(f64) -> String, "--probabilities --max-memory 1MB"),
        (class, "--probabilities --model ht --delay 5 --positive high --flag-top 10%"),
        (|x| format!("{x:.3}"), "--model linear --max-memory 200kB --reasons 1"),
    ];
    for (label, flags) in cases {
        let table = devices(600, label);
        let folder = Folder::with(&table);
        let run = |file: &str, how: &str| {
            answers(&folder.out(&format!(
                "run {file} {how} {flags} --predictions - --predictions-format jsonl"
            )))
        };
        let together = run("in.csv", "--ignore id --key device");
        let devices = column(&table, "device");
        for key in KEYS {
            let is_own = |row: usize| devices[row] == key;
            let lines = table.split_inclusive('\n').enumerate();
            let own = lines.filter(|&(line, _)| line == 0 || is_own(line - 1));
            folder.write("own.csv", String::from_iter(own.map(|(_, text)| text)));
            let expected = run("own.csv", "--ignore id,device");
            let found =
                (0..together.len()).filter(|&row| is_own(row)).map(|row| together[row].clone());
            assert_eq!(Vec::from_iter(found), expected, "{flags}: {key}");
        }
    }
}

#[test]
fn the_scores_are_those_of_all_answers() {
    let table = devices(900, class);
    let folder = Folder::with(&table);
    let result = folder.json("run in.csv --ignore id --key 2 --model gnb --predictions out.csv");
    let said = column(&folder.read("out.csv"), "prediction");
    let labels = column(&table, "y");
    let hits = said.iter().zip(&labels).filter(|(said, label)| said == label).count();
    assert_eq!(
        (&result["keys"], &result["key"], &result["scored"]),
        (&7.into(), &"device".into(), &893.into())
    );
    assert!((result["accuracy"].as_f64().unwrap() - hits as f64 / 893.0).abs() < 1e-12);
    assert!(hits > 700, "{hits}");
}

#[test]
fn daily_files_labels_without_their_key_and_undo_end_as_one_run_does() {
    let table = devices(600, class);
    let folder = Folder::with(&table);
    let mut events = String::new();
    for day in 0..3 {
        let rows = part(&table, 200 * day..200 * (day + 1));
        let cut = rows.lines().map(|line| line.rsplit_once(',').unwrap());
        let mut features = String::new();
        let mut labels = String::new();
        for (row, label) in cut {
            features += &format!("{row}\n");
            labels += &format!("{},{label}\n", row.split(',').next().unwrap());
        }
        events.extend(features.lines().skip(1).map(|row| format!("{row},\n")));
        events.extend(labels.lines().skip(1).map(|line| line.replace(',', ",,,,,") + "\n"));
        // A last row without a line break waits for the next input.
        folder.write(&format!("rows{day}.csv"), features.trim_end());
        folder.write(&format!("labels{day}.csv"), labels);
    }
    let flags = "--target y --id id --model gnb --max-memory 300kB";
    let daily = |file: &str, more: &str| {
        folder.out(&format!("run {file}.csv {flags} --checkpoint m --predictions {file}.out{more}"))
    };
    daily("rows0", " --key device");
    daily("labels0", "");
    daily("rows1", " --limit 77");
    daily("rows1", "");
    daily("labels1", "");
    folder.write("wrong.csv", part(&devices(900, class), 600..900));
    daily("wrong", "");
    folder.out("undo --checkpoint m");
    daily("rows2", "");
    daily("labels2", "");

    folder.write("events.csv", part(&table, 0..0) + &events);
    let once = folder.json(&format!("run events.csv {flags} --key device --predictions once.out"));
    assert_eq!(
        column(&folder.read("rows2.out"), "confidence"),
        column(&folder.read("once.out"), "confidence")[800..1000]
    );
    let stored = folder.json("inspect m");
    for name in ["keys", "rows", "scored", "accuracy", "late_labels"] {
        assert_eq!(stored[name], once[name], "{name}");
    }
    assert_eq!(stored["late_labels"]["matched"], 600);

    folder.write(
        "new.csv",
        "device,a,b,colour\n7.0,0.9,0.1,red\na/b,0.9,0.1,red\nstranger,0.9,0.1,red\n",
    );
    let (code, out, errors) = folder.run("predict new.csv --checkpoint m");
    assert_eq!(
        (code, column(&out, "prediction")),
        (0, ["high", "low", ""].map(String::from).into())
    );
    assert!(errors.contains("line 4: no model has this row's key"), "{errors}");
}

#[test]
fn what_would_lose_or_mix_up_the_models_is_refused() {
    let folder = Folder::with(&devices(50, class));
    assert!(folder.refusal("run in.csv --key y", 2).contains("cannot also be the label"));
    assert!(folder.refusal("run in.csv --key machine", 2).contains("check --key"));
    assert!(folder.refusal("run in.csv --key device --batch 10", 2).contains("at once"));
    folder.out("run in.csv --model ht --checkpoint one");
    assert!(folder.refusal("run in.csv --key device --checkpoint one", 2).contains("one model"));
    folder.out("run in.csv --model ht --key device --checkpoint m");
    assert!(folder.refusal("run in.csv --key colour --checkpoint m", 2).contains("--key device"));
    assert!(
        folder.refusal("run in.csv --checkpoint m --predictions m.keys", 2).contains("two outputs")
    );
    fs::rename(folder.path("m"), folder.path("moved")).unwrap();
    assert!(folder.refusal("predict in.csv --checkpoint moved", 1).contains("moved.keys"));
    assert!(folder.refusal("run in.csv --key device --checkpoint m", 1).contains("is gone"));
}
