//! What went wrong in an input, and where.

use std::fmt;

/// A fault in an input, with its place.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub struct ReadError {
    /// The name of the file or pipe.
    pub input: String,
    /// The line, counted from 1.
    pub line: Option<u64>,
    /// The column's number, counted from 1.
    pub column: Option<usize>,
    /// That column's name.
    pub column_name: Option<String>,
    /// What is wrong, and what to do about it.
    pub cause: String,
    /// Where the fault lies.
    pub fault: Fault,
}

/// What a [`ReadError`] concerns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fault {
    /// One row. Reading can go on with the next.
    Row,
    /// The input as a whole.
    Input,
    /// The options, and not the data.
    Options,
    /// Nothing is wrong: an [`Interruptible`](crate::Interruptible) input was told to stop.
    Interrupted,
}

impl ReadError {
    pub(crate) fn new(cause: impl ToString) -> Self {
        Self {
            input: String::new(),
            line: None,
            column: None,
            column_name: None,
            cause: cause.to_string(),
            fault: Fault::Input,
        }
    }

    pub(crate) fn of_options(cause: impl ToString) -> Self {
        Self { fault: Fault::Options, ..Self::new(cause) }
    }

    pub(crate) fn of_row(self, line: u64) -> Self {
        Self { fault: Fault::Row, ..self.at_line(line) }
    }

    pub(crate) fn at_line(self, line: u64) -> Self {
        Self { line: Some(line), ..self }
    }

    pub(crate) fn in_column(self, index: usize, name: &str) -> Self {
        Self { column: Some(index + 1), column_name: Some(name.to_owned()), ..self }
    }

    pub(crate) fn in_input(self, name: &str) -> Self {
        Self { input: name.to_owned(), ..self }
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.input)?;
        if let Some(line) = self.line {
            write!(f, ", line {line}")?;
        }
        if let Some((number, name)) = self.column.zip(self.column_name.as_ref()) {
            write!(f, ", column {number} ({})", quoted(name.as_bytes()))?;
        }
        write!(f, ": {}", self.cause)
    }
}

impl From<ReadError> for stream::Error {
    fn from(error: ReadError) -> Self {
        Self::Source(Box::new(error))
    }
}

/// Text from the input, made short and safe to print on one line.
pub(crate) fn quoted(text: &[u8]) -> String {
    const LONGEST: usize = 40;
    let text = String::from_utf8_lossy(text);
    let shown = text.chars().take(LONGEST).map(|c| if c.is_control() { '\u{fffd}' } else { c });
    let more = if text.chars().nth(LONGEST).is_some() { "..." } else { "" };
    format!("`{}{more}`", shown.collect::<String>())
}

/// A name, label or category as text.
pub(crate) fn text(bytes: &[u8]) -> Result<&str, ReadError> {
    str::from_utf8(bytes).map_err(|_| {
        ReadError::new(format!(
            "{} is not UTF-8; name the encoding, as in --encoding latin1",
            quoted(bytes)
        ))
    })
}
