//! Labels that come in files of their own.

use serde_json::json;

use crate::common::{Folder, orders, part, split_labels};

const DAILY: &str = "--target fraud --id order --checkpoint f";

#[test]
fn a_first_day_without_labels_and_labels_with_a_further_column_are_taken() {
    let (rows, labels) = split_labels(&orders(400));
    let folder = Folder::with(&rows);
    assert!(
        folder.refusal("run in.csv --target fraud --id order", 2).contains("no column `fraud`")
    );
    folder.out(&format!("run in.csv {DAILY}"));
    let dated = labels.replace('\n', ",2025-02-01\n").replacen("2025-02-01", "labelled_at", 1);
    folder.write("labels.csv", part(&dated, 0..300));
    let result = folder.json(&format!("run labels.csv {DAILY}"));
    assert_eq!(
        (&result["unanswered"], &result["columns"]["time"]),
        (&json!(300), &json!(["time"]))
    );

    // A label cannot be learned twice, so a rolling export of them does no harm.
    folder.write("labels.csv", part(&dated, 100..400));
    let late = &folder.json(&format!("run labels.csv {DAILY}"))["late_labels"];
    assert_eq!((&late["matched"], &late["repeated"]), (&json!(400), &json!(200)));
}

#[test]
fn labels_whose_ids_are_all_unknown_are_an_error_that_names_the_likely_cause() {
    let table = orders(200);
    let (rows, labels) = split_labels(&table);
    let folder = Folder::with(&part(&rows, 0..100));
    folder.out(&format!("run in.csv {DAILY}"));
    let before = folder.bytes("f");
    folder.write("labels.csv", labels.replace("ord-", ""));
    let errors = folder.refusal(&format!("run labels.csv {DAILY}"), 1);
    assert!(errors.contains("`0000001`, though 100 rows wait") && folder.bytes("f") == before);

    // Rows that come beside such labels are not lost for them.
    let unlabelled = part(&rows, 100..200);
    let lone = part(&labels, 0..100);
    let unlabelled = unlabelled.replace('\n', ",\n").replacen(",\n", ",fraud\n", 1);
    let lone = lone.lines().skip(1).map(|line| format!("x{}\n", line.replace(',', ",,,,,,,")));
    folder.write("mixed.csv", unlabelled + &String::from_iter(lone));
    assert!(folder.refusal(&format!("run mixed.csv {DAILY}"), 1).contains("id is unknown"));
    assert_eq!(folder.json("inspect f")["late_labels"]["pending"], 200);
}

#[test]
fn the_label_of_a_last_row_without_a_line_break_finds_it() {
    let folder = Folder::with("order,x,fraud\na,1,no\nb,2,yes\nc,3,");
    folder.out(&format!("run in.csv {DAILY} --model no-change"));
    folder.write("labels.csv", "order,fraud\nc,no\n");
    assert_eq!(folder.json(&format!("run labels.csv {DAILY}"))["late_labels"]["matched"], 1);
}

#[test]
fn rows_of_many_classes_all_wait_and_a_loss_is_told_when_it_happens() {
    let labelled = (0..400).map(|row| format!("k{row},{},{},c{}\n", row % 7, row % 200, row % 200));
    let unlabelled = (0..9000).map(|row| format!("u{row},{},{},\n", row % 7, row % 200));
    let folder =
        Folder::with(&format!("id,a,b,y\n{}", String::from_iter(labelled.chain(unlabelled))));
    assert_eq!(folder.json("run in.csv --id id")["late_labels"]["pending"], 9000);
    let (_, _, errors) = folder.run("run in.csv --id id --model majority --max-pending 50");
    assert!(errors.starts_with("warning: in.csv, line 452: ") && errors.contains("--max-pending"));
    assert_eq!(errors.lines().count(), 1);
}

#[test]
fn a_row_that_was_held_half_written_gives_way_to_the_whole_one() {
    let folder = Folder::with("order,x,fraud\n1,0,no\n2,100,yes\n3,1,no\n4,101,yes\n");
    folder.out(&format!("run in.csv {DAILY} --model gnb"));
    for (name, content) in [
        ("orders.csv", "order,x\n5,2\n6,9"),
        ("labels.csv", "order,fraud\n5,no\n"),
        ("orders.csv", "order,x\n5,2\n6,99\n"),
        ("labels.csv", "order,fraud\n6,yes\n"),
    ] {
        folder.write(name, content);
        folder.out(&format!("run {name} {DAILY} --predictions {name}.out"));
    }
    assert!(folder.read("labels.csv.out").contains("\n0,yes,"));
}

#[test]
fn labels_that_come_before_their_rows_are_told_of_and_can_be_sent_again() {
    let (rows, labels) = split_labels(&orders(200));
    let folder = Folder::with(&part(&rows, 0..100));
    folder.write("labels.csv", labels);
    folder.out(&format!("run in.csv {DAILY}"));
    assert!(folder.run(&format!("run labels.csv {DAILY}")).2.contains("100 of 200 labels"));
    folder.write("in.csv", &rows);
    folder.out(&format!("run in.csv {DAILY}"));
    let late = &folder.json(&format!("run labels.csv {DAILY} --again"))["late_labels"];
    assert_eq!((&late["matched"], &late["pending"]), (&json!(200), &json!(0)));
}

#[test]
fn a_second_class_is_a_stranger_only_after_a_whole_day_of_the_first() {
    let rows = |label: &str, range: std::ops::Range<u32>| {
        String::from_iter(range.map(|x| format!("{x},{label}\n")))
    };
    for (first_rows, grows, code) in [(50, false, 1), (50, true, 0), (2, false, 0)] {
        let first = rows("0", 0..first_rows);
        let folder = Folder::with(&format!("x,y\n{first}"));
        folder.out("run in.csv --checkpoint f");
        folder.write(
            "in.csv",
            format!("x,y\n{}{}", if grows { &first } else { "" }, rows("legit", 50..100)),
        );
        assert_eq!(folder.run("run in.csv --checkpoint f").0, code, "{first_rows} {grows}");
    }
}
