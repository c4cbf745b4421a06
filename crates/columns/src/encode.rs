//! From a record to a row. Nothing here changes the layout.

use stream::{MAX_MAGNITUDE, TaskKind};

use crate::binding::{Binding, Matter, Place};
use crate::column::{Origin, RECENT_VALUES};
use crate::dictionary::MAX_NAME_BYTES;
use crate::label::Label;
use crate::layout::{Layout, Shortcut};
use crate::notice::{Fault, Notice, ReadError, quoted, utf8};
use crate::reading::Form;
use crate::record::{Cell, Key, Placed, Record};
use crate::row::{Row, Visit};
use crate::target_survey::{TargetKind, TargetSurvey};
use crate::text::spelling::Convention;
use crate::text::{gap, hash, number};
use crate::tokens;
use crate::value::Entry;

/// The records after one with an unreadable cell that [`Layout::encode`] has a use for.
pub const ROWS_AHEAD: usize = RECENT_VALUES;

impl Layout {
    /// Writes a record's features, label and id into `row`, by what is known so far.
    ///
    /// A cell that cannot be read is missing, and the binding gets a warning. Fails on a record with a
    /// flaw, on a bad label or id, and on a column that has mostly stopped being readable. With the
    /// records that follow in `ahead`, that is seen at its first such cell.
    #[inline]
    pub fn encode<R: Record>(
        &self,
        binding: &mut Binding,
        records: (&R, &[R]),
        row: &mut Row,
    ) -> Result<(), ReadError> {
        self.encode_cells(binding, records, true, row)
    }

    /// The same for a record that is only predicted, whose label is not read.
    #[inline]
    pub fn encode_features<R: Record>(
        &self,
        binding: &mut Binding,
        records: (&R, &[R]),
        row: &mut Row,
    ) -> Result<(), ReadError> {
        self.encode_cells(binding, records, false, row)
    }

    fn encode_cells<R: Record>(
        &self,
        binding: &mut Binding,
        (record, ahead): (&R, &[R]),
        reads_label: bool,
        row: &mut Row,
    ) -> Result<(), ReadError> {
        let line = record.line();
        self.begin(row);
        if let Some(flaw) = record.flaw() {
            return Err(Notice::new(flaw)
                .in_input(binding.input())
                .at_line(line)
                .fault(Fault::Row));
        }
        let reads_points = binding.given.decimal != Some(Convention::Second);
        for (number, (key, cell)) in record.cells().enumerate() {
            let place = binding.place(key, self);
            if let Place::Column(index) = place
                && let Some((position, value)) = self.read_by_shortcut(index, cell, reads_points)
            {
                row.x[position] = value;
                row.is_filled[index] = true;
                row.filled += 1;
            } else if place == Place::Label
                && reads_label
                && let Some(class) = self.usual_class(cell)
            {
                row.label = Label::Known(class);
                row.target = Some(class as f64);
            } else if reads_label || !matches!(place, Place::Label | Place::Weight) {
                self.encode_in_full(
                    binding,
                    (place, Placed { line, key, cell, number }),
                    ahead,
                    row,
                )?;
            }
        }
        row.weight = record.weight().or(row.weight);
        if row.dates.len() > 1 {
            self.write_intervals(row);
        }
        Ok(())
    }

    /// Takes a cell that has no shortcut. It stands apart so that the loop over the cells stays small.
    #[inline(never)]
    fn encode_in_full<R: Record>(
        &self,
        binding: &mut Binding,
        (place, placed): (Place, Placed<'_>),
        ahead: &[R],
        row: &mut Row,
    ) -> Result<(), ReadError> {
        let Placed { line, key, cell, .. } = placed;
        let mut later = ahead.iter().take(ROWS_AHEAD).map(|record| record.get(key));
        match place {
            Place::Column(index) => {
                if Some(index) == self.named_clock {
                    row.time = self.read_time(binding, (index, cell), &mut row.buffer);
                }
                self.encode_cell(binding, (Some(index), placed), &mut later, row)
            }
            Place::New => self.encode_cell(binding, (None, placed), &mut later, row),
            Place::Label if self.task() == Some(TaskKind::Regress) => {
                self.encode_quantity(binding, (line, key, cell), &mut later, row)
            }
            Place::Label => self.encode_label(binding, placed, row),
            Place::Id => encode_id(binding, placed, row),
            Place::Weight => {
                let weight = self.read_weight(binding, cell, &mut row.buffer);
                let refuse = |notice: Box<Notice>| binding.locate(*notice, line, key);
                row.weight = weight.map_err(|notice| refuse(notice).fault(Fault::Row))?;
                Ok(())
            }
            Place::PassedOver => Ok(()),
        }
    }

    /// The position and the value of a cell's only feature, if it is a usual cell of its column.
    #[inline(always)]
    fn read_by_shortcut(
        &self,
        index: usize,
        cell: Cell<'_>,
        reads_points: bool,
    ) -> Option<(usize, f64)> {
        match (self.caches.shortcuts[index]?, cell) {
            (Shortcut::PlainNumber(position), _) => {
                Some((position, plain_number(cell, reads_points)?))
            }
            (Shortcut::KnownCategory(position), Cell::Text(bytes)) => {
                let code = self.columns[index].dictionary.find_exactly(bytes)?;
                (!gap::is_gap(bytes)).then_some((position, code as f64))
            }
            (Shortcut::KnownCategory(_) | Shortcut::Id, _) => None,
        }
    }

    /// The class of a label that is written just as its name is, as nearly all are.
    #[inline]
    fn usual_class(&self, cell: Cell<'_>) -> Option<usize> {
        let Cell::Text(bytes @ [first, ..]) = cell else { return None };
        let is_trimmed = first.is_ascii_graphic() && bytes.last()?.is_ascii_graphic();
        if !is_trimmed || !self.rules.missing.is_empty() || self.task() == Some(TaskKind::Regress) {
            return None;
        }
        self.caches.classes.find_exactly(bytes)
    }

    #[inline]
    fn begin(&self, row: &mut Row) {
        row.x.clone_from(&self.caches.blank_row);
        row.is_filled.clear();
        row.is_filled.resize(self.columns.len(), false);
        row.filled = 0;
        row.target = None;
        row.weight = None;
        row.time = None;
        row.label = Label::Missing;
        row.id.clear();
        row.tokens.clear();
        row.token_columns.clear();
        row.visits.clear();
        row.sighted_ids.clear();
        row.dates.clear();
    }

    /// Gives `row` the id of a record that could not be encoded, if that much of it can be read.
    pub fn salvage_id(&self, binding: &Binding, record: &impl Record, row: &mut Row) {
        let Some(key) = binding.key_of_id(self) else { return };
        let placed = Placed { line: record.line(), key, cell: record.get(key), number: 0 };
        if encode_id(binding, placed, row).is_err() {
            row.id.clear();
        }
    }

    /// Whether an encoded row has a value for any column that the layout has features or tokens of.
    /// One that has not, and has an id and a label, only brings the label of an earlier row.
    pub fn has_features(&self, row: &Row) -> bool {
        let has_value = |visit: &Visit| !visit.value.is_gap();
        let is_timed = |index: usize| {
            self.is_spare_clock(index) && self.columns[index].is_active() && row.is_filled[index]
        };
        let clocks = usize::from(self.named_clock.is_some_and(is_timed));
        row.filled > clocks || (self.rows == 0 && row.visits.iter().any(has_value))
    }

    /// Whether observing an encoded row could not make the layout refuse a later one.
    pub fn is_routine(&self, row: &Row) -> bool {
        let is_usual = |visit: &Visit| {
            let is_settled = visit.column.is_some_and(|index| self.columns[index].is_settled);
            is_settled && visit.value.flaw.is_none()
        };
        row.label != Label::New && row.visits.iter().all(is_usual)
    }

    /// The name of an encoded row's class, if it has one.
    #[inline]
    pub fn label_of<'a>(&'a self, row: &'a Row) -> Option<&'a str> {
        match row.label {
            Label::Known(class) => Some(&self.schema.classes[class]),
            Label::New => Some(&row.new_class),
            _ => None,
        }
    }

    fn encode_label(
        &self,
        binding: &mut Binding,
        Placed { line, key, cell, .. }: Placed<'_>,
        row: &mut Row,
    ) -> Result<(), ReadError> {
        let refuse = |notice: Box<Notice>| binding.locate(*notice, line, key).fault(Fault::Row);
        let text = match cell {
            Cell::Class(class) => {
                row.target = Some(class as f64);
                return Ok(());
            }
            // JSON's `1.0` is a class of that name, as a CSV file's is.
            Cell::Number(number) if number.fract() == 0.0 => {
                cell.bytes(&mut row.buffer);
                row.buffer.extend(b".0");
                &row.buffer
            }
            _ => cell.bytes(&mut row.buffer),
        };
        let text = utf8(text).map_err(refuse)?.trim();
        if self.rules.missing.iter().any(|mark| mark.eq_ignore_ascii_case(text)) {
            return Ok(());
        }
        row.label = self.classes().read(text, key == Key::Label).map_err(refuse)?;
        match row.label {
            Label::Known(class) => row.target = Some(class as f64),
            Label::New => {
                if binding.doubts_task {
                    self.check_guess(text).map_err(|notice| {
                        binding.locate(*notice, line, key).fault(Fault::Options)
                    })?;
                }
                row.target = Some(self.schema.classes.len() as f64);
                text.clone_into(&mut row.new_class);
            }
            Label::Doubtful => binding.warn(Matter::Label, |binding| {
                let notice = Notice::new(format!("the label {} is read as missing", quoted(text)));
                let advice = "if it is a class, name the column with";
                binding.locate(notice.advising(advice, "nominal", ""), line, key)
            }),
            Label::Missing | Label::Number(_) | Label::Unreadable => {}
        }
        Ok(())
    }

    /// Fails if with this new class, the labels would not have been taken for classes.
    fn check_guess(&self, text: &str) -> Result<(), Box<Notice>> {
        let names = self.schema.classes.iter().map(String::as_str);
        let survey = TargetSurvey::of_classes(names.chain([text]));
        match survey.kind() {
            TargetKind::Quantities | TargetKind::Unclear => Err(Box::new(survey.question())),
            _ => Ok(()),
        }
    }

    /// `later` gives the column's cells in the records ahead.
    fn encode_cell<'a>(
        &self,
        binding: &mut Binding,
        (index, placed): (Option<usize>, Placed<'_>),
        later: &mut dyn Iterator<Item = Cell<'a>>,
        row: &mut Row,
    ) -> Result<(), ReadError> {
        let column = index.map_or(&self.caches.unknown_column, |index| &self.columns[index]);
        if column.origin == Origin::Ignored {
            return Ok(());
        }
        let salt = match index {
            Some(_) => column.salt,
            None => hash::folded(binding.name_of(placed.key).unwrap_or_default()),
        };
        let entry = Entry::new(placed.cell, column, salt, &mut row.buffer);
        let value = self.value(column, entry, binding.given);
        if let Some(flaw) = value.flaw {
            self.report_flaw(binding, (index, placed), (column, flaw), later)?;
        }
        self.report_change_of_kind(binding, (column, placed.key), value.kind)?;
        self.write_features(column, entry, &value, &mut row.x);
        if self.rules.gives_tokens && !value.is_gap() {
            tokens::add((index, column), entry, &value, self.rows, &mut row.tokens);
            row.token_columns.resize(row.tokens.len(), index.map_or(u32::MAX, |own| own as u32));
        }
        if let Some(index) = index.filter(|_| !value.is_gap()) {
            row.is_filled[index] = true;
            row.filled += usize::from(column.is_active());
            row.dates.extend(value.moment().and_then(|moment| Some((index, moment.days()?))));
        }
        let shortcut = index.and_then(|index| self.caches.shortcuts[index]);
        if shortcut == Some(Shortcut::Id) && value.is_usual_id() {
            row.sighted_ids.extend(value.sighting.map(|(id, _)| id));
        } else if value.reading.form != Form::Gap || index.is_none() {
            row.visits.push(Visit { cell: placed.number, column: index, value });
        }
        Ok(())
    }
}

#[inline(always)]
fn plain_number(cell: Cell<'_>, reads_points: bool) -> Option<f64> {
    let value = match cell {
        Cell::Number(value) => value,
        Cell::Text(bytes) if reads_points => number::plain(bytes)?,
        _ => return None,
    };
    (value.abs() <= MAX_MAGNITUDE).then_some(value)
}

/// The text of an id or a key, as `noun` says. Fails if it is no text, or is too long.
#[inline]
pub(crate) fn read_name<'a>(
    binding: &Binding,
    (line, place): (u64, Key<'_>),
    bytes: &'a [u8],
    noun: &str,
) -> Result<&'a str, ReadError> {
    let refuse = |notice| binding.locate(notice, line, place).fault(Fault::Row);
    let name = utf8(bytes).map_err(|notice| refuse(*notice))?;
    if name.len() > MAX_NAME_BYTES {
        let cause = format!("the {noun} is longer than the limit of {MAX_NAME_BYTES} bytes");
        return Err(refuse(Notice::new(cause)));
    }
    Ok(name)
}

fn encode_id(binding: &Binding, placed: Placed<'_>, row: &mut Row) -> Result<(), ReadError> {
    let id =
        read_name(binding, (placed.line, placed.key), placed.cell.bytes(&mut row.buffer), "id")?;
    // Rows whose id is `NULL` are not one row.
    if placed.key == Key::Id || !gap::is_sure_gap(id) {
        id.clone_into(&mut row.id);
    }
    Ok(())
}
