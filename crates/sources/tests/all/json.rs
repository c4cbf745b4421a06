//! JSON Lines.

use crate::common::{read, read_with, strict_refusal, survives_corruption};

const ROWS: &str = "{\"x\": 1, \"at\": {\"on\": true, \"v\": [0.5, null]}, \"y\": \"a\\u00e9\"}\n\n{\"y\": 2, \"x\": \"-3\", \"late\": 7}\n";

#[test]
fn nested_absent_and_reordered_keys_become_columns() {
    assert_eq!(
        read(ROWS).unwrap(),
        ["x|at.on|at.v.0|at.v.1|late|y", "1|<true>|0.5|?|?|aé", "-3|?|?|?|7|2"]
    );
}

#[test]
fn a_live_input_may_lack_its_label_at_first() {
    let found = read_with(b"{\"x\": 1}\n{\"x\": 2, \"z\": 3, \"y\": \"a\"}\n", |options| {
        (options.live, options.target) = (true, Some("y".into()))
    });
    assert_eq!(found.unwrap(), ["x|y", "1|?", "2|a"]);
}

#[test]
fn an_array_of_objects_and_pythons_nan_are_read() {
    let text = "[\n  {\"x\": 1.5,\n   \"y\": \"a]\"},\n  {\"x\": NaN, \"y\": \"NaN b\"}\n]\n";
    assert_eq!(read(text).unwrap(), ["x|y", "1.5|a]", "?|NaN b"]);
}

#[test]
fn the_label_is_the_key_that_is_usually_last() {
    let usual = "{\"x\": 1, \"y\": \"a\"}\n".repeat(20);
    let text = format!("{{\"x\": 2, \"y\": \"b\", \"note\": 7}}\n{usual}");
    assert_eq!(read(&text).unwrap()[..2], ["x|note|y", "2|7|b"]);
}

#[test]
fn a_bad_line_is_named() {
    for (line, message) in [
        ("{\"x\": 1,}", "trailing comma at character 9"),
        ("{\"x\": 1, \"x\": 2}", "`x` comes twice"),
        ("7", "no JSON object"),
        ("{\"x\": \"calm\"}", "column `x`"),
    ] {
        let error = strict_refusal(&format!("{ROWS}{line}"));
        assert!(error.starts_with("in, line 4") && error.contains(message), "{error}");
    }
}

#[test]
fn objects_below_a_comment_are_not_taken_for_a_table() {
    let text = format!("# exported today\n{ROWS}");
    assert!(read(&text).unwrap_err().contains("`skip` = 1"));
    assert_eq!(read_with(text.as_bytes(), |options| options.skip = Some(1)), read(ROWS));
}

#[test]
fn corruption_never_panics() {
    survives_corruption(ROWS);
}
