//! `driftlearn compare`

use crate::common::{Folder, stream};

#[test]
fn a_pipe_gives_each_model_what_run_gives_it() {
    let folder = Folder::with(&stream(4000));
    let command = "compare - --model majority --model arf --model majority --seed 4 --delay 7";
    let found = folder.json(&format!("{command} --threads 2"));
    let results = &found["results"];
    let alone = folder.json("run in.csv --model arf --seed 4 --delay 7");
    for key in ["model", "rows", "accuracy", "log_loss", "baselines", "gauges"] {
        assert_eq!(results[1][key], alone[key], "{key}");
    }
    assert_eq!([0, 1, 2].map(|model| results[model]["rank"].as_u64().unwrap()), [2, 1, 3]);
    assert_eq!(
        [0, 1, 2].map(|pair| found["differences"][pair]["significant"] == true),
        [true, true, false]
    );
    assert_eq!(found["differences"], folder.json(&format!("{command} --threads 1"))["differences"]);
    assert!(
        folder.out(command).lines().any(|line| line.contains("1. arf") && line.contains(" 2-3 "))
    );
}

#[test]
fn a_sweep_has_a_row_for_each_configuration_and_seed() {
    let folder = Folder::with(&stream(600));
    let found = folder.json("compare in.csv --model grf:fields=3|5+mlp --model gnb --seeds 2 --table t.csv --curve c.csv");
    let table = folder.read("t.csv");
    let rows = Vec::from_iter(table.lines().map(|line| Vec::from_iter(line.split(','))));
    let expected = "model:seed grf:fields=3+mlp:1 grf:fields=3+mlp:2 grf:fields=5+mlp:1 grf:fields=5+mlp:2 gnb:1 gnb:2";
    assert_eq!(Vec::from_iter(rows.iter().map(|row| row[..2].join(":"))).join(" "), expected);
    let [first, second] = [3, 4].map(|row| rows[row][4].parse::<f64>().unwrap());
    assert_eq!(second, folder.json("run in.csv --model grf:fields=5+mlp --seed 2")["accuracy"]);
    assert_eq!(found["results"][1]["accuracy"], (first + second) / 2.0);
    assert_eq!(folder.read("c.csv").lines().count(), 1 + 6 * 60);
}

#[test]
fn without_models_it_takes_a_short_list_and_with_few_rows_it_claims_nothing() {
    let found = Folder::with(&stream(100)).json("compare in.csv");
    assert_eq!(found["results"][0]["model"], "auto");
    let pairs = found["differences"].as_array().unwrap();
    assert!(
        pairs.len() == 15
            && pairs.iter().all(|pair| pair["p"].is_null() && pair["significant"] == false)
    );
}

#[test]
fn all_models_wait_for_the_longest_block() {
    let folder = Folder::with(&stream(500));
    let models = "--model neve:variant=pdgl,evaluations=50 --model no-change";
    let (_, found, warning) = folder.run(&format!("compare in.csv {models} --json"));
    let results = &serde_json::from_str::<serde_json::Value>(&found).unwrap()["results"];
    assert!(warning.contains("--batch 100") && results[0]["baselines"] == results[1]["baselines"]);
}

#[test]
fn a_long_warm_up_leaves_the_test_its_blocks() {
    let folder = Folder::with(&stream(20_000));
    let command = "compare in.csv --model gnb --model no-change --warmup";
    assert!(folder.json(&format!("{command} 19850"))["differences"][0]["p"].is_number());
    assert!(!folder.out(&format!("{command} 20000")).contains(" 0.00 "));
}

#[test]
fn mistakes_are_named() {
    let folder = Folder::with("x,y\n1,a\n2,b\nfew,a\n3,b\n");
    for (arguments, code, cause) in [
        ("compare in.csv --model gnb --strict", 1, "line 4, column 1"),
        ("compare in.csv --model gnb --model knn:k=1|0", 2, "k"),
        ("compare in.csv --model gnb --model arf --max-memory 9kB", 2, "arf: "),
        ("compare in.csv --seeds 500", 2, "at most 1000"),
        ("compare in.csv --table in.csv", 2, "is the input"),
        ("run in.csv --model knn:k=1|2", 2, "only `compare`"),
    ] {
        let message = folder.refusal(arguments, code);
        assert!(message.contains(cause), "{message}");
    }
    assert!(
        folder
            .out("compare in.csv --model gnb --strict --on-error skip")
            .contains("bad rows skipped      1")
    );
}
