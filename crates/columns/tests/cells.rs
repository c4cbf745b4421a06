//! What a column's cells become.

use columns::{ColumnOptions, DateOrder, Header, Kind, Layout, Row};

/// A stream of one column, `x`, and its label, `y`.
struct Read {
    layout: Layout,
    rows: Vec<Row>,
    warnings: Vec<String>,
}

fn read_labelled(cells: &[(impl AsRef<str>, &str)], options: &ColumnOptions) -> Read {
    let mut layout = Layout::empty(Some("y"));
    layout.serve(1 << 24, true);
    let mut binding = layout.open(&Header::keyed("in"), options).unwrap();
    let mut rows = Vec::new();
    for (cell, label) in cells {
        let record = [("x", cell.as_ref()), ("y", *label)];
        let mut row = Row::default();
        layout.encode(&mut binding, (&record, &[]), &mut row).unwrap();
        layout.observe(&mut binding, &record, &mut row);
        rows.push(row);
    }
    let warnings = binding.take_warnings().map(|warning| warning.to_string()).collect();
    Read { layout, rows, warnings }
}

fn read_with(cells: &[impl AsRef<str>], options: &ColumnOptions) -> Read {
    read_labelled(&Vec::from_iter(cells.iter().map(|cell| (cell, "a"))), options)
}

fn read(cells: &[impl AsRef<str>]) -> Read {
    read_with(cells, &ColumnOptions::default())
}

impl Read {
    /// Each row's first feature, which is `None` where it is missing.
    fn values(&self) -> Vec<Option<f64>> {
        let first = |row: &Row| row.features().x.first().copied().filter(|value| !value.is_nan());
        self.rows.iter().map(first).collect()
    }

    fn kinds(&self) -> Vec<Kind> {
        Kind::ALL.into_iter().filter(|&kind| self.layout.names_of(kind).count() > 0).collect()
    }
}

#[test]
fn numbers_may_have_thousands_a_currency_or_a_unit() {
    for (cells, numbers) in [
        (["1,738.85", "12,000"], [1738.85, 12_000.0]),
        (["1.738,85", "12.000"], [1738.85, 12_000.0]),
        (["1 738,85", "3\u{a0}000"], [1738.85, 3000.0]),
        (["$829.22", "-$5"], [829.22, -5.0]),
        (["12%", "7.5 %"], [12.0, 7.5]),
        (["5kg", "6.5 kg"], [5.0, 6.5]),
    ] {
        let found = read(&cells);
        assert_eq!(found.values(), numbers.map(Some), "{cells:?}");
        assert!(found.warnings.is_empty(), "{:?}", found.warnings);
    }
}

#[test]
fn a_number_in_another_unit_is_not_taken_at_face_value() {
    let mut cells = vec!["5kg"; 30];
    cells.push("500g");
    let found = read(&cells);
    assert_eq!(found.values()[30], None);
    assert!(found.warnings[0].contains("another unit"), "{:?}", found.warnings);
}

#[test]
fn the_usual_marks_of_a_gap_are_missing_without_a_word() {
    for mark in ["", "?", "NA", "n/a", "NaN", "NULL", "\\N", "None", "<NA>", "#N/A", ".", "-"] {
        let found = read(&["1.5", mark, "2.5"]);
        assert_eq!(found.values(), [Some(1.5), None, Some(2.5)], "{mark}");
        assert!(found.warnings.is_empty(), "{mark}: {:?}", found.warnings);
    }
    let mut options = ColumnOptions::default();
    options.missing = vec!["-999".into()];
    assert_eq!(read_with(&["1.5", "-999", "-999.0"], &options).values(), [Some(1.5), None, None]);
}

#[test]
fn spellings_of_one_category_are_one_value() {
    for cells in [["Red", "red "], ["caf\u{e9}", "cafe\u{301}"], ["New York", "New\u{a0}York"]] {
        assert_eq!(read(&cells).values(), [Some(0.0); 2], "{cells:?}");
    }
    assert_eq!(read(&["True", "False", "0"]).values(), [0.0, 1.0, 1.0].map(Some));
    assert_eq!(read(&["ab", "AB"]).values(), [Some(0.0), Some(1.0)], "short codes keep their case");
    let mut options = ColumnOptions::default();
    options.nominal = vec!["x".into()];
    assert_eq!(read_with(&["7", "8", "7.0"], &options).values(), [0.0, 1.0, 0.0].map(Some));
}

#[test]
fn spellings_of_one_label_are_one_class() {
    let rows = [("1", "Yes"), ("1", "yes "), ("1", "NULL"), ("1", "no")];
    let found = read_labelled(&rows, &ColumnOptions::default());
    let targets = Vec::from_iter(found.rows.iter().map(Row::target));
    assert_eq!(targets, [Some(0.0), Some(0.0), None, Some(1.0)]);
    assert_eq!(found.layout.schema().classes, ["Yes", "no"]);
}

#[test]
fn north_america_is_not_a_gap() {
    let values = read(&["EU", "NA", "", "NA", ""]).values();
    assert_eq!(values[3..], [Some(1.0), Some(2.0)]);
}

#[test]
fn a_time_gives_its_calendar_parts_however_it_is_spelled() {
    let mut options = ColumnOptions::default();
    options.dates = Some(DateOrder::Dmy);
    for time in [
        "2024-03-05 14:30",
        "2024-03-05T14:30:00Z",
        "2024-03-05T14:30:00.000+00:00",
        "2024/03/05 14:30:00",
        "05.03.2024 14:30",
        "5/3/2024 2:30 PM",
        "5 Mar 2024 14:30",
        "March 5, 2024 2:30 pm",
        "Tue, 05 Mar 2024 14:30:00 GMT",
    ] {
        let found = read_with(&[time], &options);
        // The hour, weekday, day and month of a Tuesday.
        assert_eq!(found.rows[0].features().x[..4], [14.5, 1.0, 5.0, 3.0], "{time}");
    }
    options.time = Some("x".into());
    for unix in ["1709649000", "1709649000000"] {
        assert_eq!(read_with(&[unix], &options).rows[0].features().x[..4], [14.5, 1.0, 5.0, 3.0]);
    }
}

#[test]
fn each_kind_is_told_from_the_values() {
    let kinds = |cell: fn(usize) -> String| read(&Vec::from_iter((0..1500).map(cell))).kinds();
    assert_eq!(kinds(|row| format!("{row}.5")), [Kind::Numeric]);
    assert_eq!(kinds(|row| format!("{}", row % 20)), [Kind::Numeric]);
    assert_eq!(kinds(|row| format!("{}", row % 300 * 17)), [Kind::Numeric, Kind::Id]);
    assert_eq!(kinds(|row| format!("shade {}", row % 5)), [Kind::Nominal]);
    assert_eq!(kinds(|row| format!("2024-01-{:02}", row % 28 + 1)), [Kind::Time]);
    assert_eq!(kinds(|row| format!("the parcel number {row} is late")), [Kind::Text]);
    assert_eq!(kinds(|row| format!("u{}", if row % 50 == 0 { 0 } else { row })), [Kind::Id]);
    assert_eq!(kinds(|row| format!("u{}", row % 100)), [Kind::Nominal, Kind::Id]);
    assert_eq!(kinds(|row| format!("u{}", row / 2)), [Kind::Id]);
    assert_eq!(kinds(|row| format!("order-{row}")), [Kind::Unused]);
}

#[test]
fn a_word_is_the_same_token_in_any_case_and_company() {
    let mut options = ColumnOptions::default();
    options.text = vec!["x".into()];
    let found = read_with(&["Broken valve!", "the VALVE", "pump"], &options);
    let hashes = |row: usize| {
        Vec::from_iter(found.rows[row].features().tokens.iter().map(|token| token.hash))
    };
    let shared = |row| hashes(row).into_iter().filter(|hash| hashes(0).contains(hash)).count();
    assert_eq!([shared(1), shared(2)], [1, 0]);
}

#[test]
fn encoding_leaves_the_layout_as_it_was_even_if_it_fails() {
    let layout = read(&["1.5"; 100]).layout;
    let before = format!("{layout:?}");
    let mut options = ColumnOptions::default();
    options.strict = true;
    let mut binding = layout.bind(&Header::keyed("in"), &options).unwrap();
    let record = [("y", "new class"), ("new key", "7"), ("x", "calm")];
    let error = layout.encode(&mut binding, (&record, &[]), &mut Row::default()).unwrap_err();
    assert!(error.to_string().contains("column `x`: `calm` is not a number"), "{error}");
    assert_eq!(format!("{layout:?}"), before);
}

#[test]
fn ids_are_still_counted_once_their_column_has_settled() {
    // Whole numbers, categories that are ids too, and bare ids.
    for (prefix, ids) in [("", 150), ("shop-", 150), ("shop-", 400)] {
        let cells = Vec::from_iter((0..4000).map(|row| format!("{prefix}{}", 7 * (row % ids))));
        let found = read(&cells);
        assert!(found.kinds().contains(&Kind::Id), "{prefix}{ids}");
        let tokens = found.rows[3999].features().tokens;
        let share = tokens.iter().find(|token| token.role == stream::Role::Measure(0)).unwrap();
        let times_seen = (3999 / ids + 1) as f32;
        assert_eq!(share.value, (times_seen / 4099.0).sqrt(), "{prefix}{ids}");
    }
}
