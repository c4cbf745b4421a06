//! A row's weight and its time, which say how it is learned and scored.

use stream::MAX_MAGNITUDE;

use crate::binding::Binding;
use crate::layout::Layout;
use crate::notice::{Notice, quoted};
use crate::reading::{Form, Reading};
use crate::record::Cell;
use crate::text::time::Moment;
use crate::text::{gap, number};

impl Layout {
    /// The weight in a cell; `None` for a gap. Fails on anything but a number that is not negative.
    pub(crate) fn read_weight(
        &self,
        binding: &Binding,
        cell: Cell<'_>,
        buffer: &mut Vec<u8>,
    ) -> Result<Option<f64>, Box<Notice>> {
        if let Cell::Number(weight @ 0.0..=MAX_MAGNITUDE) = cell {
            return Ok(Some(weight));
        }
        let bytes = cell.bytes(buffer);
        if gap::is_gap(bytes) {
            return Ok(None);
        }
        let text = str::from_utf8(bytes).unwrap_or_default();
        let reading = Reading::as_number(text, (binding.given, self.habits), None);
        Err(Box::new(match reading.map(|reading| reading.form) {
            Some(Form::Number(Ok(weight @ 0.0..))) => return Ok(Some(weight)),
            Some(Form::Number(Err(flaw))) => flaw.notice(bytes, ", so it is no weight"),
            _ => Notice::new(format!("{} is no weight, which is a number from 0", quoted(bytes))),
        }))
    }

    /// The seconds since 1970 in a cell of the named clock. A cell that cannot be read has none, and is
    /// reported when it is read for its features.
    pub(crate) fn read_time(
        &self,
        binding: &Binding,
        (index, cell): (usize, Cell<'_>),
        buffer: &mut Vec<u8>,
    ) -> Option<i64> {
        let bytes = cell.bytes(buffer);
        let text = str::from_utf8(bytes).ok()?;
        if self.rules.missing.iter().any(|mark| mark.eq_ignore_ascii_case(text)) {
            return None;
        }
        let conventions = (binding.given, self.habits_of(&self.columns[index]));
        let moment = match Reading::as_time(text, conventions).map(|reading| reading.form) {
            Some(Form::Time(moment)) => moment.ok(),
            _ => Moment::from_number(number::plain(bytes)?),
        };
        moment?.unix_seconds()
    }
}
