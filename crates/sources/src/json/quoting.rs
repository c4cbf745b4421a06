//! Putting quotes round the values that a JSON parser would refuse or round.

/// Whole numbers of this many digits may not fit in 64 bits.
const LONG_NUMBER: usize = 19;

/// Follows whether a byte of JSON is within a string.
#[derive(Clone, Copy, Default)]
pub(super) struct Strings {
    is_inside: bool,
    after_backslash: bool,
}

impl Strings {
    /// Takes the next byte, and says whether it is part of a string, as its quotes are.
    #[inline]
    pub(super) fn contains(&mut self, byte: u8) -> bool {
        let was_inside = self.is_inside;
        self.is_inside ^= byte == b'"' && !self.after_backslash;
        self.after_backslash = was_inside && byte == b'\\' && !self.after_backslash;
        was_inside || self.is_inside
    }
}

/// Writes the line with `NaN` and `Infinity`, as Python has them, and long whole numbers, as strings.
pub(super) fn quote_unusual_values(line: &[u8], out: &mut Vec<u8>) {
    out.clear();
    let mut strings = Strings::default();
    let mut word_start = 0;
    for &byte in line.iter().chain(b" ") {
        let is_in_word =
            !strings.contains(byte) && (byte.is_ascii_alphanumeric() || b"+-.".contains(&byte));
        if !is_in_word && is_unusual(&out[word_start..]) {
            out.insert(word_start, b'"');
            out.push(b'"');
        }
        out.push(byte);
        if !is_in_word {
            word_start = out.len();
        }
    }
}

fn is_unusual(word: &[u8]) -> bool {
    let unsigned = word.strip_prefix(b"-").unwrap_or(word);
    let is_long = unsigned.len() >= LONG_NUMBER && unsigned.iter().all(u8::is_ascii_digit);
    let overflows =
        || str::from_utf8(word).is_ok_and(|text| text.parse().is_ok_and(|n: f64| !n.is_finite()));
    is_long || overflows()
}
