//! Checkpoints that the first release wrote, beside what it said of them. They are never made again.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::common::Folder;

const FROM_THE_COMMAND: [&str; 8] = [
    "held-by-id",
    "open-batch",
    "interrupted",
    "budget",
    "tree-budget",
    "auto",
    "reset-auto",
    "forest-of-softmax",
];
const FROM_PYTHON: [&str; 2] = ["absent-zero", "spare-columns"];

fn fixtures() -> Folder {
    let folder = Folder::with("");
    let frozen = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1");
    for file in fs::read_dir(frozen).unwrap() {
        let file = file.unwrap();
        folder.write(file.file_name().to_str().unwrap(), fs::read(file.path()).unwrap());
    }
    folder
}

fn record(folder: &Folder, name: &str) -> Value {
    serde_json::from_str(&folder.read(&format!("{name}.json"))).unwrap()
}

/// An object may have gained keys.
fn has_all_of(now: &Value, before: &Value) -> bool {
    match before.as_object() {
        Some(fields) => fields.iter().all(|(key, value)| &now[key] == value),
        None => now == before,
    }
}

#[test]
fn each_has_its_scores_columns_held_rows_and_position() {
    let folder = fixtures();
    for name in FROM_THE_COMMAND.into_iter().chain(FROM_PYTHON) {
        let before = &record(&folder, name)["summary"];
        let now = folder.json(&format!("inspect {name}.ckpt"));
        for (key, value) in before.as_object().unwrap() {
            let may_differ = ["memory_bytes", "simd", "columns", "settings", "gauges"];
            if !may_differ.contains(&key.as_str()) {
                assert!(has_all_of(&now[key], value), "{name}: {key} is {}", now[key]);
            }
        }
        for kind in ["numeric", "nominal", "unused"] {
            let names = before["columns"][kind].as_array().unwrap().iter();
            let real = names.filter(|name| !name.as_str().unwrap().starts_with("(spare"));
            assert_eq!(now["columns"][kind], Value::from_iter(real.cloned()), "{name}: {kind}");
        }
        assert_eq!(now["columns"]["target"], before["columns"]["target"], "{name}");
        assert_eq!(now["columns"]["row_id"], before["columns"]["id"], "{name}");
        for (gauge, value) in before["gauges"].as_object().unwrap() {
            let gap = now["gauges"][gauge].as_f64().unwrap() - value.as_f64().unwrap();
            assert!(gap.abs() < 1e-12, "{name}: {gauge}");
        }
    }
}

#[test]
fn each_answers_as_it_did() {
    let folder = fixtures();
    let labels = Vec::from_iter(
        folder.read("next.csv").lines().map(|line| line.rsplit(',').next().map(String::from)),
    );
    let hits = |lines: &Value| {
        let classes =
            lines.as_array().unwrap().iter().map(|line| line.as_str().unwrap().split(',').nth(1));
        classes.zip(&labels).filter(|(class, label)| *class == label.as_deref()).count()
    };
    for name in FROM_THE_COMMAND {
        let answers = folder
            .out(&format!("predict next.csv --checkpoint {name}.ckpt --probabilities --limit 30"));
        let now = Value::from_iter(answers.lines());
        let before = record(&folder, name);
        // `auto` has gained a steady answer, which is the one that `predict` gives. On 30 rows, two
        // answers either way are chance.
        if before["summary"]["model"].as_str().unwrap().contains("auto") {
            assert!(hits(&now) + 2 >= hits(&before["answers"]).max(22), "{name}: {now}");
        } else {
            assert_eq!(now, before["answers"], "{name}");
        }
    }
}

#[test]
fn each_goes_on_learning_and_is_saved_again() {
    let folder = fixtures();
    for name in FROM_THE_COMMAND {
        let record = record(&folder, name);
        let next = record["goes_on_with"].as_str().unwrap();
        folder.out(&format!("run {next} --checkpoint {name}.ckpt"));
        let now = folder.json(&format!("inspect {name}.ckpt"));
        let then = &record["then"];
        assert_eq!([&now["rows"], &now["scored"]], [&then["rows"], &then["scored"]], "{name}");
        let accuracy = |summary: &Value| summary["accuracy"].as_f64().unwrap();
        // It need not be the same: a gap among categories now becomes one of them.
        assert!(accuracy(&now) >= accuracy(then) - 0.03, "{name}: {}", accuracy(&now));
        // Its model keeps the whole budget, and the columns' eighth comes on top.
        let [used, budget] =
            ["memory_bytes", "max_memory_bytes"].map(|key| now[key].as_u64().unwrap());
        assert!(used <= budget + budget / 8, "{name}");
    }
}

#[test]
fn an_upgraded_autos_answers_owe_nothing_to_later_rows() {
    let [few, many] = [10, 100].map(|rows| {
        fixtures()
            .out(&format!("run next.csv --checkpoint auto.ckpt --limit {rows} --predictions -"))
    });
    assert!(few.lines().count() == 11 && many.starts_with(&few), "{few}");
}

#[test]
fn the_last_input_is_known_without_resume() {
    let folder = fixtures();
    let record = record(&folder, "interrupted");
    let next = record["goes_on_with"].as_str().unwrap().replace(" --resume", "");
    for _ in 0..2 {
        folder.out(&format!("run {next} --checkpoint interrupted.ckpt"));
        assert_eq!(folder.json("inspect interrupted.ckpt")["rows"], record["then"]["rows"]);
    }
}

#[test]
fn one_from_python_gives_the_command_the_same_answers() {
    let folder = fixtures();
    for name in FROM_PYTHON {
        let record = record(&folder, name);
        let asked = record["asked"].as_array().unwrap();
        let rows = asked.iter().map(|question| format!("{}\n", question["row"]));
        folder.write("asked.jsonl", String::from_iter(rows));
        let out =
            folder.out(&format!("predict asked.jsonl --checkpoint {name}.ckpt --probabilities"));
        assert_eq!(out.lines().count(), asked.len() + 1);
        for (line, question) in out.lines().skip(1).zip(asked) {
            let shares = line.split(',').skip(3).map(|share| share.parse::<f64>().unwrap());
            for (share, before) in shares.zip(question["shares"].as_array().unwrap()) {
                assert!((share - before.as_f64().unwrap()).abs() < 1e-12, "{question}: {line}");
            }
        }
    }
}
