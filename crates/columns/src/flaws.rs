//! A cell that cannot be read: a warning, or an error once its column has stopped being readable.

use crate::binding::{Binding, Matter};
use crate::column::{Column, RECENT_VALUES};
use crate::evidence::Kind;
use crate::layout::Layout;
use crate::notice::{Fault, ReadError};
use crate::reading::Flaw;
use crate::record::{Cell, Key, Placed};
use crate::value::Entry;

impl Layout {
    #[cold]
    pub(crate) fn report_flaw<'a>(
        &self,
        binding: &mut Binding,
        (index, Placed { line, key, cell, .. }): (Option<usize>, Placed<'_>),
        (column, flaw): (&Column, Flaw),
        later: &mut dyn Iterator<Item = Cell<'a>>,
    ) -> Result<(), ReadError> {
        let notice = |outcome| flaw.notice(cell.bytes(&mut Vec::new()), outcome);
        if binding.is_strict {
            return Err(binding.locate(notice(""), line, key).fault(Fault::Row));
        }
        if flaw.is_ambiguity() {
            let outcome = ", so such cells are missing until one settles that";
            binding.warn(Matter::Ambiguity(index), |binding| {
                binding.locate(notice(outcome), line, key)
            });
            return Ok(());
        }
        let has_stopped = column.recent_flaws.with(true).count() > RECENT_VALUES / 2;
        if column.is_firm() && (has_stopped || self.is_about_to_stop(column, binding, later)) {
            let mut notice = notice(", and the column has mostly stopped being readable");
            if notice.advice.is_none() {
                notice = notice.advising("mend it, or go on without it by", "ignore", "");
            }
            return Err(binding.locate(notice, line, key).fault(Fault::Row));
        }
        let outcome = ", so it is taken as missing";
        binding.warn(Matter::Cells(index), |binding| binding.locate(notice(outcome), line, key));
        Ok(())
    }

    /// Whether most of a column's next values cannot be read. It gives up as soon as few are flawed.
    fn is_about_to_stop<'a>(
        &self,
        column: &Column,
        binding: &Binding,
        later: &mut dyn Iterator<Item = Cell<'a>>,
    ) -> bool {
        let mut buffer = Vec::new();
        let mut values = 1;
        let mut flawed = 1;
        for cell in later {
            let entry = Entry::new(cell, column, column.salt, &mut buffer);
            let value = self.value(column, entry, binding.given);
            values += usize::from(!value.is_gap());
            flawed += usize::from(value.flaw.is_some_and(|flaw| !flaw.is_ambiguity()));
            if values >= 10 && 4 * flawed < values {
                return false;
            }
        }
        flawed > RECENT_VALUES / 2
    }

    /// A column that started with a word, and turns out to hold numbers or times, had a flawed cell.
    pub(crate) fn report_change_of_kind(
        &self,
        binding: &mut Binding,
        (column, key): (&Column, Key<'_>),
        kind: Option<Kind>,
    ) -> Result<(), ReadError> {
        let flaw = match kind {
            _ if column.kind == kind => return Ok(()),
            Some(Kind::Numeric) => Flaw::NotANumber,
            Some(Kind::Time) => Flaw::NotATime,
            _ => return Ok(()),
        };
        let Some((line, text)) = &column.first_name else { return Ok(()) };
        if binding.is_strict {
            return Err(binding
                .locate(flaw.notice(text.as_bytes(), ""), *line, key)
                .fault(Fault::Row));
        }
        let notice =
            flaw.notice(text.as_bytes(), ", as most cells after it are, so it is taken as missing");
        binding.warnings.push(binding.locate(notice, *line, key));
        Ok(())
    }
}
