//! Round dates to mark on an axis of time.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;

const HOUR: i64 = 3600;
const DAY: i64 = 24 * HOUR;
/// Dates are long, and more of them would not fit on a phone.
const MOST_MARKS: i64 = 4;
const STEPS_IN_SECONDS: [i64; 17] = [
    1,
    5,
    15,
    30,
    60,
    300,
    900,
    1800,
    HOUR,
    3 * HOUR,
    6 * HOUR,
    12 * HOUR,
    DAY,
    2 * DAY,
    4 * DAY,
    7 * DAY,
    14 * DAY,
];
const STEPS_IN_MONTHS: [i64; 12] = [1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 60_000];

fn spelled(seconds: i64, format: &str) -> String {
    let time = Timestamp::from_second(seconds);
    time.map_or_else(|_| seconds.to_string(), |time| time.strftime(format).to_string())
}

/// A time in seconds since 1970, as in `2025-03-01 06:00:00`. It is in UTC, or as written if the rows'
/// times have no zone.
pub fn spell_time(seconds: i64) -> String {
    spelled(seconds, "%Y-%m-%d %H:%M:%S")
}

pub(crate) fn spell_date(seconds: i64) -> String {
    spelled(seconds, "%Y-%m-%d")
}

/// Each mark between two times, with its text.
pub(crate) fn marks(low: i64, high: i64) -> Vec<(i64, String)> {
    let is_long_enough = |seconds: i64| high.saturating_sub(low) < MOST_MARKS * seconds;
    let (times, format) = match STEPS_IN_SECONDS.into_iter().find(|&step| is_long_enough(step)) {
        Some(step) => {
            let times = (low.div_euclid(step)..=high.div_euclid(step)).map(|count| count * step);
            let format = match step {
                ..60 => "%H:%M:%S",
                60..DAY => "%d %b %H:%M",
                _ => "%d %b",
            };
            (Vec::from_iter(times), format)
        }
        None => {
            let step = STEPS_IN_MONTHS.into_iter().find(|months| is_long_enough(months * 31 * DAY));
            let step = step.unwrap_or(STEPS_IN_MONTHS[11]);
            let first = month_of(low).unwrap_or(0).div_euclid(step);
            let times = (first..=first + MOST_MARKS).filter_map(|count| start_of(count * step));
            (Vec::from_iter(times), if step < 12 { "%b %Y" } else { "%Y" })
        }
    };
    let within = times.into_iter().filter(|time| (low..=high).contains(time));
    within.map(|time| (time, spelled(time, format))).collect()
}

/// The months since the year 0.
fn month_of(seconds: i64) -> Option<i64> {
    let time = Offset::UTC.to_datetime(Timestamp::from_second(seconds).ok()?);
    Some(12 * i64::from(time.year()) + i64::from(time.month()) - 1)
}

fn start_of(month: i64) -> Option<i64> {
    let date = Date::new(month.div_euclid(12).try_into().ok()?, month.rem_euclid(12) as i8 + 1, 1);
    Some(Offset::UTC.to_timestamp(date.ok()?.into()).ok()?.as_second())
}

#[test]
fn marks_fall_on_round_dates() {
    let start = 1_735_689_600 + 600;
    for (length, expected) in [
        (10 * HOUR, "01 Jan 03:00, 01 Jan 06:00, 01 Jan 09:00"),
        (20 * DAY, "02 Jan, 09 Jan, 16 Jan"),
        (300 * DAY, "Apr 2025, Jul 2025, Oct 2025"),
        (730 * DAY, "Jul 2025, Jan 2026, Jul 2026, Jan 2027"),
        (50_000 * DAY, "2050, 2100, 2150"),
    ] {
        let texts = marks(start, start + length).into_iter().map(|mark| mark.1);
        assert_eq!(Vec::from_iter(texts).join(", "), expected);
    }
}
