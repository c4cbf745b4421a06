//! Files as people save them, and files with bad rows.

use crate::common::Folder;

fn clean() -> String {
    let row = |number: usize| {
        let wind = if number % 11 == 3 { String::new() } else { format!("{}.5", number * 7 % 10) };
        format!(
            "{wind},{},{}\n",
            ["grey", "clear"][number % 3 % 2],
            ["no", "yes"][usize::from(number * 7 % 10 > 4)]
        )
    };
    format!("wind,sky,rain\n{}", String::from_iter((0..120).map(row)))
}

fn predictions(bytes: impl AsRef<[u8]>, flags: &str) -> String {
    let folder = Folder::with("");
    folder.write("in.csv", bytes);
    folder.out(&format!("run in.csv --predictions -{flags}"))
}

#[test]
fn every_way_of_saving_gives_the_clean_files_predictions() {
    let clean = clean();
    let (expected, rows) = (predictions(&clean, ""), clean.split_once('\n').unwrap().1);
    let each_cell = |change: fn(&str) -> String| {
        String::from_iter(
            clean.lines().map(|line| Vec::from_iter(line.split(',').map(change)).join(",") + "\n"),
        )
    };
    let object = |line: &str| {
        let [wind, sky, rain] = Vec::from_iter(line.split(','))[..] else { unreachable!() };
        format!(
            "{}\n",
            serde_json::json!({ "air": { "wind": wind.parse::<f64>().ok(), "sky": [sky] }, "rain": rain })
        )
    };
    for text in [
        clean.replace(',', ";"),
        clean.replace(',', "\t"),
        clean.replace(',', ";").replace('.', ","),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        each_cell(|cell| format!("\"{cell}\"")),
        each_cell(|cell| format!(" {cell} ")),
        clean.replace("yes\n", "yes\n\n,,\n"),
        format!("Weather at the pier\n\n{clean}"),
        rows.to_owned(),
        clean.replace("\n,", "\nNA,"),
        clean.replace("\n,", "\n?,"),
        format!("wind,sky,rain\n[m/s],-,-\n{rows}"),
        format!("{clean}Total,,\n"),
        format!("[{}]", Vec::from_iter(rows.lines().map(object)).join(",")),
        rows.lines().map(object).collect(),
    ] {
        assert!(predictions(&text, "") == expected, "{text}");
    }
    let utf16 =
        Vec::from_iter(format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_be_bytes));
    assert!(predictions(utf16, " --target RAIN") == expected);
}

#[test]
fn skipped_rows_are_counted_and_leave_no_trace() {
    let clean = clean();
    let bad: [&[u8]; 7] = [
        b"1,2",
        b"calm,foggy,hail",
        b"1e300,grey,no",
        b"1,\"grey,no",
        b"1,hazy,\xff",
        b"1,grey,no,more",
        b"\0\0\0",
    ];
    let mut dirty = Vec::new();
    for (number, line) in clean.lines().enumerate() {
        dirty.extend([line.as_bytes(), b"\n"].concat());
        dirty.extend(
            bad.get(number / 9)
                .filter(|_| number % 9 == 0)
                .iter()
                .flat_map(|row| [row, &b"\n"[..]].concat()),
        );
    }
    let folder = Folder::with("");
    folder.write("in.csv", dirty);
    let (code, out, errors) =
        folder.run("run in.csv --strict --on-error skip --batch 4 --predictions -");
    assert!(
        code == 0
            && errors.contains("skipped in.csv, line 12, column 1 (`wind`)")
            && errors.contains("bad rows skipped      7"),
        "{errors}"
    );
    let answers = |text: &str| {
        Vec::from_iter(
            text.lines()
                .map(|line| line.split_once(',').unwrap().1.to_owned())
                .filter(|answer| answer != ","),
        )
    };
    assert_eq!(
        (out.lines().count(), answers(&out)),
        (128, answers(&predictions(&clean, " --batch 4")))
    );
}

#[test]
fn what_is_ambiguous_or_past_a_limit_is_refused_with_its_cause() {
    for (text, message) in [
        ("x;y\n1,234;a\n5,678;b\n".to_owned(), "--decimal comma"),
        (format!("x,y\n1,a\n{}", "1".repeat(5 << 20)), "line 3: the line is longer than the limit"),
        ("x,".repeat(200_000), "more columns than the limit"),
        (format!("{{\"x\":{}", "[".repeat(1_000_000)), "nested deeper than the limit"),
        ("PK\u{3}\u{4}\u{14}\0".to_owned(), "workbook"),
        ("PAR1\u{15}\0\u{15}".to_owned(), "Parquet file is cut short"),
    ] {
        let errors = Folder::with(&text).refusal("run in.csv", 1);
        assert!(errors.contains(message), "{errors}");
    }
}
