//! The positive class, its scores, and flags.

use serde_json::{Value, json};

use crate::common::{Folder, column, part, rare_class};

fn share(cells: &[String]) -> f64 {
    cells.iter().filter(|cell| *cell == "1").count() as f64 / cells.len() as f64
}

#[test]
fn the_positive_class_says_yes_or_is_the_rarer_or_is_named() {
    for (labels, flags, positive) in [
        (["0", "1"], "", json!("1")),
        (["Yes", "No"], "", json!("Yes")),
        (["fine", "fraud"], "", json!("fraud")),
        (["fine", "fraud"], " --positive FINE", json!("fine")),
    ] {
        let folder = Folder::with(&rare_class(3000, labels));
        let found = folder.json(&format!("run in.csv --model gnb{flags}"));
        assert_eq!(found["positive"], positive);
        assert!(found["auc"].as_f64().unwrap() > 0.8 && found["flagged"].is_null(), "{found}");
    }
    // The rare class comes first, and then a third.
    let rows = rare_class(3000, ["fine", "fraud"]).replacen('\n', "\n1,0,fraud\n", 1);
    assert_eq!(Folder::with(&rows).json("run in.csv --model gnb")["positive"], "fraud");
    let folder = Folder::with(&format!("{rows}0,0,unsure\n0,0,fine\n"));
    assert_eq!(folder.json("run in.csv --model gnb")["auc"], Value::Null);
    assert!(folder.json("run in.csv --model gnb --positive fraud")["auc"].is_number());
    assert!(folder.refusal("run in.csv --model gnb --threshold 0.5", 2).contains("--positive"));
    assert!(folder.run("run in.csv --model gnb --positive fruad").2.contains("`fruad`, only"));
}

#[test]
fn the_summary_the_page_and_the_curve_lead_with_what_suits_a_rare_class() {
    let folder = Folder::with(&rare_class(3000, ["0", "1"]));
    let text = folder.out("run in.csv --model gnb --report r.html --curve c.csv");
    assert!(text.find("average precision").unwrap() < text.find("accuracy").unwrap());
    assert!(folder.read("r.html").contains("Rows that had the class 1"));
    let last: f64 = column(&folder.read("c.csv"), "auc").last().unwrap().parse().unwrap();
    assert!((0.8..0.99).contains(&last));
}

#[test]
fn flags_follow_a_threshold_and_are_scored() {
    let rows = rare_class(3000, ["0", "1"]);
    let folder = Folder::with(&rows);
    let command = "run in.csv --model gnb --threshold 0.2 --probabilities --predictions p.csv";
    let found = &folder.json(command)["flagged"];
    let answers = folder.read("p.csv");
    let flags = column(&answers, "flag");
    for (flag, probability) in flags.iter().zip(column(&answers, "p_1")) {
        assert_eq!(flag == "1", probability.parse().is_ok_and(|value: f64| value >= 0.2));
    }
    let labels = column(&rows, "y");
    let given = |cells: &[String], others: &[String]| {
        let pairs = cells.iter().zip(others).skip(1).filter(|pair| pair.1 == "1");
        share(&Vec::from_iter(pairs.map(|pair| pair.0.clone())))
    };
    let expected = [share(&flags[1..]), given(&labels, &flags), given(&flags, &labels)];
    assert_eq!(["share", "precision", "recall"].map(|key| found[key].as_f64().unwrap()), expected);
}

#[test]
fn a_budget_is_stored_never_looks_ahead_and_is_followed_by_predict() {
    let rows = rare_class(12_000, ["0", "1"]);
    let folder = Folder::with(&rows);
    folder.out("run in.csv --model gnb --flag-top 2% --predictions all.csv");
    folder.write("a.csv", part(&rows, 0..5000));
    folder.write("b.csv", part(&rows, 5000..12_000));
    folder.out("run a.csv --model gnb --flag-top 0.02 --checkpoint m --predictions a.out");
    let predicted = share(&column(&folder.out("predict b.csv --checkpoint m"), "flag"));
    assert!((0.018..0.022).contains(&predicted), "{predicted}");
    let found = folder.json("run b.csv --checkpoint m --predictions b.out");
    let [all, first, second] =
        ["all.csv", "a.out", "b.out"].map(|name| column(&folder.read(name), "flag"));
    assert_eq!(found["input"]["flagged"]["share"], share(&second));
    assert!(all == [first, second].concat());
    assert!(folder.out("inspect m").contains("--flag-top 0.02"));
    assert!(folder.refusal("run a.csv --flag-top 1", 2).contains("such as 1%"));
}

#[test]
fn compare_ranks_a_rare_class_by_average_precision() {
    let folder = Folder::with(&rare_class(6000, ["0", "1"]));
    let models = "--model majority --model gnb --model gnb";
    let found = folder.json(&format!("compare in.csv {models} --report r.html"));
    assert_eq!(
        (&found["metric"], &found["results"][0]["rank"]),
        (&json!("average_precision"), &json!(3))
    );
    let verdicts = [0, 1, 2].map(|pair| found["differences"][pair]["significant"] == true);
    assert_eq!(verdicts, [false, true, true]);
    let by_loss = folder.json(&format!("compare in.csv {models} --metric log-loss"));
    assert!(
        by_loss["results"][0]["rank"] == 3
            && by_loss["differences"][1]["lead"].as_f64() > Some(0.0)
    );
    assert!(folder.refusal("compare in.csv --metric luck", 2).contains("average_precision"));
}

#[test]
fn compare_ranks_the_models_over_several_files() {
    let folder = Folder::with(&rare_class(2000, ["0", "1"]));
    folder.write("b.csv", rare_class(1500, ["a", "b"]));
    let command = "compare in.csv b.csv --model majority --model gnb --model gnb";
    let found = folder.json(&format!("{command} --table t.csv --report r.html"));
    assert_eq!(
        found["ranks"][0],
        json!({ "model": "majority", "mean_rank": 3.0, "ranks": [3.0, 3.0] })
    );
    assert_eq!(
        (&found["ranks"][1]["mean_rank"], &found["files"][1]["name"]),
        (&json!(1.5), &json!("b.csv"))
    );
    assert_eq!(column(&folder.read("t.csv"), "file").len(), 6);
    assert!(folder.out(command).contains("mean rank"));
    assert!(folder.refusal("compare in.csv none.csv", 1).contains("none.csv"));
}
