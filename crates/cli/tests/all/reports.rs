//! `--report` and `--curve`

use crate::common::{Folder, stream};

#[test]
fn the_curve_shows_a_drift_and_its_alarm_and_changes_no_prediction() {
    let rows = (0..2000).map(|row| format!("{},{}\n", row % 2, (row + row / 1000) % 2));
    let folder = Folder::with(&format!("x,y\n{}", String::from_iter(rows)));
    let command = "run in.csv --model knn:k=1,window=9999 --batch 50 --predictions -";
    assert_eq!(
        folder.out(&format!("{command} --curve c.csv --report r.html")),
        folder.out(command)
    );
    let curve = folder.read("c.csv");
    let lines = Vec::from_iter(curve.lines());
    assert_eq!(
        [lines[0], lines[200]],
        [
            "row,alarms,accuracy,no_change,majority,rows_kept,log_loss,auc,average_precision",
            "1999,0,1.0,0.5,0.5,2000.0,0.0,1.0,1.0"
        ]
    );
    assert!(lines[105].starts_with("1049,0,0.75,"), "{}", lines[105]);
    let alarms =
        Vec::from_iter((1..=200).filter(|&line| lines[line].split(',').nth(1) != Some("0")));
    assert!(matches!(alarms[..], [101..=105]), "{alarms:?}");
    let page = folder.read("r.html");
    for expected in [
        "drift alarm",
        "no-change baseline",
        "rows kept",
        "Confusion matrix",
        "Calibration",
        "--batch 50",
        "seed 1",
    ] {
        assert!(page.contains(expected), "{expected}");
    }
}

#[test]
fn names_with_markup_stay_text_on_every_page() {
    let rows = (0..600).map(|row| format!("{},<u>{},<i>{}&amp;\n", row % 7, row % 3, row % 7 / 4));
    let data = format!("=<b>x,<s>,</svg><script>\n{}", String::from_iter(rows));
    let folder = Folder::with(&data);
    let file = if cfg!(windows) { "&lt.csv" } else { "<em>.csv" };
    folder.write(file, data);
    for command in [
        format!("run {file} --model thrfuzzy"),
        format!("compare {file} --model thrfuzzy --model majority"),
        format!("adapt --source {file} --unlabelled {file} --batch 100"),
        format!("detect {file} --column 1"),
    ] {
        folder.out(&format!("{command} --report r.html --curve c.csv"));
        let page = folder.read("r.html");
        assert!(page.contains("=&lt;b&gt;x") && page.contains("<polyline"), "{command}");
        for raw in ["<b>", "<s>", "<u>", "<i>", "<em>", "<script", "&lt.csv"] {
            assert!(!page.contains(raw), "{command}: {raw}");
        }
    }
    assert!(folder.read("c.csv").starts_with("row,alarms,'=<b>x\n9,0,2.4\n"));
}

#[test]
fn a_longer_stream_makes_no_larger_a_page() {
    let folder = Folder::with(&stream(64_000));
    let [short, long] = [4000, 64_000].map(|rows| {
        folder.out(&format!("run in.csv --model gnb --limit {rows} --report r.html"));
        folder.bytes("r.html").len()
    });
    assert!(long < short + short / 5, "{short} {long}");
}

#[test]
fn a_continued_run_charts_its_own_rows() {
    let folder = Folder::with(&format!("{}bad\n", stream(99)));
    folder.out("run in.csv --model gnb --checkpoint f --limit 40");
    for _ in 0..2 {
        folder.out("run in.csv --checkpoint f --resume --on-error skip --curve c.csv");
        let rows = Vec::from_iter(folder.read("c.csv").lines().map(|line| line[..2].to_owned()));
        assert_eq!(rows[1..], ["49", "59", "69", "79", "89", "99"]);
    }
}

#[test]
fn a_file_that_cannot_be_written_is_refused_before_the_run() {
    let folder = Folder::with(&stream(100));
    for (flags, code, cause) in [
        ("--report in.csv", 2, "is the input"),
        ("--report r --curve r", 2, "two outputs"),
        ("--curve -", 2, "no file"),
        ("--report nowhere/r.html", 1, "nowhere/r.html: cannot be written"),
    ] {
        assert!(
            folder.refusal(&format!("run in.csv --checkpoint f {flags}"), code).contains(cause),
            "{flags}"
        );
        assert!(!folder.path("f").exists());
    }
}
