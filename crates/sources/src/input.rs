//! An input of any format, as records of text.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use columns::{
    Binding, ColumnOptions, Field, Header, Key, Layout, MAX_COLUMNS, Notice, ROWS_AHEAD, ReadError,
    Record,
};
use foldhash::HashMap;

use crate::lines::{Found, Lines, Position, unreadable};
use crate::options::ReadOptions;
use crate::packing::unpacked;
use crate::parser::{Opened, Parser, SAMPLE_BYTES, SAMPLE_ROWS};
use crate::record::TextRecord;
use crate::{arff, delimited, json};

/// A file is read no further ahead than this to find how its dates or numbers are meant.
const MOST_SURVEYED_ROWS: usize = 100_000;
const MOST_SURVEYED_BYTES: usize = 32 << 20;
/// A file is read at least this many rows at a time, so that records are seldom moved.
const FEWEST_ROWS: usize = 64;

/// A CSV, ARFF, JSON Lines or Parquet input, as records. It knows nothing of what their cells mean.
pub struct Input<'a> {
    parser: Box<dyn Parser + 'a>,
    header: Header,
    options: ReadOptions,
    /// Those from `next` to `end` have been read and not consumed. The rest are kept for their allocations.
    records: Vec<TextRecord>,
    next: usize,
    end: usize,
    /// How the input ends after those, if that is known.
    ending: Option<Result<(), ReadError>>,
    /// The position after the last record that was consumed.
    position: Position,
}

impl<'a> Input<'a> {
    /// Opens a file as [`new`](Self::new) does, or a folder of Parquet files.
    pub fn open(
        path: impl AsRef<Path>,
        options: &ReadOptions,
        known: Option<&Layout>,
    ) -> Result<Self, ReadError> {
        let name = path.as_ref().display().to_string();
        #[cfg(feature = "parquet")]
        if crate::is_parquet(path.as_ref()) {
            let options = ReadOptions { prompt: true, ..options.clone() };
            let opened = crate::parquet::open_path(path.as_ref(), &options);
            return Self::of(opened, &name, &options, known);
        }
        let file = File::open(path).map_err(|cause| unopened(cause).in_input(&name))?;
        let prompt = file.metadata().is_ok_and(|file| file.is_file());
        Self::new(file, &name, &ReadOptions { prompt, ..options.clone() }, known)
    }

    /// Reads the header and the first rows of any bytes; `name` stands for them in messages. `known` is
    /// how an earlier input of the same stream was read, which helps to find the header.
    ///
    /// Fails if they cannot be read, or if a first input has no rows.
    pub fn new(
        bytes: impl Read + Send + 'a,
        name: &str,
        options: &ReadOptions,
        known: Option<&Layout>,
    ) -> Result<Self, ReadError> {
        Self::of(open_format(Box::new(bytes), options, known), name, options, known)
    }

    fn of(
        opened: Result<Opened<'a>, ReadError>,
        name: &str,
        options: &ReadOptions,
        known: Option<&Layout>,
    ) -> Result<Self, ReadError> {
        let Opened { parser, mut header, sample } = opened.map_err(|error| error.in_input(name))?;
        header.name = name.to_owned();
        let mut input = Self {
            parser,
            header,
            options: options.clone(),
            end: sample.records.len(),
            records: sample.records.into(),
            next: 0,
            ending: sample.failure.map(|failure| Err(failure.in_input(name))),
            position: Position::default(),
        };
        if known.is_none() {
            input.check_rows()?;
        }
        input.check_first_row(known.is_some())?;
        for index in 0..input.end {
            input.mark_misfit(index);
        }
        input.survey(known);
        Ok(input)
    }

    /// Fails if there are no rows.
    pub(crate) fn check_rows(&mut self) -> Result<(), ReadError> {
        if !self.peek(1)?.is_empty() {
            return Ok(());
        }
        Err(Notice::new("there are no rows after the header").in_input(self.name()).into())
    }

    /// If the header does not fit the rows, nothing that is taken from it would make sense.
    fn check_first_row(&self, is_later: bool) -> Result<(), ReadError> {
        let records = &self.records[..self.end];
        let width = match records.first() {
            Some(object) if self.header.is_keyed => object.len(),
            _ => self.header.fields.len(),
        };
        let is_skipped = self.options.skip_bad_rows
            && (is_later
                || self.header.is_keyed
                || records.iter().any(|record| record.fits(width)));
        match records.first() {
            Some(first) if !(is_skipped || (is_later && first.is_cut_short)) => {
                first.check_width(width).map_err(|error| error.in_input(self.name()))
            }
            _ => Ok(()),
        }
    }

    #[inline]
    fn mark_misfit(&mut self, index: usize) {
        let record = &mut self.records[index];
        let width = self.header.fields.len();
        if !self.header.is_keyed
            && !record.fits(width)
            && let Err(misfit) = record.check_width(width)
        {
            record.reject(misfit);
        }
    }

    /// Notes how each column is spelled. A file is read on for as long as that is in doubt.
    fn survey(&mut self, known: Option<&Layout>) {
        let fields = self.header.fields.iter().enumerate().filter(|_| self.header.is_keyed);
        let mut keys = HashMap::from_iter(fields.map(|(place, field)| (field.name.clone(), place)));
        let mut surveyed = 0;
        let mut bytes = 0;
        while surveyed < self.end {
            for record in &self.records[surveyed..self.end] {
                survey_record(record, &mut self.header.fields, &mut keys, self.options.live);
                bytes += record.bytes.len() + record.len() * size_of::<[usize; 2]>();
            }
            surveyed = self.end;
            self.header.surveyed_rows = if self.options.live { 0 } else { surveyed as u64 };
            let lacks_a_key = |layout: &Layout| {
                self.header.is_keyed
                    && layout.bind(&self.header, &ColumnOptions::default()).is_err()
            };
            let is_given = self.options.dates.is_some() && self.options.decimal.is_some();
            let is_in_doubt = known.is_some_and(lacks_a_key)
                || (!is_given && self.header.fields.iter().any(|field| field.survey.wants_more()));
            let may_go_on = surveyed < MOST_SURVEYED_ROWS && bytes < MOST_SURVEYED_BYTES;
            if self.options.prompt && is_in_doubt && may_go_on {
                self.read_until(surveyed + SAMPLE_ROWS);
            }
        }
        if self.header.is_keyed {
            let usual = json::usual_last_key(&self.records[..self.end.min(SAMPLE_ROWS)]);
            self.header.usual_target = usual.and_then(|name| keys.get(name).copied());
        }
    }

    /// Lets `follower` hear now and then what share of a Parquet input has been read. Once it says `false`, the
    /// input ends in [`Fault::Interrupted`](columns::Fault::Interrupted). Text is followed through its bytes.
    pub fn follow(&mut self, follower: impl FnMut(f64) -> bool + Send + 'static) {
        self.parser.follow(Box::new(follower));
    }

    /// Its name and its columns.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// The name that stands for it in messages.
    pub fn name(&self) -> &str {
        &self.header.name
    }

    /// How it is read.
    pub fn options(&self) -> &ReadOptions {
        &self.options
    }

    /// The records that have been read, and not consumed.
    pub(crate) fn ahead(&self) -> &[TextRecord] {
        &self.records[self.next..self.end]
    }

    /// Gives a layout this input's columns and options, and fails, as [`Layout::open`] does.
    pub fn bind(&self, layout: &mut Layout) -> Result<Binding, ReadError> {
        layout.open(&self.header, &self.options.columns())
    }

    /// The next records: about as many as are wanted, and those after them that have been read ahead.
    /// There are none at the end. Fails where the input does, once all before that are consumed.
    #[inline]
    pub fn peek(&mut self, wanted: usize) -> Result<&[TextRecord], ReadError> {
        while self.poll(wanted)?.is_none() {}
        Ok(&self.records[self.next..self.end])
    }

    /// The same, or `None` if the input has [paused](crate::Interruptible::pausing) before any came.
    #[inline]
    pub fn poll(&mut self, wanted: usize) -> Result<Option<&[TextRecord]>, ReadError> {
        let ahead = if self.options.prompt { ROWS_AHEAD } else { 0 };
        if self.end - self.next < wanted + ahead && self.ending.is_none() {
            for index in self.next..self.end {
                self.records.swap(index - self.next, index);
            }
            self.end -= std::mem::take(&mut self.next);
            let fewest = if self.options.prompt { FEWEST_ROWS } else { 0 };
            let count = wanted.max(fewest) + ahead;
            self.records.truncate(count);
            self.read_until(count);
        }
        match &self.ending {
            Some(Err(failure)) if self.next == self.end => Err(failure.clone()),
            None if self.next == self.end && wanted > 0 => Ok(None),
            _ => Ok(Some(&self.records[self.next..self.end])),
        }
    }

    /// Waits until so many records have been read ahead, or all that there are, and gives them.
    pub fn read_ahead(&mut self, count: usize) -> &[TextRecord] {
        while self.end - self.next < count && self.ending.is_none() {
            self.read_until(self.next + count);
        }
        &self.records[self.next..self.end]
    }

    /// Whether no further record can be read, because it has ended or failed.
    pub fn has_ended(&self) -> bool {
        self.ending.is_some()
    }

    /// Whether every record has been read, if not yet consumed.
    pub fn is_read_to_the_end(&self) -> bool {
        matches!(self.ending, Some(Ok(())))
    }

    /// Reads until so many records are kept, or fewer if they are very long or the input pauses.
    fn read_until(&mut self, count: usize) {
        let mut bytes = 0;
        while self.end < count && self.ending.is_none() && bytes < SAMPLE_BYTES {
            if self.end == self.records.len() {
                self.records.push(TextRecord::default());
            }
            match self.parser.read(&mut self.records[self.end]) {
                Ok(Found::One) => {
                    bytes += self.records[self.end].bytes.len();
                    self.mark_misfit(self.end);
                    self.end += 1;
                }
                Ok(Found::Pause) => return,
                Ok(Found::End) => self.ending = Some(Ok(())),
                Err(failure) => self.ending = Some(Err(failure.in_input(&self.header.name))),
            }
        }
    }

    /// Moves past the first of the records that [`peek`](Self::peek) gave. Panics if there are fewer.
    #[inline]
    pub fn consume(&mut self, count: usize) {
        if let Some(last) = self.records[self.next..self.end][..count].last() {
            self.position = last.end;
            self.next += count;
        }
    }

    /// How far the records have been consumed.
    pub fn position(&self) -> Position {
        self.position
    }

    /// Passes over the records up to a position from an earlier reading. Fails if this input does not
    /// start with the same lines; it may have more. `visit` sees each record that is passed over.
    pub fn seek(
        &mut self,
        position: Position,
        mut visit: impl FnMut(&TextRecord),
    ) -> Result<(), ReadError> {
        while self.position.line < position.line
            && let Some(record) = self.peek(1)?.first()
        {
            visit(record);
            self.consume(1);
        }
        if self.position == position {
            return Ok(());
        }
        Err(self.is_not_the_interrupted_one(format!("first {} lines", position.line)))
    }

    /// The error for an input that was said to be the interrupted one, and differs from it in some `part`.
    #[doc(hidden)]
    pub fn is_not_the_interrupted_one(&self, part: String) -> ReadError {
        let cause = format!("this is not the input that was interrupted: its {part} differ");
        let notice = Notice::new(cause).advising("if its rows are new, leave out", "resume", "");
        notice.in_input(self.name()).into()
    }

    /// Takes out what was assumed or passed over since the last call, which the user should hear of.
    #[inline]
    pub fn take_warnings(&mut self) -> impl Iterator<Item = Notice> {
        let name = &self.header.name;
        self.parser.warnings().drain(..).map(move |notice| notice.in_input(name))
    }
}

pub(crate) fn unopened(cause: std::io::Error) -> ReadError {
    Notice::new(format!("cannot be opened: {cause}")).into()
}

fn open_format<'a>(
    bytes: Box<dyn Read + Send + 'a>,
    options: &ReadOptions,
    known: Option<&Layout>,
) -> Result<Opened<'a>, ReadError> {
    #[cfg_attr(not(feature = "parquet"), expect(unused_mut))]
    let mut bytes = unpacked(bytes).map_err(unreadable)?;
    #[cfg(feature = "parquet")]
    if crate::packing::starts_with(&mut bytes, crate::binary::PARQUET).map_err(unreadable)? {
        return crate::parquet::open_bytes(bytes, options);
    }
    let (lines, start) = Lines::new(bytes, options, json::one_object_a_line)?;
    if arff::is_arff(&start) {
        arff::open(lines, options)
    } else if json::is_json(&start) || (known.is_some() && start.trim_ascii().is_empty()) {
        // A day without rows leaves JSON Lines with no bytes at all.
        json::open(lines, options)
    } else {
        json::refuse_below_title(&start, options.skip.unwrap_or(0))?;
        delimited::open(lines, &start, options, known)
    }
}

/// Gives each new key a field. A live input's spelling is left to be found as its rows come.
fn survey_record(
    record: &TextRecord,
    fields: &mut Vec<Field>,
    keys: &mut HashMap<String, usize>,
    is_live: bool,
) {
    for (key, cell) in record.cells() {
        let position = match key {
            Key::Name(name) if !keys.contains_key(name) && fields.len() < MAX_COLUMNS => {
                keys.insert(name.to_owned(), fields.len());
                fields.push(Field::new(name));
                Some(fields.len() - 1)
            }
            Key::Name(name) => keys.get(name).copied(),
            Key::Position(position) => Some(position),
            _ => None,
        };
        if let Some(field) = position.and_then(|position| fields.get_mut(position))
            && !is_live
        {
            field.survey.add(record.line, cell);
        }
    }
}

impl<'a> AsMut<Self> for Input<'a> {
    fn as_mut(&mut self) -> &mut Self {
        self
    }
}

impl std::fmt::Debug for Input<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Input").field("name", &self.name()).finish_non_exhaustive()
    }
}
