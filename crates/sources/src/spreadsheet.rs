//! Keeping a spreadsheet from running users' text.

use std::borrow::Cow;

/// With one of these a formula calls a function or a program, joins text, or reaches another file.
const CALLS: [char; 7] = ['(', '|', '!', '=', '&', '"', '['];
const OPERATORS: [char; 9] = ['+', '-', '*', '/', '^', '%', '<', '>', ':'];

/// Text that a spreadsheet shows as it is. What it would compute or call, such as `=A1`, `+1+1` or
/// `@SUM(A1)`, gets a leading apostrophe. Anything else stays as it is, such as `-1`, `+ve` or `@bob`.
pub fn spreadsheet_safe(text: &str) -> Cow<'_, str> {
    if is_formula(text) { format!("'{text}").into() } else { text.into() }
}

fn is_formula(text: &str) -> bool {
    let start = text.trim_start();
    let Some(rest) = start.strip_prefix(['+', '-', '@']) else { return start.starts_with('=') };
    let mut operands = rest.split(OPERATORS).map(str::trim).filter(|operand| !operand.is_empty());
    let is_sum = operands.clone().next().is_some()
        && operands.all(|operand| is_number(operand) || is_cell_reference(operand));
    rest.contains(CALLS) || (is_sum && !is_number(start))
}

fn is_number(text: &str) -> bool {
    text.parse::<f64>().is_ok_and(f64::is_finite)
}

/// As in `B7` or `$AB$12`.
fn is_cell_reference(text: &str) -> bool {
    let column = text.trim_end_matches(|c: char| c.is_ascii_digit());
    let letters = column.trim_matches('$');
    column.len() < text.len()
        && (1..=3).contains(&letters.len())
        && letters.bytes().all(|byte| byte.is_ascii_uppercase())
}

#[test]
fn only_what_would_be_computed_or_called_is_escaped() {
    let formulas =
        ["=1+1", " =A1", "\t=x", "+1+1", "-2*B7", "-A1", "@SUM(A1)", "-cmd|' /C calc'!A0", "+x&y"];
    for text in formulas {
        assert_eq!(spreadsheet_safe(text), format!("'{text}"));
    }
    let texts = ["-Nx3kQ", "-Nx3-k_Q", "+44 20 7946", "@bob", "@bob1", "+ve", "-", "-1e-3", "a=b"];
    for text in texts {
        assert_eq!(spreadsheet_safe(text), text);
    }
}
