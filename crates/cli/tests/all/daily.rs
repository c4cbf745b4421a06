//! One command for every day: inputs that are new, learned, interrupted, grown or overlapping, and `undo`.

use serde_json::{Value, json};

use crate::common::{Folder, orders, part, stream};

const DAILY: &str = "--model gnb --checkpoint f --predictions out.csv";

/// A folder in which `in.csv`, the first 1,500 rows of a table, has been learned, and that table.
fn after_one_day() -> (Folder, String) {
    let table = orders(3000);
    let folder = Folder::with(&part(&table, 0..1500));
    folder.out(&format!("run in.csv {DAILY}"));
    (folder, table)
}

fn stored(folder: &Folder) -> [Vec<u8>; 2] {
    [folder.bytes("f"), folder.bytes("out.csv")]
}

fn inputs(folder: &Folder) -> Vec<(Value, Value)> {
    let listed = folder.json("inspect f")["inputs"].as_array().unwrap().clone();
    listed.iter().map(|input| (input["name"].clone(), input["rows"].clone())).collect()
}

#[test]
fn a_learned_input_changes_nothing_however_it_is_saved_or_sent() {
    let (folder, table) = after_one_day();
    let day = folder.read("in.csv");
    folder.write("next.csv", part(&table, 1500..3000));
    folder.out(&format!("run next.csv {DAILY}"));
    let before = stored(&folder);
    let records =
        csv::ReaderBuilder::new().has_headers(false).from_reader(day.as_bytes()).into_records();
    let reversed =
        records.map(|cells| Vec::from_iter(cells.unwrap().iter().rev()).join(";") + "\r\n\r\n");
    folder.write("resaved.csv", format!("Orders\n{}", String::from_iter(reversed)));
    folder.write("unended.csv", day.trim_end());
    let files = ["in.csv", "resaved.csv", "unended.csv", "-"];
    let from_files = files.map(|name| folder.run(&format!("run {name} {DAILY}")));
    let from_pipes = [DAILY, "--checkpoint f --predictions -"]
        .map(|flags| folder.pipe(&format!("run - {flags}"), &day));
    for (code, _, errors) in from_files.into_iter().chain(from_pipes) {
        assert!(code == 0 && errors.contains("already learned"), "{errors}");
        assert!(stored(&folder) == before);
    }
    folder.out(&format!("run in.csv {DAILY} --again"));
    assert_eq!(folder.json("inspect f")["rows"], 4500);
}

#[test]
fn the_summary_and_inspect_show_each_inputs_own_scores() {
    let table = stream(900);
    let folder = Folder::with(&part(&table, 0..600));
    let first = folder.json("run in.csv --model ht --checkpoint f");
    folder.write("next.csv", part(&table, 600..900));
    let second = folder.json("run next.csv --checkpoint f");
    folder.write("all.csv", &table);
    let alone = folder.json("run all.csv --model ht --warmup 600");
    assert_eq!((&second["rows"], &second["input"]["rows"]), (&json!(900), &json!(300)));
    let listed = &folder.json("inspect f")["inputs"];
    for key in ["scored", "accuracy", "kappa", "log_loss", "baselines"] {
        assert_eq!([&second["input"][key], &listed[1][key]], [&alone[key]; 2], "{key}");
        assert_eq!(listed[0][key], first[key], "{key}");
    }
    let shown = format!("this input {:.2}%", 100.0 * alone["accuracy"].as_f64().unwrap());
    assert!(folder.out("run next.csv --checkpoint f").contains(&shown));
    assert!(folder.out("inspect f").contains("  next.csv\n"));
}

#[test]
fn an_overlap_is_refused_with_its_input_and_the_ways_out() {
    let (folder, table) = after_one_day();
    let before = stored(&folder);
    let day = folder.read("in.csv");
    let mut sorted = Vec::from_iter(day.split_inclusive('\n'));
    sorted[1..].sort_by_key(|line| line.split(',').nth(4));
    for (name, content) in [
        ("rolling", part(&table, 300..1800)),
        ("touching", part(&table, 1490..3000)),
        ("changed", day.replace("ord-0001200,", "ord-0001200x,")),
        ("shortened", part(&table, 0..700)),
        ("sorted", sorted.concat()),
        ("doubled", day.repeat(2)),
    ] {
        folder.write(name, &content);
        let errors = folder.refusal(&format!("run {name} {DAILY}"), 1);
        for expected in ["overlaps", "`in.csv`", "--again", "driftlearn undo --checkpoint f"] {
            assert!(errors.contains(expected), "{name}: {errors}");
        }
        assert!(stored(&folder) == before, "{name}");
        let (code, _, errors) = folder.pipe("run - --checkpoint f", content);
        assert!(code == 1 && errors.contains("overlaps") && stored(&folder) == before, "{name}");
    }
}

#[test]
fn days_of_few_kinds_of_row_and_empty_days_are_new() {
    let table = Folder::with("").out("generate stagger --rows 3000");
    let folder = Folder::with("");
    for day in 0..10 {
        folder.write("day.csv", part(&table, 300 * day..300 * (day + 1)));
        folder.out(&format!("run day.csv {DAILY}"));
        for empty in [part(&table, 0..0), String::new()] {
            folder.write("day.csv", empty);
            let (code, _, errors) = folder.run(&format!("run day.csv {DAILY}"));
            assert_eq!((code, errors.as_str()), (0, ""));
            assert_eq!(folder.read("out.csv"), "row,prediction,confidence\n");
        }
    }
    assert_eq!(folder.json("inspect f")["rows"], 3000);
}

#[test]
fn a_mended_file_and_a_longer_pipe_go_on_where_they_stopped() {
    let (clean, table) = after_one_day();
    let folder = Folder::with(&clean.read("in.csv").replace("ord-0000900,", "ord-0000900,,"));
    assert!(folder.refusal(&format!("run in.csv {DAILY}"), 1).contains("line 901"));
    assert_eq!(folder.json("inspect f")["inputs"][0]["finished"], false);
    folder.write("in.csv", clean.read("in.csv"));
    folder.out(&format!("run in.csv {DAILY}"));
    assert!(
        folder.state("f") == clean.state("f") && folder.read("out.csv") == clean.read("out.csv")
    );
    assert_eq!(folder.pipe(&format!("run - {DAILY}"), &table).0, 0);
    assert_eq!(inputs(&folder), [(json!("standard input"), json!(3000))]);
    assert!(folder.read("out.csv") == folder.pipe("run - --model gnb --predictions -", table).1);
}

#[test]
fn two_logs_grow_in_turn_and_each_keeps_its_predictions() {
    let table = stream(1200);
    let folder = Folder::with("");
    for rows in [200, 400, 600] {
        for (name, first) in [("a", 0), ("b", 600)] {
            folder.write(name, part(&table, first..first + rows).trim_end());
            folder.out(&format!("run {name} --model gnb --checkpoint f --predictions {name}.out"));
        }
    }
    assert_eq!(inputs(&folder), [(json!("a"), json!(600)), (json!("b"), json!(599))]);
    assert_eq!(folder.json("inspect f")["rows"], 1199);
    for name in ["a.out", "b.out"] {
        let numbers = folder.read(name);
        let numbers =
            numbers.lines().skip(1).map(|line| line.split_once(',').unwrap().0.to_owned());
        assert!(numbers.eq((0..600).map(|row| row.to_string())), "{name}");
    }
}

#[test]
fn a_last_row_without_a_line_break_is_answered_and_learned_once_when_whole() {
    let start = "x,y\n1,fine\n2,bad\n3,fine\n4,bad\n";
    let classes = |folder: &Folder| {
        let result = folder.json("inspect f");
        (result["rows"].clone(), result["classes"].as_array().unwrap().len())
    };
    for (cut, next, rows) in [
        ("5,fi", format!("{start}5,fine\n"), 5),
        ("5", format!("{start}5,fine\n"), 5),
        ("5,fine", format!("{start}5,fine\n6,bad\n"), 6),
        ("5,fine", "x,y\n6,bad\n".into(), 6),
        ("5,fi", "x,y\n6,bad\n".into(), 5),
    ] {
        let folder = Folder::with(&format!("{start}{cut}"));
        for _ in 0..2 {
            folder.out(&format!("run in.csv {DAILY} --probabilities"));
            assert_eq!(
                (classes(&folder), folder.read("out.csv").lines().count()),
                ((json!(4), 2), 6)
            );
        }
        folder.write("in.csv", &next);
        folder.out(&format!("run in.csv {DAILY} --probabilities"));
        assert_eq!(classes(&folder), (json!(rows), 2), "{cut} {next}");
        if next.starts_with(start) {
            let whole = folder.out("run in.csv --model gnb --predictions - --probabilities");
            assert_eq!(folder.read("out.csv"), whole);
        }
    }
}

#[test]
fn undo_takes_back_the_last_input_once_and_never_anything_else() {
    let (folder, table) = after_one_day();
    let first = folder.bytes("f");
    folder.write("next.csv", part(&table, 1500..3000));
    folder.out("run next.csv --checkpoint f --limit 700");
    folder.out("run next.csv --checkpoint f");
    folder.out("run in.csv --checkpoint f");
    folder.write("empty.csv", part(&table, 0..0));
    folder.out("run empty.csv --checkpoint f");
    let second = folder.bytes("f");
    assert!(folder.out("undo --checkpoint f").contains("next.csv"));
    assert!(folder.bytes("f") == first && folder.bytes("f.undone") == second);
    assert!(folder.refusal("undo --checkpoint f", 1).contains("nothing to undo"));

    folder.out("run next.csv --checkpoint f");
    folder.write("third.csv", part(&table, 0..10).replace("ord-", "new-"));
    folder.out("run third.csv --checkpoint f");
    folder.write("f", &first);
    assert!(folder.refusal("undo --checkpoint f", 1).contains("not its state before"));
    folder.write("copy", &second);
    assert!(folder.refusal("undo --checkpoint copy", 1).contains("nothing to undo"));
    folder.write("copy", &first);
    folder.out("undo --checkpoint copy");
    assert!(!folder.path("copy").exists() && folder.bytes("copy.undone") == first);
}

#[test]
fn a_day_of_strange_labels_or_of_bad_rows_is_refused_before_anything_changes() {
    let (folder, table) = after_one_day();
    let before = stored(&folder);
    let day = part(&table, 1500..3000);
    let relabelled = |no: &str, yes: &str| {
        day.replace(",0\n", &format!(",{no}\n")).replace(",1\n", &format!(",{yes}\n"))
    };
    let ragged = day.replace("ord-", "a,ord-");
    for (content, flags, expected) in [
        (relabelled("legit", "fraud"), "", "--new-classes"),
        (ragged.clone(), " --on-error skip", "every row is bad"),
        (ragged, "", "line 2"),
    ] {
        folder.write("next.csv", &content);
        let errors = folder.refusal(&format!("run next.csv {DAILY}{flags}"), 1);
        assert!(errors.contains(expected) && stored(&folder) == before, "{errors}");
        let (code, _, errors) = folder.pipe(&format!("run - --checkpoint f{flags}"), content);
        assert!(code == 1 && errors.contains(expected) && stored(&folder) == before, "{errors}");
    }
    for (no, yes, flags, classes) in
        [("False", "True", "", 2), ("no", "YES", "", 2), ("legit", "fraud", " --new-classes", 4)]
    {
        folder.write("next.csv", relabelled(no, yes));
        folder.out(&format!("run next.csv --checkpoint f{flags}"));
        assert_eq!(folder.json("inspect f")["classes"].as_array().unwrap().len(), classes);
        folder.out("undo --checkpoint f");
    }
}

#[cfg(unix)]
#[test]
fn the_manuals_cron_recipe_runs_as_written() {
    use crate::common::{outcome, split_labels};
    let page = include_str!("../../../../docs/production.md");
    let recipe =
        page.split("```").nth(1).and_then(|block| block.strip_prefix("crontab\n")).unwrap();
    let folder = Folder::with("");
    std::fs::create_dir(folder.path("fraud")).unwrap();
    let (rows, labels) = split_labels(&orders(1500));
    for day in 0..3_usize {
        folder.write("fraud/orders.csv", part(&rows, 500 * day..500 * (day + 1)));
        folder.write("fraud/labels.csv", part(&labels, 500 * day.saturating_sub(1)..500 * day));
        for line in recipe.lines().chain(recipe.lines()) {
            let script = line.splitn(6, ' ').last().unwrap();
            let output = folder.shell(script).env("HOME", folder.path("")).output().unwrap();
            let (code, _, errors) = outcome(output);
            assert_eq!(code, 0, "{script}: {errors}");
        }
        assert_eq!(folder.read("fraud/predictions.csv").lines().count(), 501);
    }
    let late = &folder.json("inspect fraud/model.ckpt")["late_labels"];
    assert_eq!((&late["matched"], &late["pending"]), (&json!(1000), &json!(500)));
}

#[test]
fn a_rolling_export_is_refused_even_if_an_ignored_column_has_changed() {
    let table = orders(800);
    let exported = |rows, day: &str| {
        part(&table, rows).replace('\n', &format!(",{day}\n")).replacen(day, "exported", 1)
    };
    let folder = Folder::with(&exported(0..700, "monday"));
    let run = "run in.csv --model gnb --target fraud --ignore exported --checkpoint f";
    folder.out(run);
    folder.write("in.csv", exported(100..800, "tuesday"));
    assert!(folder.refusal(run, 1).contains("overlaps"));
}

#[test]
fn a_live_pipe_that_starts_again_learns_each_row_once_however_few_or_alike_they_are() {
    let tables = [orders(900), Folder::with("").out("generate stagger --rows 900")];
    for table in tables {
        let folder = Folder::with("");
        for rows in [1, 3, 3, 600, 900] {
            let run = "run - --model gnb --checkpoint f --predictions -";
            assert_eq!(folder.pipe(run, part(&table, 0..rows)).0, 0);
            assert_eq!(folder.json("inspect f")["rows"], rows);
        }
    }
}

#[test]
fn a_half_written_row_is_learned_once_even_if_another_input_comes_between() {
    let start = "y,x\na,1\nb,2\n";
    for grows_first in [true, false] {
        let folder = Folder::with(&format!("{start}b,9"));
        folder.write("other.csv", "y,x\na,5\n");
        let run = |name: &str| folder.run(&format!("run {name} --target y --checkpoint f"));
        run("in.csv");
        if grows_first {
            folder.write("in.csv", format!("{start}b,99\n"));
        }
        assert_eq!(run("other.csv").2.contains("in.csv has grown"), grows_first);
        folder.write("in.csv", format!("{start}b,99\na,3\n"));
        assert_eq!(run("in.csv").2.contains("before it was whole"), !grows_first);
        assert_eq!(folder.json("inspect f")["rows"], 5);
    }
}
