//! Cutting a spec into names, keys and values.

use std::fmt;

use super::SpecError;

/// Far above real use, and low enough that no spec can exhaust the stack.
const MAX_NESTING: usize = 8;
const MAX_PARTS: usize = 16;

/// `name[:key=value,...]`, in lower case, with a value's outer brackets removed.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Part {
    pub(crate) name: String,
    pub(crate) keys: Vec<(String, String)>,
}

/// The parts that `+` joins.
pub(crate) fn parse(text: &str) -> Result<Vec<Part>, SpecError> {
    let text = text.to_lowercase();
    if text.contains('|') {
        return Err(SpecError(
            "values joined by `|` are a sweep, which only `compare` takes".into(),
        ));
    }
    let parts = split(&text, joins_parts)?;
    if parts.len() > MAX_PARTS {
        return Err(SpecError(format!("a spec may join at most {MAX_PARTS} parts")));
    }
    parts.into_iter().map(part).collect()
}

/// Whether the text starts with a `+` that is no sign, as the one in `1e+3` is.
pub(super) fn joins_parts(text: &str) -> bool {
    text.strip_prefix('+').is_some_and(|next| !next.starts_with(|c: char| c.is_ascii_digit()))
}

fn part(text: &str) -> Result<Part, SpecError> {
    let (name, pairs) = text.split_once(':').unwrap_or((text, ""));
    let mut part = Part { name: name.trim().replace('_', "-"), keys: Vec::new() };
    for pair in
        split(pairs, |rest| rest.starts_with(','))?.into_iter().filter(|pair| !pair.is_empty())
    {
        let (key, value) = pair.split_once('=').ok_or_else(|| {
            SpecError(format!(
                "expected key=value after `{}:`, found `{pair}`; a list or a spec goes in brackets",
                part.name
            ))
        })?;
        let (key, value) = (key.trim().replace('-', "_"), value.trim());
        if part.keys.iter().any(|(earlier, _)| *earlier == key) {
            return Err(SpecError(format!("`{}` is given `{key}` twice", part.name)));
        }
        let inner = value.strip_prefix('(').and_then(|value| value.strip_suffix(')'));
        part.keys.push((key, inner.unwrap_or(value).to_owned()));
    }
    Ok(part)
}

/// Cuts `text` at each one-byte mark outside brackets for which `is_cut` holds on the text from there.
fn split(text: &str, is_cut: impl Fn(&str) -> bool) -> Result<Vec<&str>, SpecError> {
    let unbalanced = || SpecError(format!("the brackets in `{text}` do not match"));
    let mut pieces = Vec::new();
    let mut start = 0;
    let mut depth = 0_usize;
    for (position, mark) in text.char_indices() {
        match mark {
            '(' if depth == MAX_NESTING => {
                return Err(SpecError(format!("brackets may nest at most {MAX_NESTING} deep")));
            }
            '(' => depth += 1,
            ')' => depth = depth.checked_sub(1).ok_or_else(unbalanced)?,
            _ if depth == 0 && is_cut(&text[position..]) => {
                pieces.push(text[start..position].trim());
                start = position + 1;
            }
            _ => {}
        }
    }
    pieces.push(text[start..].trim());
    if depth == 0 { Ok(pieces) } else { Err(unbalanced()) }
}

/// A value as it must be written after `=`.
pub(super) fn bracketed(value: &str) -> String {
    if value.is_empty() || value.contains([':', ',', '+']) {
        format!("({value})")
    } else {
        value.to_owned()
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.name)?;
        for (index, (key, value)) in self.keys.iter().enumerate() {
            write!(f, "{}{key}={}", if index == 0 { ':' } else { ',' }, bracketed(value))?;
        }
        Ok(())
    }
}
