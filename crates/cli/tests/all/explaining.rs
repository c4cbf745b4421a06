//! Importances, reasons, and the estimate for rows that wait.

use driftlearn::stream::seeded_rng;
use rand::RngExt;
use serde_json::Value;

use crate::common::{Folder, part};

fn result_of(folder: &Folder, arguments: &str) -> Value {
    serde_json::from_str(&folder.out(&format!("{arguments} --json"))).unwrap()
}

/// `first` gives the label, and from row 4,000 on `second` does.
fn shifting(label: fn(f64) -> f64) -> String {
    let mut rng = seeded_rng(1);
    let line = |row: usize| {
        let x: [f64; 3] = rng.random();
        format!("{:.3},{:.3},{:.3},{:.3}\n", x[0], x[1], x[2], label(x[row / 4000]))
    };
    format!("first,second,noise,y\n{}", String::from_iter((0..8000).map(line)))
}

#[test]
fn the_importance_follows_the_cause_for_any_model_and_changes_no_answer() {
    let classes = Folder::with(&shifting(f64::round));
    let numbers = Folder::with(&shifting(|x| x));
    for (folder, model) in [(&classes, "auto"), (&classes, "scale+knn"), (&numbers, "linear")] {
        let run = format!("run in.csv --model {model} --predictions");
        let result = result_of(folder, &format!("{run} with.csv --explain"));
        let periods = result["importance_over_time"].as_array().unwrap();
        let share = |period: &Value, name: &str| period["importance"][name].as_f64().unwrap();
        assert!(share(&periods[periods.len() / 3], "first") > 0.8, "{model}: {periods:?}");
        assert!(share(&periods[periods.len() - 1], "second") > 0.8, "{model}: {periods:?}");
        assert!(share(&result, "noise") < 0.05, "{model}: {}", result["importance"]);
        folder.out(&format!("{run} without.csv"));
        assert!(folder.bytes("with.csv") == folder.bytes("without.csv"), "{model}");
    }
}

/// Each of three columns can raise the risk. Gives each row's only cause, if it has just one.
fn risky(rows: usize) -> (String, Vec<Option<&'static str>>) {
    let mut rng = seeded_rng(1);
    let mut causes = Vec::new();
    let mut table = String::from("amount,country,note,noise,fraud\n");
    let words = Vec::from_iter("please leave it at the door with a neighbour today".split(' '));
    for _ in 0..rows {
        let amount = rng.random_range(1.0..100.0);
        let country = rng.random_range(0..25);
        let mut note = Vec::from_iter((0..6).map(|_| words[rng.random_range(0..words.len())]));
        let is_urgent = rng.random_bool(0.04);
        note[3] = if is_urgent { "urgent" } else { note[3] };
        let all = [(amount > 96.0, "amount"), (country == 7, "country"), (is_urgent, "note")];
        let own = Vec::from_iter(all.into_iter().filter(|cause| cause.0));
        let fraud = u8::from(rng.random_bool(if own.is_empty() { 0.01 } else { 0.6 }));
        let note = note.join(" ");
        let noise = rng.random::<f64>();
        table += &format!("{amount:.2},land{country},{note},{noise:.3},{fraud}\n");
        causes.push((own.len() == 1).then(|| own[0].1));
    }
    (table, causes)
}

#[test]
fn a_rows_only_cause_is_its_first_reason_in_its_own_words() {
    let (table, causes) = risky(9000);
    let folder = Folder::with(&part(&table, 0..8000));
    folder.write("new.csv", part(&table, 8000..9000));
    folder.out("run in.csv --checkpoint m.ckpt");
    folder.out("predict new.csv --checkpoint m.ckpt --reasons 2 --predictions out.jsonl");
    let (mut tried, mut found) = (0, 0);
    for (line, cause) in folder.read("out.jsonl").lines().zip(&causes[8000..]) {
        let Some(cause) = cause else { continue };
        let reason = &serde_json::from_str::<Value>(line).unwrap()["reason_1"];
        tried += 1;
        found += usize::from(reason.as_str().is_some_and(|reason| reason.starts_with(cause)));
    }
    assert!(tried > 80 && found * 10 >= tried * 9, "{found} of {tried}");
    let csv = folder.out("run new.csv --checkpoint m.ckpt --reasons 1 --predictions -");
    assert!(csv.contains("note has urgent") && csv.contains("country = land7 (+0."), "{csv}");
}

#[test]
fn the_estimate_for_rows_that_wait_is_near_their_real_score() {
    let (table, _) = risky(12_000);
    let folder = Folder::with(&table);
    let numbered = table.lines().enumerate().map(|(line, text)| match line {
        0 => format!("id,{text}\n"),
        1..=8000 => format!("{line},{text}\n"),
        _ => format!("{line},{}\n", text.trim_end_matches(['0', '1'])),
    });
    folder.write("waiting.csv", String::from_iter(numbered));
    let estimate = &result_of(&folder, "run waiting.csv --id id")["estimate"];
    let real = result_of(&folder, "run in.csv --warmup 8000");
    for score in ["accuracy", "auc", "average_precision"] {
        let gap = estimate[score].as_f64().unwrap() - real[score].as_f64().unwrap();
        assert!(gap.abs() < 0.1, "{score}: {estimate} against {}", real[score]);
    }
    assert!(real.get("estimate").is_none());
}
