//! ARFF as Weka and MOA write it, and what is said when it is wrong.

use crate::common::{read, strict_refusal, survives_corruption};

const HEADER: &str = r#"% A comment, with a comma.
@RELATION 'generators.Wind -x 2'

@attribute 'wind speed' numeric
@ATTRIBUTE	mood{'a,b', 'it\'s', " spaced "}
@attribute day date "yyyy-MM-dd HH:mm"
@attribute bag relational
  @attribute inner real
@end bag
@attribute note string
@attribute class {no,yes} % the label
@data
"#;

const ROWS: &str = r#"1.5,'it\'s',"2024-01-01 10:00","1\n2",plain,yes

% between rows
? , " spaced " ,?,?,'50%',no,
{0 2.5, 1 'a,b'}
{4 plain,5 yes},{3}
{}
7	'a,b'	?	?	plain	?
8,'a,b',?,?,plain,no,{0.5}"#;

#[test]
fn dense_and_sparse_rows_with_quotes_gaps_weights_and_trailing_commas() {
    let expected = [
        "wind speed|mood|day (hour)|day (weekday)|day (day)|day (month)|note|class",
        "1.5|<it's>|10|0|1|1|<plain>|yes",
        "?|< spaced >|?|?|?|?|<50%>|no",
        "2.5|<a,b>|?|?|?|?|?|no",
        "0|<a,b>|?|?|?|?|<plain>|yes",
        "0|<a,b>|?|?|?|?|<>|no",
        "7|<a,b>|?|?|?|?|<plain>|?",
        "8|<a,b>|?|?|?|?|<plain>|no",
    ];
    assert_eq!(read(&format!("{HEADER}{ROWS}")).unwrap(), expected);
    assert_eq!(read(&format!("{HEADER}{ROWS}").replace('\n', "\r\n")).unwrap(), expected);
}

#[test]
fn a_declaration_may_take_several_lines_and_only_a_quoted_mark_is_a_value() {
    let text =
        "@relation r\n@attribute k\n  {'?',\n   b}\n@attribute y {p, q}\n@data\n'?',p\n?,q\n";
    assert_eq!(read(text).unwrap(), ["k|y", "<?>|p", "?|q"]);
}

#[test]
fn a_malformed_row_is_named_with_its_line() {
    for (row, message) in [
        ("1,'a,b',?,?,x", "in, line 13: expected 6 columns, found 5"),
        ("1,glum,?,?,x,no", "in, line 13, column 2 (`mood`): `glum` is not among the values"),
        ("gale,'a,b',?,?,x,no", "in, line 13, column 1 (`wind speed`): `gale` is not a number"),
        ("1,'a,b,?,?,x,no", "in, line 13: a quote opens here"),
        ("{6 1}", "in, line 13: `6` is no attribute index from 0 to 5"),
        ("{0 1, 0 2}", "in, line 13: index 0 must have exactly one value"),
        ("{0}", "in, line 13: index 0 must have exactly one value"),
        ("{0 1", "in, line 13: the sparse row has no closing"),
        ("1}", "in, line 13: a brace is out of place"),
    ] {
        let error = strict_refusal(&format!("{HEADER}{row}\n"));
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn a_malformed_header_is_named_with_its_line() {
    for (text, message) in [
        (
            "@relation r\n@attribute wind speed real\n@data\n",
            "in, line 2: `speed` is no attribute type",
        ),
        (
            "@relation r\n@attribute a {x, y\n@data\n",
            "in, line 2: the list of values has no closing",
        ),
        ("@relation r\n@attribute a real\n", "in: the ARFF header never reaches `@data`"),
        (HEADER, "in: there are no rows after the header"),
    ] {
        let error = read(text).unwrap_err();
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn corruption_never_panics() {
    survives_corruption(&format!("{HEADER}{ROWS}"));
}
