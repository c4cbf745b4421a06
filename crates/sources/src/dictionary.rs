//! Codes for the texts of one column.

use foldhash::HashMap;

use crate::ReadError;
use crate::error::{quoted, text};

/// No name of a class or a category is longer, which bounds a column's memory.
pub const MAX_NAME_BYTES: usize = 1000;

/// Finds a text's code. The names themselves live in the schema.
pub(crate) struct Dictionary {
    codes: HashMap<Box<[u8]>, usize>,
    known: usize,
    /// The most names that there may be.
    limit: usize,
}

impl Dictionary {
    pub(crate) fn new(names: &[String], limit: usize) -> Self {
        let mut dictionary = Self { codes: HashMap::default(), known: 0, limit };
        dictionary.follow(names);
        dictionary
    }

    /// Comes to hold exactly `names`, of which it knows a start, or which are a start of its own.
    pub(crate) fn follow(&mut self, names: &[String]) {
        if names.len() < self.known {
            self.codes.retain(|_, code| *code < names.len());
        }
        let new = names.iter().enumerate().skip(self.known);
        self.codes.extend(new.map(|(code, name)| (name.as_bytes().into(), code)));
        self.known = names.len();
    }

    #[inline]
    pub(crate) fn get(&self, cell: &[u8]) -> Option<usize> {
        self.codes.get(cell).copied()
    }

    /// Gives a new text the next code, unless the limit has been reached.
    pub(crate) fn add(
        &mut self,
        cell: &[u8],
        names: &mut Vec<String>,
    ) -> Result<Option<usize>, ReadError> {
        if names.len() >= self.limit {
            return Ok(None);
        }
        if cell.len() > MAX_NAME_BYTES {
            let cause = format!(
                "{} is longer than the {MAX_NAME_BYTES} bytes that a category may have; use --ignore",
                quoted(cell)
            );
            return Err(ReadError::new(cause));
        }
        names.push(text(cell)?.to_owned());
        self.follow(names);
        Ok(Some(names.len() - 1))
    }
}
