//! Parquet in and out, and zstd.
#![cfg(all(feature = "parquet", feature = "zstd"))]

use std::ops::Range;
use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array, Int32Array, RecordBatch};
use parquet::arrow::ArrowWriter;
use parquet::file::properties::WriterProperties;

use crate::common::Folder;

fn heat(row: usize) -> f64 {
    (row * 37 % 1009) as f64 + row as f64 / 2048.0
}

fn fault(row: usize) -> i32 {
    i32::from(heat(row) > 600.0)
}

fn csv(rows: Range<usize>) -> String {
    let lines = rows.map(|row| format!("{},{}\n", heat(row), fault(row)));
    format!("heat,fault\n{}", String::from_iter(lines))
}

fn parquet(rows: Range<usize>) -> Vec<u8> {
    let heats: ArrayRef = Arc::new(Float64Array::from_iter_values(rows.clone().map(heat)));
    let faults: ArrayRef = Arc::new(Int32Array::from_iter_values(rows.map(fault)));
    let batch = RecordBatch::try_from_iter([("heat", heats), ("fault", faults)]).unwrap();
    written(&batch)
}

/// A CSV file as Parquet, with every column as text.
#[cfg(unix)]
pub fn of_texts(table: &str) -> Vec<u8> {
    let names = table.lines().next().unwrap().split(',');
    let rows = crate::common::objects(table);
    let column = |name: &str| -> ArrayRef {
        Arc::new(arrow_array::StringArray::from_iter(rows.iter().map(|row| row[name].as_str())))
    };
    written(&RecordBatch::try_from_iter(names.map(|name| (name, column(name)))).unwrap())
}

fn written(batch: &RecordBatch) -> Vec<u8> {
    let groups = WriterProperties::builder().set_max_row_group_row_count(Some(100)).build();
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), Some(groups)).unwrap();
    writer.write(batch).unwrap();
    writer.into_inner().unwrap()
}

#[test]
fn a_file_a_folder_and_a_pipe_are_read_as_the_csv_is() {
    let folder = Folder::with(&csv(0..1500));
    folder.write("in.parquet", parquet(0..1500));
    folder.write("in.zst", zstd::encode_all(csv(0..1500).as_bytes(), 0).unwrap());
    std::fs::create_dir(folder.path("parts")).unwrap();
    folder.write("parts/part-9.parquet", parquet(0..700));
    folder.write("parts/part-10.parquet", parquet(700..700));
    folder.write("parts/part-11.parquet", parquet(700..1500));
    folder.write("parts/_SUCCESS", "");
    let run = |name: &str| format!("run {name} --model gnb --predictions -");
    let expected = folder.out(&run("in.csv"));
    for name in ["in.parquet", "in.zst", "parts"] {
        assert_eq!(folder.out(&run(name)), expected, "{name}");
    }
    assert_eq!(folder.pipe(&run("-"), parquet(0..1500)).1, expected);
    for command in ["detect DATA", "compare DATA --model gnb", "adapt DATA --split 2 --batch 100"] {
        folder.out(&command.replace("DATA", "in.parquet"));
    }
}

#[test]
fn a_checkpoint_knows_the_rows_in_either_format() {
    let folder = Folder::with(&csv(0..300));
    folder.write("in.parquet", parquet(0..300));
    folder.out("run in.csv --model gnb --checkpoint m.ckpt");
    assert!(folder.run("run in.parquet --checkpoint m.ckpt").2.contains("already learned"));
}

#[test]
fn a_run_that_stops_or_whose_input_grows_ends_with_the_predictions_of_one_run() {
    let folder = Folder::with("");
    let flags = "--model gnb --probabilities --flag-top 10% --predictions";
    folder.write("in.parquet", parquet(0..1500));
    folder.out(&format!("run in.parquet {flags} whole.parquet"));
    folder.write("in.parquet", parquet(0..1200));
    let run = format!("run in.parquet --checkpoint m.ckpt {flags} out.parquet");
    folder.out(&format!("{run} --limit 450"));
    assert_eq!(folder.json("run out.parquet --model majority --target flag")["rows"], 450);
    folder.out(&run);
    folder.write("in.parquet", parquet(0..1500));
    folder.out(&run);
    assert!(folder.bytes("out.parquet") == folder.bytes("whole.parquet"));
    assert!(!folder.path("out.parquet.draft").exists());
}

#[cfg(unix)]
#[test]
fn predictions_that_were_saved_outlive_a_kill() {
    let folder = Folder::with(&csv(0..1500));
    let flags = "--model gnb --checkpoint m.ckpt --checkpoint-every 1200 --predictions out.parquet";
    let mut run = folder.start(&format!("run - {flags}"));
    run.send(csv(0..1400));
    while !folder.path("m.ckpt").exists() {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    run.child.kill().unwrap();
    run.finish();
    folder.out(&format!("run in.csv {flags}"));
    folder.out("run in.csv --model gnb --predictions whole.parquet");
    assert!(folder.bytes("out.parquet") == folder.bytes("whole.parquet"));
}

#[test]
fn what_cannot_be_read_or_written_is_named() {
    let folder = Folder::with(&csv(0..300));
    let whole = parquet(0..300);
    folder.write("cut.parquet", &whole[..whole.len() - 100]);
    let (code, _, refusal) = folder.run("run cut.parquet");
    assert_eq!(code, 1);
    assert!(refusal.contains("cut.parquet: this Parquet file is cut short"), "{refusal}");
    let packed = zstd::encode_all(csv(0..300).as_bytes(), 0).unwrap();
    folder.write("cut.zst", &packed[..packed.len() - 10]);
    assert!(folder.refusal("run cut.zst", 1).contains("cannot be read"));
    std::fs::create_dir_all(folder.path("table/day=1")).unwrap();
    assert!(folder.refusal("run table", 1).contains("one partition at a time"));
    let refusal = folder.refusal("run in.csv --predictions - --predictions-format parquet", 1);
    assert!(refusal.contains("Parquet needs a regular file"), "{refusal}");
}
