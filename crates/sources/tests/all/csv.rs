//! CSV as people save it, and what is said when it is wrong.

use std::io::{Read, Write};

use flate2::{Compression, write::GzEncoder};
use sources::{Decimal, MAX_COLUMNS, ReadOptions, Reader};
use stream::{MAX_CATEGORIES, Source};

use crate::common::{read, read_with, strict_refusal, survives_corruption};

const CLEAN: &str =
    "wind,sky,rain\n1.5,grey,yes\n-2.25,clear,no\n,grey,no\n4.5,,yes\n5.75,clear,\n";
const ROWS: [&str; 6] = [
    "wind|sky|rain",
    "1.5|<grey>|yes",
    "-2.25|<clear>|no",
    "?|<grey>|no",
    "4.5|?|yes",
    "5.75|<clear>|?",
];

fn numbered(header: &str, rows: usize, row: impl Fn(usize) -> String) -> String {
    (0..rows).fold(format!("{header}\n"), |text, index| text + &row(index) + "\n")
}

#[test]
fn every_usual_spelling_gives_the_clean_rows() {
    for text in [
        CLEAN.to_owned(),
        CLEAN.trim_end().to_owned(),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "|"),
        CLEAN.replace(',', " , "),
        CLEAN.replace(',', ";").replace('.', ","),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace('\n', "\n\n,,\n"),
        CLEAN.replace("grey", "\"grey\"").replace("1.5", "\"1.5\""),
        CLEAN.replace("\n,", "\nNA,").replace(",,", ",?,"),
        format!("\u{feff}{CLEAN}"),
        format!("Weather log\n\n{CLEAN}"),
        format!("Weather log,,\nExported by the station, in May\n{CLEAN}"),
    ] {
        assert_eq!(read(&text).unwrap(), ROWS, "{text:?}");
    }
}

#[test]
fn gzip_members_and_other_encodings_are_read() {
    let gzip = |text: &str| {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(text.as_bytes()).unwrap();
        encoder.finish().unwrap()
    };
    let members = [gzip(&CLEAN[..20]), gzip(&CLEAN[20..])].concat();
    assert_eq!(read_with(&members, |_| {}).unwrap(), ROWS);
    assert!(
        read_with(&members[..members.len() - 12], |_| {}).unwrap_err().contains("cannot be read")
    );

    let utf16: Vec<u8> =
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read_with(&utf16, |_| {}).unwrap(), ROWS);
    assert!(read_with(&utf16[2..], |_| {}).unwrap_err().contains("`encoding` = utf-16le"));
    let latin1 = b"x,y\n1,caf\xe9\n";
    assert!(read_with(latin1, |_| {}).unwrap_err().contains("`encoding`"));
    assert_eq!(read_with(latin1, |o| o.encoding = Some("latin1".into())).unwrap()[1], "1|café");
}

#[test]
fn a_first_row_of_data_is_not_lost_as_a_header() {
    assert_eq!(read(&CLEAN[14..]).unwrap()[..2], ["column1|column2|column3", ROWS[1]]);
    assert_eq!(read("a,x\nb,y\na,y\nb,x\n").unwrap().len(), 5);
    assert_eq!(read(",0,1,2\n0,0.5,0.6,1\n1,0.1,0.2,0\n").unwrap()[..2], ["0|1|2", "0.5|0.6|1"]);
    let years = numbered("2019,2020,kind", 40, |row| format!("{row},3,k{}", row % 2));
    assert_eq!(read(&years).unwrap()[0], "2019|2020|kind");
    assert_eq!(read_with(b"7,8\n1,0\n", |o| o.header = Some(true)).unwrap(), ["7|8", "1|0"]);
}

#[test]
fn columns_are_chosen_by_name_in_any_case_or_by_number() {
    let chosen = read_with(CLEAN.as_bytes(), |options| {
        options.target = Some("SKY".into());
        options.nominal = vec!["1".into()];
        options.ignore = vec!["rain".into()];
    });
    assert_eq!(chosen.unwrap()[..2], ["wind|sky", "<1.5>|grey"]);
    let unknown = read_with(CLEAN.as_bytes(), |options| options.target = Some("snow".into()));
    assert_eq!(
        unknown.unwrap_err(),
        "in: there is no column `snow`; the columns are `wind`, `sky`, `rain`; check the option `target`"
    );
}

#[test]
fn a_fault_is_named_with_its_line_and_column() {
    for (row, message) in [
        ("7,grey", "in, line 8: expected 3 columns, found 2"),
        ("7,grey,no,8", "in, line 8: expected 3 columns, found 4"),
        ("calm,grey,no", "in, line 8, column 1 (`wind`): `calm` is not a number"),
        ("inf,grey,no", "in, line 8, column 1 (`wind`): `inf` is out of the range"),
        ("5e19,grey,no", "in, line 8, column 1 (`wind`): `5e19` is out of the range"),
        ("7,\"grey,no\n8,grey,no", "in, line 8: a quote opens here and is never closed"),
    ] {
        for ending in ["\n", "\r\n"] {
            let error = strict_refusal(&format!("{CLEAN}\n{row}\n").replace('\n', ending));
            assert!(error.starts_with(message), "{error}");
        }
    }
    assert_eq!(
        read("a,b,c\n1,2\n3,4,x\n5,6,y\n").unwrap_err(),
        "in, line 2: expected 3 columns, found 2"
    );
    assert_eq!(read("a,b\n1,2,x\n3,4,y\n").unwrap_err(), "in, line 2: expected 2 columns, found 3");
    assert_eq!(read("\n \n").unwrap_err(), "in: the input is empty");
    assert_eq!(read("a,b\n").unwrap_err(), "in: there are no rows after the header");
}

#[test]
fn a_mark_that_could_group_thousands_is_not_guessed_at() {
    assert!(read("x;y\n950;a\n1.234;b\n").unwrap_err().contains("`decimal` = point"));
    assert_eq!(read("x;y\n9.500;a\n1.234;b\n").unwrap()[1], "9.5|a");
    let text = b"x;y\n1,234;a\n12,500;b\n";
    assert!(read_with(text, |_| {}).unwrap_err().contains("`decimal` = comma"));
    assert_eq!(read_with(text, |o| o.decimal = Some(Decimal::Comma)).unwrap()[1], "1.234|a");
}

#[test]
fn a_reader_gives_the_parts_of_a_date_and_leaves_out_what_never_repeats() {
    let text = numbered("day,id,x,y", 60, |row| {
        format!("2024-01-0{},u{row},{row},{}", 1 + row / 30, row % 2)
    });
    assert_eq!(read(&text).unwrap()[..2], ["day (weekday)|day (day)|day (month)|x|y", "0|1|1|0|0"]);
    let kept = read_with(text.as_bytes(), |o| o.nominal = vec!["id".into()]).unwrap();
    assert!(kept[0].ends_with("|id|x|y"), "{}", kept[0]);
}

#[test]
fn labels_are_classes_and_not_quantities() {
    assert_eq!(read("x,y\n1,1\n2,1.0\n3,0\n").unwrap()[1..], ["1|1", "2|1", "3|0"]);
    let prices = numbered("x,price", 100, |row| format!("1,{row}.5"));
    assert!(read(&prices).unwrap_err().contains("it looks continuous"));
    let endless = numbered("x,y", 4000, |row| format!("1,c{}", row / 3));
    assert!(
        read(&endless)
            .unwrap_err()
            .starts_with("in, line 3002, column 2 (`y`): the label has more than")
    );
}

#[test]
fn categories_past_the_cap_share_a_code() {
    let rows =
        read(&numbered("k,y", 2 * MAX_CATEGORIES + 1, |row| format!("k{},a", row / 2))).unwrap();
    assert_eq!(rows[2 * MAX_CATEGORIES..], ["<k9999>|a", "<k7105>|a"]);
}

#[test]
fn an_endless_line_and_too_many_columns_are_refused() {
    let endless = CLEAN.as_bytes().chain(std::io::repeat(b'7'));
    let mut reader = Reader::new(endless, "in", &ReadOptions::default()).unwrap();
    let error = reader.read_into(&mut stream::Batch::new(2), 10).unwrap_err().to_string();
    assert!(error.starts_with("in, line 7: the line is longer than"), "{error}");
    assert!(read(&"1,".repeat(2 * MAX_COLUMNS)).unwrap_err().contains("more columns than"));
}

#[test]
fn corruption_never_panics() {
    survives_corruption(CLEAN);
}

fn warnings(text: &str) -> String {
    let mut reader = Reader::new(text.as_bytes(), "in", &ReadOptions::default()).unwrap();
    while reader.next_row().unwrap().is_some() {}
    Vec::from_iter(reader.warnings().iter().map(ToString::to_string)).join("\n")
}

#[test]
fn stray_quotes_do_not_swallow_rows() {
    let error = read("x,s,y\n1,\"big,a\n2,small,b\n4,\"big,b\n5,small,a\n").unwrap_err();
    assert_eq!(error, "in, line 2: a quote opens here and is never closed");
    let two_lines = "x,s,y\n1,\"very\n\"\"big\"\"\",a\n2,small,b\n";
    assert_eq!(read(two_lines).unwrap()[1], "1|<very\n\"big\">|a");
    assert!(warnings(two_lines).contains("lines 2 to 3 are read as one row"));
}

#[test]
fn rows_with_gaps_are_no_title_and_a_doubtful_header_is_reported() {
    for (text, line) in
        [(",x,y\n0,,a\n1,,b\n2,bar,a\n3,1,a\n4,2,b\n", 4), ("x,y,\n1,a,\nerr,b,\n2,a,\n3,b,\n", 3)]
    {
        assert!(warnings(text).contains(&format!("in, line {line}, column")), "{text}");
    }
    assert_eq!(
        read_with(b"red,,\nblue,1,a\nred,2,b\n", |o| o.header = Some(false)).unwrap().len(),
        4
    );
    assert!(warnings("oops,0.2,a\n0.1,0.3,b\n0.5,0.1,a\n").contains("`no-header`"));
    let wide = numbered("x,y", 30, |row| format!("0.1,0.{row}1,a"));
    assert_eq!(read(&wide).unwrap_err(), "in, line 2: expected 2 columns, found 3");
}

#[test]
fn semicolons_beat_decimal_commas_and_runs_of_spaces_are_one_separator() {
    assert_eq!(read("0,13;0\n0,85;1\n0,76;0\n").unwrap()[1], "0.13|0");
    assert_eq!(
        read("   x    y  k\n 1.5  2.0  a\n10.5 12.0  b\n").unwrap(),
        ["x|y|k", "1.5|2|a", "10.5|12|b"]
    );
}

#[test]
fn joined_files_may_repeat_their_header() {
    assert_eq!(read(&CLEAN.repeat(400)).unwrap().len(), 1 + 5 * 400);
    assert!(warnings(&CLEAN.repeat(2)).contains("line 7: this repeats the header"));
    assert_eq!(read(&format!("\u{feff}{CLEAN}").repeat(2)), read(&CLEAN.repeat(2)));
}

#[test]
fn a_label_that_looks_like_a_gap_is_not_taken_for_one_silently() {
    let regions = "x,y\n1,NA\n2,EU\n3,NA\n";
    assert!(warnings(regions).contains("the label `NA` is read as missing"));
    assert_eq!(read_with(regions.as_bytes(), |o| o.nominal = vec!["y".into()]).unwrap()[1], "1|NA");
}

#[test]
fn a_row_of_units_and_a_last_row_of_totals_are_passed_over_with_a_warning() {
    let rows = numbered("", 30, |row| format!("site {},{row}.5,{}", row % 3, row % 2));
    let clean = format!("site,wind,rain{rows}");
    for (text, line) in
        [(format!("site,wind,rain\n,m/s,{rows}"), 2), (format!("{clean}Total,450,15\n"), 32)]
    {
        assert_eq!(read(&text), read(&clean));
        assert!(warnings(&text).contains(&format!("line {line}")), "{}", warnings(&text));
    }
}
