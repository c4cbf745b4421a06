//! Dates and times, spelled as in ISO 8601.

use std::fmt;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::{Offset, TimeZone};

use crate::cells::Cells;
use crate::values::UnreadableType;

/// In seconds.
pub(crate) const DAY: i64 = 86_400;

/// The seconds of 400 years, after which the calendar repeats.
const CYCLE: i64 = 146_097 * DAY;

/// A count of seconds, or of their parts.
#[derive(Clone, Copy)]
pub(crate) struct Ticks {
    pub(crate) count: i64,
    /// The last digits of the count, which are the fraction of a second.
    pub(crate) digits: u32,
}

impl Ticks {
    fn per_second(self) -> i64 {
        10_i64.pow(self.digits)
    }

    pub(crate) fn as_seconds(self) -> f64 {
        self.count as f64 / self.per_second() as f64
    }

    fn whole_seconds(self) -> i64 {
        self.count.div_euclid(self.per_second())
    }

    /// Nothing for a whole second.
    fn fraction(self) -> impl fmt::Display {
        let parts = self.count.rem_euclid(self.per_second());
        let width = self.digits as usize;
        fmt::from_fn(move |f| if parts == 0 { Ok(()) } else { write!(f, ".{parts:0width$}") })
    }
}

/// The time zones that have been looked up.
#[derive(Debug, Default)]
pub(crate) struct Zones(Vec<(String, TimeZone)>);

impl Zones {
    /// By a name such as `Europe/Berlin`, or an offset such as `+02:00`.
    pub(crate) fn find(&mut self, name: &str) -> Result<&TimeZone, UnreadableType> {
        let place = self.0.iter().position(|(own, _)| own == name).unwrap_or(self.0.len());
        if place == self.0.len() {
            let zone = match name {
                "" | "Z" | "UTC" | "Etc/UTC" => Ok(TimeZone::UTC),
                _ => DateTimeParser::new().parse_time_zone(name),
            };
            let zone = zone.map_err(|cause| format!("its time zone cannot be used: {cause}"))?;
            self.0.push((name.to_owned(), zone));
        }
        Ok(&self.0[place].1)
    }
}

/// The date of a Unix time. It may be beyond the year 9999, where `jiff` ends.
fn date(seconds: i64) -> impl fmt::Display {
    let within_cycle = Timestamp::from_second(seconds.rem_euclid(CYCLE)).unwrap_or_default();
    let day: DateTime = Offset::UTC.to_datetime(within_cycle);
    let year = i64::from(day.year()) + 400 * seconds.div_euclid(CYCLE);
    fmt::from_fn(move |f| write!(f, "{year:04}-{:02}-{:02}", day.month(), day.day()))
}

fn clock(seconds: i64) -> impl fmt::Display {
    let seconds = seconds.rem_euclid(DAY);
    let [hour, minute, second] = [seconds / 3600, seconds / 60 % 60, seconds % 60];
    fmt::from_fn(move |f| write!(f, "{hour:02}:{minute:02}:{second:02}"))
}

/// `days` are counted from 1970.
pub(crate) fn push_date(days: i64, cells: &mut Cells) {
    cells.push_spelled(format_args!("{}", date(days.saturating_mul(DAY))));
}

pub(crate) fn push_clock(since_midnight: Ticks, cells: &mut Cells) {
    let clock = clock(since_midnight.whole_seconds());
    cells.push_spelled(format_args!("{clock}{}", since_midnight.fraction()));
}

/// With a zone, the time is that on its clocks, and its offset follows.
pub(crate) fn push_moment(since_1970: Ticks, zone: Option<&TimeZone>, cells: &mut Cells) {
    let utc = since_1970.whole_seconds();
    let minutes_ahead = zone.map(|zone| {
        Timestamp::from_second(utc).map_or(0, |moment| zone.to_offset(moment).seconds() / 60)
    });
    let offset = fmt::from_fn(|f| match minutes_ahead {
        None => Ok(()),
        Some(0) => f.write_str("Z"),
        Some(minutes) => {
            let sign = if minutes < 0 { '-' } else { '+' };
            write!(f, "{sign}{:02}:{:02}", minutes.abs() / 60, minutes.abs() % 60)
        }
    });
    let local = utc.saturating_add(60 * i64::from(minutes_ahead.unwrap_or(0)));
    let fraction = since_1970.fraction();
    cells.push_spelled(format_args!("{}T{}{fraction}{offset}", date(local), clock(local)));
}
