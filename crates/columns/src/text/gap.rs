//! The marks that programs write for a missing value.

/// From databases, spreadsheets, R, pandas and Spark. They mean nothing else.
const SURE_MARKS: [&str; 14] = [
    "?", "n/a", "#n/a", "#na", "#null!", "nan", "-nan", "null", "(null)", "<null>", "[null]",
    "\\n", "<na>", "<nil>",
];
/// These may as well be categories: North America, no side effect, a sign, or Nat.
const DOUBTFUL_MARKS: [&str; 15] = [
    "na",
    "n.a.",
    "n.a",
    "nat",
    "none",
    "nil",
    ".",
    "..",
    "-",
    "--",
    "–",
    "—",
    "missing",
    "undefined",
    "(blank)",
];

fn is_among(text: &str, marks: &[&str]) -> bool {
    // No mark ends in a digit, as most short cells do.
    let may_be_mark = text.len() <= 9 && !text.ends_with(|last: char| last.is_ascii_digit());
    may_be_mark && marks.iter().any(|mark| text.eq_ignore_ascii_case(mark))
}

/// Whether a text is a gap in any column.
pub(crate) fn is_sure_gap(text: &str) -> bool {
    text.is_empty() || is_among(text, &SURE_MARKS)
}

/// Whether it is a gap among numbers or times. Stata and SAS have several, from `.a` to `.z`.
pub(crate) fn is_doubtful_gap(text: &str) -> bool {
    is_among(text, &DOUBTFUL_MARKS) || matches!(text.as_bytes(), [b'.', b'a'..=b'z'])
}

/// Whether a cell is one of the usual spellings of a missing value.
pub fn is_gap(cell: &[u8]) -> bool {
    str::from_utf8(cell).is_ok_and(|text| is_sure_gap(text) || is_doubtful_gap(text))
}
