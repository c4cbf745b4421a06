//! Numbers as people write them: with thousands marks, a currency or a unit.

use super::hash::Hasher;
use super::spelling::Spelled;

const CURRENCY_SIGNS: &str = "$€£¥₹₩₽₺₪฿¢";
/// What may stand before a number, besides a bare sign. Other letters there make it a code.
const CURRENCY_NAMES: [&str; 14] =
    ["US$", "CA$", "AU$", "NZ$", "HK$", "A$", "C$", "R$", "USD", "EUR", "GBP", "CHF", "JPY", "INR"];
const GROUP_MARKS: &str = " '’\u{a0}\u{202f}\u{2009}";
const LONGEST: usize = 64;
const LONGEST_UNIT: usize = 8;

/// What stands beside a number, by its hash.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Unit {
    #[default]
    Bare,
    Currency(u64),
    Other(u64),
}

/// A number that was written out. It may be infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Numeral {
    pub(crate) spelled: Spelled<f64>,
    pub(crate) unit: Unit,
}

/// The number in a cell that has nothing but digits, a sign, a decimal point and an exponent.
#[inline]
pub(crate) fn plain(cell: &[u8]) -> Option<f64> {
    fast_float2::parse(cell).ok()
}

/// What a spreadsheet shows where a formula has failed, such as `#DIV/0!` or `#NAME?`.
pub(crate) fn is_formula_error(text: &str) -> bool {
    text.starts_with('#') && text.ends_with(['!', '?']) && !text.contains(char::is_lowercase)
}

/// Whether a person would take the cell for a number, with at most a sign such as `%` beside it.
pub fn is_number(cell: &[u8]) -> bool {
    let is_quantity =
        |text: &str| parse(text).is_some() && !text.ends_with(|last: char| last.is_alphabetic());
    plain(cell).is_some() || str::from_utf8(cell).is_ok_and(is_quantity)
}

pub(crate) fn parse(text: &str) -> Option<Numeral> {
    // A spreadsheet is made to keep leading zeros by a formula, `="007"`.
    let text = text.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"')).unwrap_or(text);
    if !text.contains('.')
        && let Some(value) = plain(text.as_bytes())
    {
        return Some(Numeral { spelled: Spelled::Plain(value), unit: Unit::Bare });
    }
    if text.len() > LONGEST {
        let value = plain(text.as_bytes())?;
        return Some(Numeral { spelled: Spelled::Plain(value), unit: Unit::Bare });
    }
    // A shortcut for the usual fraction: only three digits after a point can be a group of thousands.
    if let Some((_, fraction)) = text.split_once('.')
        && fraction.len() != 3
        && let Some(value) = plain(text.as_bytes())
    {
        return Some(Numeral { spelled: Spelled::of(Some(value), None)?, unit: Unit::Bare });
    }
    let (outer_sign, text) = take_sign(text);
    let (prefix, text) = take_currency(text);
    let (inner_sign, text) = take_sign(text);
    let end = text.rfind(|c: char| c.is_ascii_digit())? + 1;
    let (digits, suffix) = text.split_at(end + usize::from(&text[end..] == "."));
    let unit = unit(prefix, suffix.trim())?;
    let read = |mark| Some(outer_sign * inner_sign * grouped(digits, mark)?);
    Some(Numeral { spelled: Spelled::of(read('.'), read(','))?, unit })
}

/// Accountants put a negative amount in brackets, and some programs put the minus last.
fn take_sign(text: &str) -> (f64, &str) {
    let bracketed = || text.strip_prefix('(')?.strip_suffix(')');
    let negative = text.strip_prefix(['-', '−']).or_else(bracketed).or(text.strip_suffix('-'));
    match negative {
        Some(rest) => (-1.0, rest.trim()),
        None => (1.0, text.strip_prefix('+').unwrap_or(text)),
    }
}

fn take_currency(text: &str) -> (&str, &str) {
    let named = CURRENCY_NAMES.iter().find_map(|name| text.strip_prefix(name));
    let rest = named.or(text.strip_prefix(|c| CURRENCY_SIGNS.contains(c))).unwrap_or(text);
    (&text[..text.len() - rest.len()], rest.trim_start())
}

fn unit(prefix: &str, suffix: &str) -> Option<Unit> {
    let name = match (prefix, suffix) {
        ("", "") => return Some(Unit::Bare),
        (name, "") | ("", name) => name,
        _ => return None,
    };
    let is_currency = take_currency(name).1.is_empty();
    let is_unit = name.chars().count() <= LONGEST_UNIT
        && name.starts_with(|c: char| c.is_alphabetic() || "%‰°".contains(c))
        && name.chars().all(|c| c.is_alphabetic() || "%‰°/²³.".contains(c));
    // `1 day` and `2 days` have one unit, but metres and milliseconds do not.
    let singular = name.strip_suffix(['s', 'S']).filter(|stem| stem.len() > 1).unwrap_or(name);
    let mut hasher = Hasher::new();
    singular.chars().for_each(|letter| hasher.add_lower_case(letter));
    match (is_currency, is_unit) {
        (true, _) => Some(Unit::Currency(hasher.finish())),
        (_, true) => Some(Unit::Other(hasher.finish())),
        _ => None,
    }
}

/// Unsigned digits under one decimal mark. The other mark may group thousands.
fn grouped(text: &str, decimal: char) -> Option<f64> {
    let other = if decimal == '.' { ',' } else { '.' };
    let is_group_mark = |c: char| c == other || GROUP_MARKS.contains(c);
    let (whole, rest) = text.split_at(text.find([decimal, 'e', 'E']).unwrap_or(text.len()));
    if whole.contains(is_group_mark) && !has_thousands(whole, is_group_mark) {
        return None;
    }
    if rest.contains(is_group_mark) || text.starts_with(['+', '-']) {
        return None;
    }
    let kept = whole.chars().filter(|&c| !is_group_mark(c)).chain(rest.chars());
    let mut buffer = [0; LONGEST];
    let mut len = 0;
    for (place, c) in buffer.iter_mut().zip(kept) {
        *place = if c == decimal { b'.' } else { u8::try_from(c).ok()? };
        len += 1;
    }
    plain(&buffer[..len])
}

/// Whether the groups are those of `1,234,567`, or of the Indian `12,34,567`.
fn has_thousands(whole: &str, is_mark: impl Fn(char) -> bool + Copy) -> bool {
    let mut groups = whole.split(is_mark);
    let first = groups.next().unwrap_or_default();
    let last = groups.next_back().unwrap_or_default();
    let middle = if whole.contains(',') { 2..=3 } else { 3..=3 };
    (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && last.len() == 3
        && groups.all(|group| middle.contains(&group.len()))
        && whole.parse::<std::net::Ipv4Addr>().is_err()
}

#[cfg(test)]
mod tests {
    use super::super::spelling::Convention::{First, Second};
    use super::*;

    #[test]
    fn numbers_are_read_as_people_write_them() {
        for (text, expected) in [
            ("-1e-3", Spelled::Plain(-0.001)),
            ("0.5", Spelled::Only(First, 0.5)),
            ("5.", Spelled::Only(First, 5.0)),
            ("6.60E+00", Spelled::Only(First, 6.6)),
            ("1,738.85", Spelled::Only(First, 1738.85)),
            ("1.738,85", Spelled::Only(Second, 1738.85)),
            ("1 738,85", Spelled::Only(Second, 1738.85)),
            ("1'738.85", Spelled::Only(First, 1738.85)),
            ("12,34,567", Spelled::Only(First, 1_234_567.0)),
            ("1,234", Spelled::Either(1234.0, 1.234)),
            ("$829.22", Spelled::Only(First, 829.22)),
            ("-$5", Spelled::Plain(-5.0)),
            ("($1,200.00)", Spelled::Only(First, -1200.0)),
            ("12,50\u{a0}€", Spelled::Only(Second, 12.5)),
            ("−3", Spelled::Plain(-3.0)),
            ("12%", Spelled::Plain(12.0)),
            ("5kg", Spelled::Plain(5.0)),
            ("=\"007\"", Spelled::Plain(7.0)),
        ] {
            assert_eq!(parse(text).map(|numeral| numeral.spelled), Some(expected), "{text}");
        }
        for text in ["48-49", "A1", "192.168.100.200", "1,2,3", "12:30", "<5", "4+", "-", "1 2"] {
            assert_eq!(parse(text), None, "{text}");
        }
        let unit = |text| parse(text).unwrap().unit;
        assert!(unit("1 day") == unit("2 Days") && unit("1 m") != unit("1 ms"));
    }
}
