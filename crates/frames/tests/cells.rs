//! What each of Arrow's types is read as.

use std::sync::Arc;

use frames::arrow_array::builder::{Int32Builder, MapBuilder, StringBuilder};
use frames::arrow_array::types::{Int8Type, Int32Type};
use frames::arrow_array::*;
use frames::arrow_schema::{DataType, Field};
use frames::columns::{Cell, Declared};
use frames::{Frame, WholeNumbers};

fn frame_of(array: impl Array + 'static) -> Frame {
    let batch = RecordBatch::try_from_iter([("a", Arc::new(array) as ArrayRef)]).unwrap();
    let mut frame = Frame::new(&batch.schema(), WholeNumbers::AsNumbers);
    frame.append(&batch).unwrap();
    frame
}

/// Each row as `name=value`, with a text in quotes.
fn rows(array: impl Array + 'static) -> Vec<String> {
    let frame = frame_of(array);
    let spell = |(name, cell): (&str, Cell<'_>)| match cell {
        Cell::Text(text) => format!("{name}='{}'", str::from_utf8(text).unwrap()),
        Cell::Number(number) => format!("{name}={number}"),
        _ => format!("{name}="),
    };
    let row = |row| {
        let cells = frame.columns().iter().flat_map(|column| column.named(row));
        Vec::from_iter(cells.map(spell)).join(" ")
    };
    (0..frame.rows()).map(row).collect()
}

#[test]
fn numbers_keep_their_digits() {
    let wholes = Int64Array::from(vec![Some(-7), None, Some((1 << 53) + 1)]);
    assert_eq!(rows(wholes), ["a=-7", "a=", "a='9007199254740993'"]);
    let cents = Decimal128Array::from(vec![-1999, 7, 100 << 60]);
    let cents = cents.with_precision_and_scale(38, 2).unwrap();
    assert_eq!(rows(cents), ["a=-19.99", "a=0.07", "a='1152921504606846976'"]);
    assert_eq!(rows(DurationMillisecondArray::from(vec![1500])), ["a=1.5"]);
    assert_eq!(rows(BinaryArray::from_vec(vec![b"hi", b"\xff\x01"])), ["a='hi'", "a='0xff01'"]);
}

#[test]
fn a_time_is_that_on_the_clocks_of_its_zone() {
    // The second is after Berlin's clocks went forward.
    let moments = || TimestampMillisecondArray::from(vec![1_711_846_799_500, 1_711_846_800_000]);
    let in_berlin = ["a='2024-03-31T01:59:59.500+01:00'", "a='2024-03-31T03:00:00+02:00'"];
    assert_eq!(rows(moments().with_timezone("Europe/Berlin")), in_berlin);
    assert_eq!(rows(moments().with_timezone("-03:30"))[1], "a='2024-03-30T21:30:00-03:30'");
    assert_eq!(rows(moments())[1], "a='2024-03-31T01:00:00'");
    let far = TimestampSecondArray::from(vec![-1, 253_402_300_799]);
    assert_eq!(rows(far), ["a='1969-12-31T23:59:59'", "a='9999-12-31T23:59:59'"]);
    assert_eq!(rows(Time32SecondArray::from(vec![3723])), ["a='01:02:03'"]);
}

#[test]
fn a_nested_value_is_named_by_its_path() {
    let lists = [Some(vec![Some(0)]), Some(vec![Some(4), None]), None, Some(vec![Some(5)])];
    let lists = ListArray::from_iter_primitive::<Int32Type, _, _>(lists).slice(1, 3);
    assert_eq!(rows(lists), ["a.0=4 a.1=", "", "a.0=5"]);

    let part: ArrayRef = Arc::new(Int32Array::from(vec![1, 2]));
    let fields = vec![Field::new("lat", DataType::Int32, false)].into();
    let second_is_null = Some(vec![true, false].into());
    assert_eq!(rows(StructArray::new(fields, vec![part], second_is_null)), ["a.lat=1", "a.lat="]);

    let mut maps = MapBuilder::new(None, StringBuilder::new(), Int32Builder::new());
    maps.keys().append_value("red");
    maps.values().append_value(3);
    maps.append(true).unwrap();
    assert_eq!(rows(maps.finish()), ["a.red=3"]);
}

#[test]
fn a_dictionary_of_digits_holds_categories() {
    let declared = |values: [&str; 2]| {
        frame_of(DictionaryArray::<Int8Type>::from_iter(values)).columns()[0].declared()
    };
    assert_eq!(declared(["10115", "80331"]), Declared::Nominal);
    assert_eq!(declared(["north", "south"]), Declared::Nothing);
}
