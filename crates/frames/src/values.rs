//! One of Arrow's plain values as a cell.

use std::fmt;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrowPrimitiveType, types as of};
use arrow_schema::{DataType, IntervalUnit, TimeUnit};

use crate::cells::Cells;
use crate::times::{DAY, Ticks, Zones, push_clock, push_date, push_moment};

/// Why a column's values cannot be read.
pub(crate) type UnreadableType = String;

/// The length of a month in an interval, which has none of its own.
const MONTH: f64 = 30.0 * DAY as f64;

#[inline]
fn value<T: ArrowPrimitiveType>(array: &dyn Array, index: usize) -> T::Native {
    array.as_primitive::<T>().value(index)
}

fn unreadable(array: &dyn Array) -> UnreadableType {
    format!("its type, {}, cannot be read; cast it, or leave it out", array.data_type())
}

pub(crate) fn push_value(
    array: &dyn Array,
    index: usize,
    cells: &mut Cells,
    zones: &mut Zones,
) -> Result<(), UnreadableType> {
    match array.data_type() {
        DataType::Null => cells.push_missing(),
        _ if array.is_null(index) => cells.push_missing(),
        DataType::Float64 => cells.push_number(value::<of::Float64Type>(array, index)),
        DataType::Float32 => cells.push_number(value::<of::Float32Type>(array, index).into()),
        DataType::Float16 => cells.push_number(value::<of::Float16Type>(array, index).into()),
        DataType::Boolean => cells.push_truth(array.as_boolean().value(index)),
        DataType::Utf8 => cells.push_text(array.as_string::<i32>().value(index)),
        DataType::LargeUtf8 => cells.push_text(array.as_string::<i64>().value(index)),
        DataType::Utf8View => cells.push_text(array.as_string_view().value(index)),
        DataType::Binary => push_bytes(array.as_binary::<i32>().value(index), cells),
        DataType::LargeBinary => push_bytes(array.as_binary::<i64>().value(index), cells),
        DataType::BinaryView => push_bytes(array.as_binary_view().value(index), cells),
        DataType::FixedSizeBinary(_) => {
            push_bytes(array.as_fixed_size_binary().value(index), cells)
        }
        DataType::Decimal32(_, scale) => {
            push_decimal(value::<of::Decimal32Type>(array, index).into(), *scale, cells);
        }
        DataType::Decimal64(_, scale) => {
            push_decimal(value::<of::Decimal64Type>(array, index).into(), *scale, cells);
        }
        DataType::Decimal128(_, scale) => {
            push_decimal(value::<of::Decimal128Type>(array, index), *scale, cells);
        }
        DataType::Decimal256(_, scale) => {
            let digits = value::<of::Decimal256Type>(array, index);
            match digits.to_i128() {
                Some(digits) => push_decimal(digits, *scale, cells),
                None => cells.push_parsed(format_args!("{digits}e{}", -i32::from(*scale))),
            }
        }
        DataType::Date32 => push_date(value::<of::Date32Type>(array, index).into(), cells),
        DataType::Date64 => {
            push_date(value::<of::Date64Type>(array, index).div_euclid(1000 * DAY), cells);
        }
        DataType::Timestamp(_, zone) => {
            let zone = zone.as_deref().map(|name| zones.find(name)).transpose()?;
            push_moment(ticks(array, index)?, zone, cells);
        }
        DataType::Time32(_) | DataType::Time64(_) => push_clock(ticks(array, index)?, cells),
        DataType::Duration(_) => cells.push_number(ticks(array, index)?.as_seconds()),
        DataType::Interval(unit) => cells.push_number(seconds_of_interval(array, index, *unit)),
        DataType::Dictionary(..) => {
            let (values, index) = look_up(array, index)?;
            return push_value(values, index, cells, zones);
        }
        _ => cells.push_whole(whole(array, index)?),
    }
    Ok(())
}

/// The values of a dictionary, and the place of a row's among them.
pub(crate) fn look_up(
    array: &dyn Array,
    index: usize,
) -> Result<(&dyn Array, usize), UnreadableType> {
    let dictionary = array.as_any_dictionary();
    Ok((dictionary.values(), whole(dictionary.keys(), index)? as usize))
}

fn whole(array: &dyn Array, index: usize) -> Result<i128, UnreadableType> {
    Ok(match array.data_type() {
        DataType::Int8 => value::<of::Int8Type>(array, index).into(),
        DataType::Int16 => value::<of::Int16Type>(array, index).into(),
        DataType::Int32 => value::<of::Int32Type>(array, index).into(),
        DataType::Int64 => value::<of::Int64Type>(array, index).into(),
        DataType::UInt8 => value::<of::UInt8Type>(array, index).into(),
        DataType::UInt16 => value::<of::UInt16Type>(array, index).into(),
        DataType::UInt32 => value::<of::UInt32Type>(array, index).into(),
        DataType::UInt64 => value::<of::UInt64Type>(array, index).into(),
        _ => return Err(unreadable(array)),
    })
}

fn ticks(array: &dyn Array, index: usize) -> Result<Ticks, UnreadableType> {
    use DataType::{Duration, Time32, Time64, Timestamp};
    use TimeUnit::{Microsecond, Millisecond, Nanosecond, Second};
    let (count, digits) = match array.data_type() {
        Timestamp(Second, _) => (value::<of::TimestampSecondType>(array, index), 0),
        Timestamp(Millisecond, _) => (value::<of::TimestampMillisecondType>(array, index), 3),
        Timestamp(Microsecond, _) => (value::<of::TimestampMicrosecondType>(array, index), 6),
        Timestamp(Nanosecond, _) => (value::<of::TimestampNanosecondType>(array, index), 9),
        Time32(Second) => (value::<of::Time32SecondType>(array, index).into(), 0),
        Time32(Millisecond) => (value::<of::Time32MillisecondType>(array, index).into(), 3),
        Time64(Microsecond) => (value::<of::Time64MicrosecondType>(array, index), 6),
        Time64(Nanosecond) => (value::<of::Time64NanosecondType>(array, index), 9),
        Duration(Second) => (value::<of::DurationSecondType>(array, index), 0),
        Duration(Millisecond) => (value::<of::DurationMillisecondType>(array, index), 3),
        Duration(Microsecond) => (value::<of::DurationMicrosecondType>(array, index), 6),
        Duration(Nanosecond) => (value::<of::DurationNanosecondType>(array, index), 9),
        _ => return Err(unreadable(array)),
    };
    Ok(Ticks { count, digits })
}

fn seconds_of_interval(array: &dyn Array, index: usize, unit: IntervalUnit) -> f64 {
    let (months, days, seconds) = match unit {
        IntervalUnit::YearMonth => (value::<of::IntervalYearMonthType>(array, index), 0, 0.0),
        IntervalUnit::DayTime => {
            let span = value::<of::IntervalDayTimeType>(array, index);
            (0, span.days, f64::from(span.milliseconds) / 1e3)
        }
        IntervalUnit::MonthDayNano => {
            let span = value::<of::IntervalMonthDayNanoType>(array, index);
            (span.months, span.days, span.nanoseconds as f64 / 1e9)
        }
    };
    f64::from(months) * MONTH + f64::from(days) * DAY as f64 + seconds
}

/// Without a fraction it may be an id, as databases often have them.
fn push_decimal(digits: i128, scale: i8, cells: &mut Cells) {
    let one = u32::try_from(scale).ok().and_then(|scale| 10_i128.checked_pow(scale));
    if let Some(one) = one.filter(|one| digits % one == 0) {
        cells.push_whole(digits / one);
    } else {
        cells.push_parsed(format_args!("{digits}e{}", -i32::from(scale)));
    }
}

/// Old writers store text as bytes. Any other bytes, such as a UUID's, are a name.
fn push_bytes(bytes: &[u8], cells: &mut Cells) {
    match str::from_utf8(bytes) {
        Ok(text) => cells.push_text(text),
        Err(_) => {
            let hex = fmt::from_fn(|f| bytes.iter().try_for_each(|byte| write!(f, "{byte:02x}")));
            cells.push_spelled(format_args!("0x{hex}"));
        }
    }
}
