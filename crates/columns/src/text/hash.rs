//! The hash of words, ids and categories. Stored models depend on every bit of it, so it never changes.

use unicode_normalization::UnicodeNormalization;

/// Words of two letters, which are no codes.
const SHORT_WORDS: [&str; 7] = ["no", "ok", "on", "up", "ja", "si", "da"];

/// FNV-1a, finished by the mixer of SplitMix64.
#[derive(Clone, Copy)]
pub(crate) struct Hasher(u64);

impl Hasher {
    #[inline]
    pub(crate) fn new() -> Self {
        Self(0xcbf2_9ce4_8422_2325)
    }

    #[inline]
    pub(crate) fn add_bytes(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.0 = (self.0 ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
        }
    }

    #[inline]
    pub(crate) fn add_lower_case(&mut self, letter: char) {
        if letter.is_ascii() {
            return self.add_bytes(&[letter.to_ascii_lowercase() as u8]);
        }
        // By way of upper case, so that `ß` equals `SS` and the two small sigmas are one.
        for lower in letter.to_uppercase().flat_map(char::to_lowercase) {
            self.add_bytes(lower.encode_utf8(&mut [0; 4]).as_bytes());
        }
    }

    #[inline]
    pub(crate) fn finish(self) -> u64 {
        mix(self.0)
    }
}

#[inline]
fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

/// One hash for two, in this order.
#[inline]
pub(crate) fn combine(first: u64, second: u64) -> u64 {
    mix(first.rotate_left(23).wrapping_add(0x9e37_79b9_7f4a_7c15) ^ second)
}

/// The hash of a text as it is written.
#[inline]
pub(crate) fn exact(text: &str) -> u64 {
    of_bytes(text.as_bytes())
}

#[inline]
pub(crate) fn of_bytes(bytes: &[u8]) -> u64 {
    let mut hasher = Hasher::new();
    hasher.add_bytes(bytes);
    hasher.finish()
}

#[inline]
pub(crate) fn lower_case(text: &str) -> u64 {
    let mut hasher = Hasher::new();
    text.chars().for_each(|letter| hasher.add_lower_case(letter));
    hasher.finish()
}

/// `7.0` as `7`, which is how pandas writes whole numbers in a column with a gap.
#[inline]
pub fn without_zero_fraction(text: &str) -> &str {
    let Some((whole, fraction)) = text.split_once(['.', ',']) else { return text };
    let digits = whole.strip_prefix('-').unwrap_or(whole);
    let is_whole = !digits.is_empty()
        && digits.bytes().all(|byte| byte.is_ascii_digit())
        && matches!(fraction, "0" | "00");
    if is_whole { whole } else { text }
}

/// The hash of a category, whatever its letter case, Unicode form or kind of space. A code of one or
/// two characters keeps its case.
pub(crate) fn folded(text: &str) -> u64 {
    let text = without_zero_fraction(text.trim());
    let is_code = text.nfc().nth(2).is_none()
        && !SHORT_WORDS.iter().any(|word| text.eq_ignore_ascii_case(word));
    let mut hasher = Hasher::new();
    let mut after_space = false;
    let add = |letter: char| {
        let is_space = letter.is_whitespace();
        if is_space && !after_space {
            hasher.add_bytes(b" ");
        } else if is_code {
            hasher.add_bytes(letter.encode_utf8(&mut [0; 4]).as_bytes());
        } else if !is_space {
            hasher.add_lower_case(letter);
        }
        after_space = is_space;
    };
    if text.is_ascii() {
        text.chars().for_each(add);
    } else {
        text.nfc().for_each(add);
    }
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hash_is_pinned() {
        let mut hasher = Hasher::new();
        hasher.add_bytes(b"foobar");
        // The published test values of FNV-1a, and of SplitMix64 from the seed 0.
        assert_eq!(hasher.0, 0x8594_4171_f739_67e8);
        assert_eq!(combine(0, 0), 0xe220_a839_7b1d_cdaf);
        assert_eq!(exact("foobar"), mix(0x8594_4171_f739_67e8));
        assert_eq!(combine(1, 1), mix(0x9e37_79b9_7fca_7c14));
    }

    #[test]
    fn spellings_of_one_category_are_folded_and_codes_are_not() {
        for [first, second] in [
            ["Yes", "yes "],
            ["No", "no"],
            ["New\u{a0}York", "new  york"],
            ["Caf\u{e9}", "CAFE\u{301}"],
            ["Straße", "STRASSE"],
            ["7", "7.0"],
        ] {
            assert_eq!(folded(first), folded(second), "{first}");
        }
        for [first, second] in [["a", "A"], ["Co", "CO"], ["007", "7"], ["1.10", "1.1"]] {
            assert_ne!(folded(first), folded(second), "{first}");
        }
    }
}
