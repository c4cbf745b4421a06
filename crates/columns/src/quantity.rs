//! From a label's cell to its number.

use crate::binding::{Binding, Matter};
use crate::label::{Label, truth_of};
use crate::layout::Layout;
use crate::notice::{Fault, ReadError};
use crate::reading::{Flaw, Form, Reading};
use crate::record::{Cell, Key};
use crate::row::Row;
use crate::text::number::Unit;

/// A label that cannot be read is refused if most of so many from it on cannot be.
const LABELS_JUDGED: usize = 20;

impl Layout {
    /// A label's number with its unit, or `None` for a gap.
    fn read_quantity(
        &self,
        binding: &Binding,
        cell: Cell<'_>,
    ) -> Option<Result<(f64, Unit), Flaw>> {
        let reading = match cell {
            Cell::Number(number) if !number.is_nan() => Reading::of_number(number),
            Cell::Text(bytes) => {
                let Ok(text) = str::from_utf8(bytes).map(str::trim) else {
                    return Some(Err(Flaw::NotUtf8));
                };
                let is_mark = self.rules.missing.iter().any(|mark| mark.eq_ignore_ascii_case(text));
                if text.is_empty() || is_mark || Reading::as_gap(text).is_some() {
                    return None;
                }
                Reading::as_number(text, (binding.given, self.habits), self.label_unit)
                    .or(truth_of(text).map(Reading::of_number))
                    .unwrap_or(Form::Name.into())
            }
            _ => return None,
        };
        match reading.form {
            Form::Number(Ok(number)) if self.caches.missing_numbers.contains(&number) => None,
            Form::Number(number) => Some(number.map(|number| (number, reading.unit))),
            _ => Some(Err(Flaw::NotANumber)),
        }
    }

    /// `later` gives the label's cells in the records ahead.
    pub(crate) fn encode_quantity<'a>(
        &self,
        binding: &mut Binding,
        (line, key, cell): (u64, Key<'_>, Cell<'_>),
        later: &mut dyn Iterator<Item = Cell<'a>>,
        row: &mut Row,
    ) -> Result<(), ReadError> {
        let flaw = match self.read_quantity(binding, cell) {
            None => return Ok(()),
            Some(Err(flaw)) => flaw,
            Some(Ok((number, unit))) => {
                row.label = Label::Number(unit);
                row.target = Some(number);
                return Ok(());
            }
        };
        let notice = |outcome| flaw.notice(cell.bytes(&mut Vec::new()), outcome);
        // One that comes apart from its row has no other cells to lose.
        if binding.is_strict || flaw.is_ambiguity() || key == Key::Label {
            return Err(binding.locate(notice(""), line, key).fault(Fault::Row));
        }
        let next =
            later.filter_map(|cell| self.read_quantity(binding, cell)).take(LABELS_JUDGED - 1);
        let (read, flawed) =
            next.fold((0, 0), |(read, flawed), one| (read + 1, flawed + usize::from(one.is_err())));
        if flawed > 0 && 2 * flawed >= read {
            let notice = notice(", and the labels have mostly stopped being readable");
            return Err(binding.locate(notice, line, key).fault(Fault::Row));
        }
        row.label = Label::Unreadable;
        let outcome = ", so the label is taken as missing";
        binding.warn(Matter::Label, |binding| binding.locate(notice(outcome), line, key));
        Ok(())
    }
}
