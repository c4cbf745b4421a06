//! `detect`, and the watch that `run` keeps.

use driftlearn::stream::seeded_rng;
use rand::RngExt;
use serde_json::{Value, json};

use crate::common::{Folder, part};

const ROWS: usize = 6000;

/// A row a minute. From row 2,000 on the wait doubles, from 3,000 Brazil is common, and from 4,000
/// the price is empty.
fn table(unit: f64) -> String {
    let mut rng = seeded_rng(1);
    let mut table = String::from("at,wait,country,price,calm,y\n");
    for row in 0..ROWS {
        let at = format!("2025-03-{:02} {:02}:{:02}", 1 + row / 1440, row / 60 % 24, row % 60);
        let wait = unit * rng.random_range(1.0..3.0) * if row < 2000 { 1.0 } else { 2.0 };
        let is_brazil = rng.random_bool(if row < 3000 { 0.05 } else { 0.5 });
        let country = if is_brazil { "BR" } else { ["DE", "FR", "IT"][rng.random_range(0..3)] };
        let price = if row < 4000 { rng.random_range(5..500).to_string() } else { String::new() };
        let calm = (4.0 * rng.random::<f64>()).exp();
        table += &format!("{at},{wait:.6},{country},{price},{calm:.3},{}\n", u8::from(calm > 10.0));
    }
    table
}

fn alarms_of(folder: &Folder, arguments: &str) -> Vec<Value> {
    let result: Value = serde_json::from_str(&folder.out(&format!("{arguments} --json"))).unwrap();
    result["alarms"].as_array().unwrap().clone()
}

fn field(alarms: &[Value], name: &str) -> Value {
    alarms.iter().map(|alarm| alarm[name].clone()).collect()
}

#[test]
fn each_change_gives_one_alarm_with_its_column_its_date_and_its_figures() {
    let folder = Folder::with(&table(1.0));
    let alarms = alarms_of(&folder, "detect in.csv");
    assert_eq!(field(&alarms, "column"), json!(["wait", "country", "price"]));
    assert_eq!(field(&alarms, "kind"), json!(["level", "category", "gaps"]));
    let expected = [(2000, 2.0, 4.0), (3000, 0.05, 0.5), (4000, 0.0, 1.0)];
    for (alarm, (start, before, after)) in alarms.iter().zip(expected) {
        assert!((start..start + 300).contains(&alarm["row"].as_u64().unwrap()), "{alarm}");
        assert!((alarm["before"].as_f64().unwrap() - before).abs() < 0.1 * after, "{alarm}");
        assert!((alarm["after"].as_f64().unwrap() - after).abs() < 0.3 * after, "{alarm}");
    }
    assert!(alarms[0]["time"].as_str().unwrap().starts_with("2025-03-02"));
    let printed = folder.out("detect -");
    assert!(printed.contains("in `country`: the share of `BR` rose from"), "{printed}");
    assert!(printed.ends_with("3 change(s) in 6 column(s) of 6,000 rows\n"), "{printed}");
}

#[test]
fn the_unit_changes_no_alarm() {
    let folders = [1.0, 0.001, 1000.0].map(|unit| Folder::with(&table(unit)));
    for detector in ["", " --detector adwin", " --detector page-hinkley"] {
        let command = format!("detect in.csv --column wait{detector}");
        let rows = folders.each_ref().map(|folder| folder.json(&command)["drifts"].clone());
        assert!(rows[0] == rows[1] && rows[0] == rows[2], "{detector}: {rows:?}");
        assert_eq!(rows[0].as_array().unwrap().len(), 1, "{detector}: {rows:?}");
        let calm = folders[0].json(&format!("detect in.csv --column calm{detector}"));
        assert_eq!(calm["drifts"], json!([]), "{detector}");
    }
}

#[test]
fn a_checkpoint_watches_daily_files_as_one_and_the_exit_code_tells() {
    let whole = table(1.0);
    let folder = Folder::with(&whole);
    let mut daily = Vec::new();
    for day in 0..4 {
        folder.write("day.csv", part(&whole, day * 1500..(day + 1) * 1500));
        daily.extend(alarms_of(&folder, "detect day.csv --checkpoint w.ckpt"));
    }
    let at_once = alarms_of(&folder, "detect in.csv");
    for name in ["time", "column", "before", "after"] {
        assert_eq!(field(&daily, name), field(&at_once, name));
    }
    assert!(folder.run("detect day.csv --checkpoint w.ckpt").2.contains("already watched"));
    assert_eq!(folder.run("detect in.csv --exit-code").0, 3);
    assert_eq!(folder.run("detect in.csv --column calm --exit-code").0, 0);
    assert!(folder.refusal("run in.csv --checkpoint w.ckpt", 2).contains("detect"));
    folder.out("run in.csv --model majority --checkpoint m.ckpt");
    assert!(folder.refusal("detect in.csv --checkpoint m.ckpt", 2).contains("a model's"));
    assert!(folder.refusal("detect in.csv --column wiat", 2).contains("no column `wiat`"));
}

#[test]
fn a_live_pipe_hears_of_a_change_before_it_ends() {
    let whole = table(1.0);
    let folder = Folder::with("");
    let mut detect = folder.start("detect -");
    detect.send(part(&whole, 0..2400));
    assert!(detect.line().contains("in `wait`: its level rose"));
    detect.finish();
}

#[test]
fn a_run_warns_of_a_day_whose_column_is_empty() {
    let whole = table(1.0);
    let folder = Folder::with(&part(&whole, 0..4000));
    folder.out("run in.csv --model gnb --checkpoint m.ckpt --ignore wait,country");
    folder.write("day.csv", part(&whole, 4000..4100));
    let (_, out, errors) = folder.run("run day.csv --checkpoint m.ckpt");
    assert!(errors.contains("in `price`: its gaps rose from 0% to"), "{errors}");
    assert!(out.contains("1, in price"), "{out}");
}

#[test]
fn a_named_detector_finds_a_step_in_one_column_or_in_several() {
    let noise = |row: u32, prime: u32| f64::from(row * row % prime) / f64::from(2 * prime);
    let rows = (0..2000).map(|row| {
        format!("note,{},{}\n", noise(row, 101) + 0.5 * f64::from(row >= 1200), noise(row, 37))
    });
    let folder = Folder::with(&format!("what,Load,heat\n{}", String::from_iter(rows)));
    let first =
        folder.json("detect in.csv --column load --detector adwin")["drifts"][0].as_u64().unwrap();
    assert!(
        (1200..1300).contains(&first)
            && folder
                .out("detect - --column load --detector adwin")
                .starts_with(&format!("drift at row {first}\n"))
    );
    assert_eq!(folder.json("detect in.csv --column heat --detector adwin")["drifts"], json!([]));
    assert_eq!(
        folder.json("detect in.csv --column load,heat --detector detect-a:block=400")["drifts"],
        json!([1599])
    );
    assert!(
        folder.refusal("detect in.csv --column load,heat --detector ddm", 2).contains("detect-a")
    );
    assert!(
        folder
            .refusal("detect in.csv --column what --detector adwin", 1)
            .contains("line 2, column 1 (`what`)")
    );
}
