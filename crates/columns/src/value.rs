//! A cell as a value of its column.

use crate::column::{Column, Origin};
use crate::evidence::{Kind, Recurrence};
use crate::feature::Part;
use crate::label::truth_of;
use crate::layout::Layout;
use crate::reading::{Flaw, Form, Given, Reading};
use crate::record::Cell;
use crate::sightings::Sighting;
use crate::text::number::Unit;
use crate::text::time::Moment;
use crate::text::{hash, words};

/// Beyond this, a float no longer tells whole numbers apart.
const EXACT_WHOLE: f64 = (1_u64 << 53) as f64;

/// All that a cell means to its column, which is not changed by finding that out.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Value {
    pub(crate) reading: Reading,
    /// The column's kind, once it has had this value.
    pub(crate) kind: Option<Kind>,
    pub(crate) flaw: Option<Flaw>,
    /// Its code, if it is a known category.
    pub(crate) code: Option<usize>,
    pub(crate) words: usize,
    pub(crate) recurrence: Recurrence,
    /// Its hash as an id and what is known of that, if the column's ids are followed.
    pub(crate) sighting: Option<(u64, Sighting)>,
}

impl Value {
    pub(crate) fn is_gap(&self) -> bool {
        matches!(self.reading.form, Form::Gap | Form::Mark)
    }

    /// Whether it is a bare number, a known category, or the name of an id that is no category.
    pub(crate) fn is_usual_id(&self) -> bool {
        match (self.kind, self.reading.form) {
            (Some(Kind::Numeric), Form::Number(Ok(_))) => {
                self.reading.unit == Unit::Bare && self.reading.decimal.is_none()
            }
            (Some(Kind::Nominal), Form::Name) => self.code.is_some(),
            (Some(Kind::Id), Form::Name) => true,
            _ => false,
        }
    }

    pub(crate) fn number(&self) -> Option<f64> {
        if let Form::Number(number) = self.reading.form { number.ok() } else { None }
    }

    pub(crate) fn moment(&self) -> Option<Moment> {
        if let Form::Time(moment) = self.reading.form { moment.ok() } else { None }
    }
}

/// A cell with its bytes, and the hash of its column's name.
#[derive(Clone, Copy)]
pub(crate) struct Entry<'a> {
    pub(crate) cell: Cell<'a>,
    /// Empty if it is not UTF-8.
    pub(crate) text: &'a str,
    pub(crate) bytes: &'a [u8],
    pub(crate) salt: u64,
}

impl<'a> Entry<'a> {
    #[inline]
    pub(crate) fn new(cell: Cell<'a>, column: &Column, salt: u64, buffer: &'a mut Vec<u8>) -> Self {
        // Spelling a number out is slow, and one that goes among numbers needs no text.
        let needs_no_text = matches!(cell, Cell::Number(number) if number.abs() < EXACT_WHOLE)
            && column.is(Kind::Numeric)
            && column.slots.iter().all(|slot| slot.part == Part::Number);
        let bytes = if needs_no_text { &[] } else { cell.bytes(buffer) };
        Self { cell, text: str::from_utf8(bytes).unwrap_or_default().trim(), bytes, salt }
    }
}

impl Layout {
    pub(crate) fn value(&self, column: &Column, entry: Entry<'_>, given: Given) -> Value {
        let find = |text| column.dictionary.find(text);
        let code = column
            .slot(Part::Category)
            .and_then(|_| find(entry.text).or_else(|| find(respelled_truth(entry.text)?)));
        let mut value = Value {
            reading: self.reading(column, entry, code.is_some(), given),
            kind: column.kind,
            flaw: None,
            code,
            words: 0,
            recurrence: Recurrence::default(),
            sighting: None,
        };
        match value.reading.form {
            Form::Gap | Form::Mark => return value,
            Form::Broken(flaw) => return Value { flaw: Some(flaw), ..value },
            Form::Name if !column.is_settled => value.words = words::count(entry.text),
            _ => {}
        }
        self.recall(column, entry, &mut value);
        let evidence = || column.evidence.with(value.reading.form, value.words, value.recurrence);
        let kind = match column.kind {
            Some(Kind::Unused) if column.is_settled && value.recurrence.same > 0 => Kind::Id,
            Some(kind) if column.is_firm() => kind,
            _ => evidence().kind(),
        };
        value.kind = Some(kind);
        // Python has `True` for 1, and writes it so.
        if let Some(truth) = truth_of(entry.text).filter(|_| kind == Kind::Numeric) {
            value.reading = Reading::of_number(truth);
        }
        value.flaw = match (kind, value.reading.form) {
            (Kind::Numeric, Form::Number(number)) => number.err(),
            (Kind::Numeric, _) => Some(Flaw::NotANumber),
            (Kind::Time, Form::Time(moment)) => moment.err(),
            (Kind::Time, _) => Some(Flaw::NotATime),
            _ => None,
        };
        value
    }

    fn reading(&self, column: &Column, entry: Entry<'_>, is_known: bool, given: Given) -> Reading {
        let Entry { cell, text, bytes, .. } = entry;
        let is_literal = column.origin != Origin::Inferred && column.is(Kind::Nominal);
        let is_missing = self.rules.missing.iter().any(|mark| mark.eq_ignore_ascii_case(text));
        let reading = match cell {
            Cell::Number(number) if number.is_nan() => Form::Gap.into(),
            Cell::Number(number) if column.origin != Origin::Listed => Reading::of_number(number),
            _ if text.is_empty() && str::from_utf8(bytes).is_err() => {
                Form::Broken(Flaw::NotUtf8).into()
            }
            _ if text.is_empty() || is_missing => Form::Gap.into(),
            _ if is_literal && is_known => Form::Name.into(),
            _ if is_literal && column.origin == Origin::Given && text != "?" => Form::Name.into(),
            _ => Reading::as_gap(text).unwrap_or_else(|| self.spelled(column, text, given)),
        };
        match reading.form {
            Form::Number(Ok(number)) if self.caches.missing_numbers.contains(&number) => {
                Form::Gap.into()
            }
            Form::Number(Ok(number)) if column.origin == Origin::Given && column.is(Kind::Time) => {
                Form::Time(Moment::from_number(number).ok_or(Flaw::NotATime)).into()
            }
            _ => reading,
        }
    }

    fn spelled(&self, column: &Column, text: &str, given: Given) -> Reading {
        let conventions = (given, self.habits_of(column));
        let as_number = || Reading::as_number(text, conventions, column.unit);
        let as_time = || Reading::as_time(text, conventions);
        let reading = match column.kind {
            _ if column.origin == Origin::Listed => Some(Form::Broken(Flaw::Undeclared).into()),
            Some(kind) if kind.takes_any_text() && column.is_firm() => None,
            Some(Kind::Time) => as_time().or_else(as_number),
            _ => as_number().or_else(as_time),
        };
        reading.unwrap_or(Form::Name.into())
    }

    /// Looks up whether the column has had this value before.
    fn recall(&self, column: &Column, entry: Entry<'_>, value: &mut Value) {
        value.recurrence.same = value.code.is_some().into();
        let is_open = !column.is_settled;
        let is_followed = is_open || column.is(Kind::Id) || column.is(Kind::Unused);
        if !self.rules.gives_tokens || !is_followed {
            return;
        }
        let among_numbers = column.kind.is_none_or(|kind| kind == Kind::Numeric);
        let of_whole = |number: f64| hash::combine(entry.salt, number as i64 as u64);
        let id = match value.reading.form {
            Form::Number(Ok(number)) if among_numbers && number.abs() < EXACT_WHOLE => {
                if number.fract() != 0.0 || (is_open && !column.evidence.are_whole()) {
                    return;
                }
                if is_open {
                    value.recurrence.next = self.sightings.get(of_whole(number + 1.0)).count();
                }
                of_whole(number)
            }
            Form::Time(_) if column.kind.is_none_or(|kind| kind == Kind::Time) => return,
            _ => hash::combine(entry.salt, hash::exact(hash::without_zero_fraction(entry.text))),
        };
        let sighting = self.sightings.get(id);
        value.recurrence.same = value.recurrence.same.max(sighting.count());
        value.sighting = Some((id, sighting));
    }
}

/// The other way in which programs write a truth value.
fn respelled_truth(text: &str) -> Option<&'static str> {
    match hash::without_zero_fraction(text) {
        "0" => Some("false"),
        "1" => Some("true"),
        _ => truth_of(text).map(|truth| if truth == 1.0 { "1" } else { "0" }),
    }
}
