//! Labels and charts that go by the rows' times, and labels that are assumed.

use serde_json::json;

use crate::common::{Folder, column, orders, part, split_labels};

const ORDERS: &str = "--target fraud --time time";

#[test]
fn a_batch_of_a_day_is_the_rows_of_that_day() {
    let folder = Folder::with(&orders(3500));
    let [by_time, by_rows] = ["1d", "1000"].map(|batch| {
        folder.out(&format!("run in.csv {ORDERS} --model gnb --batch {batch} --predictions -"))
    });
    assert!(by_time == by_rows);
    let (_, found, _) =
        folder.run(&format!("run in.csv {ORDERS} --model gnb --delay 2d --batch 1d"));
    assert!(found.contains("of which 500 scored; 3,000 came before any label"), "{found}");
    assert!(folder.refusal("run in.csv --delay 2d", 2).contains("--time"));
    assert!(folder.refusal("run in.csv --time time --delay 1mo", 2).contains("30d"));
}

#[test]
fn a_row_out_of_order_counts_at_the_latest_time_and_a_mistyped_year_stops_nothing() {
    let days = ["2025-01-01", "2205-01-01", "2025-01-03", "2025-01-02", "2025-01-04", "2025-01-05"];
    let rows = days.iter().zip("abcdef".chars()).map(|(day, label)| format!("{day},{label}\n"));
    let folder = Folder::with(&format!("at,y\n{}", String::from_iter(rows)));
    let (_, answers, errors) =
        folder.run("run in.csv --time at --delay 2d --model no-change --predictions -");
    assert_eq!(column(&answers, "prediction"), ["", "", "b", "b", "b", "d"]);
    assert!(
        errors.contains("line 5: this row's time is before")
            && errors.contains("out of order     1")
    );
}

#[test]
fn charts_curves_and_alarms_have_dates() {
    let row = |row: u32| format!("{},{},{}\n", 1_735_689_600 + 3600 * row, row / 1000, row / 1000);
    let folder = Folder::with(&format!("at,x,y\n{}", String::from_iter((0..2000).map(row))));
    folder.out("run in.csv --time at --model majority --report r.html --curve c.csv");
    let page = folder.read("r.html");
    assert!(page.contains(">Feb 2025<") && page.contains(" (2025-02-1"));
    assert_eq!(column(&folder.read("c.csv"), "time")[0], "2025-01-01 09:00:00");
    let found = folder.json("detect in.csv --column x --time at");
    assert!(found["columns"] == json!(["x"]) && found["times"][0].as_str() > Some("2025-02-11"));
}

/// The labels that are 1, as their own file.
fn reports(labels: &str) -> String {
    String::from_iter(
        labels.lines().filter(|line| !line.ends_with(",0")).map(|line| format!("{line}\n")),
    )
}

#[test]
fn daily_reports_of_fraud_alone_give_its_true_rate() {
    let table = orders(16_000);
    let (rows, labels) = split_labels(&table);
    let folder = Folder::with("");
    let flags = format!("{ORDERS} --id order --checkpoint m --assume 0 --after 2d");
    for day in 0..8 {
        folder.write("orders.csv", part(&rows, 2000 * day..2000 * (day + 1)));
        folder.write("labels.csv", reports(&part(&labels, 2000 * day..2000 * (day + 1))));
        folder.out(&format!("run orders.csv {flags}"));
        folder.out(&format!("run labels.csv {flags}"));
    }
    let found = folder.json("inspect m");
    let late = &found["late_labels"];
    let counts = ["matched", "assumed", "pending"].map(|key| late[key].as_u64().unwrap());
    assert_eq!(counts[0] as usize, reports(&labels).lines().count() - 1);
    assert_eq!(counts.iter().sum::<u64>(), 16_000);
    let ratio =
        found["mean_probability"].as_f64().unwrap() / found["positive_rate"].as_f64().unwrap();
    assert!((0.8..1.2).contains(&ratio), "{ratio}");

    // Without ids, an empty label is the one that is never heard of.
    folder.write("in.csv", table.replace(",0\n", ",\n"));
    let flags = format!("{ORDERS} --ignore order --assume 0 --after 2d --json");
    let inline: serde_json::Value =
        serde_json::from_str(&folder.out(&format!("run in.csv {flags}"))).unwrap();
    assert_eq!([&inline["scored"], &inline["log_loss"]], [&found["scored"], &found["log_loss"]]);
}

#[test]
fn reports_after_the_wait_and_mistakes_in_the_flags_are_told_of() {
    let (rows, labels) = split_labels(&orders(3000));
    let folder = Folder::with(&rows);
    let flags = "--target fraud --id order --checkpoint m --model majority";
    assert!(folder.refusal(&format!("run in.csv {flags} --assume 0"), 2).contains("--after 30d"));
    assert!(folder.refusal(&format!("run in.csv {flags} --after 5"), 2).contains("--assume"));
    folder.out(&format!("run in.csv {flags} --assume 0 --after 500"));
    folder.write("labels.csv", reports(&labels));
    assert!(folder.run(&format!("run labels.csv {flags}")).2.contains("lengthen --after"));
    assert!(folder.refusal(&format!("run in.csv {flags} --assume fine"), 2).contains("`fine`"));
}

#[test]
fn a_label_may_come_with_a_time() {
    let folder = Folder::with("id,at,x,y\na,2025-01-01,1,no\nb,2025-01-02,2,\n");
    let flags = "--id id --time at --target y --checkpoint m";
    folder.out(&format!("run in.csv {flags}"));
    folder.write("labels.csv", "id,at,y\nb,2025-01-09,yes\nc,2025-01-09,no\n");
    let late = &folder.json(&format!("run labels.csv {flags}"))["late_labels"];
    assert_eq!([&late["matched"], &late["unknown"]], [1, 1]);
}
