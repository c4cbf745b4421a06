//! Specs with lists of values, such as `grf:fields=3|5+pa`.

use super::SpecError;

const MOST_SPECS: usize = 1000;
const LONGEST_BYTES: usize = 10_000;

/// Every combination of the alternatives once, with the first list changing slowest.
pub(crate) fn expand(text: &str) -> Result<Vec<String>, SpecError> {
    let mut open = vec![text.to_owned()];
    let mut done = Vec::new();
    let mut specs = 0;
    while let Some(text) = open.pop() {
        if text.len() > LONGEST_BYTES || specs + open.len() >= MOST_SPECS {
            return Err(SpecError(format!(
                "a sweep may have at most {MOST_SPECS} specs and {LONGEST_BYTES} bytes"
            )));
        }
        let Some(bar) = text.find('|') else {
            done.extend((!done.contains(&text)).then_some(text));
            specs += 1;
            continue;
        };
        let start = own_level(&text, (0..bar).rev(), b')')
            .find(|&at| ends_list(&text, at) || text[at..].starts_with('='));
        let start = start.map_or(0, |at| at + 1);
        let mut cuts = vec![start];
        let end = own_level(&text, bar..text.len(), b'(')
            .inspect(|&at| cuts.extend(text[at..].starts_with('|').then_some(at + 1)))
            .find(|&at| ends_list(&text, at))
            .unwrap_or(text.len());
        cuts.push(end + 1);
        let choices = cuts.windows(2).map(|cut| &text[cut[0]..cut[1] - 1]);
        open.extend(choices.rev().map(|choice| [&text[..start], choice, &text[end..]].concat()));
    }
    Ok(done)
}

/// Those of some positions that hold ASCII outside any brackets that `opening` begins on the way.
fn own_level(
    text: &str,
    positions: impl Iterator<Item = usize>,
    opening: u8,
) -> impl Iterator<Item = usize> {
    let mut depth = 0_usize;
    positions.filter(move |&at| {
        let byte = text.as_bytes()[at];
        let before = depth;
        if b"()".contains(&byte) {
            depth = if byte == opening { depth + 1 } else { depth.saturating_sub(1) };
        }
        before == 0 && depth == 0 && byte.is_ascii()
    })
}

fn ends_list(text: &str, at: usize) -> bool {
    text[at..].starts_with([',', '(', ')']) || super::syntax::joins_parts(&text[at..])
}
