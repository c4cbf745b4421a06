//! Dates and times in their usual spellings.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;

use super::spelling::Spelled;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const EPOCH: Date = Date::constant(1970, 1, 1);
const LONGEST: usize = 64;

/// A date, a time of day or both, by the clock on the wall where it was written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Moment {
    pub(crate) date: Option<Date>,
    /// Since midnight.
    pub(crate) seconds: i32,
    /// The seconds by which that clock is ahead of UTC; 0 if it does not say.
    offset: i32,
}

impl Moment {
    /// A Unix time, in the unit that puts it nearest to our own time, or a date such as 20240131.
    pub(crate) fn from_number(number: f64) -> Option<Self> {
        if (19_000_101.0..21_000_101.0).contains(&number) && number.fract() == 0.0 {
            let date = compact_date(number as u32)?;
            return Some(Self { date: Some(date), seconds: 0, offset: 0 });
        }
        let units = [1.0, 1e3, 1e6, 1e9];
        let seconds =
            units.iter().map(|unit| number / unit).find(|seconds| seconds.abs() < 1e11)?;
        let clock = Offset::UTC.to_datetime(Timestamp::from_second(seconds.floor() as i64).ok()?);
        let since_midnight = clock.time().duration_since(jiff::civil::Time::midnight());
        Some(Self { date: Some(clock.date()), seconds: since_midnight.as_secs() as i32, offset: 0 })
    }

    pub(crate) fn hour(self) -> f64 {
        f64::from(self.seconds) / 3600.0
    }

    /// The weekday from 0 for Monday, the day and the month.
    pub(crate) fn calendar(self) -> Option<[f64; 3]> {
        let date = self.date?;
        Some([date.weekday().to_monday_zero_offset(), date.day(), date.month()].map(f64::from))
    }

    /// The seconds since 1970 began in UTC.
    pub(crate) fn unix_seconds(self) -> Option<i64> {
        Some(self.date?.duration_since(EPOCH).as_secs() + i64::from(self.seconds - self.offset))
    }

    /// The same in days.
    pub(crate) fn days(self) -> Option<f64> {
        Some(self.unix_seconds()? as f64 / 86_400.0)
    }
}

/// The moment in a text, with the day first and with the month first.
pub(crate) fn parse(text: &str) -> Option<Spelled<Moment>> {
    if text.len() > LONGEST {
        return None;
    }
    let parts = Parts::scan(text)?;
    let at = |date| Moment { date, seconds: parts.seconds.unwrap_or(0), offset: parts.offset };
    if parts.count == 0 && parts.month.is_none() {
        return parts.seconds.map(|_| Spelled::Plain(at(None)));
    }
    let [day_first, month_first] = parts.dates();
    Spelled::of(day_first.map(|date| at(Some(date))), month_first.map(|date| at(Some(date))))
}

/// Whether a cell spells a date or a time.
pub fn is_time(cell: &[u8]) -> bool {
    str::from_utf8(cell).is_ok_and(|text| parse(text).is_some())
}

fn compact_date(digits: u32) -> Option<Date> {
    date(digits / 10_000, digits / 100 % 100, digits % 100)
}

fn date(year: u32, month: u32, day: u32) -> Option<Date> {
    Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?).ok()
}

/// A run of digits in a date.
#[derive(Clone, Copy, Default)]
struct Group {
    value: u32,
    digits: usize,
    /// The character after it.
    mark: char,
}

impl Group {
    /// Two digits stand for 1969 to 2068, as in POSIX.
    fn year(self) -> Option<u32> {
        match (self.digits, self.value) {
            (4, year) => Some(year),
            (2, year @ 69..) => Some(1900 + year),
            (2, year) => Some(2000 + year),
            _ => None,
        }
    }
}

/// The pieces of a time, in whatever order they came.
#[derive(Default)]
struct Parts {
    groups: [Group; 3],
    count: usize,
    /// A month that was given by name.
    month: Option<u32>,
    seconds: Option<i32>,
    offset: i32,
}

impl Parts {
    fn scan(mut rest: &str) -> Option<Self> {
        let mut parts = Self::default();
        while let Some(next) = rest.chars().next() {
            if next.is_ascii_digit() {
                parts.take_number(&mut rest)?;
            } else if next.is_ascii_alphabetic() {
                parts.take_word(&mut rest)?;
            } else if parts.is_before_offset(next) {
                parts.take_offset(&mut rest)?;
            } else if next.is_whitespace() || "-/.,:_".contains(next) {
                rest = &rest[next.len_utf8()..];
            } else {
                return None;
            }
        }
        Some(parts)
    }

    /// A minus after the clock starts an offset, unless the date is still to come.
    fn is_before_offset(&self, next: char) -> bool {
        self.seconds.is_some() && (next == '+' || (next == '-' && self.count > 0))
    }

    fn take_number(&mut self, rest: &mut &str) -> Option<()> {
        let group = take_digits(rest)?;
        let ends_date = group.digits == 4 && self.count == 1 && self.month.is_some();
        if group.mark == ':' && !ends_date {
            return self.take_clock(group, rest);
        }
        if group.digits == 6 && self.count == 1 && self.groups[0].digits == 8 {
            let [hour, minute] = [group.value / 10_000, group.value / 100 % 100];
            return self.set_clock(hour, minute, group.value % 100, rest);
        }
        *self.groups.get_mut(self.count)? = group;
        self.count += 1;
        Some(())
    }

    fn take_clock(&mut self, hour: Group, rest: &mut &str) -> Option<()> {
        let mut take_two = || {
            *rest = rest.strip_prefix(':')?;
            take_digits(rest).filter(|group| group.digits == 2)
        };
        let minute = take_two()?;
        let second = if minute.mark == ':' { take_two()?.value } else { 0 };
        self.set_clock(hour.value, minute.value, second, rest)
    }

    /// Also passes over a fraction of a second.
    fn set_clock(&mut self, hour: u32, minute: u32, second: u32, rest: &mut &str) -> Option<()> {
        if let Some(fraction) = rest.strip_prefix(['.', ',']) {
            *rest = fraction.trim_start_matches(|c: char| c.is_ascii_digit());
        }
        let is_possible = self.seconds.is_none() && hour <= 24 && minute < 60 && second <= 60;
        is_possible.then(|| self.seconds = Some((hour * 3600 + minute * 60 + second) as i32))
    }

    fn take_offset(&mut self, rest: &mut &str) -> Option<()> {
        let sign = if rest.starts_with('-') { -1 } else { 1 };
        *rest = &rest[1..];
        let first = take_digits(rest)?;
        let minutes = match (first.digits, rest.strip_prefix(':')) {
            (4, _) => first.value / 100 * 60 + first.value % 100,
            (1 | 2, Some(after)) => {
                *rest = after;
                first.value * 60 + take_digits(rest).filter(|group| group.digits == 2)?.value
            }
            (1 | 2, None) => first.value * 60,
            _ => return None,
        };
        self.offset = sign * 60 * minutes as i32;
        Some(())
    }

    fn take_word(&mut self, rest: &mut &str) -> Option<()> {
        let end = rest.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(rest.len());
        let word = rest.get(..end)?;
        *rest = &rest[end..];
        let is = |other: &str| word.eq_ignore_ascii_case(other);
        let starts = |name: &&str| word.len() >= 3 && name.get(..word.len()).is_some_and(is);
        if let Some(month) = MONTHS.iter().position(starts) {
            return self.month.replace(month as u32 + 1).is_none().then_some(());
        }
        if let Some(seconds) = self.seconds.filter(|_| is("am") || is("pm")) {
            self.seconds = Some(seconds % 43_200 + if is("pm") { 43_200 } else { 0 });
            return Some(());
        }
        // A zone's abbreviation does not say its offset: there are three called CST.
        let is_zone =
            self.seconds.is_some() && word.len() <= 4 && !word.contains(char::is_lowercase);
        let is_filler =
            self.count > 0 && ["t", "at", "of", "st", "nd", "rd", "th"].into_iter().any(is);
        (is_zone || is_filler || WEEKDAYS.iter().any(starts)).then_some(())
    }

    /// The date with the day first, and with the month first.
    fn dates(&self) -> [Option<Date>; 2] {
        let is_short = |group: &Group| group.digits <= 2;
        let with_year = |year: &Group, month, day| date(year.year()?, month, day);
        let plain = match (&self.groups[..self.count], self.month) {
            ([all], None) if all.digits == 8 && self.seconds.is_some() => compact_date(all.value),
            ([year], Some(month)) if year.digits == 4 => with_year(year, month, 1),
            ([year, day], Some(month)) if year.digits == 4 => with_year(year, month, day.value),
            ([day, year], Some(month)) if is_short(day) => with_year(year, month, day.value),
            ([year, month], None) if (year.digits, month.digits, year.mark) == (4, 2, '-') => {
                with_year(year, month.value, 1).filter(|date| (1900..2100).contains(&date.year()))
            }
            ([first, second, _], None) if first.mark != second.mark || !is_short(second) => None,
            ([year, month, day], None) if year.digits == 4 && is_short(day) => {
                with_year(year, month.value, day.value)
            }
            // With points the day is always first. `1.2.10` is a version.
            ([day, month, year], None) if day.mark == '.' => {
                let is_padded = year.digits == 4 || (day.digits, month.digits) == (2, 2);
                with_year(year, month.value, day.value).filter(|_| is_padded)
            }
            ([first, second, year], None) if "/-".contains(first.mark) && is_short(first) => {
                let [first, second] = [first.value, second.value];
                return [with_year(year, second, first), with_year(year, first, second)];
            }
            _ => None,
        };
        [plain; 2]
    }
}

fn take_digits(rest: &mut &str) -> Option<Group> {
    let digits = rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len());
    let value = rest[..digits].parse().ok().filter(|_| digits <= 8)?;
    *rest = &rest[digits..];
    Some(Group { value, digits, mark: rest.chars().next().unwrap_or_default() })
}

#[cfg(test)]
mod tests {
    use super::super::spelling::Convention::{First, Second};
    use super::*;

    fn at(month: i8, day: i8, seconds: i32, offset: i32) -> Moment {
        Moment { date: Date::new(2024, month, day).ok(), seconds, offset }
    }

    #[test]
    fn the_usual_spellings_give_one_moment() {
        let afternoon = at(3, 5, 14 * 3600 + 7 * 60, 0);
        for text in [
            "2024-03-05T14:07:00Z",
            "2024-03-05 14:07",
            "2024/3/5 2:07 PM",
            "2024-03-05 14:07:00.979311+00:00",
            "2024-03-05 14:07:00,123 UTC",
            "20240305T140700",
            "05.03.2024 14:07",
            "5 March 2024 at 14:07",
            "March 5th, 2024, 2:07\u{202f}pm",
            "05-Mar-24 14:07",
            "Tue, 05 Mar 2024 14:07:00 GMT",
            "Tue Mar  5 14:07:00 2024",
            "05/Mar/2024:14:07:00 +0000",
        ] {
            assert_eq!(parse(text), Some(Spelled::Plain(afternoon)), "{text}");
        }
        for number in [1_709_647_620.0, 1_709_647_620e3, 1_709_647_620e9] {
            assert_eq!(Moment::from_number(number), Some(afternoon));
        }
        assert_eq!(afternoon.calendar(), Some([1.0, 5.0, 3.0]));
        assert_eq!(afternoon.days(), Some(1_709_647_620.0 / 86_400.0));
    }

    #[test]
    fn the_order_and_the_offset_are_kept() {
        assert_eq!(parse("5/3/2024"), Some(Spelled::Either(at(3, 5, 0, 0), at(5, 3, 0, 0))));
        assert_eq!(parse("13-03-24"), Some(Spelled::Only(First, at(3, 13, 0, 0))));
        assert_eq!(parse("3/13/2024 12:00 AM"), Some(Spelled::Only(Second, at(3, 13, 0, 0))));
        let western = at(3, 5, 3600, -19_800);
        assert_eq!(parse("2024-03-05T01:00-05:30"), Some(Spelled::Plain(western)));
        assert_eq!(parse("20240305T010000-0530"), Some(Spelled::Plain(western)));
        let clock = Moment { date: None, seconds: 37_800, offset: 0 };
        assert_eq!(parse("10:30"), Some(Spelled::Plain(clock)));
    }

    #[test]
    fn codes_and_impossible_dates_are_no_times() {
        for text in
            ["may", "mon", "48-49", "1.2.10", "10.0.0.1", "2023-02-29", "25:61", "3:1", "A1"]
        {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
