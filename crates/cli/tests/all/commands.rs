//! What each command does with a small table.

use std::io::Read;
use std::process::Stdio;

use serde_json::Value;

use crate::common::Folder;

const TABLE: &str = "wind,sky,rain\n1,grey,yes\n2,grey,yes\n3,clear,=no\n4,clear,=no\n5,clear,\n";

#[test]
fn a_run_is_scored_beside_the_baselines_and_writes_every_prediction() {
    let folder = Folder::with(TABLE);
    let result = folder.json("run in.csv --model no-change --predictions out.csv");
    assert_eq!(
        (&result["rows"], &result["unanswered"], &result["scored"], &result["accuracy"]),
        (&5.into(), &1.into(), &3.into(), &(2.0 / 3.0).into())
    );
    assert_eq!(
        result["baselines"],
        serde_json::json!({ "no_change": 2.0 / 3.0, "majority": 1.0 / 3.0 })
    );
    let expected = "row,prediction,confidence\n0,,\n1,yes,1.0\n2,yes,1.0\n3,'=no,1.0\n4,'=no,1.0\n";
    assert_eq!(folder.read("out.csv"), expected);

    let (_, out, summary) = folder.run("run - --model no-change --predictions -");
    assert_eq!(out, expected);
    assert!(
        summary.contains("no-change baseline  66.67%")
            && summary.contains("nominal               sky")
    );
    assert_eq!(folder.json("run in.csv --limit 2")["kappa"], Value::Null);
}

#[test]
fn a_generated_stream_is_learned_and_depends_on_its_seed() {
    let generate = |seed| {
        Folder::with("")
            .run(&format!(
                "generate stagger:to=(stagger:function=2),at=3000 --rows 6000 --seed {seed}"
            ))
            .1
    };
    assert!(generate(1) == generate(1) && generate(1) != generate(2));
    let folder = Folder::with(&generate(1));
    let plain = folder.json("run - --model gnb");
    let reset = folder.json("run - --model reset+gnb");
    assert!(reset["accuracy"].as_f64() > Some(0.98) && plain["accuracy"].as_f64() < Some(0.95));
    assert_eq!(reset["gauges"]["resets"], 1.0);
    assert_eq!(
        folder.json("run - --warmup 1000 --holdout 400:100 --batch 50 --delay 7")["scored"],
        1000
    );
    let loss = |seed| {
        folder.json(&format!("run - --model mlp --limit 300 --seed {seed}"))["log_loss"].clone()
    };
    assert!(loss(1) == loss(1) && loss(1) != loss(2));
}

#[test]
fn bad_input_gets_one_message_and_its_exit_code() {
    let with_row = |row| format!("{TABLE}{row}\n");
    for (data, arguments, code, message) in [
        (with_row("6,grey"), "run in.csv", 1, "in.csv, line 7: expected 3 columns, found 2"),
        (
            with_row("calm,grey,yes"),
            "run in.csv --strict",
            1,
            "in.csv, line 7, column 1 (`wind`): `calm` is not",
        ),
        (
            with_row("-inf,grey,yes"),
            "run - --strict",
            1,
            "standard input, line 7, column 1 (`wind`): `-inf` is out of the range",
        ),
        (String::new(), "run in.csv", 1, "in.csv: the input is empty"),
        (TABLE.into(), "run absent.csv", 1, "absent.csv: cannot be opened"),
        (TABLE.into(), "run in.csv --predictions no/such.csv", 1, "no/such.csv: cannot be written"),
        (
            TABLE.into(),
            "run in.csv --target snow",
            2,
            "there is no column `snow`; the columns are `wind`",
        ),
        (
            TABLE.into(),
            "run in.csv --model oak",
            2,
            "there is no model `oak`; choose from majority",
        ),
        (TABLE.into(), "run in.csv --model knn:n=1", 2, "its keys are k, window"),
        (TABLE.into(), "run in.csv --batch 0", 2, "`batch` must be at least 1"),
        (TABLE.into(), "run in.csv --model mlp:hidden=(1e6,1e6)", 2, "memory budget"),
        (TABLE.into(), "run in.csv --predictions ./in.csv", 2, "is the input"),
        (TABLE.into(), "run - --predictions in.csv", 2, "is the input"),
        (TABLE.into(), "generate lake --rows 1", 2, "there is no stream `lake`"),
    ] {
        let folder = Folder::with(&data);
        let (found, out, errors) = folder.run(arguments);
        assert_eq!(
            (found, out.as_str(), errors.matches("error:").count()),
            (code, "", 1),
            "{arguments}: {errors}"
        );
        assert!(errors.contains(message), "{arguments}: {errors}");
        assert_eq!(folder.read("in.csv"), data);
    }
}

#[test]
fn the_predictions_before_a_bad_row_are_kept() {
    let folder = Folder::with(&format!("{TABLE}6,grey\n"));
    assert_eq!(folder.run("run in.csv --batch 4 --predictions out.csv").0, 1);
    assert_eq!(folder.read("out.csv").lines().count(), 6);
}

#[test]
fn a_closed_pipe_is_quiet() {
    let folder = Folder::with(&format!("x,y\n{}", "1,a\n".repeat(100_000)));
    for arguments in ["generate sea --rows 100000000", "run in.csv --predictions -"] {
        let mut child = folder
            .command(arguments)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]), "{arguments}");
    }
}

#[test]
fn models_lists_keys_with_their_defaults() {
    let (code, out, _) = Folder::with("").run("models");
    assert_eq!(code, 0);
    for expected in ["no-change", "window=1000", "calibrate=200", "page-hinkley", "threshold=8"] {
        assert!(out.contains(expected), "{expected}");
    }
}

#[test]
fn warnings_come_before_an_error_that_they_may_explain() {
    let (code, _, errors) =
        Folder::with("Title\n1,2,a\n3,4,b\n5,x,a\n6,7,b\n").run("run in.csv --strict");
    let kinds: Vec<_> = errors.lines().map(|line| line.split(':').next().unwrap()).collect();
    assert_eq!((code, kinds), (1, vec!["warning", "warning", "error"]));
}

#[test]
fn files_and_generated_streams_can_be_undersampled() {
    let (_, rows, _) = Folder::with("").run("generate sea --rows 20000 --undersample 1=0.1");
    let folder = Folder::with(&rows);
    let majority = |flags| {
        folder.json(&format!("run in.csv --model dsscn{flags}"))["baselines"]["majority"]
            .as_f64()
            .unwrap()
    };
    assert!(
        (0.89..0.91).contains(&majority(""))
            && (0.68..0.72).contains(&majority(" --undersample 1=0.3"))
    );
    assert_eq!(folder.run("run in.csv --undersample 1=7").0, 2);
}

#[test]
fn the_default_model_is_auto_and_says_whom_it_trusts() {
    let folder = Folder::with(&Folder::with("").run("generate sea --rows 2000").1);
    let result = folder.json("run in.csv");
    assert_eq!(result["model"], "auto");
    assert!(
        result["accuracy"].as_f64() > Some(0.95)
            && result["calibration_error"].as_f64().unwrap() < 0.03
    );
    assert!(result["gauges"]["trust_steady_forest"].is_f64());
}

#[test]
fn threads_change_no_prediction() {
    let folder = Folder::with(&Folder::with("").run("generate agrawal --rows 1500").1);
    for model in ["arf", "levbag", "learn-nse:chunk=100", "neve:evaluations=100"] {
        let on = |threads| {
            folder.run(&format!("run in.csv --model {model} --threads {threads} --predictions -")).1
        };
        let alone = on(1);
        assert!(alone.lines().count() == 1501 && alone == on(3), "{model}");
    }
}

#[test]
fn rules_are_shown_in_the_files_own_words() {
    let rows = (0..1000).map(|row| ["grey,yes\n", "clear,no\n"][row % 3 % 2]);
    let folder = Folder::with(&format!("sky,rain\n{}", String::from_iter(rows)));
    for model in ["thrfuzzy", "ht"] {
        let (code, out, _) = folder.run(&format!("run in.csv --model {model} --explain"));
        assert!(code == 0 && out.contains("IF sky is") && out.contains("THEN"), "{out}");
    }
}
