//! Pipes that are answered row by row, late labels, memory limits and change points.

use driftlearn::ModelSpec;
use serde_json::{Value, json};

use crate::common::{Folder, stream};

#[test]
fn each_row_of_a_pipe_is_answered_before_the_next_is_sent() {
    let utf16 = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    let texts = [
        ("", ["x,sky,y\n1,grey,a\n\n", "2,grey,\n"]),
        ("", ["Readings\r\nx;y\r\n1,5;a\r\n", "2,5;b\r\n"]),
        ("", ["1\t2\ta\n", "3\t4\tb\n"]),
        ("", ["@relation r\n@attribute x real\n@attribute y {a,b}\n@data\n1,a\n", "2,b\n"]),
        ("", ["{\"x\": 1, \"y\": \"a\"}\n", "{\"x\": 2}\n"]),
        (" --on-error skip", ["x,y\n1,a\n", "2,b\n"]),
    ];
    let wide = ("", ["\u{feff}x,y\n1,a\n", "2,b\n"].map(utf16));
    for (flags, [first, second]) in
        texts.map(|(flags, parts)| (flags, parts.map(Vec::from))).into_iter().chain([wide])
    {
        let folder = Folder::with("");
        let mut run = folder.start(&format!("run - --model no-change --predictions -{flags}"));
        run.send(first);
        assert_eq!([run.line(), run.line()], ["row,prediction,confidence", "0,,"]);
        run.send(second);
        assert_eq!(run.line(), "1,a,1.0");
        let (code, errors) = run.finish();
        assert!(code == Some(0) && errors.contains("2, of which"), "{errors}");
    }
}

#[test]
fn a_checkpoints_types_win_over_a_pipes_first_row() {
    let folder = Folder::with("code,x,y\nA,1,a\n7,2,b\nB,3,a\n");
    folder.out("run in.csv --model no-change --checkpoint f");
    for command in ["predict - --checkpoint f", "run - --checkpoint f --predictions -"] {
        let mut run = folder.start(command);
        run.send("{\"Code\": 7}\n");
        assert_eq!([run.line(), run.line()][1], "0,a,1.0");
        run.send("{\"x\": 1, \"code\": \"C\", \"y\": \"b\"}\n");
        assert_eq!((run.line().as_str(), run.finish().0), ("1,a,1.0", Some(0)));
    }
}

#[test]
fn late_labels_by_id_score_as_a_fixed_delay_does_even_across_a_checkpoint() {
    const DELAY: usize = 20;
    let plain = stream(900);
    let (header, rows) = plain.split_once('\n').unwrap();
    let rows = Vec::from_iter(rows.lines().map(|line| line.rsplit_once(',').unwrap()));
    let mut events = Vec::new();
    for step in 0..rows.len() + DELAY {
        events.extend(rows.get(step).map(|(x, _)| format!("r{step},{x},\n")));
        events.extend(step.checked_sub(DELAY).map(|due| {
            format!("r{due},{}{}\n", ",".repeat(header.matches(',').count()), rows[due].1)
        }));
    }
    let folder = Folder::with(&plain);
    for (name, events) in [("1.csv", &events[..1001]), ("2.csv", &events[1001..])] {
        folder.write(name, format!("key,{header}\n{}", events.concat()));
    }
    assert_eq!(
        folder.json("run 1.csv --id KEY --checkpoint f")["late_labels"]["pending"],
        DELAY + 1
    );
    let by_id = folder.json("run 2.csv --checkpoint f");
    let by_delay = folder.json(&format!("run in.csv --delay {DELAY}"));
    for key in ["rows", "scored", "accuracy", "log_loss", "baselines"] {
        assert_eq!(by_id[key], by_delay[key], "{key}");
    }
}

#[test]
fn a_file_of_ids_and_labels_alone_is_learned_and_charted() {
    let folder = Folder::with("id,x,y\nk,1,a\np,1,\nq,2,\n");
    folder.out("run in.csv --model no-change --id id --checkpoint f");
    folder.write("late.csv", "y,id\nb,q\na,p\na,z\n");
    let late = &folder.json("run late.csv --checkpoint f --curve c.csv")["late_labels"];
    assert_eq!((&late["matched"], &late["unknown"]), (&2.into(), &1.into()));
    let curve = folder.read("c.csv");
    assert!(curve.lines().last().unwrap().starts_with("2,0,0.5,0.5,0.5,"), "{curve}");
}

#[test]
fn ids_that_expire_repeat_or_are_unknown_are_counted() {
    let folder =
        Folder::with("id,x,y\nk,1,a\np,1,\nq,2,\nq,2,\n=r,3,\np,,b\nq,,b\nq,2,b\n,4,\n=r,,b\n");
    let run = "run in.csv --model no-change --id id --max-pending 2 --predictions out.csv --json";
    let result: Value = serde_json::from_str(&folder.out(run)).unwrap();
    assert_eq!(
        result["late_labels"],
        json!({ "matched": 2, "pending": 0, "expired": 1, "unknown": 1, "repeated": 2 })
    );
    assert_eq!((&result["scored"], &result["accuracy"]), (&2.into(), &0.0.into()));
    assert!(folder.read("out.csv").ends_with("5,,,p\n6,a,1.0,q\n7,,,q\n8,b,1.0,\n9,a,1.0,'=r\n"));
    assert!(folder.refusal("run in.csv --id id --delay 3", 2).contains("--delay"));
}

#[test]
fn every_class_has_its_probability_however_late_it_comes() {
    let rows = format!("x,y\n{}1,late\n1,a\n", "1,a\n".repeat(1999));
    let folder = Folder::with(&rows);
    let from_file = folder.out("run in.csv --model majority --probabilities --predictions -");
    assert!(
        from_file.starts_with("row,prediction,confidence,p_a,p_late\n0,,,,\n1,a,1.0,1.0,0.0\n")
            && from_file.ends_with(",0.9995,0.0005\n")
    );
    let from_input = folder.out("run - --model majority --probabilities --predictions -");
    assert!(from_input.ends_with("2000,a,0.9995,\"{\"\"a\"\":0.9995,\"\"late\"\":0.0005}\"\n"));
}

#[test]
fn every_model_keeps_to_a_memory_limit_or_says_at_the_start_what_it_needs() {
    let folder =
        Folder::with(&Folder::with("").out("generate rbf:features=30,classes=7 --rows 2500"));
    for model in ModelSpec::learners().into_iter().map(|learner| learner.name) {
        let (mut limit, command) =
            (100_000, |limit| format!("run in.csv --model {model} --max-memory {limit}B --json"));
        let (code, mut out, errors) = folder.run(&command(limit));
        if code != 0 {
            assert!(
                code == 2 && errors.starts_with("error: the model needs "),
                "{model}: {errors}"
            );
            limit = errors.split(' ').nth(4).unwrap().parse().unwrap();
            out = folder.out(&command(limit));
        }
        let result: Value = serde_json::from_str(&out).unwrap();
        assert!(
            result["memory_bytes"].as_u64().unwrap() <= limit && result["rows"] == 2500,
            "{model}: {} of {limit}",
            result["memory_bytes"]
        );
    }
}
