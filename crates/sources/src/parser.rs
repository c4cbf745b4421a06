//! What the formats have in common: a parser, and the first records that it has read.

use std::collections::VecDeque;

use columns::{Header, Notice, ReadError};

use crate::lines::{Found, PATIENCE};
use crate::options::ReadOptions;
use crate::record::TextRecord;

/// The header and the spelling are found from this many rows, or fewer if they are very long.
pub(crate) const SAMPLE_ROWS: usize = 1000;
const SAMPLE_CELLS: usize = 500_000;
pub(crate) const SAMPLE_BYTES: usize = 4 << 20;

/// A format's parser.
pub(crate) trait Parser: Send {
    /// Replaces `record` with the next, if there is one. It fails only if no later record can be read
    /// either.
    fn read(&mut self, record: &mut TextRecord) -> Result<Found, ReadError>;

    /// What the user should hear of, and has not yet.
    fn warnings(&mut self) -> &mut Vec<Notice>;

    /// For a parser that reads its own files. Others are followed and stopped through their bytes.
    fn follow(&mut self, _follower: Follower) {}
}

/// Hears now and then what share of an input has been read, and says whether to go on.
pub(crate) type Follower = Box<dyn FnMut(f64) -> bool + Send>;

/// An input of any format, up to its first rows.
pub(crate) struct Opened<'a> {
    pub(crate) parser: Box<dyn Parser + 'a>,
    pub(crate) header: Header,
    pub(crate) sample: Sample,
}

/// The first records, read ahead. A failure after them is kept for when its turn comes.
#[derive(Default)]
pub(crate) struct Sample {
    pub(crate) records: VecDeque<TextRecord>,
    pub(crate) failure: Option<ReadError>,
}

impl Sample {
    /// From a live or a slow input it takes records only until they are `enough`.
    pub(crate) fn read(
        parser: &mut dyn Parser,
        options: &ReadOptions,
        enough: impl Fn(&Self) -> bool,
    ) -> Result<Self, ReadError> {
        let mut sample = Self::default();
        let mut record = TextRecord::default();
        let mut cells = 0;
        let mut bytes = 0;
        let mut pauses = 0;
        while sample.records.len() < SAMPLE_ROWS
            && cells < SAMPLE_CELLS
            && bytes < SAMPLE_BYTES
            && !((options.live || pauses >= PATIENCE) && enough(&sample))
        {
            match parser.read(&mut record) {
                Ok(Found::One) => sample.records.push_back(record.clone()),
                Ok(Found::Pause) => {
                    pauses += 1;
                    continue;
                }
                Ok(Found::End) => break,
                Err(failure) if sample.records.len() < 2 => return Err(failure),
                Err(failure) => return Ok(Self { failure: Some(failure), ..sample }),
            }
            if sample.records.len() <= 2 && !options.skip_bad_rows && !record.is_cut_short {
                record.check_width(record.len())?;
            }
            cells += record.len();
            bytes += record.bytes.len();
        }
        Ok(sample)
    }

    /// Whether the last record could be parsed.
    pub(crate) fn ends_well(&self) -> bool {
        self.records.back().is_some_and(|record| record.flaw.is_none())
    }

    pub(crate) fn column(&self, index: usize) -> impl Iterator<Item = &[u8]> + Clone {
        self.records.iter().map(move |record| record.cell(index))
    }
}
