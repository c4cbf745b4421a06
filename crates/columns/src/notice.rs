//! What the user should hear about an input, and where in it.

use std::borrow::Cow;
use std::fmt;

/// An option that would settle a matter. A front end spells its name, as a flag or as an argument.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Advice {
    /// The words before it, such as "if these are decimals, use".
    pub lead: &'static str,
    /// The option's name.
    pub option: &'static str,
    /// The value to give it; empty if that is up to the user.
    pub value: String,
}

/// A warning, or the text of an error.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Notice {
    /// The name of the file or pipe.
    pub input: String,
    /// The line, counted from 1.
    pub line: Option<u64>,
    /// The column's number, counted from 1, if the input's columns have an order.
    pub column: Option<usize>,
    /// The column's name.
    pub column_name: Option<String>,
    /// What is the matter.
    pub cause: String,
    /// What to do about it.
    pub advice: Option<Advice>,
}

impl Notice {
    /// A notice about no place in particular.
    pub fn new(cause: impl ToString) -> Self {
        Self { cause: cause.to_string(), ..Self::default() }
    }

    /// Adds an option that would help.
    #[must_use]
    pub fn advising(
        self,
        lead: &'static str,
        option: &'static str,
        value: impl Into<String>,
    ) -> Self {
        Self { advice: Some(Advice { lead, option, value: value.into() }), ..self }
    }

    /// Names the input.
    #[must_use]
    pub fn in_input(self, name: &str) -> Self {
        Self { input: name.to_owned(), ..self }
    }

    /// Names the line.
    #[must_use]
    pub fn at_line(self, line: u64) -> Self {
        Self { line: Some(line), ..self }
    }

    /// Names the column, whose position is counted from 0.
    #[must_use]
    pub fn in_column(self, position: Option<usize>, name: &str) -> Self {
        let column = position.map(|position| position + 1);
        Self { column, column_name: Some(name.to_owned()), ..self }
    }

    /// Makes it an error.
    pub fn fault(self, fault: Fault) -> ReadError {
        ReadError { notice: Box::new(self), fault }
    }

    /// The whole message. `spell` gives an option's name and value as the user would write them.
    pub fn spelled(&self, spell: fn(&str, &str) -> String) -> String {
        let mut place = self.input.clone();
        if let Some(line) = self.line {
            place += &format!(", line {line}");
        }
        match (self.column, self.column_name.as_deref().map(quoted)) {
            (Some(number), Some(name)) => place += &format!(", column {number} ({name})"),
            (None, Some(name)) => place += &format!(", column {name}"),
            _ => {}
        }
        let mut message = match place.strip_prefix(", ").unwrap_or(&place) {
            "" => self.cause.clone(),
            place => format!("{place}: {}", self.cause),
        };
        if let Some(Advice { lead, option, value }) = &self.advice {
            message += &format!("; {lead} {}", spell(option, value));
        }
        message
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spelled(|option, value| match value {
            "" => format!("the option `{option}`"),
            _ => format!("the option `{option}` = {value}"),
        }))
    }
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
    /// Nothing is wrong: the input was told to stop.
    Interrupted,
}

/// A fault in an input.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{notice}")]
#[non_exhaustive]
pub struct ReadError {
    /// What is wrong, and where.
    pub notice: Box<Notice>,
    /// What it concerns.
    pub fault: Fault,
}

impl ReadError {
    /// Names the input.
    #[must_use]
    pub fn in_input(self, name: &str) -> Self {
        self.notice.in_input(name).fault(self.fault)
    }
}

impl From<Notice> for ReadError {
    fn from(notice: Notice) -> Self {
        notice.fault(Fault::Input)
    }
}

impl From<ReadError> for stream::Error {
    fn from(error: ReadError) -> Self {
        Self::Source(Box::new(error))
    }
}

/// Text from an input, made short and safe to print on one line.
pub fn quoted(text: impl AsRef<[u8]>) -> String {
    const LONGEST: usize = 40;
    let text = String::from_utf8_lossy(text.as_ref());
    let shown = text.chars().take(LONGEST).map(|c| if c.is_control() { '\u{fffd}' } else { c });
    let more = if text.chars().nth(LONGEST).is_some() { "..." } else { "" };
    format!("`{}{more}`", shown.collect::<String>())
}

/// Text in which a terminal finds nothing to obey. Control characters but the line feed are spelled as
/// in JSON, so JSON keeps its meaning.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_obeyed = |c: char| c.is_control() && c != '\n';
    if !text.contains(is_obeyed) {
        return text.into();
    }
    let spell = |c: char| match is_obeyed(c) {
        true => format!("\\u{:04x}", u32::from(c)),
        false => c.to_string(),
    };
    text.chars().map(spell).collect()
}

/// The first few of some names, quoted.
pub fn listed(names: impl IntoIterator<Item: AsRef<[u8]>>) -> String {
    const SHOWN: usize = 30;
    let mut names = names.into_iter();
    let shown = Vec::from_iter(names.by_ref().take(SHOWN).map(quoted));
    shown.join(", ") + if names.next().is_some() { ", ..." } else { "" }
}

/// A name, label or category as text.
pub fn utf8(bytes: &[u8]) -> Result<&str, Box<Notice>> {
    str::from_utf8(bytes).map_err(|_| {
        let notice = Notice::new(format!("{} is not UTF-8", quoted(bytes)));
        Box::new(notice.advising("name the encoding, as in", "encoding", "latin1"))
    })
}
