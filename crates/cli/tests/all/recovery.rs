//! Checkpoints: going on with new rows, resuming after a kill, and refusing what cannot be trusted.

use std::process::Stdio;
use std::time::Instant;

use driftlearn::ModelSpec;
use rand::RngExt;
use serde_json::Value;

use crate::common::{Folder, stream};

/// A result without what depends on the clock or on spare capacity.
fn settled(mut result: Value) -> Value {
    (result["model_seconds"], result["memory_bytes"]) = (Value::Null, Value::Null);
    result["input"] = Value::Null;
    result
}

fn answers(predictions: &str) -> Vec<&str> {
    predictions.lines().skip(1).map(|line| line.split_once(',').unwrap().1).collect()
}

#[test]
fn every_model_goes_on_with_the_next_days_file_as_if_it_were_one() {
    let all = stream(1200);
    let lines = Vec::from_iter(all.lines());
    let folder = Folder::with(&all);
    folder.write("monday.csv", lines[..634].join("\n"));
    // Another column order, separator and letter case.
    let reversed = |line: &str| Vec::from_iter(line.rsplit(',')).join(";") + "\n";
    folder.write(
        "tuesday.csv",
        reversed(&lines[0].to_uppercase())
            + &String::from_iter(lines[634..].iter().map(|line| reversed(line))),
    );
    for model in ModelSpec::learners().into_iter().map(|learner| learner.name) {
        let keys = if matches!(model, "dsscn" | "escn") { ":max_nodes=2" } else { "" };
        let flags = format!("--model {model}{keys} --delay 5");
        let whole = folder.json(&format!("run in.csv {flags} --predictions all.csv"));
        folder.json(&format!("run monday.csv {flags} --checkpoint {model} --predictions 1.csv"));
        let parts =
            folder.json(&format!("run tuesday.csv --checkpoint {model} --predictions 2.csv"));
        let [all, first, second] = ["all.csv", "1.csv", "2.csv"].map(|name| folder.read(name));
        assert!(answers(&all) == [answers(&first), answers(&second)].concat(), "{model}");
        assert_eq!(settled(whole), settled(parts), "{model}");
    }
}

#[test]
fn fifty_kills_at_random_moments_lose_and_repeat_nothing() {
    let dirty = stream(6000)
        .lines()
        .enumerate()
        .map(|(number, line)| format!("{}\n", if number % 97 == 50 { "broken" } else { line }))
        .collect::<String>();
    let folder = Folder::with(&dirty);
    let mut rng = driftlearn::stream::seeded_rng(1);
    let mut kills = 0;
    let ways = [
        "--model auto --delay 30 --probabilities",
        "--model arf --batch 64 --threads 2",
        "--model neve:variant=pdgl,evaluations=60",
    ];
    for (round, way) in ways.iter().cycle().enumerate() {
        let command = |name: &str| {
            format!(
                "run in.csv {way} --on-error skip --json --checkpoint {name}{round} --checkpoint-every 150 --resume --predictions {name}{round}.csv"
            )
        };
        let started = Instant::now();
        let unbroken = serde_json::from_str(&folder.out(&command("whole"))).unwrap();
        let span = started.elapsed() / 3;
        for _ in 0..6 {
            let mut child = folder
                .command(&command("killed"))
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
                .unwrap();
            std::thread::sleep(span.mul_f64(rng.random()));
            child.kill().unwrap();
            kills += usize::from(!child.wait().unwrap().success());
        }
        let resumed = serde_json::from_str(&folder.out(&command("killed"))).unwrap();
        assert!(
            folder.read(&format!("killed{round}.csv")) == folder.read(&format!("whole{round}.csv")),
            "{way}"
        );
        assert_eq!(settled(resumed), settled(unbroken), "{way}");
        if kills >= 50 {
            break;
        }
    }
}

#[test]
fn a_bad_row_saves_what_came_before_and_the_mended_file_resumes() {
    let clean = stream(500);
    let bad = clean.lines().nth(301).unwrap();
    let folder = Folder::with(&clean.replace(bad, &format!("x{bad}")));
    let command =
        "run in.csv --strict --model hat --batch 7 --checkpoint f --resume --predictions out.csv";
    assert!(folder.refusal(command, 1).contains("in.csv, line 302, column 1"));
    assert_eq!(
        (folder.read("out.csv").lines().count(), &folder.json("inspect f")["rows_of_last_input"]),
        (301, &300.into())
    );
    folder.write("in.csv", &clean);
    folder.out(command);
    assert_eq!(
        folder.read("out.csv"),
        folder.out("run in.csv --model hat --batch 7 --predictions -")
    );
}

#[test]
fn what_does_not_match_the_checkpoint_is_refused_and_changes_nothing() {
    let rows = stream(300);
    let folder = Folder::with(&rows);
    folder.out("run in.csv --model ht --limit 200 --checkpoint f --predictions out.csv");
    let before = [folder.bytes("f"), folder.bytes("out.csv")];
    folder.write(
        "other.csv",
        rows.replacen(rows.lines().nth(100).unwrap(), rows.lines().nth(101).unwrap(), 1),
    );
    folder.write("short.csv", Vec::from_iter(rows.lines().take(100)).join("\n"));
    folder.write("renamed.csv", rows.replacen("salary", "wage", 1));
    folder.write("relabelled.csv", rows.replacen("class", "kind", 1));
    folder.write("notes.csv", "mine");
    for (arguments, code, message) in [
        ("in.csv --model hat", 2, "made with --model ht"),
        ("in.csv --model ht:grace=5", 2, "made with --model ht"),
        ("in.csv --seed 2", 2, "made with --seed 1"),
        ("in.csv --target age", 2, "made with --target class"),
        (
            "relabelled.csv --predictions out.csv",
            1,
            "lacks the label column `class`, and has `kind`",
        ),
        ("in.csv --resume --delay 5", 2, "--resume needs"),
        ("other.csv --resume --predictions out.csv", 1, "not the input that was interrupted"),
        ("short.csv --resume --predictions out.csv", 1, "not the input that was interrupted"),
        (
            "renamed.csv --predictions out.csv",
            1,
            "lacks the column `salary` of the model, and has `wage`",
        ),
        ("in.csv --resume --predictions notes.csv", 1, "cannot be resumed"),
        ("in.csv --resume --predictions out.csv --probabilities", 1, "other columns"),
        ("in.csv --predictions ./f", 2, "two outputs"),
        ("f", 2, "is the input"),
    ] {
        let errors = folder.refusal(&format!("run {arguments} --checkpoint f"), code);
        assert!(errors.contains(message), "{arguments}: {errors}");
        assert!(
            before == [folder.bytes("f"), folder.bytes("out.csv")]
                && folder.read("notes.csv") == "mine",
            "{arguments}"
        );
    }
    assert_eq!(folder.json("run in.csv --model ht:grace=200 --checkpoint f --resume")["rows"], 300);
}

#[test]
fn a_file_that_cannot_be_trusted_is_named_and_left_alone() {
    let folder = Folder::with(&stream(300));
    folder.out("run in.csv --model gnb --checkpoint f");
    let good = folder.bytes("f");
    let changed = |place: usize| {
        Vec::from_iter(good.iter().enumerate().map(|(at, byte)| byte ^ (4 * u8::from(at == place))))
    };
    for (bytes, message) in [
        (good[..good.len() / 2].to_vec(), "truncated"),
        (Vec::new(), "truncated"),
        (changed(good.len() / 2), "damaged"),
        (changed(12), "newer"),
        (b"a,b\n1,2\n".to_vec(), "not a driftlearn checkpoint"),
    ] {
        folder.write("f", &bytes);
        for command in ["run in.csv --checkpoint f", "predict in.csv --checkpoint f", "inspect f"] {
            let errors = folder.refusal(command, 1);
            assert!(
                errors.starts_with("error: f: ")
                    && errors.contains(message)
                    && folder.bytes("f") == bytes,
                "{errors}"
            );
        }
    }
}

#[test]
fn a_second_writer_is_refused_and_a_reader_is_not() {
    let folder = Folder::with("x,y\n1,a\n2,b\n");
    folder.out("run in.csv --checkpoint f");
    let mut first = folder.start("run - --checkpoint f --predictions -");
    first.send("x,y\n3,a\n");
    first.line();
    assert!(folder.refusal("run in.csv --checkpoint f", 1).contains("in use by another process"));
    folder.out("predict in.csv --checkpoint f");
    assert_eq!(first.finish().0, Some(0));
    assert_eq!(folder.json("run in.csv --checkpoint f --again")["rows"], 5);
}

#[test]
fn predict_learns_nothing_and_inspect_shows_what_is_stored() {
    let folder =
        Folder::with(&format!("sky,wind,rain\n{}", "grey,1,yes\nclear,2,no\n".repeat(200)));
    folder.out("run in.csv --model ht:grace=50,tie=1,leaves=majority --checkpoint f");
    let before = folder.bytes("f");
    folder.write("new.csv", "WIND,Sky,rain\n1,grey,0.123\n2,clear,hail\n");
    assert_eq!(
        folder.out("predict new.csv --checkpoint f --probabilities"),
        "row,prediction,confidence,p_yes,p_no\n0,yes,1.0,1.0,0.0\n1,no,1.0,0.0,1.0\n"
    );
    folder.write("new.csv", "sky,wind\nstormy,2\n");
    assert_eq!(folder.out("predict new.csv --checkpoint f").lines().count(), 2);
    assert!(folder.bytes("f") == before);
    let shown = folder.out("inspect f");
    for expected in ["ht:grace=50,patience=0", "400, of which", "nodes 3", "model size", "THEN yes"]
    {
        assert!(shown.contains(expected), "{expected}: {shown}");
    }
}
