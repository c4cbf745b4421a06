//! Row weights from a column and from ARFF.

use crate::common::{Folder, column, orders, rare_class};

/// The table with a last column `w`.
fn weighted(table: &str, weight: impl Fn(usize) -> String) -> String {
    let mut lines = table.lines();
    let header = format!("{},w\n", lines.next().unwrap());
    header
        + &String::from_iter(
            lines.enumerate().map(|(row, line)| format!("{line},{}\n", weight(row))),
        )
}

#[test]
fn weights_reach_the_model_the_baselines_and_the_scores() {
    let csv = Folder::with("x,y,w\n1,a,1\n1,b,3\n1,b,2\n1,a,4\n");
    let arff = "@relation r\n@attribute x numeric\n@attribute y {a,b}\n@data\n1,a\n1,b,{3}\n1,b,{2}\n1,a,{4}\n";
    let arff = Folder::with(arff);
    for (folder, flag) in [(&csv, " --weight w"), (&arff, "")] {
        let found = folder.json(&format!("run in.csv --model majority --predictions p.csv{flag}"));
        assert_eq!(column(&folder.read("p.csv"), "confidence")[2], "0.75");
        assert_eq!([&found["accuracy"], &found["baselines"]["majority"]], [2.0 / 9.0; 2]);
        assert_eq!(found["columns"]["numeric"].as_array().unwrap().len(), 1);
    }
    assert!(csv.refusal("run in.csv --model dsscn --weight w", 2).contains("`dsscn` cannot take"));
    assert!(arff.run("run in.csv --model dsscn").2.contains("line 6: `dsscn` cannot take"));
}

#[test]
fn rows_of_weight_zero_leave_no_trace() {
    let rows = weighted(&orders(600), |row| (1 + row % 3).to_string());
    let junk = "x,2031-01-01T00:00:00Z,c0,7,9999,ZZ,other words,3,0\n";
    let mixed =
        rows.lines().enumerate().map(|(row, line)| format!("{line}\n{}", junk.repeat(row % 2)));
    let folder = Folder::with(&rows);
    folder.write("mixed.csv", String::from_iter(mixed));
    let [clean, mixed] =
        ["in.csv", "mixed.csv"].map(|name| folder.json(&format!("run {name} --weight w")));
    for key in ["scored", "log_loss", "auc", "classes"] {
        assert_eq!(clean[key], mixed[key], "{key}");
    }
}

#[test]
fn the_unit_of_the_weights_does_not_matter() {
    let rows = rare_class(2000, ["0", "1"]);
    let answers = ["1", "0.001", "$1000.00"].map(|weight| {
        let folder = Folder::with(&weighted(&rows, |_| weight.into()));
        folder.out("run in.csv --model hat:grace=50 --weight w --predictions -")
    });
    assert!(answers[0] == answers[1] && answers[0] == answers[2]);
}

#[test]
fn a_held_row_keeps_its_weight_unless_its_label_brings_another() {
    let folder = Folder::with("id,x,w,y\na,1,1,no\nb,1,5,\nc,1,5,\n");
    let flags = "--id id --weight w --target y --checkpoint m --model majority";
    folder.out(&format!("run in.csv {flags}"));
    folder.write("b.csv", "id,y\nb,yes\n");
    folder.write("c.csv", "id,y,w\nc,no,3\n");
    folder.json(&format!("run b.csv {flags}"));
    assert_eq!(folder.json(&format!("run c.csv {flags}"))["accuracy"], 3.0 / 8.0);
    folder.write("new.csv", "x\n1\n");
    assert!(folder.out("predict new.csv --checkpoint m").contains("0,yes,0.55"));
}

#[test]
fn a_bad_weight_is_named_and_a_gap_counts_as_one() {
    for cell in ["-1", "heavy", "1e30"] {
        let folder = Folder::with(&format!("x,y,w\n1,a,1\n2,b,{cell}\n"));
        assert!(folder.refusal("run in.csv --weight w", 1).contains("line 3, column 3"));
    }
    let (code, _, errors) = Folder::with("x,y,w\n1,a,1\n2,b,\n").run("run in.csv --weight w");
    assert!(code == 0 && errors.contains("line 3: this row has no weight"));
}
