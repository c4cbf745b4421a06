//! Numbers as targets.

use std::ops::Range;

use crate::common::{Folder, column, part};

/// Prices in euros, of about three times the size.
fn sales(rows: Range<usize>) -> String {
    let line = |row: usize| {
        let size = row * 37 % 101;
        format!("o{row},{size},{}.{:02}\n", 3 * size + row * 13 % 7, row * 29 % 100)
    };
    format!("order,size,price\n{}", String::from_iter(rows.map(line)))
}

fn labelled(labels: impl Iterator<Item = usize>) -> String {
    format!("x,y\n{}", String::from_iter(labels.map(|label| format!("{},{label}\n", label % 7))))
}

fn numbers(table: &str, name: &str) -> Vec<f64> {
    column(table, name).iter().map(|cell| cell.parse().unwrap_or(f64::NAN)).collect()
}

#[test]
fn the_scores_are_those_of_the_predictions() {
    let folder = Folder::with(&sales(0..600));
    let result = folder.json("run in.csv --model linear --delay 9 --predictions out.csv");
    let predictions = folder.read("out.csv");
    assert!(predictions.starts_with("row,prediction,low,high\n0,,,\n"), "{predictions}");
    assert_eq!((&result["task"], &result["unanswered"]), (&"regress".into(), &10.into()));
    let truths = numbers(&sales(0..600), "price");
    let [answers, lows, highs] =
        ["prediction", "low", "high"].map(|name| numbers(&predictions, name));
    let mean_of = |value: &dyn Fn(usize) -> f64| (10..600).map(value).sum::<f64>() / 590.0;
    let expected = [
        ("/mae", mean_of(&|row| (truths[row] - answers[row]).abs())),
        ("/rmse", mean_of(&|row| (truths[row] - answers[row]).powi(2)).sqrt()),
        ("/coverage", mean_of(&|row| (lows[row]..=highs[row]).contains(&truths[row]).into())),
        ("/baselines/last", mean_of(&|row| (truths[row] - truths[row - 10]).abs())),
    ];
    for (key, expected) in expected {
        let found = result.pointer(key).unwrap().as_f64().unwrap();
        assert!((found - expected).abs() < 1e-9, "{key}: {found}, and not {expected}");
    }
    for baseline in ["last", "mean"] {
        let result = folder.json(&format!("run in.csv --model {baseline}"));
        assert_eq!(result["mae"], result["baselines"][baseline]);
    }
}

#[test]
fn the_task_follows_the_labels_of_the_whole_file() {
    let task = |labels: Vec<usize>, flags: &str| {
        let (code, out, err) =
            Folder::with(&labelled(labels.into_iter())).run(&format!("run in.csv {flags} --json"));
        let found =
            serde_json::from_str::<serde_json::Value>(&out).map(|json| json["task"].to_string());
        (found.unwrap_or(format!("exit {code}")).replace('"', ""), err)
    };
    let cycle = |count: usize, step: usize| Vec::from_iter((0..400).map(|row| row % count * step));
    let (found, note) = task(cycle(10, 1), "--model ht");
    assert!(found == "classify" && !note.contains("--task"), "{note}");
    let (found, note) = task(cycle(50, 1000), "--model ht");
    assert!(found == "classify" && note.contains("use --task regress"), "{note}");
    assert_eq!(task(cycle(51, 21), "--model ht").0, "regress");
    let late_counts = [vec![0; 1200], cycle(60, 1)].concat();
    let (found, question) = task(late_counts, "--model ht");
    assert!(found == "exit 2" && question.contains("with --task"), "{question}");
    assert_eq!(task(cycle(60, 1), "--model gnb").0, "classify");
    assert_eq!(task(cycle(60, 1), "--model ht --task classify").0, "classify");
    assert_eq!(task(cycle(3, 1), "--model linear").0, "regress");
    assert_eq!(task(cycle(3, 1), "--model boost:loss=squared").0, "regress");
    assert!(task(cycle(51, 21), "--model gnb").1.contains("these can: auto, boost"));
}

#[test]
fn a_pipe_that_turns_out_to_hold_counts_is_not_taken_for_classes() {
    let counts = labelled((0..1500).map(|row| if row < 1200 { row % 2 } else { row }));
    let (code, _, error) = Folder::with("").pipe("run - --model ht --on-error skip", counts);
    assert!(code == 2 && error.contains("line 1250") && error.contains("--task"), "{error}");
}

#[test]
fn a_checkpoint_keeps_its_task_and_goes_on_as_one_run_would() {
    let folder = Folder::with(&sales(0..500));
    folder.write("first.csv", part(&sales(0..500), 0..300));
    folder.write("second.csv", part(&sales(0..500), 300..500));
    let whole = folder.json("run in.csv");
    folder.json("run first.csv --checkpoint m.ckpt");
    assert_eq!(folder.json("run second.csv --checkpoint m.ckpt")["mae"], whole["mae"]);
    assert!(
        folder
            .refusal("run in.csv --checkpoint m.ckpt --task classify", 2)
            .contains("--task regress")
    );
    assert!(
        folder
            .refusal("predict in.csv --checkpoint m.ckpt --threshold 0.5", 2)
            .contains("a number")
    );
    assert!(folder.out("inspect m.ckpt").contains("coverage"));
    folder.write("new.jsonl", "{\"order\": \"n\", \"size\": 50}\n");
    let answer = folder.out("predict new.jsonl --checkpoint m.ckpt --predictions-format jsonl");
    let answer: serde_json::Value = answer.parse().unwrap();
    let [number, low, high] =
        ["prediction", "low", "high"].map(|key| answer[key].as_f64().unwrap());
    assert!((number - 153.5).abs() < 10.0 && low < number && number < high, "{answer}");
}

#[test]
fn rows_that_came_before_any_label_get_their_task_with_the_labels() {
    let folder = Folder::with("");
    let table = sales(0..200);
    let cells = |keep: [usize; 2]| {
        let line = |line: &str| keep.map(|at| line.split(',').nth(at).unwrap()).join(",") + "\n";
        String::from_iter(table.lines().map(line))
    };
    folder.write("rows.csv", cells([0, 1]));
    folder.write("labels.csv", cells([0, 2]));
    folder.out("run rows.csv --target price --id order --checkpoint m.ckpt");
    let result = folder.json("run labels.csv --checkpoint m.ckpt");
    assert_eq!(
        (&result["task"], &result["late_labels"]["matched"]),
        (&"regress".into(), &200.into())
    );
    let answers = numbers(&folder.out("predict rows.csv --checkpoint m.ckpt"), "prediction");
    let errors = answers.iter().zip(numbers(&table, "price")).map(|(a, b)| (a - b).abs());
    assert!(errors.sum::<f64>() / 200.0 < 10.0);
    folder.out("undo --checkpoint m.ckpt");
    assert_eq!(folder.json("inspect m.ckpt")["late_labels"]["pending"], 200);
}

#[test]
fn targets_are_read_as_people_write_them() {
    let clean = sales(0..150);
    let mae = |table: &str| Folder::with(table).json("run in.csv --model linear")["mae"].clone();
    let european =
        clean.replace(',', ";").replace('.', ",").replace('\n', " €\n").replacen(" €", "", 1);
    assert_eq!(mae(&european), mae(&clean));
    let folder = Folder::with(&format!("{clean}a,1,NA\nb,2,#REF!\nc,3,9.5\n"));
    let result: serde_json::Value = folder.out("run in.csv --model linear --json").parse().unwrap();
    assert_eq!((&result["scored"], &result["unreadable"]["price"]), (&150.into(), &1.into()));
    let refusal = folder.refusal("run in.csv --model linear --strict", 1);
    assert!(
        refusal.contains("line 153") && refusal.contains("`#REF!` is not a number"),
        "{refusal}"
    );
    folder.write("in.csv", format!("{clean}{}", "a,1,high\n".repeat(3)));
    assert!(folder.refusal("run in.csv --task regress", 1).contains("line 152"));
    assert!(folder.refusal("run in.csv --task regress --target order", 1).contains("words"));
}

#[test]
fn weights_and_assumed_targets_count() {
    let folder = Folder::with("x,w,y\n1,1,10.5\n1,3,20.5\n1,1,\n1,1,0.5\n");
    let answers = |flags: &str| {
        folder.out(&format!("run in.csv --model mean --weight w --predictions out.csv{flags}"));
        column(&folder.read("out.csv"), "prediction")
    };
    assert_eq!(answers(""), ["", "10.5", "18.0", "18.0"]);
    assert_eq!(answers(" --assume 3 --after 0"), ["", "10.5", "18.0", "15.0"]);
}

#[test]
fn models_are_ranked_by_their_errors_and_charted() {
    let folder = Folder::with(&sales(0..1000));
    let result =
        folder.json("compare in.csv --model mean --model linear --report r.html --table t.csv");
    assert_eq!((&result["metric"], &result["results"][1]["rank"]), (&"mae".into(), &1.into()));
    assert_eq!(result["differences"][0]["significant"], true);
    assert!(folder.read("t.csv").starts_with("model,seed,rows,scored,mae,rmse,r2,"));
    assert!(folder.read("r.html").contains("Targets in their intervals"));
    assert!(folder.refusal("compare in.csv --metric auc", 2).contains("--metric auc"));
    folder.out("run in.csv --model linear --report r.html --curve c.csv");
    assert!(folder.read("r.html").contains("MAE over time"));
    assert!(folder.read("c.csv").starts_with("row,alarms,mae,last,mean,rmse,coverage,"));
}

#[test]
fn a_live_pipe_of_fractions_is_answered_with_numbers() {
    let folder = Folder::with("");
    let mut run = folder.start("run - --model linear --predictions -");
    run.send(sales(0..50));
    let (lines, _) = run.finish_with_lines();
    assert_eq!((lines[0].trim(), lines.len()), ("row,prediction,low,high", 51));
}

#[test]
fn a_first_day_of_zeros_does_not_turn_later_prices_into_classes() {
    let folder = Folder::with("order,size,price\na,1,0\nb,2,0\n");
    folder.write("next.csv", sales(0..30));
    folder.out("run in.csv --checkpoint m.ckpt");
    assert!(folder.refusal("run next.csv --checkpoint m.ckpt", 2).contains("--task regress"));
}
