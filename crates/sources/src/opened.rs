//! An input of any format, up to its first rows.

use crate::columns::Column;
use crate::lines::{Bytes, Lines};
use crate::record::{Record, Records, Sample};
use crate::{Decimal, Layout, ReadError, ReadOptions, arff, delimited, json};

pub(crate) struct Opened<'a> {
    pub(crate) records: Box<dyn Records + 'a>,
    pub(crate) columns: Vec<Column>,
    pub(crate) sample: Sample,
    pub(crate) decimal: Decimal,
    /// The label if none is named, where that is not the last column.
    pub(crate) usual_target: Option<usize>,
    pub(crate) warnings: Vec<String>,
}

impl<'a> Opened<'a> {
    /// `known` is how an earlier input of the same stream was read; there may then be no rows.
    pub(crate) fn new(
        input: Bytes<'a>,
        options: &ReadOptions,
        known: Option<&Layout>,
    ) -> Result<Self, ReadError> {
        let (lines, start) = Lines::new(input, options)?;
        let input = if arff::is_arff(&start) {
            arff::open(lines, options)?
        } else if json::is_json(&start) {
            json::open(lines, options, known)?
        } else {
            json::refuse_below_title(&start, options.skip.unwrap_or(0))?;
            delimited::open(lines, &start, options, known)?
        };
        if known.is_none() {
            input.check_rows()?;
        }
        // If the header does not fit the rows, nothing inferred from its columns would make sense.
        let mut fits =
            input.sample.records.iter().map(|record| record.check_width(input.columns.len()));
        match fits.next() {
            Some(Err(misfit))
                if !(options.skip_bad_rows && (known.is_some() || fits.any(|fit| fit.is_ok()))) =>
            {
                Err(misfit)
            }
            _ => Ok(input),
        }
    }

    pub(crate) fn check_rows(&self) -> Result<(), ReadError> {
        let none = || {
            self.sample
                .failure
                .clone()
                .unwrap_or_else(|| ReadError::new("there are no rows after the header"))
        };
        self.sample.records.front().map(drop).ok_or_else(none)
    }

    /// Replaces `record` with the next. Says whether there was one.
    #[inline]
    pub(crate) fn read(&mut self, record: &mut Record) -> Result<bool, ReadError> {
        if let Some(next) = self.sample.records.pop_front() {
            *record = next;
            return Ok(true);
        }
        self.sample.failure.clone().map_or_else(|| self.records.read(record), Err)
    }
}
