//! `auto` when the labels stop, come late, or come sorted.

use driftlearn::stream::seeded_rng;
use rand::RngExt;

use crate::common::{Folder, column, orders, part, split_labels};

/// Labels in runs of about 200 rows, of which one feature tells the class 84% of the time.
fn runs(rows: usize) -> String {
    let mut rng = seeded_rng(1);
    let mut class = 0_u8;
    let mut table = String::from("x,y\n");
    for _ in 0..rows {
        class ^= u8::from(rng.random_bool(0.005));
        let x = f64::from(class) + 1.15 * (rng.random::<f64>() + rng.random::<f64>());
        table += &format!("{x:.4},{class}\n");
    }
    table
}

fn mean(table: &str, name: &str) -> f64 {
    let cells = column(table, name);
    cells.iter().map(|cell| cell.parse::<f64>().unwrap()).sum::<f64>() / cells.len() as f64
}

#[test]
fn once_the_labels_stop_it_is_as_sure_as_it_is_right() {
    let table = runs(20_000);
    let later = part(&table, 10_000..20_000);
    let folder = Folder::with(&part(&table, 0..10_000));
    folder.write("later.csv", &later);
    folder.write("unlabelled.csv", later.replace(",0\n", ",\n").replace(",1\n", ",\n"));
    assert!(folder.json("run in.csv --checkpoint m")["accuracy"].as_f64() > Some(0.97));
    for command in ["predict later.csv", "run unlabelled.csv --predictions -"] {
        let answers = folder.out(&format!("{command} --checkpoint m"));
        let pairs = column(&answers, "prediction").into_iter().zip(column(&later, "y"));
        let accuracy = pairs.filter(|(answer, label)| answer == label).count() as f64 / 10_000.0;
        let confidence = mean(&answers, "confidence");
        assert!(
            accuracy > 0.8 && (confidence - accuracy).abs() < 0.05,
            "{accuracy} at {confidence}"
        );
    }
}

#[test]
fn predict_gives_each_row_the_same_answer_in_any_order() {
    let table = orders(1200);
    let folder = Folder::with(&part(&table, 0..1000));
    folder.out("run in.csv --target fraud --checkpoint m");
    let later = part(&table, 1000..1200);
    let mut lines = Vec::from_iter(later.lines());
    let confidences = |lines: &[&str]| {
        folder.write("later.csv", lines.join("\n") + "\n");
        column(&folder.out("predict later.csv --checkpoint m"), "confidence")
    };
    let forwards = confidences(&lines);
    lines[1..].reverse();
    assert!(confidences(&lines).iter().rev().eq(&forwards));
}

#[test]
fn a_file_of_labels_teaches_the_same_however_it_is_sorted() {
    let (rows, labels) = split_labels(&orders(2000));
    let answers = |is_sorted: bool| {
        let folder = Folder::with("");
        for day in [0..800, 800..1600] {
            let day_labels = part(&labels, day.clone());
            let mut lines = Vec::from_iter(day_labels.lines());
            lines[1..].sort_by_key(|line| is_sorted && line.ends_with(",1"));
            folder.write("rows.csv", part(&rows, day));
            folder.write("labels.csv", lines.join("\n") + "\n");
            folder.out("run rows.csv --target fraud --id order --checkpoint m");
            folder.out("run labels.csv --checkpoint m");
        }
        folder.write("rows.csv", part(&rows, 1600..2000));
        mean(&folder.out("run rows.csv --checkpoint m --predictions -"), "confidence")
    };
    // Which class comes first decides their numbers, and so the rounding.
    let [sorted, unsorted] = [true, false].map(answers);
    assert!((sorted - unsorted).abs() < 0.001, "{sorted} against {unsorted}");
}

#[test]
fn a_rare_gaussian_class_is_ranked_almost_as_by_the_true_model() {
    let mut rng = seeded_rng(1);
    let mut table = String::from("a,b,c,y\n");
    for _ in 0..20_000 {
        let is_rare = rng.random_bool(0.01);
        for shift in [1.5, 1.5, 0.0] {
            let normal = (0..12).map(|_| rng.random::<f64>()).sum::<f64>() - 6.0;
            table += &format!("{:.4},", normal + shift * f64::from(is_rare));
        }
        table += if is_rare { "1\n" } else { "0\n" };
    }
    let folder = Folder::with(&table);
    let [auto, gnb] = ["auto", "gnb"]
        .map(|model| folder.json(&format!("run in.csv --model {model}"))["auc"].as_f64().unwrap());
    assert!(auto > gnb - 0.02, "{auto} against {gnb}");
}
