//! The words of a text.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::hash::Hasher;

/// Thai, Japanese and Chinese have no spaces, so each of their characters counts as a word.
fn stands_alone(letter: char) -> bool {
    matches!(letter, '\u{e00}'..='\u{e7f}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}

/// Gives `take` each letter of each run of letters and digits, and `None` after each run.
#[inline]
fn split(text: &str, mut take: impl FnMut(Option<char>)) {
    let mut is_in_word = false;
    let step = |letter: char| {
        let belongs = letter.is_alphanumeric() || (!letter.is_ascii() && is_combining_mark(letter));
        if belongs {
            take(Some(letter));
            is_in_word = true;
        }
        if (!belongs || stands_alone(letter)) && std::mem::take(&mut is_in_word) {
            take(None);
        }
    };
    if text.is_ascii() {
        text.chars().chain([' ']).for_each(step);
    } else {
        text.nfc().chain([' ']).for_each(step);
    }
}

/// Gives `visit` the hash of each word, in lower case.
#[inline]
pub(crate) fn for_each(text: &str, mut visit: impl FnMut(u64)) {
    let mut word = Hasher::new();
    split(text, |letter| match letter {
        Some(letter) => word.add_lower_case(letter),
        None => visit(std::mem::replace(&mut word, Hasher::new()).finish()),
    });
}

/// The words of a text, in the order of its tokens.
pub fn words_of(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut word = String::new();
    split(text, |letter| match letter {
        Some(letter) => word.push(letter),
        None => words.push(std::mem::take(&mut word)),
    });
    words
}

/// The number of characters, whatever the Unicode form.
pub(crate) fn length(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.nfc().count() }
}

/// The number of words by which a column is told to be text. An address such as a URL has several, and
/// a code such as `AB-12-x9` has one.
pub(crate) fn count(text: &str) -> usize {
    let is_word = |piece: &&str| piece.len() > 1 && piece.chars().all(char::is_alphabetic);
    let joined = text.split(|c: char| !c.is_alphanumeric()).filter(is_word).count();
    let spaced = text.split_whitespace().count();
    let characters = text.chars().filter(|&letter| stands_alone(letter)).count();
    spaced.max(characters / 2).max(if joined >= 3 { joined } else { 0 })
}

#[test]
fn words_are_split_and_folded() {
    let hashes = |text| {
        let mut hashes = Vec::new();
        for_each(text, |hash| hashes.push(hash));
        hashes
    };
    assert_eq!(
        hashes("Fell off\na LADDER!"),
        ["fell", "off", "a", "ladder"].map(super::hash::exact)
    );
    assert_eq!(hashes("Cafe\u{301}, 你好"), ["café", "你", "好"].map(super::hash::exact));
    assert_eq!(["http://example.org/a1", "AB-12-x9", "two words"].map(count), [3, 1, 2]);
}

#[test]
fn a_letter_with_an_accent_is_one_character_in_any_form() {
    assert_eq!([length("café"), length("cafe\u{301}"), length("cafe")], [4; 3]);
}
