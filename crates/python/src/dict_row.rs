//! A dict as a record.

use std::borrow::Cow;
use std::ops::Range;

use driftlearn::columns::{Cell, Header, Key, Record};
use frames::Cells;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyList, PyString};

use crate::cells;
use crate::failure::Result;

/// Room for the usual key, so that a row's names seldom have to be moved.
const NAME_BYTES: usize = 16;

/// As in JSON. It also ends a dict that holds itself.
const DEEPEST: usize = 32;

/// An `int` is the code of a class, and a `float` is a number.
#[derive(Clone, Copy, FromPyObject)]
pub enum Label {
    Class(usize),
    Number(f64),
}

impl From<Label> for Cell<'_> {
    fn from(label: Label) -> Self {
        match label {
            Label::Class(class) => Self::Class(class),
            Label::Number(number) => Self::Number(number),
        }
    }
}

/// A copy of a dict, with its label and its id.
pub struct DictRow<'a> {
    /// The place of each cell's name in `text`.
    names: Vec<Range<usize>>,
    text: String,
    cells: Cells,
    pub label: Option<Label>,
    pub id: &'a str,
    pub weight: Option<f64>,
    /// Its number in warnings.
    pub number: u64,
}

/// The header of any dicts.
pub fn header() -> Header {
    let mut header = Header::keyed("");
    header.labels_come_apart = true;
    header
}

impl DictRow<'_> {
    /// Fails on a value that can be no cell, unless `is_read` says that its key is passed over.
    pub fn read(x: &Bound<'_, PyAny>, is_read: impl Fn(&str) -> Result<bool>) -> Result<Self> {
        let dict = as_dict(x)?;
        let mut row = Self {
            names: Vec::with_capacity(dict.len()),
            text: String::with_capacity(NAME_BYTES * dict.len()),
            cells: Cells::with_capacity(dict.len()),
            label: None,
            id: "",
            weight: None,
            number: 0,
        };
        for (key, value) in dict.iter() {
            row.push(&name_of(&key)?, &value, 1, &is_read)?;
        }
        Ok(row)
    }

    /// What a dict or a list holds is named by its path, as in JSON.
    fn push(
        &mut self,
        name: &str,
        value: &Bound<'_, PyAny>,
        depth: usize,
        is_read: &dyn Fn(&str) -> Result<bool>,
    ) -> Result<()> {
        let py = value.py();
        let error = match cells::push(&mut self.cells, value) {
            Ok(()) => {
                self.push_name(name);
                return Ok(());
            }
            Err(error) if error.is_instance_of::<PyTypeError>(py) => error,
            Err(error) => return Err(error.into()),
        };
        if depth == 1 && !is_read(name)? {
            return Ok(());
        }
        let refuse = |cause: String| PyTypeError::new_err(format!("column `{name}`: {cause}"));
        if depth > DEEPEST {
            return Err(refuse(format!("it is nested deeper than the limit of {DEEPEST}")).into());
        }
        let mut push =
            |part: String, value| self.push(&format!("{name}.{part}"), &value, depth + 1, is_read);
        if let Ok(dict) = value.cast::<PyDict>() {
            dict.iter().try_for_each(|(key, value)| push(key.to_string(), value))
        } else if let Ok(list) = value.cast::<PyList>() {
            list.iter().enumerate().try_for_each(|(place, value)| push(place.to_string(), value))
        } else {
            Err(refuse(error.value(py).to_string()).into())
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(|name| &self.text[name.clone()])
    }

    fn push_name(&mut self, name: &str) {
        let start = self.text.len();
        self.text.push_str(name);
        self.names.push(start..self.text.len());
    }
}

fn as_dict<'py>(x: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyDict>> {
    static AS_DICT: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    if let Ok(dict) = x.cast::<PyDict>() {
        return Ok(dict.clone());
    }
    let as_dict = AS_DICT.import(x.py(), "driftlearn._cells", "as_dict")?;
    Ok(as_dict.call1((x,))?.cast_into()?)
}

fn name_of<'a>(key: &'a Bound<'_, PyAny>) -> PyResult<Cow<'a, str>> {
    static COLUMN_NAME: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    if let Ok(text) = key.cast_exact::<PyString>() {
        return Ok(text.to_string_lossy());
    }
    let column_name = COLUMN_NAME.import(key.py(), "driftlearn._cells", "column_name")?;
    Ok(Cow::Owned(column_name.call1((key,))?.extract()?))
}

impl Record for DictRow<'_> {
    fn line(&self) -> u64 {
        self.number
    }

    fn weight(&self) -> Option<f64> {
        self.weight
    }

    #[inline]
    fn cells(&self) -> impl Iterator<Item = (Key<'_>, Cell<'_>)> {
        let feature = |(index, name): (usize, &Range<usize>)| {
            (Key::Name(&self.text[name.clone()]), self.cells.get(index))
        };
        let label = self.label.map(|label| (Key::Label, label.into()));
        let id = (!self.id.is_empty()).then_some((Key::Id, self.id.into()));
        self.names.iter().enumerate().map(feature).chain(label).chain(id)
    }
}
