//! `auto` on several threads.

use crate::common::{Folder, orders, part, split_labels};

/// The predictions and the checkpoint are those of one thread.
fn check_same_bits(folder: &Folder, inputs: &[&str], flags: &str) {
    let results = [1, 2, 4].map(|threads| {
        let name = format!("model{}.{threads}", flags.replace(' ', ""));
        let run = |input| {
            folder.out(&format!(
                "run {input} {flags} --threads {threads} --checkpoint {name} --predictions -"
            ))
        };
        (String::from_iter(inputs.iter().map(run)), folder.state(&name))
    });
    assert!(results[0].0.lines().count() > 1000);
    assert!(results[0] == results[1] && results[0] == results[2], "{flags}");
}

#[test]
fn classes_are_the_same_however_the_labels_come() {
    let table = orders(4000);
    let folder = Folder::with(&table);
    for flags in ["--target fraud", "--target fraud --batch 700", "--target fraud --delay 300"] {
        check_same_bits(&folder, &["in.csv"], flags);
    }
    let (rows, labels) = split_labels(&table);
    folder.write("monday.csv", part(&table, 0..1000));
    folder.write("tuesday.csv", part(&rows, 1000..3000));
    folder.write("labels.csv", part(&labels, 1000..3000));
    folder.write("friday.csv", part(&rows, 3000..4000));
    let days = ["monday.csv", "tuesday.csv", "labels.csv", "friday.csv"];
    check_same_bits(&folder, &days, "--target fraud --id order");
}

#[test]
fn numbers_are_the_same_with_labels_in_blocks() {
    let folder = Folder::with(&Folder::with("").out("generate demand --rows 2500"));
    check_same_bits(&folder, &["in.csv"], "--target demand --batch 300");
}
