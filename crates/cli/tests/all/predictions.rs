//! What the predictions hold, in either format.

use serde_json::{Value, json};

use crate::common::Folder;

fn objects(lines: &str) -> Vec<Value> {
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn ids_and_labels_come_back_as_written_and_in_json_lines_always() {
    let folder =
        Folder::with("id,x,y\n-Nx3kQ,1,+ve\n+44 20 7946,2,-ve\n@bob,3,=1+1\n@SUM(A1),4,+ve\n");
    let run = "run in.csv --model no-change --id id --checkpoint f";
    folder.out(&format!("{run} --predictions out.csv"));
    let expected = "0,,,-Nx3kQ\n1,+ve,1.0,+44 20 7946\n2,-ve,1.0,@bob\n3,'=1+1,1.0,'@SUM(A1)\n";
    assert_eq!(folder.read("out.csv").split_once('\n').unwrap().1, expected);

    folder.out("undo --checkpoint f");
    folder.out(&format!("{run} --predictions out.JSONL --probabilities"));
    let lines = objects(&folder.read("out.JSONL"));
    assert_eq!(
        lines[0],
        json!({ "row": 0, "prediction": null, "confidence": null, "id": "-Nx3kQ" })
    );
    let shares = json!({ "row": 3, "prediction": "=1+1", "confidence": 1.0, "id": "@SUM(A1)",
        "p_+ve": 0.0, "p_-ve": 0.0, "p_=1+1": 1.0 });
    assert_eq!(lines[3], shares);
    let predicted = folder.out("predict in.csv --checkpoint f --predictions-format jsonl");
    assert_eq!(objects(&predicted)[3]["id"], "@SUM(A1)");
}

#[test]
fn a_skipped_row_of_a_pipe_is_answered_with_its_id_and_the_reason() {
    let folder = Folder::with("");
    let run = "run - --model no-change --id id --target y --on-error skip --strict --predictions -";
    let (_, out, _) = folder.pipe(run, "x,id,y\n1.5,a,p\n2.5,b\n3.5,c,q\n1e99,d,p\n");
    let lines = Vec::from_iter(out.lines());
    assert_eq!(lines[0], "row,prediction,confidence,id,error");
    assert_eq!(lines[2..4], ["1,,,b,\"line 3: expected 3 columns, found 2\"", "2,p,1.0,c,"]);
    assert!(lines[4].starts_with("3,,,d,\"line 5, column 1 (`x`)"), "{out}");

    let rows = "{\"id\": \"a\", \"x\": 1, \"y\": 0}\n{\"id\": \"b\", \"x\": oops}\nnothing\n";
    let lines = objects(&folder.pipe(&format!("{run} --predictions-format jsonl"), rows).1);
    assert_eq!((&lines[1]["id"], &lines[2]["id"]), (&json!("b"), &Value::Null));
    assert!(lines[1]["error"].as_str().unwrap().starts_with("line 2: "));
}

#[test]
fn a_predictions_file_that_has_gone_is_named() {
    let folder = Folder::with("x,y\n1,a\n2,b\n3,a\n");
    let run = "run in.csv --checkpoint f --predictions out.csv";
    folder.out(&format!("{run} --limit 2"));
    std::fs::remove_file(folder.path("out.csv")).unwrap();
    let errors = folder.refusal(&format!("{run} --resume"), 1);
    assert!(errors.starts_with("error: out.csv: ") && errors.contains("gone"), "{errors}");
    let (code, _, errors) = folder.run(run);
    assert!(code == 0 && errors.contains("out.csv") && errors.contains("starts at row 2"));
}

#[test]
fn no_message_or_summary_has_an_escape_that_a_terminal_would_obey() {
    let folder = Folder::with("\x1b[2Jx,\x1b]0;y\u{9b}\n1,\x1b[31ma\n2,b\u{9b}\n");
    folder.write("\x1b[1m.csv", "\x1b[2Jx\n3\n");
    for arguments in [
        "run in.csv --model softmax --explain --checkpoint f",
        "run \x1b[1m.csv --checkpoint f",
        "inspect f",
        "inspect f --json",
        "undo --checkpoint f",
    ] {
        let (code, out, errors) = folder.run(arguments);
        assert!(
            code == 0 && !(out + &errors).contains(['\x1b', '\u{9b}']),
            "{arguments}: {errors}"
        );
    }
    assert_eq!(folder.json("inspect f")["classes"][1]["label"], "b\u{9b}");
}
