//! What an input says of its columns, before their rows.

use crate::notice::{Fault, Notice, ReadError, listed, quoted};
use crate::survey::Survey;

/// The most columns that an input may have.
pub const MAX_COLUMNS: usize = 100_000;

/// What an input itself says about a column.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Declared {
    /// Nothing: its values will tell.
    #[default]
    Nothing,
    /// It holds numbers.
    Numeric,
    /// It holds categories.
    Nominal,
    /// It holds these categories, and no others.
    Categories(Vec<String>),
    /// It cannot be a feature, for this reason.
    Unusable(&'static str),
}

/// One column of an input.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Field {
    /// Its name.
    pub name: String,
    /// What the input says of it.
    pub declared: Declared,
    /// How its first cells are spelled.
    pub survey: Survey,
}

impl Field {
    /// A column of which nothing more is known.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }
}

/// An input's name and its columns.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Header {
    /// What stands for the input in messages.
    pub name: String,
    /// Its columns.
    pub fields: Vec<Field>,
    /// Whether its records name their cells, as JSON objects do. The fields are then the keys of the
    /// first records, and any other may follow.
    pub is_keyed: bool,
    /// Whether the label and the id come apart from the features, as they do from a program. A field
    /// with their name is then passed over.
    pub labels_come_apart: bool,
    /// The rows that were read ahead; 0 for a live input, whose later rows cannot be waited for.
    pub surveyed_rows: u64,
    /// The label's field if none is named, where that is not the last.
    pub usual_target: Option<usize>,
    /// Whether `1.234` might be a thousand and more, as in a file with semicolons.
    pub points_are_suspect: bool,
}

impl Header {
    /// An input with these columns, in this order.
    pub fn new(name: impl Into<String>, fields: Vec<Field>) -> Self {
        Self { name: name.into(), fields, ..Self::default() }
    }

    /// An input whose records name their cells, and of which none has been seen.
    pub fn keyed(name: impl Into<String>) -> Self {
        Self { is_keyed: true, ..Self::new(name, Vec::new()) }
    }

    /// Whether a key that it lacks, even the label's, may well be in the next record.
    pub(crate) fn is_open_ended(&self) -> bool {
        self.is_keyed && self.surveyed_rows == 0
    }

    /// The field that an option's value names or numbers, if there is one. Fails if there are several.
    pub(crate) fn find(&self, wanted: &str) -> Result<Option<usize>, ReadError> {
        let matching = |is_same: &dyn Fn(&str) -> bool| {
            Vec::from_iter((0..self.fields.len()).filter(|&at| is_same(&self.fields[at].name)))
        };
        let mut found = matching(&|name| name == wanted);
        if found.is_empty() {
            let lower = wanted.trim().to_lowercase();
            found = matching(&|name| name.to_lowercase() == lower);
        }
        let number = wanted.trim_start_matches('#').parse::<usize>().ok();
        match found[..] {
            [position] => Ok(Some(position)),
            [] => {
                Ok(number.filter(|number| (1..=self.fields.len()).contains(number)).map(|n| n - 1))
            }
            _ => {
                let name = quoted(wanted);
                let cause = format!("several columns are called {name}; give the number of one");
                Err(self.notice(cause).fault(Fault::Options))
            }
        }
    }

    /// The name of the field that an `option`'s value names or numbers. Fails unless there is just one.
    pub fn name_of(&self, wanted: &str, option: &'static str) -> Result<String, ReadError> {
        match self.find(wanted)? {
            Some(position) => Ok(self.fields[position].name.clone()),
            None if self.is_open_ended() => Ok(wanted.to_owned()),
            None => Err(self.lacks(wanted, option)),
        }
    }

    /// Whether one of an option's values names or numbers this field.
    pub fn is_among(&self, position: usize, names: &[String]) -> bool {
        names.iter().any(|name| self.find(name).is_ok_and(|found| found == Some(position)))
    }

    pub(crate) fn lacks(&self, wanted: &str, option: &'static str) -> ReadError {
        let names = listed(self.fields.iter().map(|field| &field.name));
        let cause = format!("there is no column {}; the columns are {names}", quoted(wanted));
        self.notice(cause).advising("check", option, "").fault(Fault::Options)
    }

    pub(crate) fn notice(&self, cause: impl ToString) -> Notice {
        Notice::new(cause).in_input(&self.name)
    }

    /// A notice about one field.
    pub fn notice_on(&self, position: usize, notice: Notice) -> Notice {
        let number = Some(position).filter(|_| !self.is_keyed);
        notice.in_input(&self.name).in_column(number, &self.fields[position].name)
    }
}
