//! Raw tables, with times, ids, text, flawed cells and columns that come late.

use serde_json::{Value, json};

use crate::common::{Folder, orders};

/// A header, and a line for each row number.
fn table(header: &str, rows: usize, line: impl Fn(usize) -> String) -> String {
    format!("{header}\n{}", lines(rows, line))
}

fn lines(rows: usize, line: impl Fn(usize) -> String) -> String {
    (0..rows).map(|row| line(row) + "\n").collect()
}

/// A number below `count` that looks random.
fn draw(row: usize, count: usize) -> usize {
    let mixed = (row as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ (mixed >> 31)).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 33) as usize % count
}

/// The summary and the warnings of a run that must succeed.
fn summary(text: &str, flags: &str) -> (Value, String) {
    let (code, out, warnings) = Folder::with(text).run(&format!("run in.csv --json{flags}"));
    assert_eq!(code, 0, "{warnings}");
    (serde_json::from_str(&out).unwrap(), warnings)
}

/// The predictions for a live pipe, and all that was said beside them.
fn piped(folder: &Folder, text: &str, flags: &str) -> (Vec<String>, String) {
    let mut run = folder.start(&format!("run - --predictions -{flags}"));
    run.send(text);
    run.finish_with_lines()
}

/// The share of the last hundred predictions that are `label(row)`.
fn late_accuracy(predictions: &[String], label: impl Fn(usize) -> String) -> f64 {
    let is_right = |line: &&String| {
        let cells = Vec::from_iter(line.split(','));
        cells[1] == label(cells[0].parse().unwrap())
    };
    predictions.iter().rev().take(100).filter(is_right).count() as f64 / 100.0
}

fn as_json_lines(csv: &str) -> String {
    let mut reader = csv::Reader::from_reader(csv.as_bytes());
    let names = reader.headers().unwrap().clone();
    let object = |record: csv::StringRecord| {
        let pairs = names.iter().zip(&record).map(|(name, cell)| {
            let value = serde_json::from_str(cell).unwrap_or_else(|_| Value::from(cell));
            (name.to_owned(), value)
        });
        format!("{}\n", Value::Object(pairs.collect()))
    };
    reader.records().map(|record| object(record.unwrap())).collect()
}

#[test]
fn the_kinds_of_the_orders_are_found_and_their_ids_and_words_count() {
    let rows = orders(20_000);
    let (all, warnings) = summary(&rows, " --delay 200 --warmup 1000");
    let columns = &all["columns"];
    assert_eq!(warnings, "");
    assert_eq!((&columns["time"], &columns["text"]), (&json!(["time"]), &json!(["note"])));
    assert_eq!(columns["id"], json!(["customer", "merchant"]));
    assert_eq!(columns["unused"], json!(["order"]));
    let fraud = all["classes"].as_array().unwrap().iter().find(|class| class["label"] == "1");
    let fraud = fraud.unwrap()["rows"].as_f64().unwrap() / 19_000.0;
    assert!((0.015..0.03).contains(&fraud), "{fraud}");
    for ignored in ["note", "customer,merchant"] {
        let (without, _) =
            summary(&rows, &format!(" --delay 200 --warmup 1000 --ignore {ignored}"));
        let loss = |summary: &Value| summary["log_loss"].as_f64().unwrap();
        assert!(
            loss(&all) < 0.995 * loss(&without),
            "{ignored}: {} {}",
            loss(&all),
            loss(&without)
        );
    }
}

#[test]
fn a_file_json_lines_and_a_pipe_give_the_same_predictions() {
    let rows = orders(1500);
    let objects = as_json_lines(&rows);
    let folder = Folder::with(&rows);
    folder.write("in.jsonl", &objects);
    for model in ["auto", "ht"] {
        let flags = format!(" --model {model} --delay 40");
        let expected = folder.out(&format!("run in.csv --predictions -{flags}"));
        assert!(folder.out(&format!("run in.jsonl --predictions -{flags}")) == expected);
        for text in [&rows, &objects] {
            assert!(piped(&folder, text, &flags).0 == Vec::from_iter(expected.lines()));
        }
    }
}

#[test]
fn a_pipe_is_told_what_a_file_shows_further_down_or_waits_for_it() {
    let rows = table("day;price;y", 300, |row| {
        let price = if row < 30 { format!("1,{:03}", 100 + row) } else { format!("{},5", row % 3) };
        format!("{:02}/03/2024;{price};{}", 1 + row / 10, row % 3 / 2)
    });
    let folder = Folder::with(&rows);
    let expected = folder.out("run in.csv --predictions -");
    let (told, _) = piped(&folder, &rows, " --dates dmy --decimal comma");
    assert!(told == Vec::from_iter(expected.lines()));
    let (untold, warnings) = piped(&folder, &rows, "");
    assert_eq!(untold.len(), 301);
    for warning in
        ["line 2, column 1 (`day`)", "--dates", "line 2, column 2 (`price`)", "--decimal"]
    {
        assert!(warnings.contains(warning), "{warnings}");
    }
}

#[test]
fn an_unreadable_cell_is_missing_unless_the_run_is_strict() {
    for flawed in ["Infinity", "#DIV/0!", "48-49"] {
        let cell = |row| if row % 100 == 70 { flawed.into() } else { format!("{}.5", row % 7) };
        let rows = table("x,y", 2000, |row| format!("{},{}", cell(row), row % 7 / 4));
        let (result, warnings) = summary(&rows, "");
        assert_eq!((&result["rows"], &result["unreadable"]), (&json!(2000), &json!({ "x": 20 })));
        assert!(warnings.starts_with("warning: in.csv, line 72, column 1 (`x`)"), "{warnings}");
        assert!(warnings.lines().count() < 10, "{warnings}");

        let folder = Folder::with(&rows);
        let error = folder.refusal("run in.csv --strict --checkpoint f", 1);
        assert!(error.contains("line 72, column 1 (`x`)"), "{error}");
        assert_eq!(folder.json("inspect f")["rows"], 70);
    }
}

#[test]
fn a_column_that_stops_being_readable_stops_the_run_with_nothing_lost() {
    let cell =
        |row| if row < 1500 { format!("{}.5", row % 7) } else { format!("level {}", row % 7) };
    let folder = Folder::with(&table("x,y", 2000, |row| format!("{},{}", cell(row), row % 2)));
    let error = folder.refusal("run in.csv --checkpoint f", 1);
    assert!(
        error.contains("line 1502, column 1 (`x`)") && error.contains("mostly stopped"),
        "{error}"
    );
    assert_eq!(folder.json("inspect f")["rows"], 1500);
}

#[test]
fn a_column_that_is_empty_for_long_is_learned_when_it_comes() {
    let label = |row| draw(row, 2).to_string();
    let rows = table("x,vendor,y", 4000, |row| {
        let vendor = if row < 3000 { "" } else { ["acme", "zenith"][draw(row, 2)] };
        format!("{}.5,{vendor},{}", row % 7, label(row))
    });
    assert_eq!(summary(&rows, "").0["columns"]["nominal"], json!(["vendor"]));
    for model in ["auto", "gnb", "softmax"] {
        let (predictions, _) = piped(&Folder::with(""), &rows, &format!(" --model {model}"));
        assert!(late_accuracy(&predictions, label) > 0.95, "{model}");
    }
}

#[test]
fn a_pipes_first_row_does_not_decide_its_columns() {
    let label = |row| draw(row, 2).to_string();
    let numbers = ["1.5", "7.5"];
    let names = ["\"red\"", "\"blue\""];
    for (first, values) in [
        ("", numbers),
        ("\"k\": null, ", names),
        ("\"k\": \"-\", ", numbers),
        ("\"k\": \"None\", ", numbers),
        ("\"k\": 49, ", names),
    ] {
        let rows = lines(400, |row| {
            let pair =
                if row == 0 { first.into() } else { format!("\"k\": {}, ", values[draw(row, 2)]) };
            format!("{{\"x\": {}, {pair}\"y\": {}}}", row % 7, label(row))
        });
        for model in ["auto", "gnb"] {
            let (predictions, _) = piped(&Folder::with(""), &rows, &format!(" --model {model}"));
            assert_eq!(late_accuracy(&predictions, label), 1.0, "{model} after {first}");
        }
    }
}

#[test]
fn a_stream_may_restart_on_a_label_alone() {
    let label = |row| draw(row, 2).to_string();
    let row = |row| format!("{{\"id\": {row}, \"x\": {}.5, \"y\": {}}}", label(row), label(row));
    let folder = Folder::with(&lines(200, row));
    folder.out("run in.csv --id id --checkpoint f");
    let restarted = lines(300, |number| match number {
        0 => "{\"id\": 9999, \"y\": 1}".into(),
        _ => row(1000 + number),
    });
    for flags in [" --checkpoint f", " --id id"] {
        let (predictions, _) = piped(&folder, &restarted, flags);
        assert_eq!(late_accuracy(&predictions, |row| label(1000 + row)), 1.0, "{flags}");
    }
}

#[test]
fn word_counts_are_learned_with_no_flag() {
    let label = |row| draw(row, 2).to_string();
    let rows = lines(3000, |row| {
        let telling = draw(row, 2) * 100 + draw(row + 7000, 100);
        format!(
            "{{\"w{telling}\": 1, \"noise{}\": 2, \"y\": {}}}",
            draw(row + 9000, 3000),
            label(row)
        )
    });
    let (predictions, _) = piped(&Folder::with(""), &rows, "");
    assert!(late_accuracy(&predictions, label) > 0.97);
}

#[test]
fn ever_new_ids_words_and_keys_stay_within_the_memory_limit() {
    let rows = |count| {
        lines(count, |row| {
            let note = format!("word{row} and term{} too", row * 7);
            let user = if row % 5 == 0 { row % 100 } else { row };
            format!(
                "{{\"user\": \"u{user}\", \"note\": \"{note}\", \"k{row}\": 1, \"y\": {}}}",
                row % 2
            )
        })
    };
    let bytes =
        |count| summary(&rows(count), " --max-memory 1MB").0["memory_bytes"].as_f64().unwrap();
    let early = bytes(10_000);
    let late = bytes(40_000);
    assert!(late <= 1e6 && late < 1.2 * early, "{early} {late}");
}

#[test]
fn a_later_file_must_have_the_features_in_any_format() {
    let rows = table("a,b,y", 300, |row| format!("{}.5,{}.5,{}", row % 3, row % 5, row % 2));
    let folder = Folder::with(&rows);
    folder.out("run in.csv --checkpoint f");
    let without = table("a,y", 300, |row| format!("{}.5,{}", row % 3, row % 2));
    for text in [as_json_lines(&without), without] {
        folder.write("next", text);
        assert!(folder.refusal("run next --checkpoint f", 1).contains("lacks the column `b`"));
    }
}

#[test]
fn flags_about_columns_are_obeyed_with_a_checkpoint_or_refused() {
    let rows = |first| {
        table("a,b,y", 300, |row| format!("{},{}.5,{}", (first + row) % 3, row % 5, row % 2))
    };
    let folder = Folder::with(&rows(0));
    folder.out("run in.csv --checkpoint f");
    folder.write("next.csv", rows(1));
    let error = folder.refusal("run next.csv --checkpoint f --nominal a", 2);
    assert!(error.contains("has learned with `a` as numeric"), "{error}");
    folder.out("run next.csv --checkpoint f --ignore b");
    assert_eq!(folder.json("inspect f")["columns"]["unused"], json!(["b"]));
}

#[test]
fn every_record_given_to_predict_gets_its_line() {
    let folder = Folder::with("a,b,y\n1,2,p\n3,4,q\n");
    folder.out("run in.csv --checkpoint f");
    for text in ["a,b\n1,2\n,\n3,4\n", "{\"a\": 1, \"b\": 2}\n{}\n{\"a\": 3, \"b\": 4}\n"] {
        folder.write("new", text);
        let out = folder.out("predict new --checkpoint f");
        assert!(out.lines().last().unwrap().starts_with("2,"), "{out}");
    }
}

#[test]
fn long_json_ids_are_kept_as_written() {
    let id = |last| format!("1844674407370955161600{last}");
    let rows = format!(
        "{{\"id\": 0, \"x\": 1, \"y\": \"a\"}}\n{{\"id\": {}, \"x\": 1}}\n{{\"id\": {}, \"x\": 2}}\n",
        id(1),
        id(2)
    );
    let folder = Folder::with(&rows);
    let result = folder.json("run in.csv --id id --target y --predictions out.csv");
    assert_eq!(result["late_labels"]["pending"], 2);
    assert!(folder.read("out.csv").ends_with(&format!(",{}\n", id(2))));
}
